#include "qmgr/access/users.h"

#include "base/log.h"
#include "base/text.h"
#include "qmgr/state/unit.h"
#include "security/authority/principal.h"

#include <stdlib.h>
#include <string.h>

struct names {
    char **items;
    size_t count, capacity;
};

void user_encode(const struct user *user, struct writer *out)
{
    password_hash_encode(&user->hash, out);
    write_bytes(out, user->groups, strlen(user->groups) + 1);
}

bool user_decode(struct span bytes, struct user *out)
{
    struct reader in = reader_of(bytes);
    password_hash_decode(&in, &out->hash);
    struct span groups = read_rest(&in);
    out->groups = (const char *)groups.bytes;
    return !in.failed && groups.length > 0 && groups.bytes[groups.length - 1] == '\0';
}

static qm_status check_name(const char *name, const char *noun, struct fault *fault)
{
    if (!principal_name_is_valid(name))
        return fault_set(fault, QM_INVALID, "a %s's name has " PRINCIPAL_RULE, noun);
    if (text_equal(name, ADMINISTRATOR_NAME))
        return fault_set(fault, QM_INVALID,
                         "a %s named mqm would not be an administrator; a channel rule with "
                         "MCAUSER('mqm') makes one",
                         noun);
    return QM_OK;
}

qm_status user_check(const char *name, const char *groups, struct fault *fault)
{
    if (text_equal(name, ANONYMOUS_NAME))
        return fault_set(fault, QM_INVALID, "that name is for clients that give no password");
    qm_status status = check_name(name, "user", fault);
    for (char group[PRINCIPAL_BYTES]; status == QM_OK && name_list_next(&groups, group);)
        status = check_name(group, "group", fault);
    return status;
}

bool users_find(const struct qmgr *qmgr, const char *name, struct user *out)
{
    struct span value;
    if (table_get(qmgr, USER_TABLE, span_of_text(name), &value) && user_decode(value, out))
        return true;
    *out = (struct user){.groups = ""};
    return false;
}

void users_change(struct qmgr *qmgr, const char *name, const struct user *user)
{
    struct writer bytes = {0};
    if (user != NULL)
        user_encode(user, &bytes);
    if (bytes.failed)
        qm_fatal("out of memory for a user");
    struct span value = writer_span(&bytes);
    unit_change_record(qmgr, USER_TABLE, span_of_text(name), user == NULL ? NULL : &value);
    writer_free(&bytes);
}

static void add_name(void *context, const char *table, struct span key, const struct span *value)
{
    (void)table, (void)value;
    struct names *names = context;
    *ARRAY_ADD(names) = memory_copy(key.bytes, key.length);
}

static int by_name(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

void users_list(const struct qmgr *qmgr, struct writer *out)
{
    struct names names = {0};
    table_each(qmgr, USER_TABLE, add_name, &names);
    if (names.count > 1)
        qsort((void *)names.items, names.count, sizeof names.items[0], by_name);
    for (size_t i = 0; i < names.count; i++) {
        struct user user;
        users_find(qmgr, names.items[i], &user);
        write_format(out, "%s%s%s\n", names.items[i], user.groups[0] == '\0' ? "" : "\t",
                     user.groups);
        free(names.items[i]);
    }
    free((void *)names.items);
}
