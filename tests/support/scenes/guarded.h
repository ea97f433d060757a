/* guarded - queue manager HUB with its security as it comes, the queue A and the client channel
 * APP. It has the user nobody, whose password is SECRET; that is also a Unix account. */
#ifndef TESTS_SUPPORT_SCENES_GUARDED_H
#define TESTS_SUPPORT_SCENES_GUARDED_H

#include "tests/support/scenes/venue.h"

#define SECRET "open sesame"
#define MAY_CONNECT(user) "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('" user "') AUTHADD(CONNECT)\n"

/* How a program comes. Whatever is left out is not given. */
struct visitor {
    const char *channel; /* With none, it is local. */
    const char *user, *password;
    const char *key_repository;
    bool is_unix_nobody; /* The test is skipped unless it runs as root. */
};

/* A wrong password is answered at once, unless the script sets FAILDLAY. */
struct venue guarded_start(const char *script);
void guarded_add_user(const struct venue *venue, const char *name_and_options);

MQLONG try_visit(const struct venue *venue, struct visitor visitor, MQHCONN *out);
MQHCONN must_visit(const struct venue *venue, struct visitor visitor);

/* Connects, puts to A and leaves. Gives the message's user, or "(2035)" and the like. */
const char *visit_as(const struct venue *venue, struct visitor visitor);

/* The user nobody: for OVER_SOCKET by its Unix account, and otherwise by password. */
struct visitor nobody_by(enum transport transport);

/* The start of a shell command that runs ferry as that same user. */
const char *ferry_as_nobody(const struct venue *venue, enum transport transport);

/* What has been logged since the previous call. */
const char *fresh_log(const struct daemon *daemon);

#endif
