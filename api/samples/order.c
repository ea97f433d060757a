/* order - puts numbered orders, each asking for a reply. Any MQI library could run this unchanged.
 * usage: order QMGR QUEUE REPLY_QUEUE COUNT */
#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(const char *verb, MQLONG completion, MQLONG reason)
{
    if (completion != MQCC_FAILED)
        return;
    fprintf(stderr, "order: %s failed with reason %d\n", verb, (int)reason);
    exit(1);
}

static void put_order(MQHCONN connection, MQHOBJ queue, const char *reply_queue, long number)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQPMO options = {MQPMO_DEFAULT};
    MQLONG completion, reason;
    char text[32];
    int length = snprintf(text, sizeof text, "order %ld", number);

    descriptor.MsgType = MQMT_REQUEST;
    descriptor.Persistence = MQPER_PERSISTENT;
    memcpy(descriptor.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    memcpy(descriptor.ReplyToQ, reply_queue, strnlen(reply_queue, MQ_Q_NAME_LENGTH));
    MQPUT(connection, queue, &descriptor, &options, length, text, &completion, &reason);
    check("MQPUT", completion, reason);
}

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQHOBJ queue;
    MQOD object = {MQOD_DEFAULT};
    MQLONG completion, reason;
    if (argc != 5) {
        fprintf(stderr, "usage: order QMGR QUEUE REPLY_QUEUE COUNT\n");
        return 2;
    }

    MQCONN(argv[1], &connection, &completion, &reason);
    check("MQCONN", completion, reason);
    memcpy(object.ObjectName, argv[2], strnlen(argv[2], MQ_Q_NAME_LENGTH));
    MQOPEN(connection, &object, MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING, &queue, &completion, &reason);
    check("MQOPEN", completion, reason);
    for (long number = 1; number <= strtol(argv[4], NULL, 10); number++)
        put_order(connection, queue, argv[3], number);
    MQDISC(&connection, &completion, &reason);
    check("MQDISC", completion, reason);
    return 0;
}
