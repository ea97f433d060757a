/* put - puts each line of its input as a text message, until an empty line. Also named amqsput.
 * usage: put QUEUE [QMGR] */
#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static int put_line(MQHCONN connection, MQHOBJ queue, char *line, MQLONG length)
{
    /* A fresh descriptor each time, or every message would have the first one's MsgId. */
    MQMD descriptor = {MQMD_DEFAULT};
    MQPMO options = {MQPMO_DEFAULT};
    MQLONG completion, reason;

    memcpy(descriptor.Format, MQFMT_STRING, MQ_FORMAT_LENGTH); /* Lets a getter convert it. */
    options.Options = MQPMO_NO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING;
    MQPUT(connection, queue, &descriptor, &options, length, line, &completion, &reason);
    return succeeded("MQPUT", completion, reason);
}

static int put_lines(MQHCONN connection, const char *name)
{
    MQOD object = {MQOD_DEFAULT};
    MQHOBJ queue;
    MQLONG completion, reason;
    printf("target queue is %s\n", name);
    memcpy(object.ObjectName, name, strnlen(name, MQ_Q_NAME_LENGTH));
    MQOPEN(connection, &object, MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING, &queue, &completion, &reason);
    if (!succeeded("MQOPEN", completion, reason)) {
        printf("unable to open queue for output\n");
        return 0;
    }

    char *line = NULL;
    size_t capacity = 0;
    int ok = 1;
    for (MQLONG length; ok && (length = read_line(&line, &capacity)) > 0;)
        ok = put_line(connection, queue, line, length);
    free(line);
    return ok;
}

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQLONG completion, reason;
    printf("Sample AMQSPUT0 start\n");
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: %s QUEUE [QMGR]\n", argv[0]);
        return 99;
    }

    MQCONN(argc > 2 ? argv[2] : "", &connection, &completion, &reason);
    if (!succeeded("MQCONN", completion, reason))
        return 1;
    int ok = put_lines(connection, argv[1]);
    MQDISC(&connection, &completion, &reason); /* This closes the queue too. */
    ok &= succeeded("MQDISC", completion, reason);
    printf("Sample AMQSPUT0 end\n");
    return ok ? 0 : 1;
}
