#include "admin/watch/top.h"

#include "admin/watch/paging.h"
#include "api/client/verbs.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "cli/output/screen.h"
#include "cli/output/table.h"

#include <poll.h>
#include <stdio.h>

enum { FIRST_LOOK_MS = 600, USUAL_ROWS = 20, OTHER_ROWS = 7, MAX_CHANNEL_ROWS = 8 };

/* Each is chosen by its first letter while it runs. */
static const struct order {
    const char *word, *parameter;
} orders[] = {
    {"load", "-load"}, {"depth", "-depth"}, {"age", "-age"}, {"rate", "-rate"}, {"name", "name"}};

static const struct table_form queue_table = {"queues",
                                              {{"QUEUE", "name"},
                                               {"DEPTH", "depth"},
                                               {"OLDEST", "oldest"},
                                               {"PUT/S", "put_rate"},
                                               {"GET/S", "get_rate"},
                                               {"READERS", "readers"},
                                               {"WRITERS", "writers"}}};

static const struct table_form channel_table = {"channels",
                                                {{"CHANNEL", "name"},
                                                 {"TYPE", "type"},
                                                 {"STATE", "state"},
                                                 {"MESSAGES", "messages"},
                                                 {"PROBLEM", "last_error"}}};

struct watch {
    struct attachment attachment;
    const char *filter;
    const struct order *order;
    int64_t interval_seconds, frames, rows;
    bool is_json, is_live;
};

static json_t *look(struct watch *watch)
{
    struct writer request = {0}, answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    json_write(json_pack("{so ss sI}", "filter", json_text(watch->filter), "sort",
                         watch->order->parameter, "limit", (json_int_t)watch->rows),
               0, &request);
    MQLONG reason = verb_service(watch->attachment.connection, SERVICE_TOP, writer_span(&request),
                                 &outcome, &answer);
    json_t *glance = outcome == OUTCOME_DONE ? json_loads(writer_text(&answer), 0, NULL) : NULL;
    if (glance == NULL)
        screen_leave();
    if (reason != MQRC_NONE)
        explain(&watch->attachment, "the request failed", reason);
    else if (glance == NULL)
        complain("%s", writer_text(&answer));
    writer_free(&request);
    writer_free(&answer);
    return glance;
}

static json_t *age_in_words(const json_t *queue)
{
    static const struct {
        long long seconds;
        const char *unit;
    } units[] = {{86400, "d"}, {3600, "h"}, {60, "min"}, {1, "s"}};
    long long seconds = json_number_at(queue, "oldest_age_ms") / 1000;
    size_t i = 0;
    while (i + 1 < QM_COUNT(units) && seconds < 2 * units[i].seconds)
        i++;
    return json_number_at(queue, "depth") == 0
               ? json_null()
               : json_sprintf("%lld %s", seconds / units[i].seconds, units[i].unit);
}

/* Those with a problem come first, and the inactive ones not at all. */
static json_t *channels_of_note(const json_t *channels)
{
    json_t *chosen = json_array();
    size_t troubled = 0;
    for (size_t i = 0; i < json_array_size(channels); i++) {
        json_t *channel = json_array_get(channels, i);
        if (json_text_at(channel, "last_error")[0] != '\0')
            json_array_insert(chosen, troubled++, channel);
        else if (!text_equal(json_text_at(channel, "state"), "INACTIVE"))
            json_array_append(chosen, channel);
    }
    return chosen;
}

static void keep_first(json_t *rows, size_t count)
{
    while (json_array_size(rows) > count)
        json_array_remove(rows, json_array_size(rows) - 1);
}

static void print_heading(const struct watch *watch, const json_t *glance)
{
    const json_t *memory = json_object_get(glance, "memory"),
                 *disk = json_object_get(glance, "disk");
    struct tm now = clock_local(clock_wall_ms());
    printf("%s at %02d:%02d:%02d   connections: %lld   memory: %.1f of %.0f MiB   disk: %.1f GiB "
           "free%s\n",
           json_text_at(glance, "name"), now.tm_hour, now.tm_min, now.tm_sec,
           json_number_at(glance, "connections") - 1,
           (double)json_number_at(memory, "used_bytes") / MIB,
           (double)json_number_at(memory, "budget_bytes") / MIB,
           (double)json_number_at(disk, "free_bytes") / MIB / KIB,
           json_text_at(disk, "shortage")[0] == '\0' ? "" : ", and puts are refused");
    printf("queues: %lld   messages: %lld   put/s: %.1f   get/s: %.1f   by %s\n",
           json_number_at(glance, "total"), json_number_at(glance, "depth"),
           json_number_value(json_object_get(glance, "put_rate")),
           json_number_value(json_object_get(glance, "get_rate")), watch->order->word);
    if (watch->is_live)
        puts("Sort by (l)oad, (d)epth, (a)ge, (r)ate or (n)ame; (q)uit.");
}

static void print_frame(const struct watch *watch, const json_t *glance)
{
    json_t *queues = json_object_get(glance, "queues");
    json_t *channels = channels_of_note(json_object_get(glance, "channels"));
    if (watch->is_live) {
        keep_first(channels, QM_MIN(MAX_CHANNEL_ROWS, screen_rows() / 4));
        size_t taken = OTHER_ROWS + json_array_size(channels) + (json_array_size(channels) > 0);
        keep_first(queues, screen_rows() - QM_MIN(taken, screen_rows()));
        screen_clear();
    }
    for (size_t i = 0; i < json_array_size(queues); i++)
        json_object_set_new(json_array_get(queues, i), "oldest",
                            age_in_words(json_array_get(queues, i)));
    print_heading(watch, glance);
    table_print(&queue_table, queues);
    if (json_array_size(channels) > 0)
        table_print(&channel_table, channels);
    if (!watch->is_live && watch->frames > 1)
        putchar('\n');
    json_decref(channels);
}

/* Returns whether to go on. */
static bool pause_for(struct watch *watch, int delay_ms)
{
    int key = watch->is_live ? screen_await_key(delay_ms) : poll(NULL, 0, delay_ms);
    for (size_t i = 0; i < QM_COUNT(orders); i++)
        if (key == orders[i].word[0])
            watch->order = &orders[i];
    return key != 'q' && key != SCREEN_ENDED;
}

/* A rate takes two looks, so the first is shown only to a person, who would otherwise wait. */
static int follow(struct watch *watch)
{
    for (bool is_first = true;; is_first = false) {
        json_t *glance = look(watch);
        if (glance == NULL)
            return EXIT_FAILED;
        if (!is_first && watch->is_json)
            print_json(json_incref(glance), JSON_COMPACT);
        else if (!is_first || watch->is_live)
            print_frame(watch, glance);
        json_decref(glance);
        watch->frames -= !is_first;
        if (fflush(stdout) != 0 || watch->frames == 0 ||
            !pause_for(watch, is_first ? FIRST_LOOK_MS : (int)watch->interval_seconds * 1000))
            return EXIT_DONE;
    }
}

static int run(const struct arguments *arguments)
{
    struct watch watch = {.filter = arguments->operand_count > 0 ? arguments->operands[0] : "",
                          .order = orders,
                          .interval_seconds = 2,
                          .is_json = option_given(arguments, "json")};
    watch.is_live = !watch.is_json && !option_given(arguments, "count") && screen_is_available();
    watch.frames = watch.is_live ? INT64_MAX : 1;
    watch.rows = watch.is_live ? MAX_PAGE_ROWS / 4 : USUAL_ROWS;
    while (!text_equal(watch.order->word, option_text(arguments, "sort", orders[0].word)))
        if (++watch.order == orders + QM_COUNT(orders))
            return complain_of_usage(arguments->command,
                                     "--sort must be load, depth, age, rate or name");
    if (!option_number(arguments, "interval", 1, 60, &watch.interval_seconds) ||
        !option_number(arguments, "count", 1, INT64_MAX, &watch.frames) ||
        !option_number(arguments, "rows", 1, MAX_PAGE_ROWS, &watch.rows))
        return EXIT_USAGE;
    int status = EXIT_FAILED;
    if (attach(&watch.attachment, option_text(arguments, "qmgr", ""))) {
        if (watch.is_live)
            screen_enter();
        status = follow(&watch);
        screen_leave();
    }
    detach(&watch.attachment);
    return finish_output(status);
}

const struct subcommand top_command = {
    .name = "top",
    .summary = "watch the busiest queues, and the channels",
    .operands = "[FILTER]",
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"sort", 's', "ORDER", "load, which is depth plus rates; depth, age, rate or name"},
                {"interval", 'i', "SECONDS", "between looks; 2 by default"},
                {"count", 'n', "N", "print N reports one after another, and end"},
                {"rows", 0, "N", "the most queues to show; 20 in a report"},
                {"json", 0, NULL, "print a line of JSON for each report"}},
    .details =
        "On a terminal it runs until you press q; otherwise it prints one report. FILTER is\n"
        "a part of the queues' names, or a generic name such as 'SHOP.*'.",
    .example = "ferry top -m QM1 --sort age",
    .run = run,
};
