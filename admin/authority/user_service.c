#include "admin/authority/user_service.h"

#include "admin/authority/allowance.h"
#include "qmgr/access/users.h"
#include "qmgr/client/audit.h"
#include "security/authority/profile.h"

static bool skip_profiles(struct reader *in, struct fault *fault)
{
    char profile[NAME_BYTES];
    for (uint64_t left = read_number(in); left > 0; left--) {
        READ_TEXT(in, profile);
        if (in->failed || profile_check(profile, fault) != QM_OK)
            return false;
    }
    return true;
}

static void allow(struct client *client, const char *name, struct reader profiles,
                  struct writer *answer)
{
    char profile[NAME_BYTES];
    for (uint64_t count = read_number(&profiles), i = 0; i < count; i++) {
        READ_TEXT(&profiles, profile);
        allowance_grant(client->qmgr, name, profile);
        write_format(answer, "%s'%s'%s",
                     i == 0 ? ", who may use the queues, exchanges and topics " : ", ", profile,
                     allowance_opens_tree(profile) ? " (which is every topic)" : "");
    }
}

static enum outcome add(struct client *client, const char *name, struct reader in, bool sets_groups,
                        struct writer *answer)
{
    struct user old, user;
    struct fault fault = {"the request is malformed"};
    struct reader profiles = in;
    if (!skip_profiles(&in, &fault) || !user_decode(read_rest(&in), &user) ||
        user_check(name, user.groups, &fault) != QM_OK) {
        write_format(answer, "%s", fault.text);
        return OUTCOME_FAILED;
    }
    bool exists = users_find(client->qmgr, name, &old);
    user.groups = sets_groups ? user.groups : old.groups;
    write_format(answer, "%s user %s%s%s", exists ? "set a new password for" : "added", name,
                 user.groups[0] == '\0' ? "" : ", in ", user.groups);
    users_change(client->qmgr, name, &user);
    allow(client, name, profiles, answer);
    audit(client, "%s", writer_text(answer));
    return OUTCOME_DONE;
}

static enum outcome remove_user(struct client *client, const char *name, struct writer *answer)
{
    struct user old;
    if (!users_find(client->qmgr, name, &old)) {
        write_format(answer, "%s has no user %s; 'ferry user list' names them", client->qmgr->name,
                     name);
        return OUTCOME_FAILED;
    }
    users_change(client->qmgr, name, NULL);
    write_format(answer, "removed user %s", name);
    audit(client, "%s", writer_text(answer));
    return OUTCOME_DONE;
}

int32_t serve_user(void *context, struct client *client, struct span request, struct writer *answer)
{
    (void)context;
    struct reader in = reader_of(request);
    char name[PRINCIPAL_BYTES];
    uint64_t asked = read_number_up_to(&in, USER_ADD_WITH_GROUPS);
    READ_TEXT(&in, name);
    if (in.failed)
        return OUTCOME_BAD_SYNTAX;
    if (asked == USER_REMOVE)
        return remove_user(client, name, answer);
    if (asked != USER_LIST)
        return add(client, name, in, asked == USER_ADD_WITH_GROUPS, answer);
    users_list(client->qmgr, answer);
    return OUTCOME_DONE;
}
