/* The requests that put, and the tally of those that want no reply. */
#include "base/text.h"
#include "message/reason.h"
#include "qmgr/client/protection.h"
#include "qmgr/client/put/put.h"
#include "qmgr/server/serve_objects.h"

struct put_request {
    struct mqi_put fixed;
    MQMD descriptor;
    struct span properties, body;
    struct blob *home;
    const struct mqi_open *open; /* For MQPUT1. */
};

static bool decode_put(struct request *request, struct put_request *put)
{
    layout_decode(&mqi_put_layout, &request->in, &put->fixed);
    descriptor_decode(&request->in, &put->descriptor);
    put->properties = read_span(&request->in);
    put->body = read_rest(&request->in);
    put->home = request->home;
    return !request->in.failed;
}

static void note_first_trouble(struct mqi_status *status, const struct handle *handle,
                               const struct put_request *put, MQLONG reason)
{
    status->reason = reason;
    if (put->open != NULL)
        status->names = put->open->names;
    if (handle == NULL || handle->path.count == 0)
        return;
    status->open_options = handle->options;
    status->resolved = resolved_names(handle, false);
    if (put->open == NULL)
        TEXT_TO_FIELD(status->names.queue, path_first(&handle->path)->name);
}

static void tally(struct connection *connection, const struct handle *handle,
                  const struct put_request *put, MQLONG reason)
{
    struct mqi_status *status = &connection->unanswered_puts;
    MQLONG completion = reason_completion(reason);
    MQLONG *counts[] = {[MQCC_OK] = &status->successes,
                        [MQCC_WARNING] = &status->warnings,
                        [MQCC_FAILED] = &status->failures};
    *counts[completion] += *counts[completion] < INT32_MAX;
    if (completion > reason_completion(status->reason))
        note_first_trouble(status, handle, put, reason);
    if (completion == MQCC_FAILED && (put->fixed.options & MQPMO_SYNCPOINT))
        connection->doom =
            "an asynchronous put failed, so the unit of work was backed out; MQSTAT says why";
}

static void answer(struct connection *connection, const struct handle *handle,
                   const struct put_request *put, const struct message *message, MQLONG reason)
{
    if (put->fixed.options & MQPMO_ASYNC_RESPONSE) {
        tally(connection, handle, put, reason);
        return;
    }
    struct rope *out = connection_begin_reply(connection, reason);
    if (message != NULL && reason_completion(reason) != MQCC_FAILED) {
        struct mqi_names names = resolved_names(handle, put->fixed.options & MQPMO_RESOLVE_LOCAL_Q);
        layout_encode(&mqi_receipt_layout, &message->descriptor, &out->own);
        layout_encode(&mqi_names_layout, &names, &out->own);
        if (put->open != NULL && put->open->object_type == MQOT_TOPIC)
            write_text(&out->own, handle->topic);
    }
    connection_end_reply(connection);
}

static void put_and_answer(struct connection *connection, struct handle *handle,
                           const struct put_request *put)
{
    if (!connection_keeps_pace(connection, handle->queue, put->body.length) ||
        !connection_has_turn(connection, handle->queue))
        return;
    const struct admission *admission = connection->admission;
    struct message *message = message_new(&put->descriptor, put->body, put->home);
    MQLONG reason;
    if (message == NULL || !slice_keep(&message->properties, put->properties, NULL))
        reason = client_refuse(connection->client, MQRC_STORAGE_NOT_AVAILABLE,
                               "the queue manager is out of memory");
    else if (admission != NULL && put->body.length > (size_t)admission->max_message_bytes)
        reason = client_refuse(connection->client, MQRC_DATA_LENGTH_ERROR,
                               "the channel has MAXMSGL(%d)", admission->max_message_bytes);
    else if ((reason = protection_check_put(handle, &put->descriptor)) == MQRC_NONE)
        reason = put_message(handle, put->fixed.options, put->fixed.context, message);
    answer(connection, handle, put, message, reason);
    message_release(message);
}

bool serve_put(struct connection *connection, struct request *request)
{
    struct put_request put = {0};
    if (!decode_put(request, &put))
        return false;
    struct handle *handle = NULL;
    MQLONG reason = handle_find(connection->client, put.fixed.handle, &handle);
    if (reason == MQRC_NONE)
        put_and_answer(connection, handle, &put);
    else
        answer(connection, NULL, &put, NULL, reason);
    return true;
}

static MQLONG open_for_put1(struct client *client, struct mqi_open asked, MQLONG put_options,
                            struct handle **out)
{
    asked.options = put_open_options(put_options);
    TEXT_TO_FIELD(asked.dynamic_name, "");
    MQLONG reason = open_as_asked(client, &asked, span_of(NULL, 0), false, out);
    return reason == MQRC_DYNAMIC_Q_NAME_ERROR
               ? client_refuse(client, MQRC_Q_TYPE_ERROR, "MQPUT1 cannot put to a model queue")
               : reason;
}

bool serve_policy(struct connection *connection, struct request *request)
{
    struct mqi_open asked;
    mqi_decode_open(&request->in, &asked);
    if (!read_finished(&request->in))
        return false;
    struct handle *handle = NULL;
    MQLONG reason = open_for_put1(connection->client, asked, asked.options, &handle);
    struct rope *out = connection_begin_reply(connection, reason);
    if (reason == MQRC_NONE)
        protection_describe(handle, &out->own);
    connection_end_reply(connection);
    handle_free(handle);
    return true;
}

bool serve_put1(struct connection *connection, struct request *request)
{
    struct mqi_open asked;
    struct put_request put = {.open = &asked};
    mqi_decode_open(&request->in, &asked);
    if (!decode_put(request, &put))
        return false;
    struct handle *handle = NULL;
    MQLONG reason = open_for_put1(connection->client, asked, put.fixed.options, &handle);
    if (reason == MQRC_NONE)
        put_and_answer(connection, handle, &put);
    else
        answer(connection, NULL, &put, NULL, reason);
    handle_free(handle);
    return true;
}

/* Like any reply, it waits until the persistent puts before it are durable. */
bool serve_status(struct connection *connection, struct request *request)
{
    if (!read_finished(&request->in))
        return false;
    layout_encode(&mqi_status_layout, &connection->unanswered_puts,
                  &connection_begin_reply(connection, MQRC_NONE)->own);
    connection_end_reply(connection);
    connection->unanswered_puts = (struct mqi_status){0};
    return true;
}
