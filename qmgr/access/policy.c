#include "qmgr/access/policy.h"

#include "base/log.h"
#include "qmgr/access/access.h"
#include "qmgr/object/catalog.h"

#include <cmqcfc.h>

static enum checking checking_of(const struct object *authinfo, enum attribute_id id)
{
    static const enum checking by_number[] = {[MQCHK_NONE] = CHECKING_NONE,
                                              [MQCHK_OPTIONAL] = CHECKING_OPTIONAL,
                                              [MQCHK_REQUIRED_ADMIN] = CHECKING_REQDADM,
                                              [MQCHK_REQUIRED] = CHECKING_REQUIRED};
    return by_number[object_number(authinfo, id)];
}

struct login_policy login_policy_of(const struct qmgr *qmgr)
{
    static const struct object defaults = {.kind = KIND_IDPWOS};
    const char *name = object_text(catalog_qmgr(qmgr), ATTR_CONNAUTH);
    const struct object *authinfo = catalog_find(qmgr, FAMILY_AUTHINFO, name);
    if (authinfo == NULL)
        authinfo = &defaults;
    struct login_policy policy = {checking_of(authinfo, ATTR_CHCKLOCL),
                                  checking_of(authinfo, ATTR_CHCKCLNT),
                                  object_number(authinfo, ATTR_ADOPTCTX),
                                  object_number(authinfo, ATTR_FAILDLAY) * INT64_C(1000)};
    if (name[0] == '\0')
        policy.local = policy.remote = CHECKING_NONE;
    return policy;
}

struct channel_rules login_policy_rules(const struct qmgr *qmgr)
{
    return object_number(catalog_qmgr(qmgr), ATTR_CHLAUTH) ? access_rules(qmgr)
                                                           : (struct channel_rules){0};
}

void login_policy_review(struct qmgr *qmgr)
{
    bool admits_anonymous = login_policy_of(qmgr).remote < CHECKING_REQDADM;
    if (admits_anonymous && !qmgr->access->admits_anonymous)
        log_warning(qmgr->name,
                    "remote clients need no password or certificate, as CONNAUTH is blank or its "
                    "CHCKCLNT is NONE or OPTIONAL; whoever reaches a listener can act as a "
                    "channel's MCAUSER, unless a channel rule forbids it");
    qmgr->access->admits_anonymous = admits_anonymous;
}
