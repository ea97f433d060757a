/* get - takes messages and prints them as text, until none has come for 15 seconds. Also named
 * amqsget.
 * usage: get QUEUE [QMGR] */
#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WAIT_MS = 15000, FIRST_BUFFER_BYTES = 1024 * 1024 };

struct buffer {
    char *bytes;
    MQLONG capacity;
};

static void resize(struct buffer *buffer, MQLONG capacity)
{
    free(buffer->bytes);
    buffer->bytes = malloc((size_t)capacity);
    buffer->capacity = capacity;
    if (buffer->bytes == NULL) {
        perror("malloc");
        exit(1);
    }
}

/* Reports any reason, and says whether the call did its work. */
static int succeeded(const char *verb, MQLONG completion, MQLONG reason)
{
    if (reason != MQRC_NONE)
        printf("%s ended with reason code %d\n", verb, (int)reason);
    return completion != MQCC_FAILED;
}

/* Returns MQRC_NONE if there may be more to get. */
static MQLONG get_one(MQHCONN connection, MQHOBJ queue, struct buffer *buffer)
{
    /* A fresh descriptor each time: MQGET matches its ids, converts to its CCSID and encoding, and
     * then overwrites all four. */
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    MQLONG length, completion, reason;

    options.Options = MQGMO_WAIT | MQGMO_NO_SYNCPOINT | MQGMO_CONVERT | MQGMO_FAIL_IF_QUIESCING;
    options.WaitInterval = WAIT_MS;
    MQGET(connection, queue, &descriptor, &options, buffer->capacity, buffer->bytes, &length,
          &completion, &reason);
    if (reason == MQRC_TRUNCATED_MSG_FAILED) { /* The message is still on the queue. */
        resize(buffer, 3 * length);            /* Text may treble on its way to UTF-8. */
        return MQRC_NONE;
    }
    if (reason == MQRC_NO_MSG_AVAILABLE || !succeeded("MQGET", completion, reason))
        return reason;
    printf("message <");
    fwrite(buffer->bytes, 1, (size_t)length, stdout);
    printf(">\n");
    return MQRC_NONE;
}

static int get_all(MQHCONN connection, const char *name)
{
    MQOD object = {MQOD_DEFAULT};
    MQHOBJ queue;
    MQLONG completion, reason;
    memcpy(object.ObjectName, name, strnlen(name, MQ_Q_NAME_LENGTH));
    MQOPEN(connection, &object, MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING, &queue, &completion,
           &reason);
    if (!succeeded("MQOPEN", completion, reason)) {
        printf("unable to open queue for input\n");
        return 0;
    }

    struct buffer buffer = {NULL, 0};
    resize(&buffer, FIRST_BUFFER_BYTES);
    do
        reason = get_one(connection, queue, &buffer);
    while (reason == MQRC_NONE);
    free(buffer.bytes);
    if (reason != MQRC_NO_MSG_AVAILABLE)
        return 0;
    printf("no more messages\n");
    return 1;
}

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQLONG completion, reason;
    setvbuf(stdout, NULL, _IOLBF, 0); /* Show each message at once, even through a pipe. */
    printf("Sample AMQSGET0 start\n");
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: %s QUEUE [QMGR]\n", argv[0]);
        return 99;
    }

    MQCONN(argc > 2 ? argv[2] : "", &connection, &completion, &reason);
    if (!succeeded("MQCONN", completion, reason))
        return 1;
    int ok = get_all(connection, argv[1]);
    MQDISC(&connection, &completion, &reason); /* This closes the queue too. */
    ok &= succeeded("MQDISC", completion, reason);
    printf("Sample AMQSGET0 end\n");
    return ok ? 0 : 1;
}
