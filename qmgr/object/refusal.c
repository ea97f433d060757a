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

/* A script may name an AUTHINFO before defining it, so whichever comes second is judged. */
const char *object_refusal(const struct qmgr *qmgr, const struct object *draft)
{
    const struct object *authinfo = NULL;
    if (draft->kind == KIND_QMGR)
        authinfo = catalog_find(qmgr, FAMILY_AUTHINFO, object_text(draft, ATTR_CONNAUTH));
    else if (object_family(draft) == FAMILY_AUTHINFO &&
             text_equal(draft->name, object_text(catalog_qmgr(qmgr), ATTR_CONNAUTH)))
        authinfo = draft;
    return authinfo == NULL ? declaration_objection(draft) : refusal_as_connauth(authinfo);
}
