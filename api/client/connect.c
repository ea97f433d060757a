/* The verbs that concern a connection as a whole. */
#include "api/client/binding.h"
#include "api/client/cause.h"
#include "api/client/conversation.h"
#include "api/client/structure.h"
#include "api/client/verbs.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

#define SHARING_OPTIONS \
    (MQCNO_HANDLE_SHARE_NONE | MQCNO_HANDLE_SHARE_BLOCK | MQCNO_HANDLE_SHARE_NO_BLOCK)
#define PLACE_OPTIONS (MQCNO_LOCAL_BINDING | MQCNO_CLIENT_BINDING)
/* These choose between mechanisms that a program cannot tell apart. */
#define BINDING_OPTIONS (MQCNO_FASTPATH_BINDING | MQCNO_SHARED_BINDING | MQCNO_ISOLATED_BINDING)
#define KNOWN_OPTIONS (SHARING_OPTIONS | PLACE_OPTIONS | BINDING_OPTIONS | MQCNO_RECONNECT_DISABLED)

static MQLONG check_options(const MQCNO *options)
{
    static const MQLONG exclusive[] = {SHARING_OPTIONS, PLACE_OPTIONS, BINDING_OPTIONS};
    if (options->Options & ~KNOWN_OPTIONS)
        return refuse(MQRC_OPTIONS_ERROR, "connect options 0x%x are not supported",
                      (unsigned)(options->Options & ~KNOWN_OPTIONS));
    for (size_t i = 0; i < QM_COUNT(exclusive); i++)
        if (__builtin_popcount((unsigned)(options->Options & exclusive[i])) > 1)
            return refuse(MQRC_OPTIONS_ERROR, "the connect options contradict each other");
    if (options->SecurityParmsPtr != NULL || options->SecurityParmsOffset != 0)
        return refuse(MQRC_FUNCTION_NOT_SUPPORTED, "passwords are not supported yet");
    return MQRC_NONE;
}

static MQLONG log_in(struct conversation *conversation, const char *qmgr_name, const MQCNO *options)
{
    struct mqi_connect hello;
    TEXT_TO_FIELD(hello.qmgr, qmgr_name);
    memcpy(hello.application, options->ApplName, sizeof hello.application);
    if (text_field_length(hello.application, sizeof hello.application) == 0)
        TEXT_TO_FIELD(hello.application, program_invocation_short_name);
    struct writer *out = &line_begin(&conversation->line, MQI_CONNECT)->own;
    write_bytes(out, MQI_MAGIC, MQI_MAGIC_BYTES);
    write_u16(out, MQI_VERSION);
    layout_encode(&mqi_connect_layout, &hello, out);

    struct reader reply;
    MQLONG reason = line_call(&conversation->line, &reply);
    if (reason != MQRC_NONE)
        return reason == MQRC_CONNECTION_BROKEN ? MQRC_Q_MGR_NOT_AVAILABLE : reason;
    struct mqi_connected connected;
    layout_decode(&mqi_connected_layout, &reply, &connected);
    TEXT_FROM_FIELD(conversation->qmgr_name, connected.qmgr);
    memcpy(conversation->id, connected.connection_id, sizeof conversation->id);
    return line_check_reply(&conversation->line, &reply, reason);
}

static MQLONG connect_anew(const char *qmgr_name, MQCNO *options, MQLONG sharing, MQHCONN *handle)
{
    struct conversation *conversation = conversation_new(sharing);
    if (conversation == NULL)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    MQLONG reason = binding_open(qmgr_name, options, &conversation->line.stream);
    if (reason == MQRC_NONE)
        reason = log_in(conversation, qmgr_name, options);
    if (reason == MQRC_NONE) {
        memcpy(options->ConnectionId, conversation->id, sizeof conversation->id);
        reason = conversation_register(conversation, handle);
    }
    if (reason != MQRC_NONE)
        conversation_free(conversation);
    return reason;
}

/* A program may connect again after 2009 without disconnecting first. */
static bool is_still_connected(MQHCONN handle)
{
    struct conversation *conversation = NULL;
    if (conversation_enter(handle, &conversation) != MQRC_NONE)
        return false;
    bool is_alive = conversation->line.stream.socket >= 0;
    if (!is_alive)
        conversation_retire(conversation);
    conversation_leave(conversation);
    return is_alive;
}

MQLONG verb_connect(const char *qmgr_name, MQCNO *their_options, MQHCONN *handle)
{
    if (handle == NULL)
        return refuse(MQRC_HCONN_ERROR, "the pointer to the connection handle is NULL");
    *handle = MQHC_UNUSABLE_HCONN;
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
        *handle = old;
        return refuse(MQRC_ALREADY_CONNECTED, "this thread is already connected");
    }
    reason = connect_anew(name, &options, sharing, handle);
    if (reason == MQRC_NONE && options.Version >= MQCNO_VERSION_5)
        memcpy(their_options->ConnectionId, options.ConnectionId, sizeof options.ConnectionId);
    return reason;
}

static MQLONG call_simply(MQHCONN handle, enum mqi_frame type)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(handle, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    struct reader reply;
    line_begin(&conversation->line, type);
    reason = line_call(&conversation->line, &reply);
    if (type == MQI_DISCONNECT)
        conversation_retire(conversation);
    conversation_leave(conversation);
    return reason;
}

MQLONG verb_disconnect(MQHCONN *handle)
{
    if (handle == NULL)
        return refuse(MQRC_HCONN_ERROR, "the pointer to the connection handle is NULL");
    MQLONG reason = call_simply(*handle, MQI_DISCONNECT);
    if (reason != MQRC_HCONN_ERROR && reason != MQRC_CALL_IN_PROGRESS)
        *handle = MQHC_UNUSABLE_HCONN;
    return reason;
}

MQLONG verb_commit(MQHCONN handle)
{
    return call_simply(handle, MQI_COMMIT);
}

MQLONG verb_back_out(MQHCONN handle)
{
    return call_simply(handle, MQI_BACK_OUT);
}

MQLONG verb_service(MQHCONN handle, const char *service, struct span request, int32_t *outcome,
                    struct writer *answer)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(handle, &conversation);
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
