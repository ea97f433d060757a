#include "security/authority/ruling.h"

#include "base/text.h"
#include "message/amqp/alias.h"
#include "security/authority/profile.h"

#include <ctype.h>

static struct grant key_for(const struct question *question, const char *holder, bool is_group)
{
    struct grant key = {.type = question->type, .is_group = is_group};
    TEXT_COPY(key.holder, holder);
    long_name_shorten(
        span_of_text(question->type == OBJTYPE_QMGR ? PROFILE_OF_QMGR : question->name),
        key.profile);
    return key;
}

static void consult(const struct grants *grants, const char *holder, bool is_group,
                    struct ruling *ruling)
{
    struct grant key = key_for(&ruling->question, holder, is_group);
    const struct grant *record = grants_find_deciding(grants, &key, ruling->question.name);
    TEXT_COPY(key.profile, PROFILE_OF_TYPE);
    const struct grant *for_type = grants_find(grants, &key);
    if (for_type != NULL)
        ruling->held |= for_type->rights & RIGHT_CRT;
    if (record == NULL)
        return;
    unsigned rights = record->rights;
    bool is_generic = profile_is_generic(record->profile);
    if (is_generic && ruling->question.is_initiation_queue && (rights & RIGHT_PUT)) {
        rights &= ~(unsigned)RIGHT_PUT;
        ruling->ground = "no generic profile grants PUT to an initiation queue";
    }
    if (is_generic && !is_group)
        ruling->generic_rights = rights;
    ruling->held |= rights_with_implied(rights);
    if (ruling->record_count < RULING_MAX_RECORDS)
        ruling->records[ruling->record_count] = record;
    ruling->record_count++;
}

static void consult_groups(const struct grants *grants, const char *groups, const char *done,
                           struct ruling *ruling)
{
    for (char group[PRINCIPAL_BYTES]; name_list_next(&groups, group);)
        if (!name_list_has(done, group))
            consult(grants, group, true, ruling);
}

/* PRINCIPAL(app) without quotes is the commonest slip. */
static bool has_record_in_capitals(const struct grants *grants, const struct question *question)
{
    struct grant key = key_for(question, question->principal->name, false);
    for (char *letter = key.holder; *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return grants_find_deciding(grants, &key, question->name) != NULL;
}

struct ruling ruling_make(const struct grants *grants, const struct question *question)
{
    const struct principal *principal = question->principal;
    struct ruling ruling = {.question = *question};
    if (principal->is_administrator) {
        ruling.held = RIGHTS_EVERY;
        ruling.ground = "an administrator has full rights";
        return ruling;
    }
    /* With CHG, its backout queue or its trigger could be aimed anywhere. */
    if (question->is_creator && !question->is_initiation_queue) {
        ruling.held = object_type_defs[question->type].rights & ~(unsigned)(RIGHT_CHG | RIGHT_CRT);
        ruling.ground = "whoever made a dynamic queue may use it, but not alter it";
    }
    consult(grants, principal->name, false, &ruling);
    consult_groups(grants, principal->groups, NULL, &ruling);
    consult_groups(grants, question->more_groups, principal->groups, &ruling);
    if (principal->partner[0] != '\0' && question->type == OBJTYPE_QUEUE &&
        ruling.record_count == 0) {
        ruling.held |= question->bar_to_partners == NULL ? RIGHT_PUT : 0;
        ruling.ground = question->bar_to_partners == NULL
                            ? "a partner may put to application queues"
                            : question->bar_to_partners;
    }
    if (ruling.record_count == 0 && ruling.ground == NULL &&
        has_record_in_capitals(grants, question))
        ruling.ground =
            "the only record has the user's name in capitals, as MQSC makes it without quotes";
    return ruling;
}

void ruling_format_grounds(const struct ruling *ruling, struct writer *out)
{
    for (size_t i = 0; i < QM_MIN(ruling->record_count, RULING_MAX_RECORDS); i++) {
        const struct grant *record = ruling->records[i];
        write_format(out, "%sPROFILE('%s') gives %s %s ", i == 0 ? "" : " and ", record->profile,
                     record->is_group ? "group" : "user", record->holder);
        rights_format(record->rights, out);
    }
    if (ruling->record_count > RULING_MAX_RECORDS)
        write_format(out, ", with %zu more", ruling->record_count - RULING_MAX_RECORDS);
    if (ruling->ground != NULL)
        write_format(out, "%s%s", ruling->record_count > 0 ? "; " : "", ruling->ground);
    else if (ruling->record_count == 0)
        write_format(out, "no authority record matches");
}

void ruling_format_remedy(const struct ruling *ruling, unsigned missing, struct writer *out)
{
    struct grant remedy = key_for(&ruling->question, ruling->question.principal->name, false);
    remedy.rights = missing | ruling->generic_rights;
    grant_format_command(&remedy, out);
}
