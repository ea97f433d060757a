/* local_user - who is at the other end of a Unix socket, and which groups they are in.
 * Threads: the look-ups may block on a directory service; the rest never do. */
#ifndef SECURITY_LOGIN_LOCAL_USER_H
#define SECURITY_LOGIN_LOCAL_USER_H

#include "security/authority/principal.h"

#include <sys/types.h>

struct local_user {
    pid_t process;
    uid_t user;
    gid_t group;
    char name[PRINCIPAL_BYTES];
    struct writer groups; /* A name list. The caller frees it. */
};

/* Fills in the three numbers. */
bool local_user_of_socket(int socket, struct local_user *user);

/* Fills in the rest. A user who has no usable name goes by number. */
void local_user_look_up(struct local_user *user);

/* Fills in all but the process; false if there is no such account. */
bool local_user_look_up_name(const char *name, struct local_user *user);

/* The user who runs the daemon is an administrator, and so is the group mqm. */
struct principal local_user_principal(struct local_user *user);

#endif
