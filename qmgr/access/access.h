/* access - the tables that say who may log in and what they may do.
 * Promise: a change takes effect at once. Open handles are judged again, and a connection ends if
 *          its user is removed or may no longer connect. Channel rules are for new connections. */
#ifndef QMGR_ACCESS_ACCESS_H
#define QMGR_ACCESS_ACCESS_H

#include "qmgr/qmgr.h"
#include "security/authority/grant.h"
#include "security/login/channel_rule.h"
#include "security/login/local_user.h"

#define GRANT_TABLE "authrec" /* As grant.h describes. */
#define RULE_TABLE "chlauth"  /* From a type and a channel profile to all their rules. */

struct access {
    struct qmgr *qmgr;
    struct grants grants;
    struct local_user owner;
    struct turnstile *turnstile;
    struct task review;
    bool admits_anonymous; /* As the log last said. */
};

struct access *access_new(struct qmgr *qmgr);
void access_free(struct access *access);

/* In order of channel profile and type. They last until the next change; free `items`. */
struct channel_rules access_rules(const struct qmgr *qmgr);

#endif
