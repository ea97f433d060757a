#include "qmgr/object/refusal.h"

#include "base/text.h"
#include "qmgr/exchange/queue/declaration.h"
#include "qmgr/object/catalog.h"

static const char *refusal_as_connauth(const struct object *authinfo)
{
    if (authinfo->kind == KIND_IDPWLDAP)
        return "CONNAUTH may not name an LDAP AUTHINFO, as ferry consults no directory";
    if (authinfo->kind != KIND_IDPWOS)
        return "CONNAUTH may only name an AUTHINFO with AUTHTYPE(IDPWOS)";
    return NULL;
}

static bool has_both(const struct object *draft, enum attribute_id one, enum attribute_id other)
{
    return object_text(draft, one)[0] != '\0' && object_text(draft, other)[0] != '\0';
}

/* A script may name an AUTHINFO before defining it, so whichever comes second is judged. */
const char *object_refusal(const struct qmgr *qmgr, const struct object *draft)
{
    const struct object *authinfo = NULL;
    if (has_both(draft, ATTR_CLUSTER, ATTR_CLUSNL))
        return "CLUSTER and CLUSNL cannot both be set";
    if (has_both(draft, ATTR_REPOS, ATTR_REPOSNL))
        return "REPOS and REPOSNL cannot both be set";
    if (object_is_in_cluster(draft) && object_number(draft, ATTR_USAGE) == MQUS_TRANSMISSION)
        return "a transmission queue cannot be in a cluster";
    if (draft->kind == KIND_QMGR)
        authinfo = catalog_find(qmgr, FAMILY_AUTHINFO, object_text(draft, ATTR_CONNAUTH));
    else if (object_family(draft) == FAMILY_AUTHINFO &&
             text_equal(draft->name, object_text(catalog_qmgr(qmgr), ATTR_CONNAUTH)))
        authinfo = draft;
    return authinfo == NULL ? declaration_objection(draft) : refusal_as_connauth(authinfo);
}
