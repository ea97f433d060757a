#include "security/login/local_user.h"

#include "base/memory.h"
#include "base/text.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ENTRY_BYTES = 256 * 1024, MAX_GROUPS = 1024 };

bool local_user_of_socket(int socket, struct local_user *user)
{
    struct ucred credentials;
    socklen_t length = sizeof credentials;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &length) != 0)
        return false;
    *user = (struct local_user){
        .process = credentials.pid, .user = credentials.uid, .group = credentials.gid};
    return true;
}

static void look_up_groups(struct local_user *user, char *space)
{
    gid_t groups[MAX_GROUPS];
    int count = MAX_GROUPS;
    if (getgrouplist(user->name, user->group, groups, &count) < 0)
        count = MAX_GROUPS;
    for (int i = 0; i < count; i++) {
        struct group entry, *group = NULL;
        getgrgid_r(groups[i], &entry, space, ENTRY_BYTES, &group);
        if (group != NULL && principal_name_is_valid(group->gr_name))
            name_list_add(&user->groups, group->gr_name);
    }
}

void local_user_look_up(struct local_user *user)
{
    snprintf(user->name, sizeof user->name, "%u", (unsigned)user->user);
    char *space = memory_zeroed(ENTRY_BYTES);
    struct passwd entry, *account = NULL;
    getpwuid_r(user->user, &entry, space, ENTRY_BYTES, &account);
    if (account != NULL && principal_name_is_valid(account->pw_name))
        TEXT_COPY(user->name, account->pw_name);
    look_up_groups(user, space);
    free(space);
}

bool local_user_look_up_name(const char *name, struct local_user *user)
{
    char *space = memory_zeroed(ENTRY_BYTES);
    struct passwd entry, *account = NULL;
    getpwnam_r(name, &entry, space, ENTRY_BYTES, &account);
    if (account != NULL) {
        *user = (struct local_user){.user = account->pw_uid, .group = account->pw_gid};
        TEXT_COPY(user->name, name);
        look_up_groups(user, space);
    }
    free(space);
    return account != NULL;
}

struct principal local_user_principal(struct local_user *user)
{
    struct principal principal = {.groups = writer_text(&user->groups)};
    principal.is_administrator =
        user->user == geteuid() || name_list_has(principal.groups, ADMINISTRATOR_NAME);
    TEXT_COPY(principal.name, user->name);
    snprintf(principal.account, sizeof principal.account, "%u", (unsigned)user->user);
    return principal;
}
