/* ferry dlq - lists the dead-letter queue in plain words, or puts its messages back. */
#include "admin/reasons/advice.h"
#include "api/client/cause.h"
#include "cli/command.h"
#include "cli/dead_letters/letter.h"
#include "cli/dead_letters/symbols.h"
#include "cli/output/table.h"
#include "message/json/form.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct letters {
    struct dead_letter *items;
    size_t count, capacity;
};

/* Anyone who can put to the queue may have written the header. */
QM_PRINTF(1) static void print_line(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_make_printable(line);
    puts(line);
}

static void print_heading(const struct dead_letter *letter)
{
    const MQMD *descriptor = &letter->descriptor;
    const char *date = letter->has_header ? letter->header.PutDate : descriptor->PutDate;
    const char *time = letter->has_header ? letter->header.PutTime : descriptor->PutTime;
    char when[32] = "At an unknown time", id[2 * MQ_MSG_ID_LENGTH + 1];
    if (text_field_length(date, MQ_PUT_DATE_LENGTH) == MQ_PUT_DATE_LENGTH)
        snprintf(when, sizeof when, "%.4s-%.2s-%.2s %.2s:%.2s:%.2s UTC", date, date + 4, date + 6,
                 time, time + 2, time + 4);
    struct route way = dead_letter_destination(&letter->header);
    if (letter->has_header)
        print_line("%s, going to %s%s%s", when, way.queue, way.qmgr[0] == '\0' ? "" : " at ",
                   way.qmgr);
    else
        print_line("%s, with no dead-letter header to say where it was going or why", when);
    text_from_bytes(id, descriptor->MsgId, MQ_MSG_ID_LENGTH);
    print_line("  Message:     %s, %zu bytes", id,
               letter->length - (letter->has_header ? sizeof letter->header : 0));
}

/* Without a cause, it gives the reason's usual meaning. */
static void print_reason(const char *label, MQLONG reason, const char *cause)
{
    const struct advice *advice = advice_find(reason);
    const char *name = symbol_name(SYMBOLS_REASON, reason);
    if (cause == NULL)
        cause = advice == NULL ? "Whoever put it here gave only a code." : advice->meaning;
    print_line("  %-12s %s (%d%s%s)", label, cause, reason, name == NULL ? "" : " ",
               name == NULL ? "" : name);
    if (advice != NULL)
        print_line("  What to do:  %s", advice->remedy);
}

static bool is_chosen(const struct dead_letter *letter, const char *destination)
{
    return destination == NULL ||
           (letter->has_header &&
            text_equal(dead_letter_destination(&letter->header).queue, destination));
}

/* A retry works from a list, so that a message that dies again at once cannot keep it going. */
static bool gather(struct dead_queue *queue, const char *destination, struct letters *letters)
{
    struct dead_letter letter;
    MQLONG reason;
    while ((reason = dead_queue_next(queue, 0, &letter)) == MQRC_NONE)
        if (is_chosen(&letter, destination))
            *ARRAY_ADD(letters) = letter;
    return reason == MQRC_NO_MSG_AVAILABLE ||
           explain(&queue->attachment, "cannot read the dead-letter queue", reason);
}

static int list(const struct dead_queue *queue, const struct letters *letters,
                const char *destination)
{
    for (size_t i = 0; i < letters->count; i++) {
        print_heading(&letters->items[i]);
        if (letters->items[i].has_header)
            print_reason("Why:", letters->items[i].header.Reason, NULL);
    }
    print_line("%s holds %zu message%s%s%s.", queue->name, letters->count,
               letters->count == 1 ? "" : "s", destination == NULL ? "" : " for ",
               destination == NULL ? "" : destination);
    return EXIT_DONE;
}

static json_t *describe(const struct dead_letter *letter)
{
    const MQDLH *header = &letter->header;
    json_t *json =
        json_pack("{so so}", "descriptor", form_of_descriptor(&letter->descriptor), "length",
                  json_count(letter->length - (letter->has_header ? sizeof *header : 0)));
    struct route way = dead_letter_destination(header);
    if (letter->has_header)
        json_object_update_new(json, json_pack("{so so si ss?}", "queue", json_text(way.queue),
                                               "qmgr", json_text(way.qmgr), "reason",
                                               header->Reason, "reason_name",
                                               symbol_name(SYMBOLS_REASON, header->Reason)));
    return json;
}

static int list_as_json(const struct letters *letters)
{
    json_t *list = json_array();
    for (size_t i = 0; i < letters->count; i++)
        json_array_append_new(list, describe(&letters->items[i]));
    print_json(list, JSON_INDENT(2));
    return EXIT_DONE;
}

static int retry(struct dead_queue *queue, const struct letters *letters, const char *destination)
{
    size_t moved = 0, gone = 0;
    MQLONG reason = MQRC_NONE;
    for (size_t i = 0; i < letters->count && !dead_queue_has_ended(reason); i++) {
        const struct dead_letter *letter = &letters->items[i];
        if (!letter->has_header ||
            (destination == NULL && dead_letter_is_barred_in_bulk(&letter->header))) {
            print_heading(letter);
            if (letter->has_header)
                print_line("  Left here:   its sender had no authority. To put it there with "
                           "yours, name that queue.");
            continue;
        }
        struct forwarding back = dead_letter_way_back(letter);
        reason = dead_letter_forward(queue, letter, &back);
        moved += reason == MQRC_NONE;
        gone += reason == MQRC_NO_MSG_AVAILABLE;
        if (reason != MQRC_NONE && reason != MQRC_NO_MSG_AVAILABLE) {
            print_heading(letter);
            print_reason("Still fails:", reason, last_cause());
        }
    }
    size_t left = letters->count - moved - gone;
    print_line("Put back %zu; %zu still on %s.", moved, left, queue->name);
    return left == 0 ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct arguments *arguments)
{
    bool retries = option_text(arguments, "retry", NULL) != NULL;
    const char *destination = arguments->operand_count > 0 ? arguments->operands[0] : NULL;
    bool is_json = option_given(arguments, "json");
    if (is_json && retries)
        return complain_of_usage(arguments->command, "--json is for the list, and not for --retry");
    struct dead_queue queue = {0};
    struct letters letters = {0};
    int status = EXIT_FAILED;
    if (attach(&queue.attachment, option_text(arguments, "qmgr", "")) &&
        dead_queue_open(&queue, option_text(arguments, "from", ""), retries) &&
        gather(&queue, destination, &letters))
        status = is_json   ? list_as_json(&letters)
                 : retries ? retry(&queue, &letters, destination)
                           : list(&queue, &letters, destination);
    detach(&queue.attachment);
    free(letters.items);
    return finish_output(status);
}

const struct subcommand dlq_command = {
    .name = "dlq",
    .summary = "list the dead-letter queue, or put its messages back",
    .operands = "[QUEUE]",
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"retry", 0, NULL, "put each back where it was going"},
                {"from", 0, "NAME", "the dead-letter queue; by default the queue manager's DEADQ"},
                JSON_OPTION},
    .details =
        "Says when each dead letter arrived, where it was going, why it did not get there and\n"
        "what to do. With QUEUE, it takes only those that were going there. With --retry it says\n"
        "which still fail, and the exit status is 1 if any do.",
    .example = "ferry dlq --retry ORDERS",
    .run = run,
};
