#include "admin/mqsc/permission.h"

#include "base/text.h"
#include "qmgr/client/audit.h"
#include "qmgr/client/authority.h"

#include <string.h>

static bool holds(struct client *client, enum family family, const char *name, unsigned rights)
{
    return authority_check(client, authority_type_of(family), name, rights) == MQRC_NONE;
}

bool permission_granted(const struct execution *execution, const struct command *command)
{
    const struct command_def *def = command->def;
    struct client *client = execution->client;
    if (client == NULL || client->principal.is_administrator)
        return true;
    if (def->needs == 0 || def->needs == RIGHT_FULL) {
        struct fault action;
        fault_set(&action, QM_OK, "%s %s", def->verb, def->target);
        return authority_check_full(client, action.text) == MQRC_NONE;
    }
    if (def->needs == RIGHT_DSP && authority_type_of(command->family) != OBJTYPE_QMGR &&
        strchr(command->name, '*') != NULL)
        return true;
    const struct object *object = command_object(execution, command);
    const char *like = command->keywords[KEYWORD_LIKE];
    bool replaces = def->needs == RIGHT_CRT && object != NULL &&
                    (command->keywords[KEYWORD_REPLACE] != NULL || object_is_automatic(object));
    return holds(client, object == NULL ? command->family : object_family(object), command->name,
                 replaces ? RIGHT_CHG : def->needs) &&
           (like == NULL || holds(client, command->family, like, RIGHT_DSP));
}

/* These make the queue manager run a program or move messages with its own rights, or say whose
 * rights a caller has. */
static bool is_reserved(const struct object *draft, enum attribute_id id)
{
    static const bool reserved[ATTRIBUTE_COUNT] = {
        [ATTR_INITQ] = true,    [ATTR_PROCESS] = true,  [ATTR_DEADQ] = true,
        [ATTR_APPLICID] = true, [ATTR_ENVRDATA] = true, [ATTR_STARTCMD] = true,
        [ATTR_STARTARG] = true, [ATTR_STOPCMD] = true,  [ATTR_STOPARG] = true,
        [ATTR_STDOUT] = true,   [ATTR_STDERR] = true,   [ATTR_CONNAUTH] = true,
        [ATTR_CHLAUTH] = true,  [ATTR_MCAUSER] = true,  [ATTR_RECEIVER_MCAUSER] = true,
        [ATTR_AMQPARGS] = true};
    return id == ATTR_BOMOVE || id == ATTR_BOQNAME ? object_number(draft, ATTR_BOMOVE) != 0
                                                   : reserved[id];
}

/* A program is judged on the queue that it names, so whoever could make one of these with CRT alone
 * would reach every queue through it. */
static bool leads_elsewhere(const struct object *draft)
{
    return draft->kind == KIND_QALIAS || draft->kind == KIND_QREMOTE;
}

bool permission_covers_draft(const struct execution *execution, const struct object *old,
                             const struct object *draft)
{
    if (execution->client == NULL)
        return true;
    if (leads_elsewhere(draft) && !holds(execution->client, FAMILY_QUEUE, draft->name, RIGHT_CHG))
        return false;
    const struct object initial = {.kind = draft->kind};
    const char *template_name = kind_defs[draft->kind].template_name;
    if (old == NULL && template_name != NULL)
        old = execution_find(execution, object_family(draft), template_name);
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        if (!is_reserved(draft, id) || object_agrees(old == NULL ? &initial : old, draft, id))
            continue;
        struct fault action;
        fault_set(&action, QM_OK, "setting the %s of %s", attributes[id].name, draft->name);
        return authority_check_full(execution->client, action.text) == MQRC_NONE;
    }
    return true;
}

static bool is_secret(const char *word)
{
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        if (attributes[id].is_secret && text_equal(attributes[id].name, word))
            return true;
    return false;
}

void permission_audit(const struct execution *execution, const struct command *command,
                      enum outcome outcome)
{
    if (execution->client == NULL || text_equal(command->def->verb, "DISPLAY") ||
        text_equal(command->def->verb, "PING"))
        return;
    struct writer text = {0};
    for (size_t i = 0; i < command->terms.count; i++) {
        const struct term *term = &command->terms.items[i];
        write_format(&text, " %s%s", term->word, term->has_values ? "(" : "");
        for (size_t j = 0; j < term->values.count; j++)
            write_format(&text, "%s%.200s", j == 0 ? "" : ",",
                         is_secret(term->word) ? "..." : term->values.items[j]);
        write_format(&text, "%s", term->has_values ? ")" : "");
    }
    audit(execution->client, "%s%s", outcome == OUTCOME_FAILED ? "failed to run" : "ran",
          writer_text(&text));
    writer_free(&text);
}

bool execution_may_display(const struct execution *execution, const struct object *object)
{
    return execution->client == NULL ||
           authority_allows(execution->client, authority_type_of(object_family(object)),
                            object->name, RIGHT_DSP);
}

struct object_list execution_list(const struct execution *execution, enum family family,
                                  const char *pattern)
{
    struct object_list objects = catalog_list(execution->admin->qmgr, family, pattern);
    size_t kept = 0;
    for (size_t i = 0; i < objects.count; i++)
        if (execution_may_display(execution, objects.items[i]))
            objects.items[kept++] = objects.items[i];
    objects.count = kept;
    return objects;
}
