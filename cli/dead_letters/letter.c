#include "cli/dead_letters/letter.h"

#include "api/client/cause.h"
#include "api/client/verbs.h"
#include "base/text.h"
#include "cli/command.h"

#include <string.h>

static bool find_default_name(struct dead_queue *queue)
{
    MQHCONN connection = queue->attachment.connection;
    MQOD object = {MQOD_DEFAULT};
    object.ObjectType = MQOT_Q_MGR;
    MQHOBJ qmgr = MQHO_UNUSABLE_HOBJ; /* It closes with the connection. */
    MQCHAR48 name = "";
    struct attribute_arrays arrays = {.selector_count = 1,
                                      .selectors = (MQLONG[]){MQCA_DEAD_LETTER_Q_NAME},
                                      .character_count = sizeof name,
                                      .characters = name};
    MQLONG reason = verb_open(connection, &object, MQOO_INQUIRE, &qmgr);
    if (reason == MQRC_NONE)
        reason = verb_inquire(connection, qmgr, &arrays);
    if (reason != MQRC_NONE)
        return explain(&queue->attachment, "cannot ask for DEADQ", reason);
    TEXT_FROM_FIELD(queue->name, name);
    if (queue->name[0] == '\0')
        complain("%s has no dead-letter queue. To give it one: "
                 "echo 'ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)' | ferry mqsc -m %s",
                 queue->attachment.qmgr_name, queue->attachment.qmgr_name);
    return queue->name[0] != '\0';
}

bool dead_queue_open(struct dead_queue *queue, const char *queue_name, bool takes_messages)
{
    TEXT_COPY(queue->name, queue_name);
    bool is_named = queue_name[0] != '\0';
    MQLONG options =
        MQOO_BROWSE | MQOO_FAIL_IF_QUIESCING | (takes_messages ? MQOO_INPUT_AS_Q_DEF : 0);
    if ((!is_named && !find_default_name(queue)) ||
        !attach_queue(&queue->attachment, is_named ? queue_name : queue->name, options))
        return false;
    MQLONG reason = verb_create_handle(queue->attachment.connection, &(MQCMHO){MQCMHO_DEFAULT},
                                       &queue->properties);
    return reason == MQRC_NONE || explain(&queue->attachment, "cannot make a handle", reason);
}

static MQGMO get_options(MQLONG options)
{
    MQGMO get = {MQGMO_DEFAULT};
    get.Version = MQGMO_VERSION_4;
    get.Options = options | MQGMO_FAIL_IF_QUIESCING;
    get.MatchOptions = MQMO_NONE;
    return get;
}

static MQLONG browse_unseen(struct dead_queue *queue, MQLONG options, MQLONG wait_ms,
                            struct dead_letter *out)
{
    *out = (struct dead_letter){.descriptor = {MQMD_DEFAULT}};
    out->descriptor.Version = MQMD_VERSION_2;
    MQGMO get = get_options(options | MQGMO_UNMARKED_BROWSE_MSG | MQGMO_MARK_BROWSE_HANDLE |
                            MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_NO_PROPERTIES | MQGMO_WAIT);
    get.WaitInterval = wait_ms;
    MQLONG length = 0;
    struct message_arguments message = {&out->descriptor, &get, sizeof out->header, &out->header};
    MQLONG reason =
        verb_get(queue->attachment.connection, queue->attachment.queue, &message, &length);
    memcpy(out->token, get.MsgToken, sizeof out->token);
    out->length = (size_t)length;
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    memcpy(queue->resolved_name, get.ResolvedQName, sizeof queue->resolved_name);
    return MQRC_NONE;
}

MQLONG dead_queue_next(struct dead_queue *queue, MQLONG wait_ms, struct dead_letter *out)
{
    MQLONG reason = browse_unseen(queue, MQGMO_BROWSE_NEXT, 0, out);
    if (reason == MQRC_NO_MSG_AVAILABLE) /* Some may have come in behind the cursor. */
        reason = browse_unseen(queue, MQGMO_BROWSE_FIRST, wait_ms, out);
    MQDLH raw = out->header;
    out->has_header =
        reason == MQRC_NONE &&
        dead_letter_read_header(&out->descriptor, span_of(&raw, QM_MIN(out->length, sizeof raw)),
                                &out->header);
    return reason;
}

struct forwarding dead_letter_way_back(const struct dead_letter *letter)
{
    return (struct forwarding){.to = dead_letter_destination(&letter->header)};
}

static MQLONG get_by_token(struct dead_queue *queue, const struct dead_letter *letter,
                           MQLONG options, MQMD *descriptor, struct writer *data)
{
    MQGMO get = get_options(options | MQGMO_PROPERTIES_IN_HANDLE);
    get.MatchOptions = MQMO_MATCH_MSG_TOKEN;
    get.MsgHandle = queue->properties;
    memcpy(get.MsgToken, letter->token, sizeof get.MsgToken);
    *descriptor = letter->descriptor;
    MQLONG length = 0;
    struct message_arguments message = {descriptor, &get, (MQLONG)data->capacity, data->bytes};
    MQLONG reason =
        verb_get(queue->attachment.connection, queue->attachment.queue, &message, &length);
    data->length = QM_MIN((size_t)length, data->capacity);
    return reason_completion(reason) == MQCC_FAILED || reason == MQRC_TRUNCATED_MSG_FAILED
               ? reason
               : MQRC_NONE;
}

/* Keeps the cause of the failure, which the back-out might replace. */
static MQLONG give_up(struct dead_queue *queue, MQLONG reason)
{
    struct fault cause;
    TEXT_COPY(cause.text, last_cause());
    verb_back_out(queue->attachment.connection);
    return refuse(reason, "%s", cause.text);
}

MQLONG dead_letter_discard(struct dead_queue *queue, const struct dead_letter *letter)
{
    MQMD descriptor;
    MQLONG reason = get_by_token(queue, letter, MQGMO_SYNCPOINT | MQGMO_ACCEPT_TRUNCATED_MSG,
                                 &descriptor, &(struct writer){0});
    return reason == MQRC_NONE ? verb_commit(queue->attachment.connection) : give_up(queue, reason);
}

static bool has_come_back(const struct dead_queue *queue, const MQPMO *put)
{
    char qmgr_name[NAME_BYTES];
    TEXT_FROM_FIELD(qmgr_name, put->ResolvedQMgrName);
    return memcmp(put->ResolvedQName, queue->resolved_name, sizeof queue->resolved_name) == 0 &&
           text_equal(qmgr_name, queue->attachment.qmgr_name);
}

static MQLONG put_copy(struct dead_queue *queue, const struct forwarding *forwarding,
                       MQMD *descriptor, struct span data)
{
    MQOD object = {MQOD_DEFAULT};
    TEXT_TO_FIELD(object.ObjectName, forwarding->to.queue);
    TEXT_TO_FIELD(object.ObjectQMgrName, forwarding->to.qmgr);
    MQPMO put = {MQPMO_DEFAULT};
    put.Version = MQPMO_VERSION_3;
    put.Options =
        MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT | MQPMO_SYNC_RESPONSE | MQPMO_FAIL_IF_QUIESCING;
    put.OriginalMsgHandle = queue->properties;
    if (forwarding->as_its_user) {
        /* A blank alternate user would get the handler's own rights. */
        if (text_field_length(descriptor->UserIdentifier, MQ_USER_ID_LENGTH) == 0)
            return refuse(MQRC_NOT_AUTHORIZED, "it has no UserIdentifier for PUTAUT(CTX)");
        put.Options |= MQPMO_ALTERNATE_USER_AUTHORITY;
        memcpy(object.AlternateUserId, descriptor->UserIdentifier, sizeof object.AlternateUserId);
    }
    struct message_arguments message = {descriptor, &put, (MQLONG)data.length, (void *)data.bytes};
    MQLONG reason = verb_put1(queue->attachment.connection, &object, &message);
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;
    if (has_come_back(queue, &put)) /* It would be handled again, without end. */
        return refuse(MQRC_OBJECT_NAME_ERROR, "it would come back to %s", queue->name);
    return MQRC_NONE;
}

MQLONG dead_letter_forward(struct dead_queue *queue, const struct dead_letter *letter,
                           const struct forwarding *forwarding)
{
    MQMD descriptor;
    struct writer whole = {0};
    MQLONG reason = write_room(&whole, letter->length) == NULL
                        ? refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory")
                        : get_by_token(queue, letter, MQGMO_BROWSE_FIRST, &descriptor, &whole);
    if (reason == MQRC_NONE) {
        struct span data = writer_span(&whole);
        if (!forwarding->keeps_header)
            dead_letter_remove_header(&letter->header, &descriptor, &data);
        reason = put_copy(queue, forwarding, &descriptor, data);
    }
    writer_free(&whole);
    return reason == MQRC_NONE ? dead_letter_discard(queue, letter) : give_up(queue, reason);
}

bool dead_queue_has_ended(MQLONG reason)
{
    return reason == MQRC_CONNECTION_BROKEN || reason == MQRC_Q_MGR_QUIESCING ||
           reason == MQRC_Q_MGR_STOPPING || reason == MQRC_CONNECTION_QUIESCING;
}
