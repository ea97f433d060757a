#include "admin/admin.h"
#include "cli/attachment.h"
#include "cli/command.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum { MAX_COLUMNS = 7 };

struct table_form {
    const char *key;
    struct {
        const char *title, *key;
    } columns[MAX_COLUMNS];
};

static const struct table_form tables[] = {
    {"queues",
     {{"QUEUE", "name"},
      {"DEPTH", "depth"},
      {"MAXDEPTH", "max_depth"},
      {"UNCOMMITTED", "uncommitted"},
      {"READERS", "readers"},
      {"WRITERS", "writers"}}},
    {"channels",
     {{"CHANNEL", "name"},
      {"TYPE", "type"},
      {"STATE", "state"},
      {"PARTNER", "partner"},
      {"ADDRESS", "address"},
      {"MESSAGES", "messages"},
      {"PROBLEM", "last_error"}}},
    {"listeners", {{"LISTENER", "name"}, {"STATE", "state"}, {"ADDRESS", "address"}}},
};

static long long number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* Row 0 is the titles. */
static const char *cell(const struct table_form *form, const json_t *rows, size_t row,
                        size_t column, char space[24])
{
    if (row == 0)
        return form->columns[column].title;
    const json_t *value = json_object_get(json_array_get(rows, row - 1), form->columns[column].key);
    if (json_is_string(value))
        return json_string_length(value) == 0 ? "-" : json_string_value(value);
    snprintf(space, 24, "%lld", (long long)json_integer_value(value));
    return space;
}

static void print_table(const struct table_form *form, const json_t *rows)
{
    size_t widths[MAX_COLUMNS] = {0}, columns = 0;
    char space[24];
    while (columns < MAX_COLUMNS && form->columns[columns].key != NULL)
        columns++;
    for (size_t row = 0; row <= json_array_size(rows); row++)
        for (size_t column = 0; column + 1 < columns; column++)
            widths[column] =
                QM_MAX(widths[column], strlen(cell(form, rows, row, column, space)) + 2);
    putchar('\n');
    for (size_t row = 0; row <= json_array_size(rows); row++) {
        for (size_t column = 0; column < columns; column++)
            printf("%-*s", (int)widths[column], cell(form, rows, row, column, space));
        putchar('\n');
    }
}

static int print_for_people(const char *text)
{
    json_t *status = json_loads(text, 0, NULL);
    if (status == NULL)
        return complain("the queue manager's answer is not JSON");
    const json_t *memory = json_object_get(status, "memory");
    printf("%s is running as process %lld. Other connections: %lld. Messages in memory: %.1f of "
           "%.0f MiB.\n",
           json_string_value(json_object_get(status, "name")), number_at(status, "process"),
           number_at(status, "connections") - 1, (double)number_at(memory, "used_bytes") / MIB,
           (double)number_at(memory, "budget_bytes") / MIB);
    const json_t *shortage = json_object_get(json_object_get(status, "disk"), "shortage");
    if (json_string_length(shortage) > 0)
        printf("Puts are refused with 2056, as %s.\n", json_string_value(shortage));
    for (size_t i = 0; i < QM_COUNT(tables); i++) {
        const json_t *rows = json_object_get(status, tables[i].key);
        if (json_array_size(rows) > 0)
            print_table(&tables[i], rows);
    }
    json_decref(status);
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    struct attachment attachment;
    struct writer answer = {0};
    int32_t outcome;
    int status = EXIT_FAILED;
    if (attach(&attachment, option_text(arguments, "qmgr", "")) &&
        attachment_call(&attachment, SERVICE_STATUS, span_of(NULL, 0), &outcome, &answer)) {
        status = EXIT_DONE;
        if (option_text(arguments, "json", NULL) != NULL)
            puts(writer_text(&answer));
        else
            status = print_for_people(writer_text(&answer));
    }
    detach(&attachment);
    writer_free(&answer);
    return finish_output(status);
}

const struct subcommand status_command = {
    .name = "status",
    .summary = "show queues, channels and listeners at a glance",
    .operands = "",
    .options = {QMGR_OPTION, {"json", 0, NULL, "print JSON, for programs"}},
    .details =
        "Shows a queue manager's queues, channels and listeners. The exit status is 1 if it is\n"
        "not running.",
    .example = "ferry status -m QM1 --json",
    .run = run,
};
