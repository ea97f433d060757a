/* fulfil - a triggered server. The trigger monitor starts it with an MQTMC2 as its argument; it
 * answers each request in the unit of work that takes it, and ends when its queue stays empty. */
#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IDLE_MS = 500, LONGEST_REQUEST = 4096 };

/* Ending without MQDISC backs out the request in hand, so it is not lost. */
static void check(const char *verb, MQLONG completion, MQLONG reason)
{
    if (completion != MQCC_FAILED)
        return;
    fprintf(stderr, "fulfil: %s failed with reason %d\n", verb, (int)reason);
    exit(1);
}

static void reply(MQHCONN connection, const MQMD *request, const char *text, int length)
{
    MQOD object = {MQOD_DEFAULT};
    MQMD descriptor = {MQMD_DEFAULT};
    MQPMO options = {MQPMO_DEFAULT};
    MQLONG completion, reason;
    char answer[LONGEST_REQUEST + 16];
    length = snprintf(answer, sizeof answer, "%.*s shipped", length, text);

    memcpy(object.ObjectName, request->ReplyToQ, MQ_Q_NAME_LENGTH);
    memcpy(object.ObjectQMgrName, request->ReplyToQMgr, MQ_Q_MGR_NAME_LENGTH);
    descriptor.MsgType = MQMT_REPLY;
    descriptor.Persistence = request->Persistence;
    memcpy(descriptor.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    memcpy(descriptor.CorrelId, request->MsgId, MQ_CORREL_ID_LENGTH);
    options.Options = MQPMO_SYNCPOINT;
    MQPUT1(connection, &object, &descriptor, &options, length, answer, &completion, &reason);
    check("MQPUT1", completion, reason);
}

/* Returns 0 when there is nothing left to do. */
static int serve_one(MQHCONN connection, MQHOBJ queue)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    MQLONG length, completion, reason;
    char text[LONGEST_REQUEST];

    options.Options =
        MQGMO_WAIT | MQGMO_SYNCPOINT | MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_FAIL_IF_QUIESCING;
    options.WaitInterval = IDLE_MS;
    MQGET(connection, queue, &descriptor, &options, sizeof text, text, &length, &completion,
          &reason);
    if (reason == MQRC_NO_MSG_AVAILABLE)
        return 0;
    check("MQGET", completion, reason);
    if (descriptor.MsgType == MQMT_REQUEST)
        reply(connection, &descriptor, text, length < LONGEST_REQUEST ? length : LONGEST_REQUEST);
    MQCMIT(connection, &completion, &reason);
    check("MQCMIT", completion, reason);
    return 1;
}

int main(int argc, char **argv)
{
    MQTMC2 trigger;
    MQHCONN connection;
    MQHOBJ queue;
    MQOD object = {MQOD_DEFAULT};
    MQLONG completion, reason;
    long served = 0;
    if (argc != 2 || strlen(argv[1]) != sizeof trigger) {
        fprintf(stderr, "fulfil: name this program in a PROCESS, for runmqtrm to start\n");
        return 2;
    }
    memcpy(&trigger, argv[1], sizeof trigger);

    MQCONN(trigger.QMgrName, &connection, &completion, &reason);
    check("MQCONN", completion, reason);
    memcpy(object.ObjectName, trigger.QName, MQ_Q_NAME_LENGTH);
    MQOPEN(connection, &object, MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING, &queue, &completion,
           &reason);
    check("MQOPEN", completion, reason);
    while (serve_one(connection, queue))
        served++;
    MQDISC(&connection, &completion, &reason);
    printf("fulfil: served %ld\n", served);
    return 0;
}
