/* publishing - prints the nanoseconds that one publication takes, through the public MQI.
 * The puts wait for no reply, so that the time is the queue manager's and not the socket's. One
 * subscription must send the topic to QUEUE, where they are counted.
 * usage: publishing QMGR TOPIC QUEUE */
#define _GNU_SOURCE
#include "program.h"

#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 128, PUTS_A_ROUND = 4000, ROUNDS = 25 };

static MQHCONN connection;
static MQLONG completion, reason;
static char body[MESSAGE_BYTES];

static MQHOBJ open_object(MQOD object, MQLONG options)
{
    MQHOBJ handle = MQHO_NONE;
    MQOPEN(connection, &object, options, &handle, &completion, &reason);
    check("MQOPEN", reason);
    return handle;
}

static double publish_round(MQHOBJ topic)
{
    double start = now();
    for (int i = 0; i < PUTS_A_ROUND; i++) {
        MQPMO options = {MQPMO_DEFAULT};
        options.Options = MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE;
        MQPUT(connection, topic, &(MQMD){MQMD_DEFAULT}, &options, sizeof body, body, &completion,
              &reason);
        check("MQPUT", reason);
    }
    MQCMIT(connection, &completion, &reason);
    check("MQCMIT", reason);
    return (now() - start) * 1e9;
}

static long drain(MQHOBJ queue)
{
    for (long count = 0;; count++) {
        MQLONG length = 0;
        MQGET(connection, queue, &(MQMD){MQMD_DEFAULT}, &(MQGMO){MQGMO_DEFAULT}, sizeof body, body,
              &length, &completion, &reason);
        if (reason == MQRC_NO_MSG_AVAILABLE)
            return count;
        check("MQGET", reason);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: publishing QMGR TOPIC QUEUE\n");
        return 2;
    }
    MQCONN(argv[1], &connection, &completion, &reason);
    check("MQCONN", reason);
    MQOD topic = {MQOD_DEFAULT}, queue = {MQOD_DEFAULT};
    topic.Version = MQOD_VERSION_4;
    topic.ObjectType = MQOT_TOPIC;
    topic.ObjectString.VSPtr = argv[2];
    topic.ObjectString.VSLength = MQVS_NULL_TERMINATED;
    memcpy(queue.ObjectName, argv[3], strnlen(argv[3], MQ_Q_NAME_LENGTH));
    MQHOBJ output = open_object(topic, MQOO_OUTPUT);
    MQHOBJ input = open_object(queue, MQOO_INPUT_SHARED | MQOO_READ_AHEAD);
    double total_ns = 0;
    for (int round = 0; round < ROUNDS; round++) {
        total_ns += publish_round(output);
        check("counting what arrived", drain(input) - PUTS_A_ROUND);
    }
    MQDISC(&connection, &completion, &reason);
    printf("%.0f\n", total_ns / ROUNDS / PUTS_A_ROUND);
    return 0;
}
