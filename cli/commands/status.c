#include "admin/admin.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "cli/group.h"
#include "cli/output/table.h"

#include <stdio.h>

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

static int print_for_people(const char *text)
{
    json_t *status = json_loads(text, 0, NULL);
    if (status == NULL)
        return complain("the queue manager's answer is not JSON");
    const json_t *memory = json_object_get(status, "memory");
    printf("%s is running as process %lld. Other connections: %lld. Messages in memory: %.1f of "
           "%.0f MiB.\n",
           json_string_value(json_object_get(status, "name")), json_number_at(status, "process"),
           json_number_at(status, "connections") - 1,
           (double)json_number_at(memory, "used_bytes") / MIB,
           (double)json_number_at(memory, "budget_bytes") / MIB);
    const json_t *shortage = json_object_get(json_object_get(status, "disk"), "shortage");
    if (json_string_length(shortage) > 0)
        printf("Puts are refused with 2056, as %s.\n", json_string_value(shortage));
    for (size_t i = 0; i < QM_COUNT(tables); i++) {
        const json_t *rows = json_object_get(status, tables[i].key);
        if (json_array_size(rows) > 0)
            table_print(&tables[i], rows);
    }
    json_decref(status);
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    if (!attachment_must_be_remote() &&
        group_print_unless_active(option_text(arguments, "qmgr", ""),
                                  option_given(arguments, "json")))
        return finish_output(EXIT_DONE);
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
    if (status == EXIT_DONE && !option_given(arguments, "json"))
        group_print_members_if_active(attachment.qmgr_name);
    detach(&attachment);
    writer_free(&answer);
    return finish_output(status);
}

const struct subcommand status_command = {
    .name = "status",
    .summary = "show queues, channels and listeners at a glance",
    .operands = "",
    .options = {QMGR_OPTION, JSON_OPTION},
    .details =
        "Shows a queue manager's queues, channels and listeners. The exit status is 1 if it is\n"
        "not running.",
    .example = "ferry status -m QM1 --json",
    .run = run,
};
