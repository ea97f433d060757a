/* SET and DELETE AUTHREC. */
#include "admin/mqsc/records.h"
#include "admin/mqsc/security/commands.h"
#include "base/text.h"
#include "qmgr/access/access.h"
#include "security/authority/profile.h"

#include <strings.h>

#define NAMING_WORDS "GROUP()", OBJTYPE_WORD, "PRINCIPAL()", "PROFILE()"

const char *const set_authority_words[] = {NAMING_WORDS, "AUTHADD()", "AUTHRMV()", NULL};
const char *const delete_authority_words[] = {NAMING_WORDS, NULL};

static void format_record(struct span key, struct span value, struct writer *out)
{
    struct grant grant;
    if (!grant_decode(key, value, &grant))
        return;
    grant_format_command(&grant, out);
    write_format(out, "\n");
}

static const struct record_kind authority_records = {GRANT_TABLE, format_record};

static const char *word_or_blank(const struct command *command, const char *word)
{
    const char *value = command_word(command, word);
    return value == NULL ? "" : value;
}

static const char *profile_word(const struct command *command)
{
    return command->def->run == run_display_entity ? "OBJNAME" : "PROFILE";
}

struct grant grant_named_by(const struct command *command)
{
    struct grant grant = {.type = object_type_named(word_or_blank(command, "OBJTYPE")),
                          .is_group = word_or_blank(command, "GROUP")[0] != '\0'};
    TEXT_COPY(grant.holder, word_or_blank(command, grant.is_group ? "GROUP" : "PRINCIPAL"));
    TEXT_COPY(grant.profile, word_or_blank(command, profile_word(command)));
    if (grant.type == OBJTYPE_QMGR)
        TEXT_COPY(grant.profile, PROFILE_OF_QMGR);
    return grant;
}

static bool read_rights(const struct command *command, const char *word, enum object_type type,
                        unsigned *rights, struct syntax_error *error)
{
    const struct term *term = command_term(command, word);
    *rights = 0;
    for (size_t i = 0; term != NULL && i < term->values.count; i++) {
        error->offset = term->offset;
        if (rights_add_named(rights, term->values.items[i], type, &error->fault) != QM_OK)
            return false;
        if (text_equal(word, "AUTHRMV") && strcasecmp(term->values.items[i], "ALL") == 0)
            *rights |= RIGHT_CRT;
    }
    return true;
}

static bool check_holder(const struct term *term, struct syntax_error *error)
{
    const char *name = term->values.count == 1 ? term->values.items[0] : "";
    if (text_equal(term->word, "PRINCIPAL") && principal_names_partner(name))
        return true;
    return principal_name_is_valid(name) ||
           syntax_error_set(error, term->offset,
                            "%s takes one name of " PRINCIPAL_RULE "; a partner is 'qmgr:NAME'",
                            term->word);
}

static bool check_profile(const struct term *term, struct syntax_error *error)
{
    const char *profile = term->values.count == 1 ? term->values.items[0] : "";
    error->offset = term->offset;
    return profile_check(profile, &error->fault) == QM_OK;
}

/* For DISPLAY too. */
bool check_authority(const struct command *command, struct syntax_error *error)
{
    const struct term *user = command_term(command, "PRINCIPAL");
    const struct term *group = command_term(command, "GROUP");
    const struct term *profile = command_term(command, profile_word(command));
    struct grant grant = grant_named_by(command);
    if (command->name[0] != '\0')
        return syntax_error_set(error, 0, "%s takes no value; write %s('%.48s')",
                                command->def->target, profile_word(command), command->name);
    if (user != NULL && group != NULL)
        return syntax_error_set(error, group->offset, "give PRINCIPAL or GROUP, but not both");
    if ((user != NULL && !check_holder(user, error)) ||
        (group != NULL && !check_holder(group, error)) ||
        (profile != NULL && grant.type != OBJTYPE_QMGR && !check_profile(profile, error)))
        return false;
    if (command->def->run == run_display_authority)
        return true;
    if (grant.type == OBJTYPE_COUNT || grant.holder[0] == '\0' || grant.profile[0] == '\0')
        return syntax_error_set(error, 0,
                                "%s %s needs OBJTYPE, PRINCIPAL or GROUP, and, but for "
                                "OBJTYPE(QMGR), %s",
                                command->def->verb, command->def->target, profile_word(command));
    if (command->def->run == run_set_authority && command_term(command, "AUTHADD") == NULL &&
        command_term(command, "AUTHRMV") == NULL)
        return syntax_error_set(error, 0, "SET AUTHREC needs AUTHADD or AUTHRMV");
    return read_rights(command, "AUTHADD", grant.type, &grant.rights, error) &&
           read_rights(command, "AUTHRMV", grant.type, &grant.rights, error);
}

/* A record with no rights stays, as it hides more generic ones. */
enum outcome run_set_authority(struct execution *execution, const struct command *command)
{
    struct grant grant = grant_named_by(command);
    struct syntax_error error;
    struct writer key = {0}, value = {0};
    struct span stored;
    unsigned added = 0, removed = 0;
    read_rights(command, "AUTHADD", grant.type, &added, &error);
    read_rights(command, "AUTHRMV", grant.type, &removed, &error);
    grant_encode_key(&grant, &key);
    if (execution_get_record(execution, &authority_records, &key, &stored) &&
        !grant_decode(writer_span(&key), stored, &grant))
        grant.rights = 0;
    write_number(&value, (grant.rights & ~removed) | added);
    execution_change_record(execution, &authority_records, &key, &value);
    writer_free(&key);
    writer_free(&value);
    return report_done(execution, 8862, "authority record set");
}

enum outcome run_delete_authority(struct execution *execution, const struct command *command)
{
    struct grant grant = grant_named_by(command);
    struct writer key = {0};
    struct span stored;
    grant_encode_key(&grant, &key);
    bool exists = execution_get_record(execution, &authority_records, &key, &stored);
    if (exists)
        execution_change_record(execution, &authority_records, &key, NULL);
    writer_free(&key);
    if (exists || command_ignores_state(execution, command))
        return report_done(execution, 8863, "authority record deleted");
    return report_failure(execution, 8459, "%s has no authority record for profile %s",
                          grant.holder, grant.profile);
}
