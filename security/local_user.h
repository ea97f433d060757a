/* local_user - who is at the other end of a Unix socket.
 * Threads: local_user_look_up() may block on a directory service; the rest never do. */
#ifndef SECURITY_LOCAL_USER_H
#define SECURITY_LOCAL_USER_H

#include <stdbool.h>
#include <sys/types.h>

#define ADMINISTRATORS_GROUP "mqm"

struct local_user {
    pid_t process;
    uid_t user;
    gid_t group;
    char name[64];
    bool is_administrator; /* The user who runs the daemon, or one in the group mqm. */
};

/* Fills in the three numbers. */
bool local_user_of_socket(int socket, struct local_user *user);

/* Fills in the rest. */
void local_user_look_up(struct local_user *user);

#endif
