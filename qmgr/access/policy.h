/* policy - what CONNAUTH and CHLAUTH ask of those who log in, at this moment. */
#ifndef QMGR_ACCESS_POLICY_H
#define QMGR_ACCESS_POLICY_H

#include "qmgr/qmgr.h"
#include "security/login/verdict.h"

struct login_policy {
    enum checking local, remote;
    bool adopts_user;
    int64_t failure_delay_ms;
};

/* If CONNAUTH names nothing that exists, the defaults hold. */
struct login_policy login_policy_of(const struct qmgr *qmgr);

/* None while CHLAUTH is disabled. The caller frees `items`. */
struct channel_rules login_policy_rules(const struct qmgr *qmgr);

/* Warns in the log if remote clients have come to need neither password nor certificate. */
void login_policy_review(struct qmgr *qmgr);

#endif
