/* DISPLAY AUTHREC and ENTAUTH. */
#include "admin/authority/inquiry.h"
#include "admin/mqsc/security/commands.h"
#include "admin/mqsc/show/showing.h"
#include "base/text.h"
#include "qmgr/access/access.h"
#include "qmgr/client/authority.h"
#include "security/authority/profile.h"

#include <stdlib.h>
#include <strings.h>

#define SHARED_COLUMNS \
    "AUTHLIST", "ENTITY", "ENTTYPE", "GROUP()", "OBJTYPE", OBJTYPE_WORD, "PRINCIPAL()"

const char *const authority_columns[] = {SHARED_COLUMNS, "MATCH(PROFILE MEMBERSHIP EXACT)",
                                         "PROFILE", "PROFILE()", NULL};
const char *const entity_columns[] = {SHARED_COLUMNS, "OBJNAME()", NULL};

/* A display that must first learn a user's groups. The command has gone by then. */
struct display {
    struct rights_inquiry inquiry;
    struct grant wanted;
    bool is_exact, is_of_entity;
    struct command command; /* Only its filter, whose texts are these: */
    char *attribute, *value;
};

static void show_grant(struct showing *showing, const char *heading, const struct grant *grant)
{
    struct writer rights = {0};
    rights_format(grant->rights, &rights);
    show_text(showing, heading, ITEM_HEADING, grant->profile);
    show_text(showing, "ENTITY", ITEM_HEADING, grant->holder);
    show_text(showing, "ENTTYPE", ITEM_HEADING, grant->is_group ? "GROUP" : "PRINCIPAL");
    show_text(showing, "OBJTYPE", ITEM_HEADING, object_type_defs[grant->type].word);
    show_text(showing, "AUTHLIST", ITEM_USUAL, writer_text(&rights));
    showing_next(showing);
    writer_free(&rights);
}

static bool is_wanted(const struct display *display, const struct grant *grant, const char *groups)
{
    const struct grant *wanted = &display->wanted;
    return (wanted->type == OBJTYPE_COUNT || wanted->type == grant->type) &&
           (wanted->holder[0] == '\0' ||
            (grant->is_group && name_list_has(groups, grant->holder)) ||
            (wanted->is_group == grant->is_group && text_equal(wanted->holder, grant->holder))) &&
           (wanted->profile[0] == '\0' || text_equal(wanted->profile, grant->profile) ||
            (!display->is_exact && profile_matches(grant->profile, wanted->profile)));
}

static enum outcome show_records(const struct display *display, struct execution *execution,
                                 const char *groups)
{
    struct showing showing = {execution, &display->command, 8864, .title = "authority record"};
    size_t count = 0;
    const struct grant **grants = grants_list(&execution->admin->qmgr->access->grants, &count);
    for (size_t i = 0; i < count; i++)
        if (is_wanted(display, grants[i], groups))
            show_grant(&showing, "PROFILE", grants[i]);
    free((void *)grants);
    return showing.count > 0 ? OUTCOME_DONE
                             : report_failure(execution, 8459, "no authority record matches");
}

static enum outcome show_entity(const struct display *display, struct execution *execution,
                                const struct principal *principal)
{
    struct showing showing = {execution, &display->command, 8866, .title = "entity authority"};
    const struct qmgr *qmgr = execution->admin->qmgr;
    struct grant held = display->wanted;
    held.rights = authority_rule(qmgr, principal, held.type, held.profile).held &
                  object_type_defs[held.type].rights;
    if (held.type == OBJTYPE_QMGR)
        TEXT_COPY(held.profile, qmgr->name);
    show_grant(&showing, "OBJNAME", &held);
    return OUTCOME_DONE;
}

static enum outcome answer(struct rights_inquiry *inquiry, struct writer *out)
{
    const struct display *display = QM_OWNER(inquiry, struct display, inquiry);
    struct execution execution = {.admin = inquiry->admin, .out = out};
    if (display->is_of_entity)
        return show_entity(display, &execution, &inquiry->principal);
    return show_records(display, &execution, inquiry->principal.groups);
}

static void display_free(struct rights_inquiry *inquiry)
{
    struct display *display = QM_OWNER(inquiry, struct display, inquiry);
    free(display->attribute);
    free(display->value);
    free(display);
}

static enum outcome run(struct execution *execution, const struct command *command)
{
    const char *match = command_word(command, "MATCH");
    struct display *display = NEW(struct display);
    display->wanted = grant_named_by(command);
    display->is_of_entity = command->def->run == run_display_entity;
    display->is_exact = match != NULL && strcasecmp(match, "EXACT") == 0;
    if (command->filter.attribute != NULL)
        display->command.filter = (struct filter){
            display->attribute = memory_text(command->filter.attribute), command->filter.comparison,
            display->value = memory_text(command->filter.value)};
    display->inquiry = (struct rights_inquiry){
        .admin = execution->admin, .answer = answer, .release = display_free};
    if (display->is_of_entity || (match != NULL && strcasecmp(match, "MEMBERSHIP") == 0))
        return inquiry_start(&display->inquiry, execution->client, display->wanted.holder,
                             display->wanted.is_group);
    enum outcome outcome = answer(&display->inquiry, execution->out);
    display_free(&display->inquiry);
    return outcome;
}

enum outcome run_display_authority(struct execution *execution, const struct command *command)
{
    return run(execution, command);
}

enum outcome run_display_entity(struct execution *execution, const struct command *command)
{
    return run(execution, command);
}
