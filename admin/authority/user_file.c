#include "admin/authority/user_file.h"

#include "admin/authority/allowance.h"
#include "base/file/file.h"
#include "base/file/saved_text.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/access/users.h"
#include "security/authority/principal.h"
#include "security/authority/profile.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define GROUP_PREFIX "group="
#define ALLOW_PREFIX "allow="

enum { MAX_USERS = 1000 };

struct listed_user {
    char name[PRINCIPAL_BYTES];
    size_t line_number;
    const char *password;           /* In the file's text, until it is hashed. */
    struct writer groups, profiles; /* Name lists. */
    struct password_hash hash;
};

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]) != NULL)
        text[--length] = '\0';
    return text;
}

static qm_status add_word(struct listed_user *user, const char *word, struct fault *fault)
{
    if (text_starts_with(word, GROUP_PREFIX)) {
        word += strlen(GROUP_PREFIX);
        if (!principal_name_is_valid(word))
            return fault_set(fault, QM_INVALID, "a group's name has " PRINCIPAL_RULE);
        name_list_add(&user->groups, word);
    } else if (text_starts_with(word, ALLOW_PREFIX)) {
        word += strlen(ALLOW_PREFIX);
        if (profile_check(word, fault) != QM_OK)
            return fault_set(fault, QM_INVALID,
                             ALLOW_PREFIX " needs one profile, without quotes, such as ORDERS.**");
        name_list_add(&user->profiles, word);
    } else {
        return fault_set(fault, QM_INVALID,
                         "only " GROUP_PREFIX "GROUP and " ALLOW_PREFIX
                         "PROFILE may come between the name and the colon");
    }
    return QM_OK;
}

static qm_status parse_line(char *line, struct listed_user *user, struct fault *fault)
{
    char *words = strsep(&line, ":"), *rest = NULL;
    const char *name = strtok_r(words, BLANKS, &rest);
    if (line == NULL || name == NULL)
        return fault_set(fault, QM_INVALID, "write a user as NAME:PASSWORD");
    TEXT_COPY(user->name, name);
    user->password = trim(line);
    if (user->password[0] == '\0' || strlen(user->password) > PASSWORD_MAX_BYTES)
        return fault_set(fault, QM_INVALID, "a password must have 1 to %d bytes",
                         PASSWORD_MAX_BYTES);
    for (const char *word; (word = strtok_r(NULL, BLANKS, &rest)) != NULL;)
        if (add_word(user, word, fault) != QM_OK)
            return QM_INVALID;
    return user_check(name, writer_text(&user->groups), fault);
}

static qm_status add_user(struct user_file *file, char *line, size_t number, struct fault *fault)
{
    if (file->users.count == MAX_USERS)
        return fault_set(fault, QM_TOO_BIG, "a file may hold %d users", MAX_USERS);
    struct listed_user *user = NEW(struct listed_user);
    *ARRAY_ADD(&file->users) = user;
    user->line_number = number;
    qm_status status = parse_line(line, user, fault);
    for (size_t i = 0; status == QM_OK && i + 1 < file->users.count; i++)
        if (text_equal(file->users.items[i]->name, user->name))
            status = fault_set(fault, QM_INVALID, "line %zu has the same user",
                               file->users.items[i]->line_number);
    return status;
}

/* Every line is checked before the slow work begins. */
static qm_status parse(const char *path, char *text, struct user_file *file, struct fault *fault)
{
    qm_status status = QM_OK;
    for (size_t number = 1; status == QM_OK && text != NULL; number++) {
        char *line = trim(strsep(&text, "\n"));
        if (line[0] != '\0' && line[0] != '#' &&
            (status = add_user(file, line, number, fault)) != QM_OK)
            fault_prefix(fault, "%s:%zu", path, number);
    }
    if (status == QM_OK && file->users.count == 0)
        return fault_set(fault, QM_INVALID, "%s has no users; write each as NAME:PASSWORD", path);
    for (size_t i = 0; status == QM_OK && i < file->users.count; i++) {
        struct listed_user *user = file->users.items[i];
        status = password_hash_make(span_of_text(user->password), &user->hash, fault);
        user->password = NULL;
    }
    return status;
}

qm_status user_file_read(const char *path, struct user_file *out, struct fault *fault)
{
    struct writer raw = {0}, text = {0};
    qm_status status = file_read(path, MIB, &raw, fault);
    if (status == QM_OK && (status = saved_text_clean(writer_span(&raw), &text, fault)) != QM_OK)
        fault_prefix(fault, "%s", path);
    write_u8(&text, '\0');
    if (status == QM_OK)
        status = text.failed ? fault_set(fault, QM_NO_MEMORY, "out of memory")
                             : parse(path, (char *)text.bytes, out, fault);
    writer_wipe(&raw);
    writer_wipe(&text);
    return status;
}

void user_file_apply(const struct user_file *file, struct qmgr *qmgr)
{
    for (size_t i = 0; i < file->users.count; i++) {
        struct listed_user *user = file->users.items[i];
        users_change(qmgr, user->name, &(struct user){user->hash, writer_text(&user->groups)});
        const char *profiles = writer_text(&user->profiles);
        for (char profile[PRINCIPAL_BYTES]; name_list_next(&profiles, profile);)
            allowance_grant(qmgr, user->name, profile);
    }
    if (file->users.count > 0)
        log_info(qmgr->name, "users set from the file: %zu", file->users.count);
}

void user_file_free(struct user_file *file)
{
    for (size_t i = 0; i < file->users.count; i++) {
        writer_free(&file->users.items[i]->groups);
        writer_free(&file->users.items[i]->profiles);
        free(file->users.items[i]);
    }
    free((void *)file->users.items);
}
