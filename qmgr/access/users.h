/* users - those who may log in with a password, and their groups.
 * Format: the key is the name; the value is the hash, then the groups and a NUL. */
#ifndef QMGR_ACCESS_USERS_H
#define QMGR_ACCESS_USERS_H

#include "qmgr/qmgr.h"
#include "security/login/password.h"

#define USER_TABLE "user"

struct user {
    struct password_hash hash;
    const char *groups; /* A name list, borrowed. */
};

void user_encode(const struct user *user, struct writer *out);
QM_MUST_USE bool user_decode(struct span bytes, struct user *out);

/* Whether `ferry user add` may give a user that name and those groups. */
QM_MUST_USE qm_status user_check(const char *name, const char *groups, struct fault *fault);

/* With none, it gives a zeroed hash and no groups. */
bool users_find(const struct qmgr *qmgr, const char *name, struct user *out);

/* NULL removes the user. */
void users_change(struct qmgr *qmgr, const char *name, const struct user *user);

/* A line for each, in order: the name and, after a tab, any groups. */
void users_list(const struct qmgr *qmgr, struct writer *out);

#endif
