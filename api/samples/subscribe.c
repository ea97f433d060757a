/* subscribe - prints what is published to a topic, until nothing has come for 30 seconds. The
 * queue manager supplies the queue. Also named amqssub.
 * usage: subscribe TOPIC [QMGR] */
#include <cmqc.h>
#include <stdio.h>

enum { WAIT_SECONDS = 30, BUFFER_BYTES = 4 * 1024 * 1024 };

/* Reports any reason, and says whether the call did its work. */
static int succeeded(const char *verb, MQLONG completion, MQLONG reason)
{
    if (reason != MQRC_NONE)
        printf("%s ended with reason code %d\n", verb, (int)reason);
    return completion != MQCC_FAILED;
}

/* Returns MQRC_NONE if there may be more to get. */
static MQLONG get_one(MQHCONN connection, MQHOBJ queue)
{
    static char buffer[BUFFER_BYTES];
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    MQLONG length, completion, reason;

    options.Options = MQGMO_WAIT | MQGMO_NO_SYNCPOINT | MQGMO_CONVERT | MQGMO_NO_PROPERTIES |
                      MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_FAIL_IF_QUIESCING;
    options.WaitInterval = WAIT_SECONDS * 1000;
    printf("Calling MQGET : %d seconds wait time\n", WAIT_SECONDS);
    MQGET(connection, queue, &descriptor, &options, BUFFER_BYTES, buffer, &length, &completion,
          &reason);
    if (reason == MQRC_NO_MSG_AVAILABLE || !succeeded("MQGET", completion, reason))
        return reason;
    printf("message <");
    fwrite(buffer, 1, (size_t)(length < BUFFER_BYTES ? length : BUFFER_BYTES), stdout);
    printf(">\n");
    return MQRC_NONE;
}

static int get_all(MQHCONN connection, char *string)
{
    MQSD descriptor = {MQSD_DEFAULT};
    MQHOBJ queue = MQHO_NONE, subscription;
    MQLONG completion, reason;
    descriptor.Options = MQSO_CREATE | MQSO_NON_DURABLE | MQSO_MANAGED | MQSO_FAIL_IF_QUIESCING;
    descriptor.ObjectString.VSPtr = string;
    descriptor.ObjectString.VSLength = MQVS_NULL_TERMINATED;
    MQSUB(connection, &descriptor, &queue, &subscription, &completion, &reason);
    if (!succeeded("MQSUB", completion, reason)) {
        printf("unable to subscribe to topic\n");
        return 0;
    }

    do
        reason = get_one(connection, queue);
    while (reason == MQRC_NONE);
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
    printf("Sample AMQSSUBA start\n");
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: %s TOPIC [QMGR]\n", argv[0]);
        return 99;
    }

    MQCONN(argc > 2 ? argv[2] : "", &connection, &completion, &reason);
    if (!succeeded("MQCONN", completion, reason))
        return 1;
    int ok = get_all(connection, argv[1]);
    MQDISC(&connection, &completion, &reason); /* This ends the subscription too. */
    ok &= succeeded("MQDISC", completion, reason);
    printf("Sample AMQSSUBA end\n");
    return ok ? 0 : 1;
}
