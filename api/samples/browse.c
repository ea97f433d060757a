/* browse - shows each message's descriptor and bytes, and leaves it on the queue. Also named
 * amqsbcg. usage: browse QUEUE [QMGR] */
#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BUFFER_BYTES = 65536, ROW_BYTES = 16 };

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

static void print_bytes(const char *label, const MQBYTE *bytes, size_t count)
{
    printf("  %sX'", label);
    for (size_t i = 0; i < count; i++)
        printf("%02X", bytes[i]);
    printf("'\n");
}

/* Character fields are padded with blanks and have no NUL, so each needs its width. */
static void print_descriptor(const MQMD *md)
{
    printf("****Message descriptor****\n\n");
    printf("  StrucId  : '%.4s'  Version : %d\n", md->StrucId, md->Version);
    printf("  Report   : %d  MsgType : %d\n", md->Report, md->MsgType);
    printf("  Expiry   : %d  Feedback : %d\n", md->Expiry, md->Feedback);
    printf("  Encoding : %d  CodedCharSetId : %d\n", md->Encoding, md->CodedCharSetId);
    printf("  Format : '%.8s'\n", md->Format);
    printf("  Priority : %d  Persistence : %d\n", md->Priority, md->Persistence);
    print_bytes("MsgId : ", md->MsgId, sizeof md->MsgId);
    print_bytes("CorrelId : ", md->CorrelId, sizeof md->CorrelId);
    printf("  BackoutCount : %d\n", md->BackoutCount);
    printf("  ReplyToQ       : '%.48s'\n", md->ReplyToQ);
    printf("  ReplyToQMgr    : '%.48s'\n", md->ReplyToQMgr);
    printf("  ** Identity Context\n");
    printf("  UserIdentifier : '%.12s'\n", md->UserIdentifier);
    print_bytes("AccountingToken :\n   ", md->AccountingToken, sizeof md->AccountingToken);
    printf("  ApplIdentityData : '%.32s'\n", md->ApplIdentityData);
    printf("  ** Origin Context\n");
    printf("  PutApplType    : '%d'\n", md->PutApplType);
    printf("  PutApplName    : '%.28s'\n", md->PutApplName);
    printf("  PutDate  : '%.8s'    PutTime  : '%.8s'\n", md->PutDate, md->PutTime);
    printf("  ApplOriginData : '%.4s'\n\n", md->ApplOriginData);
    print_bytes("GroupId : ", md->GroupId, sizeof md->GroupId);
    printf("  MsgSeqNumber   : '%d'\n", md->MsgSeqNumber);
    printf("  Offset         : '%d'\n", md->Offset);
    printf("  MsgFlags       : '%d'\n", md->MsgFlags);
    printf("  OriginalLength : '%d'\n", md->OriginalLength);
}

static void print_data(const unsigned char *data, MQLONG length)
{
    printf("\n****   Message      ****\n\n length - %d of %d bytes\n\n", length, length);
    for (MQLONG row = 0; row < length; row += ROW_BYTES) {
        char text[ROW_BYTES + 1] = "";
        printf("%08X: ", (unsigned)row);
        for (MQLONG i = 0; i < ROW_BYTES; i++) {
            if (i % 2 == 0)
                printf(" ");
            if (row + i >= length) {
                printf("  ");
                continue;
            }
            unsigned char byte = data[row + i];
            printf("%02X", byte);
            text[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
        }
        printf("           '%-16s'\n", text);
    }
}

/* Returns MQRC_NONE if there may be more to see. */
static MQLONG browse_one(MQHCONN connection, MQHOBJ queue, struct buffer *buffer, long *count)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    MQLONG length, completion, reason;

    descriptor.Version = MQMD_VERSION_2; /* For the group and segment fields. */
    options.Options = MQGMO_BROWSE_NEXT | MQGMO_FAIL_IF_QUIESCING;
    MQGET(connection, queue, &descriptor, &options, buffer->capacity, buffer->bytes, &length,
          &completion, &reason);
    if (reason == MQRC_TRUNCATED_MSG_FAILED) { /* The cursor has not moved. */
        resize(buffer, length);
        return MQRC_NONE;
    }
    if (reason == MQRC_NO_MSG_AVAILABLE || !succeeded("MQGET", completion, reason))
        return reason;
    printf("\n MQGET of message number %ld, CompCode:%d Reason:%d\n", ++*count, completion, reason);
    print_descriptor(&descriptor);
    print_data((unsigned char *)buffer->bytes, length);
    return MQRC_NONE;
}

static int browse_all(MQHCONN connection, const char *name)
{
    MQOD object = {MQOD_DEFAULT};
    MQHOBJ queue;
    MQLONG completion, reason;
    printf("\n MQOPEN - '%s'\n", name);
    memcpy(object.ObjectName, name, strnlen(name, MQ_Q_NAME_LENGTH));
    MQOPEN(connection, &object, MQOO_BROWSE | MQOO_FAIL_IF_QUIESCING, &queue, &completion, &reason);
    if (!succeeded("MQOPEN", completion, reason))
        return 0;

    struct buffer buffer = {NULL, 0};
    long count = 0;
    resize(&buffer, FIRST_BUFFER_BYTES);
    do
        reason = browse_one(connection, queue, &buffer, &count);
    while (reason == MQRC_NONE);
    free(buffer.bytes);
    if (reason != MQRC_NO_MSG_AVAILABLE)
        return 0;
    printf("\n No more messages \n MQCLOSE\n");
    MQCLOSE(connection, &queue, MQCO_NONE, &completion, &reason);
    return succeeded("MQCLOSE", completion, reason);
}

int main(int argc, char **argv)
{
    MQHCONN connection;
    MQLONG completion, reason;
    printf("AMQSBCG0 - starts here\n**********************\n");
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: %s QUEUE [QMGR]\n", argv[0]);
        return 99;
    }

    MQCONN(argc > 2 ? argv[2] : "", &connection, &completion, &reason);
    if (!succeeded("MQCONN", completion, reason))
        return 1;
    int ok = browse_all(connection, argv[1]);
    MQDISC(&connection, &completion, &reason);
    ok &= succeeded("MQDISC", completion, reason);
    printf(" MQDISC\n");
    return ok ? 0 : 1;
}
