/* request - sends each line of its input as a request, until an empty line, and prints the reply to
 * each. fulfil.c is a server for it.
 * usage: request QUEUE [QMGR] */
#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WAIT_MS = 15000, LONGEST_REPLY = 65536 };

struct session {
    MQHCONN connection;
    MQHOBJ requests, replies;
    MQCHAR48 reply_queue_name;
};

/* Reports any reason, and says whether the call did its work. */
static int succeeded(const char *verb, MQLONG completion, MQLONG reason)
{
    if (reason != MQRC_NONE)
        printf("%s ended with reason code %d\n", verb, (int)reason);
    return completion != MQCC_FAILED;
}

/* Returns the length of the next line without its line feed; 0 at the end of the input. */
static MQLONG read_line(char **line, size_t *capacity)
{
    ssize_t length = getline(line, capacity, stdin);
    return length <= 0 ? 0 : (MQLONG)length - ((*line)[length - 1] == '\n');
}

/* Opening a model makes a queue of our own, which goes when we close it or end. */
static int open_queues(struct session *session, const char *name)
{
    MQOD server = {MQOD_DEFAULT}, model = {MQOD_DEFAULT};
    MQLONG completion, reason;

    memcpy(server.ObjectName, name, strnlen(name, MQ_Q_NAME_LENGTH));
    MQOPEN(session->connection, &server, MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING, &session->requests,
           &completion, &reason);
    if (!succeeded("MQOPEN", completion, reason))
        return 0;
    strncpy(model.ObjectName, "SYSTEM.DEFAULT.MODEL.QUEUE", MQ_Q_NAME_LENGTH);
    strncpy(model.DynamicQName, "REPLY.*", MQ_Q_NAME_LENGTH);
    MQOPEN(session->connection, &model, MQOO_INPUT_EXCLUSIVE | MQOO_FAIL_IF_QUIESCING,
           &session->replies, &completion, &reason);
    memcpy(session->reply_queue_name, model.ObjectName, MQ_Q_NAME_LENGTH);
    return succeeded("MQOPEN", completion, reason);
}

/* A server copies the request's MsgId to its reply's CorrelId. */
static int await_reply(const struct session *session, const MQBYTE24 request_id)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    MQLONG length, completion, reason;
    static char text[LONGEST_REPLY];

    memcpy(descriptor.CorrelId, request_id, MQ_CORREL_ID_LENGTH);
    options.Version = MQGMO_VERSION_2; /* For MatchOptions. */
    options.MatchOptions = MQMO_MATCH_CORREL_ID;
    options.Options = MQGMO_WAIT | MQGMO_NO_SYNCPOINT | MQGMO_CONVERT | MQGMO_ACCEPT_TRUNCATED_MSG |
                      MQGMO_FAIL_IF_QUIESCING;
    options.WaitInterval = WAIT_MS;
    MQGET(session->connection, session->replies, &descriptor, &options, sizeof text, text, &length,
          &completion, &reason);
    if (!succeeded("MQGET", completion, reason))
        return 0;
    printf("response <%.*s>\n", length < LONGEST_REPLY ? (int)length : LONGEST_REPLY, text);
    return 1;
}

static int ask(const struct session *session, char *line, MQLONG length)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQPMO options = {MQPMO_DEFAULT};
    MQLONG completion, reason;

    descriptor.MsgType = MQMT_REQUEST;
    /* The reply will copy this, and a temporary queue refuses persistent messages. */
    descriptor.Persistence = MQPER_NOT_PERSISTENT;
    descriptor.Expiry = WAIT_MS / 100; /* In tenths of a second. After that nobody is waiting. */
    memcpy(descriptor.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    memcpy(descriptor.ReplyToQ, session->reply_queue_name, MQ_Q_NAME_LENGTH);
    options.Options = MQPMO_NO_SYNCPOINT | MQPMO_NEW_MSG_ID | MQPMO_FAIL_IF_QUIESCING;
    MQPUT(session->connection, session->requests, &descriptor, &options, length, line, &completion,
          &reason);
    return succeeded("MQPUT", completion, reason) && await_reply(session, descriptor.MsgId);
}

static int ask_all(MQHCONN connection, const char *name)
{
    struct session session = {.connection = connection};
    char *line = NULL;
    size_t capacity = 0;
    int ok = open_queues(&session, name);
    for (MQLONG length; ok && (length = read_line(&line, &capacity)) > 0;)
        ok = ask(&session, line, length);
    free(line);
    return ok;
}

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQLONG completion, reason;
    setvbuf(stdout, NULL, _IOLBF, 0); /* Show each message at once, even through a pipe. */
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: %s QUEUE [QMGR]\n", argv[0]);
        return 2;
    }

    MQCONN(argc > 2 ? argv[2] : "", &connection, &completion, &reason);
    if (!succeeded("MQCONN", completion, reason))
        return 1;
    int ok = ask_all(connection, argv[1]);
    MQDISC(&connection, &completion, &reason); /* This closes the queues too. */
    ok &= succeeded("MQDISC", completion, reason);
    return ok ? 0 : 1;
}
