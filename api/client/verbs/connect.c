/* The verbs that connect and disconnect. */
#include "api/client/binding.h"
#include "api/client/cause.h"
#include "api/client/conversation.h"
#include "api/client/structure.h"
#include "api/client/verbs.h"
#include "base/text.h"

#include <string.h>

#define SHARING_OPTIONS \
    (MQCNO_HANDLE_SHARE_NONE | MQCNO_HANDLE_SHARE_BLOCK | MQCNO_HANDLE_SHARE_NO_BLOCK)
#define PLACE_OPTIONS (MQCNO_LOCAL_BINDING | MQCNO_CLIENT_BINDING)
/* These choose between mechanisms that a program cannot tell apart. */
#define BINDING_OPTIONS (MQCNO_FASTPATH_BINDING | MQCNO_SHARED_BINDING | MQCNO_ISOLATED_BINDING)
#define RECONNECT_OPTIONS (MQCNO_RECONNECT | MQCNO_RECONNECT_DISABLED | MQCNO_RECONNECT_Q_MGR)
/* These ask for no more than ferry does anyway. */
#define SATISFIED_OPTIONS                                                            \
    (MQCNO_NO_CONV_SHARING | MQCNO_ALL_CONVS_SHARE | MQCNO_ACCOUNTING_MQI_DISABLED | \
     MQCNO_ACCOUNTING_Q_DISABLED | MQCNO_ACTIVITY_TRACE_DISABLED)
#define KNOWN_OPTIONS \
    (SHARING_OPTIONS | PLACE_OPTIONS | BINDING_OPTIONS | RECONNECT_OPTIONS | SATISFIED_OPTIONS)

static MQLONG check_options(const MQCNO *options)
{
    static const MQLONG exclusive[] = {SHARING_OPTIONS, PLACE_OPTIONS, BINDING_OPTIONS,
                                       RECONNECT_OPTIONS};
    if (options->Options & ~KNOWN_OPTIONS)
        return refuse(MQRC_OPTIONS_ERROR, "connect options 0x%x are not supported",
                      (unsigned)(options->Options & ~KNOWN_OPTIONS));
    for (size_t i = 0; i < QM_COUNT(exclusive); i++)
        if (__builtin_popcount((unsigned)(options->Options & exclusive[i])) > 1)
            return refuse(MQRC_OPTIONS_ERROR, "the connect options contradict each other");
    return MQRC_NONE;
}

static MQLONG connect_anew(const char *qmgr_name, const MQCNO *options, MQCNO *theirs,
                           MQLONG sharing, MQHCONN *handle)
{
    struct conversation *conversation = conversation_new(sharing);
    if (conversation == NULL)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    MQLONG reason = binding_open(conversation, qmgr_name, options, theirs);
    if (reason == MQRC_NONE && options->Version >= MQCNO_VERSION_5)
        memcpy(theirs->ConnectionId, conversation->terms.connection_id,
               sizeof theirs->ConnectionId);
    if (reason == MQRC_NONE)
        reason = conversation_register(conversation, handle);
    if (reason != MQRC_NONE)
        conversation_free(conversation);
    return reason;
}

/* A program may connect again after 2009 without disconnecting first. */
static bool is_still_connected(MQHCONN handle)
{
    struct conversation *conversation = NULL;
    if (conversation_enter(handle, &conversation) != MQRC_NONE)
        return true; /* Callbacks are being delivered on it. */
    bool is_alive = line_is_open(&conversation->line) || line_may_be_mended(&conversation->line) ||
                    conversation->callbacks > 0;
    if (!is_alive) {
        consumers_dismiss(conversation);
        conversation_retire(conversation);
    }
    conversation_leave(conversation);
    return is_alive;
}

MQLONG verb_connect(const char *qmgr_name, MQCNO *their_options, MQHCONN *connection)
{
    if (connection == NULL)
        return refuse(MQRC_HCONN_ERROR, "the pointer to the connection handle is NULL");
    *connection = MQHC_UNUSABLE_HCONN;
    if (qmgr_name == NULL)
        return refuse(MQRC_Q_MGR_NAME_ERROR, "the pointer to the queue manager's name is NULL");
    MQCNO options;
    MQLONG reason = structure_read(&mqcno_structure, their_options, &options);
    if (reason == MQRC_NONE)
        reason = check_options(&options);
    if (reason != MQRC_NONE)
        return reason;

    char name[NAME_BYTES];
    text_from_field(name, sizeof name, qmgr_name, NAME_LENGTH);
    MQLONG sharing = QM_MAX(options.Options & SHARING_OPTIONS, MQCNO_HANDLE_SHARE_NONE);
    MQHCONN old;
    if (sharing == MQCNO_HANDLE_SHARE_NONE && conversation_of_thread(name, &old) &&
        is_still_connected(old)) {
        *connection = old;
        return refuse(MQRC_ALREADY_CONNECTED, "this thread is already connected");
    }
    return connect_anew(name, &options, their_options, sharing, connection);
}

/* MQI_DISCONNECT erases the last outcome, so a connection that reconnects commits before it. With
 * nothing left to lose, it then need not find its queue manager again. */
static MQLONG take_leave(struct conversation *conversation)
{
    struct line *line = &conversation->line;
    struct reader reply;
    MQLONG reason = MQRC_NONE;
    if (line->mend != NULL && conversation->has_work) {
        line_begin(line, MQI_COMMIT);
        reason = line_call(line, &reply);
    }
    bool is_excused = line_may_be_mended(line);
    line->is_final = true;
    line_begin(line, MQI_DISCONNECT);
    MQLONG last_reason = line_call(line, &reply);
    if (reason != MQRC_NONE)
        return reason == MQRC_BACKED_OUT ? AS_WARNING(reason) : reason;
    return is_excused && last_reason == MQRC_CONNECTION_BROKEN ? MQRC_NONE : last_reason;
}

MQLONG verb_disconnect(MQHCONN *connection)
{
    if (connection == NULL)
        return refuse(MQRC_HCONN_ERROR, "the pointer to the connection handle is NULL");
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_interrupt(*connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    if (conversation->callbacks > 0) {
        reason =
            refuse(MQRC_CALL_IN_PROGRESS, "a callback cannot disconnect; stop with MQCTL instead");
    } else {
        consumers_dismiss(conversation);
        reason = take_leave(conversation);
        conversation_retire(conversation);
        *connection = MQHC_UNUSABLE_HCONN;
    }
    conversation_leave(conversation);
    return reason;
}

MQLONG verb_service(MQHCONN connection, const char *service, struct span request, int32_t *outcome,
                    struct writer *answer)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    struct rope *out = line_begin(&conversation->line, MQI_SERVICE);
    write_text(&out->own, service);
    rope_add(out, (struct slice){.span = request});
    struct reader reply;
    reason = line_call(&conversation->line, &reply);
    if (reason == MQRC_NONE) {
        *outcome = read_signed(&reply);
        struct span bytes = read_rest(&reply);
        write_bytes(answer, bytes.bytes, bytes.length);
        reason = line_check_reply(&conversation->line, &reply, reason);
    }
    conversation_leave(conversation);
    return reason;
}

void verb_connected_name(MQHCONN connection, char *name)
{
    struct conversation *conversation = NULL;
    if (conversation_enter(connection, &conversation) != MQRC_NONE)
        return;
    text_copy(name, NAME_BYTES, conversation->qmgr_name);
    conversation_leave(conversation);
}
