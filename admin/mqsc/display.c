/* DISPLAY, of definitions and of channel status. */
#include "admin/mqsc/commands.h"
#include "admin/mqsc/sheet.h"
#include "mta/channel.h"
#include "qmgr/object/catalog.h"
#include "qmgr/object/reading.h"

#include <inttypes.h>
#include <stdio.h>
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
};

static void display_object(struct execution *execution, const struct command *command,
                           const struct object *object)
{
    bool shows_all = command->shown.count == 0 && strchr(command->name, '*') == NULL;
    struct sheet sheet = {0};
    struct writer item = {0};
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        bool is_heading = attributes[id].class == CLASS_IDENTITY;
        if (!object_has(object, id) ||
            !(is_heading || shows_all || command_shows(command, attributes[id].name)))
            continue;
        struct reading_space space;
        item.length = 0;
        attribute_format(id, object_read(execution->admin->qmgr, object, id, &space), &item);
        sheet_add(&sheet, attributes[id].name, is_heading, writer_text(&item));
    }
    writer_free(&item);
    report_done(execution, headings[object_family(object)].number, "Display %s details",
                headings[object_family(object)].noun);
    sheet_finish(&sheet, execution->out);
}

enum outcome run_display(struct execution *execution, const struct command *command)
{
    enum family family = command->family;
    struct object_list objects =
        catalog_list(execution->admin->qmgr, family, family == FAMILY_QMGR ? "*" : command->name);
    size_t count = 0;
    for (size_t i = 0; i < objects.count; i++) {
        if (!command_suits(command, objects.items[i]))
            continue;
        display_object(execution, command, objects.items[i]);
        count++;
    }
    free(objects.items);
    return count > 0 ? OUTCOME_DONE : report_not_found(execution, command);
}

const char *const channel_status_columns[] = {"BATCHES", "CHLTYPE", "CONNAME", "CURRENT",
                                              "INDOUBT", "LASTERR", "MSGS",    "RQMNAME",
                                              "STATUS",  "XMITQ",   NULL};

struct status_display {
    struct execution *execution;
    const struct command *command;
};

static void add_count(struct sheet *sheet, const struct command *command, const char *name,
                      uint64_t count)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, count);
    if (command_shows(command, name))
        sheet_add_value(sheet, name, false, text);
}

static void display_instance(void *context, const struct channel_status *status)
{
    const struct status_display *display = context;
    const struct object *channel = status->definition;
    struct sheet sheet = {0};
    sheet_add_value(&sheet, "CHANNEL", true, channel->name);
    sheet_add_value(&sheet, "CHLTYPE", true, kind_defs[channel->kind].word);
    sheet_add_value(&sheet, "CONNAME", false, status->address);
    sheet_add(&sheet, "CURRENT", false, "CURRENT");
    sheet_add_value(&sheet, "RQMNAME", false, status->partner);
    sheet_add_value(&sheet, "STATUS", false, channel_state_name(status->state));
    if (object_has(channel, ATTR_XMITQ))
        sheet_add_value(&sheet, "XMITQ", false, object_text(channel, ATTR_XMITQ));
    if (status->last_error[0] != '\0' || command_shows(display->command, "LASTERR"))
        sheet_add_value(&sheet, "LASTERR", false, status->last_error);
    if (command_shows(display->command, "INDOUBT"))
        sheet_add_value(&sheet, "INDOUBT", false, status->batches_in_doubt > 0 ? "YES" : "NO");
    add_count(&sheet, display->command, "BATCHES", status->batches);
    add_count(&sheet, display->command, "MSGS", status->messages);
    report_done(display->execution, 8417, "Display Channel Status details");
    sheet_finish(&sheet, display->execution->out);
}

enum outcome run_display_channel_status(struct execution *execution, const struct command *command)
{
    struct object_list channels =
        catalog_list(execution->admin->qmgr, FAMILY_CHANNEL, command->name);
    size_t count = 0;
    for (size_t i = 0; i < channels.count; i++)
        if (command_suits(command, channels.items[i]))
            count += channel_each_status(execution->admin->mta, channels.items[i], display_instance,
                                         &(struct status_display){execution, command});
    free(channels.items);
    if (count > 0)
        return OUTCOME_DONE;
    report_done(execution, 8420, "Channel Status not found");
    return OUTCOME_FAILED;
}
