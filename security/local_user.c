#include "security/local_user.h"

#include "base/text.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ENTRY_BYTES = 256 * 1024, MAX_GROUPS = 4096 };

bool local_user_of_socket(int socket, struct local_user *user)
{
    struct ucred credentials;
    socklen_t length = sizeof credentials;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &length) != 0)
        return false;
    *user = (struct local_user){credentials.pid, credentials.uid, credentials.gid, "", false};
    return true;
}

static bool is_in_administrators(const struct local_user *user, char *space)
{
    struct group entry, *administrators = NULL;
    getgrnam_r(ADMINISTRATORS_GROUP, &entry, space, ENTRY_BYTES, &administrators);
    if (administrators == NULL)
        return false;
    gid_t groups[MAX_GROUPS];
    int count = MAX_GROUPS;
    if (getgrouplist(user->name, user->group, groups, &count) < 0)
        count = MAX_GROUPS;
    for (int i = 0; i < count; i++)
        if (groups[i] == administrators->gr_gid)
            return true;
    return false;
}

void local_user_look_up(struct local_user *user)
{
    snprintf(user->name, sizeof user->name, "%u", (unsigned)user->user);
    user->is_administrator = user->user == geteuid();
    char *space = malloc(ENTRY_BYTES);
    if (space == NULL)
        return;
    struct passwd entry, *account = NULL;
    getpwuid_r(user->user, &entry, space, ENTRY_BYTES, &account);
    if (account != NULL)
        TEXT_COPY(user->name, account->pw_name);
    user->is_administrator = user->is_administrator || is_in_administrators(user, space);
    free(space);
}
