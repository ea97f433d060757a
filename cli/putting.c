#include "cli/putting.h"

#include "api/client/verbs.h"
#include "base/text.h"
#include "message/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Messages share a commit for as long as more input is already at hand. */
enum { MESSAGES_A_COMMIT = 256 };

struct putter {
    struct attachment attachment;
    MQMD descriptor;
    MQLONG options;
    size_t committed, uncommitted;
};

static bool commit(struct putter *putter)
{
    MQLONG reason =
        putter->uncommitted == 0 ? MQRC_NONE : verb_commit(putter->attachment.connection);
    if (reason != MQRC_NONE) {
        char action[128];
        snprintf(action, sizeof action,
                 "%zu messages were put, and the next %zu may or may not have been",
                 putter->committed, putter->uncommitted);
        return explain(&putter->attachment, action, reason);
    }
    putter->committed += putter->uncommitted;
    putter->uncommitted = 0;
    return true;
}

static MQLONG try_put(struct putter *putter, struct span body)
{
    MQMD descriptor = putter->descriptor;
    MQPMO options = {MQPMO_DEFAULT};
    options.Options = putter->options | MQPMO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING;
    struct message_arguments message = {&descriptor, &options, (MQLONG)body.length,
                                        (void *)body.bytes};
    return verb_put(putter->attachment.connection, putter->attachment.queue, &message);
}

/* What went before a failure is committed, and that may be all that this put needed. */
static bool put(struct putter *putter, struct span body)
{
    MQLONG reason = try_put(putter, body);
    if (reason != MQRC_NONE && reason != MQRC_CONNECTION_BROKEN && putter->uncommitted > 0) {
        if (!commit(putter))
            return false;
        reason = try_put(putter, body);
    }
    if (reason == MQRC_NONE)
        return ++putter->uncommitted < MESSAGES_A_COMMIT || commit(putter);
    char action[128] = "cannot put";
    if (putter->committed > 0)
        snprintf(action, sizeof action, "put the first %zu, but not message %zu", putter->committed,
                 putter->committed + 1);
    return explain(&putter->attachment, action, reason);
}

/* A byte order mark and a carriage return belong to the file, not to the message. */
static bool put_line(struct putter *putter, struct span line)
{
    if (putter->committed + putter->uncommitted == 0 && line.length >= 3 &&
        memcmp(line.bytes, "\xef\xbb\xbf", 3) == 0)
        line = span_of(line.bytes + 3, line.length - 3);
    if (line.length > 0 && line.bytes[line.length - 1] == '\r')
        line.length--;
    return put(putter, line);
}

/* Puts the whole lines, of which none ends before `searched`, and keeps the rest. */
static bool put_whole_lines(struct putter *putter, struct writer *input, size_t searched)
{
    uint8_t *start = input->bytes;
    uint8_t *end = input->bytes + input->length;
    for (uint8_t *from = start + searched, *newline;
         (newline = memchr(from, '\n', (size_t)(end - from))) != NULL; from = start = newline + 1)
        if (!put_line(putter, span_of(start, (size_t)(newline - start))))
            return false;
    input->length = (size_t)(end - start);
    if (start != input->bytes)
        memmove(input->bytes, start, input->length);
    return commit(putter);
}

static bool put_input(struct putter *putter, struct writer *input)
{
    while (input->length <= MESSAGE_MAX_BYTES + 1) {
        size_t searched = input->length;
        uint8_t *room = write_room(input, 256 * KIB);
        ssize_t count = room == NULL ? -1 : read(STDIN_FILENO, room, 256 * KIB);
        if (count < 0 && errno != EINTR) {
            complain("cannot read the input, after %zu messages: %s", putter->committed,
                     strerror(errno));
            return false;
        }
        if (count == 0)
            break;
        input->length += (size_t)QM_MAX(count, 0);
        if (!put_whole_lines(putter, input, searched))
            return false;
    }
    return input->length == 0 || put_line(putter, writer_span(input));
}

static bool put_all(struct putter *putter, const struct arguments *arguments)
{
    bool is_well = true;
    for (int i = 1; is_well && i < arguments->operand_count; i++)
        is_well = put(putter, span_of_text(arguments->operands[i]));
    if (arguments->operand_count == 1) {
        if (isatty(STDIN_FILENO))
            fprintf(stderr, "Type one message a line, and then Ctrl-D.\n");
        struct writer input = {0};
        is_well = put_input(putter, &input);
        writer_free(&input);
    }
    return is_well && commit(putter);
}

int put_messages(const struct arguments *arguments, destination_opener *open, MQLONG options)
{
    int64_t priority = MQPRI_PRIORITY_AS_Q_DEF;
    if (!option_number(arguments, "priority", 0, PRIORITY_MAX, &priority))
        return EXIT_USAGE;
    struct putter putter = {.descriptor = {MQMD_DEFAULT}, .options = options};
    TEXT_TO_FIELD(putter.descriptor.Format, MQFMT_STRING);
    putter.descriptor.Priority = (MQLONG)priority;
    putter.descriptor.Persistence = option_text(arguments, "non-persistent", NULL) == NULL
                                        ? MQPER_PERSISTENT
                                        : MQPER_NOT_PERSISTENT;
    bool is_well = attach(&putter.attachment, option_text(arguments, "qmgr", "")) &&
                   open(&putter.attachment, arguments->operands[0], MQOO_OUTPUT) &&
                   put_all(&putter, arguments);
    detach(&putter.attachment);
    return is_well ? EXIT_DONE : EXIT_FAILED;
}
