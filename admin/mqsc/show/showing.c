#include "admin/mqsc/show/showing.h"

#include "admin/mqsc/syntax/unmeasured.h"
#include "base/clock.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool showing_wants(const struct showing *showing, const char *name, enum prominence prominence)
{
    return prominence != ITEM_ON_REQUEST || command_shows(showing->command, name);
}

void show_worded(struct showing *showing, const char *name, enum prominence prominence,
                 const char *text, const char *value)
{
    const struct filter *filter = &showing->command->filter;
    if (filter->attribute != NULL && text_equal(filter->attribute, name))
        showing->passes = filter_passes(filter, value);
    if (!showing_wants(showing, name, prominence))
        return;
    if (showing->execution->shown == NULL) {
        sheet_add(&showing->sheet, name, prominence == ITEM_HEADING, text);
        return;
    }
    if (showing->items == NULL)
        showing->items = json_object();
    json_object_set_new(showing->items, name, json_text(value));
}

void show_text(struct showing *showing, const char *name, enum prominence prominence,
               const char *value)
{
    char *text = memory_format("%s(%s)", name, value[0] == '\0' ? " " : value);
    show_worded(showing, name, prominence, text, value);
    free(text);
}

void show_count(struct showing *showing, const char *name, enum prominence prominence,
                uint64_t count)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, count);
    show_text(showing, name, prominence, text);
}

void show_moment(struct showing *showing, const char *date_name, const char *time_name,
                 int64_t wall_ms)
{
    char date[16] = "", time[16] = "";
    struct tm parts = clock_local(wall_ms);
    if (wall_ms != 0) {
        strftime(date, sizeof date, "%Y-%m-%d", &parts);
        strftime(time, sizeof time, "%H.%M.%S", &parts);
    }
    show_text(showing, date_name, ITEM_ON_REQUEST, date);
    show_text(showing, time_name, ITEM_ON_REQUEST, time);
}

/* The note has them in small letters, so that a script's grep for an item does not find it. */
static void show_unmeasured(struct showing *showing)
{
    const struct command *command = showing->command;
    struct writer names = {0};
    for (size_t i = 0; i < command->shown.count; i++) {
        const char *name = command->shown.items[i];
        if (!is_unmeasured(command->def, name))
            continue;
        show_text(showing, name, ITEM_USUAL, "");
        write_u8(&names, ' ');
        for (; *name != '\0'; name++)
            write_u8(&names, (uint8_t)tolower((unsigned char)*name));
    }
    if (names.length > 0 && showing->count == 0)
        write_format(showing->execution->out, "Note: blank, as ferry does not measure them:%s.\n",
                     writer_text(&names));
    writer_free(&names);
}

static void deliver(struct showing *showing)
{
    if (showing->execution->shown != NULL) {
        json_array_append(showing->execution->shown, showing->items);
        return;
    }
    report_done(showing->execution, showing->number, "Display %s details", showing->title);
    sheet_finish(&showing->sheet, showing->execution->out);
}

void showing_next(struct showing *showing)
{
    if (showing->passes || showing->command->filter.attribute == NULL) {
        show_unmeasured(showing);
        deliver(showing);
        showing->count++;
    }
    json_decref(showing->items);
    showing->items = NULL;
    sheet_free(&showing->sheet);
    showing->passes = false;
}
