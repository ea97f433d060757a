#include "cli/output/printing.h"

#include "api/client/verbs.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool parse_wait(const struct arguments *arguments, MQLONG *wait_ms)
{
    const char *text = option_text(arguments, "wait", NULL);
    if (text == NULL)
        return true;
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (end == text || *end != '\0' || !(seconds >= 0 && seconds <= INT32_MAX / 1000)) {
        complain_of_usage(arguments->command, "--wait must be from 0 to %d seconds, not '%s'",
                          INT32_MAX / 1000, text);
        return false;
    }
    *wait_ms = (MQLONG)(seconds * 1000);
    return true;
}

/* On a transmission queue, `start` is set past the header that says where the message is going. */
static MQLONG fetch(struct attachment *attachment, MQLONG options, MQLONG wait_ms,
                    struct writer *body, size_t *start)
{
    MQLONG reason = MQRC_TRUNCATED_MSG_FAILED;
    for (MQLONG length = 64 * KIB; reason == MQRC_TRUNCATED_MSG_FAILED;) {
        MQMD descriptor = {MQMD_DEFAULT};
        MQGMO get = {MQGMO_DEFAULT};
        descriptor.Version = MQMD_VERSION_2; /* Or an MQMDE might come before the data. */
        get.Options = options | MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING;
        if (attachment->properties != MQHM_NONE) {
            get.Version = MQGMO_VERSION_4;
            get.MsgHandle = attachment->properties;
            get.Options |= MQGMO_PROPERTIES_IN_HANDLE;
        }
        get.WaitInterval = wait_ms;
        body->length = 0;
        uint8_t *buffer = write_room(body, (size_t)length);
        struct message_arguments message = {&descriptor, &get, (MQLONG)body->capacity, buffer};
        reason = verb_get(attachment->connection, attachment->queue, &message, &length);
        body->length = reason == MQRC_NONE ? (size_t)length : 0;
        bool is_routed = memcmp(descriptor.Format, MQFMT_XMIT_Q_HEADER, MQ_FORMAT_LENGTH) == 0;
        *start = is_routed && body->length >= sizeof(MQXQH) ? sizeof(MQXQH) : 0;
    }
    return reason;
}

/* A pipe or a file gets the exact bytes; a terminal gets nothing that could steer it. */
static bool print_body(struct span body, bool to_terminal)
{
    struct writer printable = {0};
    if (to_terminal) {
        utf8_write_printable(&printable, body);
        body = writer_span(&printable);
    }
    if (body.length > 0)
        fwrite(body.bytes, 1, body.length, stdout);
    putchar('\n');
    writer_free(&printable);
    return finish_output(EXIT_DONE) == EXIT_DONE;
}

/* A tab ends it, so it is made printable even for a file. */
static void print_topic(const struct attachment *attachment)
{
    char topic[MQ_TOPIC_STR_LENGTH + 1];
    MQCHARV name = {
        .VSPtr = "MQTopicString", .VSLength = MQVS_NULL_TERMINATED, .VSCCSID = MQCCSI_APPL};
    MQLONG type = MQTYPE_STRING, length = 0;
    struct property_arguments property = {
        &(MQIMPO){MQIMPO_DEFAULT}, &name, &(MQPD){MQPD_DEFAULT}, &type, MQ_TOPIC_STR_LENGTH, topic};
    MQLONG reason =
        verb_inquire_property(attachment->connection, attachment->properties, &property, &length);
    topic[reason == MQRC_NONE ? length : 0] = '\0';
    text_make_printable(topic);
    printf("%s\t", topic);
}

int print_messages(struct attachment *attachment, MQLONG options, MQLONG wait_ms, int64_t count)
{
    bool to_terminal = isatty(STDOUT_FILENO);
    struct writer body = {0};
    bool is_well = true, has_skipped = false;
    for (; is_well && count > 0; count--) {
        size_t start = 0;
        MQLONG reason = fetch(attachment, options, wait_ms, &body, &start);
        if (reason == MQRC_NO_MSG_AVAILABLE)
            break;
        if (reason == MQRC_SECURITY_ERROR && (options & MQGMO_BROWSE_NEXT)) {
            has_skipped = !explain(attachment, "cannot show a message", reason);
            continue;
        }
        if (reason == MQRC_NONE && attachment->shows_topics)
            print_topic(attachment);
        is_well = reason == MQRC_NONE
                      ? print_body(span_of(body.bytes + start, body.length - start), to_terminal)
                      : explain(attachment, "cannot get", reason);
        if (is_well && (options & MQGMO_SYNCPOINT) &&
            (reason = verb_commit(attachment->connection)) != MQRC_NONE)
            is_well = explain(
                attachment, "cannot commit, so the last message may still be on the queue", reason);
    }
    writer_free(&body);
    return is_well && !has_skipped ? EXIT_DONE : EXIT_FAILED;
}
