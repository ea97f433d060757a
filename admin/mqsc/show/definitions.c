/* DISPLAY of objects. */
#include "admin/cluster/commands.h"
#include "admin/mqsc/show/showing.h"
#include "qmgr/object/catalog.h"
#include "qmgr/object/reading.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    int number;
    const char *noun;
} headings[FAMILY_COUNT] = {
    [FAMILY_QMGR] = {8408, "Queue Manager"},
    [FAMILY_QUEUE] = {8409, "Queue"},
    [FAMILY_CHANNEL] = {8414, "Channel"},
    [FAMILY_LISTENER] = {8630, "Listener"},
    [FAMILY_PROCESS] = {8407, "Process"},
    [FAMILY_NAMELIST] = {8550, "Namelist"},
    [FAMILY_CLIENT_CHANNEL] = {8414, "Channel"},
    [FAMILY_SERVICE] = {8629, "Service"},
    [FAMILY_AUTHINFO] = {8566, "Authentication Information"},
    [FAMILY_TOPIC] = {8633, "Topic"},
    [FAMILY_SUBSCRIPTION] = {8096, "Subscription"},
    [FAMILY_COMMINFO] = {8861, "Communication Information"},
    [FAMILY_POLICY] = {9086, "Policy"},
};

/* What stands between the parentheses; a flag, which has none, is YES or NO. */
static char *value_in(const char *item, struct value value)
{
    const char *opening = strchr(item, '(');
    if (opening == NULL)
        return memory_text(value.number ? "YES" : "NO");
    return memory_copy(opening + 1, strcmp(opening, "( )") == 0 ? 0 : strlen(opening) - 2);
}

static void show_object(struct showing *showing, const struct object *object)
{
    const struct command *command = showing->command;
    bool shows_all = command->shown.count == (command->filter.attribute != NULL) &&
                     strchr(command->name, '*') == NULL;
    struct writer item = {0};
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        enum prominence prominence = shows_all ? ITEM_USUAL : ITEM_ON_REQUEST;
        if (attributes[id].class == CLASS_IDENTITY)
            prominence = ITEM_HEADING;
        if (!object_has(object, id) || !showing_wants(showing, attributes[id].name, prominence))
            continue;
        struct reading_space space;
        struct value value = object_read(showing->execution->admin->qmgr, object, id, &space);
        item.length = 0;
        attribute_format(id, value, &item);
        char *plain = value_in(writer_text(&item), value);
        show_worded(showing, attributes[id].name, prominence, writer_text(&item), plain);
        free(plain);
    }
    writer_free(&item);
    showing_next(showing);
}

static void show_family(struct showing *showing, enum family family)
{
    const struct command *command = showing->command;
    struct object_list objects =
        execution_list(showing->execution, family, family == FAMILY_QMGR ? "*" : command->name);
    for (size_t i = 0; i < objects.count; i++)
        if (command_suits(command, objects.items[i]))
            show_object(showing, objects.items[i]);
    free(objects.items);
}

enum outcome run_display(struct execution *execution, const struct command *command)
{
    enum family family = command->family;
    struct showing showing = {.execution = execution,
                              .command = command,
                              .number = headings[family].number,
                              .title = headings[family].noun};
    show_family(&showing, family);
    if (family == FAMILY_CHANNEL && command->kind == KIND_COUNT)
        show_family(&showing, FAMILY_CLIENT_CHANNEL);
    if (command->keywords[KEYWORD_CLUSINFO] != NULL)
        show_cluster_queues(&showing);
    return showing.count > 0 ? OUTCOME_DONE : report_not_found(execution, command);
}
