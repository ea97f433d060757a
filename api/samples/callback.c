/* callback - has the library call a function for each message, until Enter is pressed or the input
 * ends.
 * usage: callback QUEUE [QMGR] */
#include <cmqc.h>
#include <stdio.h>
#include <string.h>

/* Reports any reason, and says whether the call did its work. */
static int succeeded(const char *verb, MQLONG completion, MQLONG reason)
{
    if (reason != MQRC_NONE)
        printf("%s ended with reason code %d\n", verb, (int)reason);
    return completion != MQCC_FAILED;
}

/* Runs on the library's thread, one call at a time. The buffer is ours only until we return. */
static void consume(MQHCONN connection, PMQVOID descriptor, PMQVOID options, PMQVOID buffer,
                    PMQCBC context)
{
    long *count = context->CallbackArea;
    (void)connection;
    (void)descriptor;
    (void)options;
    if (!succeeded("Callback", context->CompCode, context->Reason) ||
        context->CallType != MQCBCT_MSG_REMOVED)
        return;
    ++*count;
    printf("message <%.*s>\n", (int)context->DataLength, buffer == NULL ? "" : (char *)buffer);
}

static int register_consumer(MQHCONN connection, MQHOBJ queue, long *count)
{
    MQCBD callback = {MQCBD_DEFAULT}; /* By default it is given whole messages, however long. */
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    MQLONG completion, reason;

    callback.CallbackFunction = (MQPTR)consume;
    callback.CallbackArea = count;
    options.Options = MQGMO_WAIT | MQGMO_NO_SYNCPOINT | MQGMO_CONVERT | MQGMO_FAIL_IF_QUIESCING;
    options.WaitInterval = MQWI_UNLIMITED;
    MQCB(connection, MQOP_REGISTER, &callback, queue, &descriptor, &options, &completion, &reason);
    return succeeded("MQCB", completion, reason);
}

static int control(MQHCONN connection, MQLONG operation)
{
    MQCTLO options = {MQCTLO_DEFAULT};
    MQLONG completion, reason;
    MQCTL(connection, operation, &options, &completion, &reason);
    return succeeded("MQCTL", completion, reason);
}

static int consume_until_told(MQHCONN connection, const char *name)
{
    MQOD object = {MQOD_DEFAULT};
    MQHOBJ queue;
    MQLONG completion, reason;
    memcpy(object.ObjectName, name, strnlen(name, MQ_Q_NAME_LENGTH));
    MQOPEN(connection, &object, MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING, &queue, &completion,
           &reason);
    if (!succeeded("MQOPEN", completion, reason))
        return 0;

    static long count;
    if (!register_consumer(connection, queue, &count) || !control(connection, MQOP_START))
        return 0;
    /* The connection now belongs to the consumer, and this thread is free for other work. */
    printf("Press Enter to end\n");
    getchar();
    if (!control(connection, MQOP_STOP)) /* It waits for a call in progress. */
        return 0;
    printf("consumed %ld\n", count);
    return 1;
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
    int ok = consume_until_told(connection, argv[1]);
    MQDISC(&connection, &completion, &reason); /* This closes the queue too. */
    ok &= succeeded("MQDISC", completion, reason);
    return ok ? 0 : 1;
}
