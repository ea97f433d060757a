#include "api/client/property/carriage.h"
#include "api/client/verbs.h"
#include "base/text.h"
#include "cli/attachment.h"
#include "cli/storage/commands.h"
#include "cli/storage/progress.h"
#include "cli/storage/source.h"
#include "message/json/form.h"
#include "message/reason.h"

#include <inttypes.h>

struct importer {
    struct attachment attachment;
    MQHMSG handle;
    struct source source;
    struct whole_message message;
    int64_t from_line; /* The first that is not committed. */
    size_t committed, uncommitted;
    bool is_in_doubt;
};

static bool explain_line(const struct importer *importer, const char *action, MQLONG reason)
{
    char text[128];
    snprintf(text, sizeof text, "%s line %" PRId64, action, importer->source.line_number);
    progress_clear();
    return explain(&importer->attachment, text, reason);
}

/* Commits what came before the current line. */
static bool commit(struct importer *importer)
{
    MQLONG reason = verb_commit(importer->attachment.connection);
    importer->is_in_doubt = reason == MQRC_CONNECTION_BROKEN;
    progress_clear();
    if (reason != MQRC_NONE)
        return explain_line(importer, "cannot commit what came before", reason);
    importer->committed += importer->uncommitted;
    importer->uncommitted = 0;
    importer->from_line = importer->source.line_number;
    return true;
}

static MQLONG try_put(struct importer *importer)
{
    const struct whole_message *whole = &importer->message;
    MQMD descriptor = whole->descriptor;
    MQPMO put = {MQPMO_DEFAULT};
    put.Version = MQPMO_VERSION_3;
    put.Options =
        MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT | MQPMO_SYNC_RESPONSE | MQPMO_FAIL_IF_QUIESCING;
    put.OriginalMsgHandle = importer->handle;
    struct message_arguments message = {&descriptor, &put, (MQLONG)whole->body.length,
                                        whole->body.bytes};
    MQHCONN connection = importer->attachment.connection;
    MQLONG reason =
        carriage_unload(connection, importer->handle, &descriptor, writer_span(&whole->properties));
    if (reason == MQRC_NONE)
        reason = verb_put(connection, importer->attachment.queue, &message);
    return reason_completion(reason) == MQCC_FAILED ? reason : MQRC_NONE;
}

/* A unit of work is as large as MAXUMSGS allows, so that most imports are whole or absent. Each
 * commit on the way is reported at once, since a killed import can say nothing. */
static bool put(struct importer *importer)
{
    MQLONG reason = try_put(importer);
    if (reason == MQRC_SYNCPOINT_LIMIT_REACHED && importer->uncommitted > 0) {
        if (!commit(importer))
            return false;
        fprintf(stderr, "Committed all before line %" PRId64 ".\n", importer->from_line);
        reason = try_put(importer);
    }
    if (reason != MQRC_NONE)
        return explain_line(importer, "cannot put", reason);
    progress_show("messages imported", importer->committed + ++importer->uncommitted);
    return true;
}

static bool count_checked(struct importer *importer)
{
    progress_show("lines checked", (uint64_t)importer->source.line_number);
    return true;
}

static bool each_message(struct importer *importer, bool (*visit)(struct importer *))
{
    struct source *source = &importer->source;
    struct fault fault;
    qm_status status;
    source_rewind(source);
    while ((status = source_next(source, &fault)) == QM_OK) {
        if (source->line_number < importer->from_line)
            continue;
        status = form_read(writer_span(&source->line), &importer->message, &fault);
        if (status != QM_OK)
            break;
        if (!visit(importer))
            return false;
    }
    progress_clear();
    if (status == QM_NOT_FOUND)
        return true;
    text_make_printable(fault.text);
    complain("line %" PRId64 ": %s", source->line_number, fault.text);
    return false;
}

static void say_how_far(const struct importer *importer)
{
    if (importer->is_in_doubt)
        fprintf(stderr,
                "The %zu messages from line %" PRId64
                " on are either all on the queue or all absent. "
                "Look before importing them again.\n",
                importer->uncommitted, importer->from_line);
    else if (importer->committed == 0)
        fprintf(stderr, "Nothing was imported.\n");
    else
        fprintf(stderr, "%zu messages were imported. For the rest, add --from-line %" PRId64 "\n",
                importer->committed, importer->from_line);
}

static bool import_all(struct importer *importer, const char *path)
{
    struct fault fault;
    MQLONG reason = verb_create_handle(importer->attachment.connection, &(MQCMHO){MQCMHO_DEFAULT},
                                       &importer->handle);
    if (reason != MQRC_NONE)
        return explain(&importer->attachment, "cannot make a handle", reason);
    bool is_well = source_open(&importer->source, path, &fault) == QM_OK;
    if (!is_well)
        complain("%s", fault.text);
    is_well = is_well && each_message(importer, count_checked) && each_message(importer, put) &&
              commit(importer);
    if (is_well)
        printf("Messages imported: %zu\n", importer->committed);
    else
        say_how_far(importer);
    source_close(&importer->source);
    return is_well;
}

static int run(const struct arguments *arguments)
{
    struct importer importer = {.from_line = 1};
    if (!option_number(arguments, "from-line", 1, INT64_MAX, &importer.from_line))
        return EXIT_USAGE;
    bool is_well =
        attach(&importer.attachment, option_text(arguments, "qmgr", "")) &&
        attach_queue(&importer.attachment, arguments->operands[0],
                     MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT) &&
        import_all(&importer, arguments->operand_count > 1 ? arguments->operands[1] : "-");
    detach(&importer.attachment);
    whole_message_free(&importer.message);
    return is_well ? EXIT_DONE : EXIT_FAILED;
}

const struct subcommand import_command = {
    .name = "import",
    .summary = "put the messages that 'ferry export' wrote",
    .operands = "QUEUE [FILE]",
    .min_operands = 1,
    .max_operands = 2,
    .options = {QMGR_OPTION, {"from-line", 0, "N", "skip the lines before line N"}},
    .details = "Puts a message for each line of FILE or the standard input, keeping its ids and\n"
               "context. Every line is checked before the first is put.",
    .example = "ferry import ORDERS orders.jsonl",
    .run = run,
};
