/* publish - publishes each line of the standard input, until an empty one. Also named amqspub.
 * usage: publish TOPIC [QMGR] */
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

static int publish_one(MQHCONN connection, MQHOBJ topic, char *text, size_t length)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQPMO options = {MQPMO_DEFAULT};
    MQLONG completion, reason;
    memcpy(descriptor.Format, MQFMT_STRING, MQ_FORMAT_LENGTH);
    options.Options = MQPMO_NO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING;
    MQPUT(connection, topic, &descriptor, &options, (MQLONG)length, text, &completion, &reason);
    return succeeded("MQPUT", completion, reason);
}

static int publish_all(MQHCONN connection, char *string)
{
    MQOD object = {MQOD_DEFAULT};
    MQHOBJ topic;
    MQLONG completion, reason;
    object.Version = MQOD_VERSION_4; /* The first with an ObjectString. */
    object.ObjectType = MQOT_TOPIC;
    object.ObjectString.VSPtr = string;
    object.ObjectString.VSLength = MQVS_NULL_TERMINATED;
    printf("target topic is %s\n", string);
    MQOPEN(connection, &object, MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING, &topic, &completion, &reason);
    if (!succeeded("MQOPEN", completion, reason)) {
        printf("unable to open topic for publish\n");
        return 0;
    }

    char *line = NULL;
    size_t capacity = 0, length;
    int ok = 1;
    while (ok && getline(&line, &capacity, stdin) > 0 && (length = strcspn(line, "\r\n")) > 0)
        ok = publish_one(connection, topic, line, length);
    free(line);
    return ok;
}

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQLONG completion, reason;
    printf("Sample AMQSPUBA start\n");
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: %s TOPIC [QMGR]\n", argv[0]);
        return 99;
    }

    MQCONN(argc > 2 ? argv[2] : "", &connection, &completion, &reason);
    if (!succeeded("MQCONN", completion, reason))
        return 1;
    int ok = publish_all(connection, argv[1]);
    MQDISC(&connection, &completion, &reason); /* This closes the topic too. */
    ok &= succeeded("MQDISC", completion, reason);
    printf("Sample AMQSPUBA end\n");
    return ok ? 0 : 1;
}
