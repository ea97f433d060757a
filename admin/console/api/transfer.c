/* Taking messages off a queue: to move them, to retry dead letters, or to be rid of them.
 * Each message is one unit of work. Its put comes first, so one that fails leaves it untouched. */
#include "admin/console/api/commands.h"
#include "admin/console/api/handlers.h"
#include "admin/console/api/put.h"
#include "admin/console/api/reading.h"
#include "admin/watch/paging.h"
#include "base/clock.h"
#include "base/text.h"
#include "message/dead_letter.h"
#include "message/presentation.h"
#include "qmgr/client/audit.h"
#include "qmgr/client/authority.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

#define PUT_OPTIONS (MQPMO_SYNCPOINT | MQPMO_SET_ALL_CONTEXT)
enum { MAX_REPORTED_FAILURES = 20 };

struct transfer;

struct manner_of_transfer {
    const char *deed;                                                        /* For the log. */
    MQLONG (*put)(struct transfer *transfer, const struct message *message); /* May be NULL. */
    bool outlasts_failure; /* The next message may fare better. */
};

struct transfer {
    struct web_reading reading;
    const struct manner_of_transfer *manner;
    struct handle *destination; /* Of a move. */
    size_t done, failed;
    json_t *failures;
};

static struct message *copy_to_pass_on(const struct message *message)
{
    struct message *copy = message_copy(message);
    if (copy != NULL && message->expires_at_ms != 0)
        copy->descriptor.Expiry = message_expiry_left(message, clock_wall_ms());
    return copy;
}

static MQLONG open_destination(const struct transfer *transfer, const struct route *name,
                               struct handle **out)
{
    const struct handle *source = transfer->reading.handle;
    MQLONG reason = web_open_to_put(source->client, name, PUT_OPTIONS, out);
    if (reason == MQRC_NONE && (*out)->queue == source->queue)
        return client_refuse(source->client, MQRC_OBJECT_NAME_ERROR, "it would come back to %s",
                             source->queue->object->name);
    return reason;
}

/* Takes the copy. A publication that nobody hears would be lost. */
static MQLONG pass_on(struct handle *destination, struct message *copy)
{
    MQLONG caution = destination->topic == NULL ? 0 : MQPMO_WARN_IF_NO_SUBS_MATCHED;
    return web_put(destination, PUT_OPTIONS | caution, copy);
}

/* What was on a transmission queue keeps its address, unless the destination gives it a new one. */
static MQLONG put_to_destination(struct transfer *transfer, const struct message *message)
{
    struct message *copy = copy_to_pass_on(message);
    if (copy != NULL && copy->route != NULL && !transfer->destination->path.is_remote &&
        !transmission_wrap(copy)) {
        message_release(copy);
        copy = NULL;
    }
    return pass_on(transfer->destination, copy);
}

static MQLONG put_back(struct transfer *transfer, const struct message *message)
{
    struct client *client = transfer->reading.handle->client;
    MQDLH header;
    if (!dead_letter_read_header(&message->descriptor, message->body.span, &header))
        return client_refuse(client, MQRC_DLH_ERROR,
                             "it has no dead-letter header to say where it was going");
    if (transfer->reading.tokens == NULL && dead_letter_is_barred_in_bulk(&header))
        return client_refuse(client, MQRC_NOT_AUTHORIZED,
                             "its sender had no authority; to put it there with yours, choose it");
    struct route destination = dead_letter_destination(&header);
    struct handle *handle = NULL;
    MQLONG reason = open_destination(transfer, &destination, &handle);
    if (reason == MQRC_NONE) {
        struct message *copy = copy_to_pass_on(message);
        if (copy != NULL)
            dead_letter_remove_header(&header, &copy->descriptor, &copy->body.span);
        reason = pass_on(handle, copy);
    }
    if (handle != NULL)
        handle_free(handle);
    return reason;
}

/* It has just been browsed, so it is in memory; at worst it has expired since. */
static MQLONG take_browsed(struct handle *handle)
{
    struct get get;
    struct get_request request = {.options = MQGMO_MSG_UNDER_CURSOR | MQGMO_SYNCPOINT |
                                             MQGMO_NO_PROPERTIES,
                                  .buffer_bytes = SIZE_MAX,
                                  .descriptor_version = MQMD_VERSION_2};
    if (!get_start(&get, handle, &request, NULL)) {
        get_cancel(&get);
        return client_refuse(handle->client, MQRC_NO_MSG_UNDER_CURSOR, "it has left memory");
    }
    delivery_free(&get.delivery);
    return reason_completion(get.reason) == MQCC_FAILED ? get.reason : MQRC_NONE;
}

static void note_failure(struct transfer *transfer, MQLONG reason, json_t *token)
{
    json_t *failure = web_describe_reason(reason, client_cause(transfer->reading.handle->client));
    json_object_set_new(failure, "token", token);
    if (transfer->failed++ < MAX_REPORTED_FAILURES)
        json_array_append(transfer->failures, failure);
    json_decref(failure);
}

static bool transfer_one(struct web_reading *reading, const struct delivery *delivery)
{
    struct transfer *transfer = QM_OWNER(reading, struct transfer, reading);
    const struct manner_of_transfer *manner = transfer->manner;
    MQLONG reason = manner->put == NULL ? MQRC_NONE : manner->put(transfer, delivery->message);
    if (reason == MQRC_NONE)
        reason = take_browsed(reading->handle);
    if (reason == MQRC_NONE) {
        client_commit(reading->handle->client);
        transfer->done++;
        return true;
    }
    note_failure(transfer, reason, web_token_of(delivery));
    client_back_out(reading->handle->client);
    return manner->outlasts_failure || reason == MQRC_NO_MSG_UNDER_CURSOR;
}

static void answer(struct web_request *request, size_t done, size_t gone, size_t failed,
                   json_t *failures)
{
    web_answer(request,
               json_pack("{so so so so}", "done", json_count(done), "gone", json_count(gone),
                         "failed", json_count(failed), "failures", failures));
}

static void conclude(struct web_reading *reading, MQLONG reason)
{
    struct transfer *transfer = QM_OWNER(reading, struct transfer, reading);
    if (reason != MQRC_NONE)
        note_failure(transfer, reason, json_null());
    answer(reading->request, transfer->done, reading->gone, transfer->failed,
           json_incref(transfer->failures));
}

/* The log has it even if it was cut short. */
static void free_transfer(void *work)
{
    struct transfer *transfer = work;
    const struct web_request *request = transfer->reading.request;
    const char *to = web_parameter(request, "to");
    if (transfer->done > 0)
        audit(request->client, "%s %zu of the messages on %s%s%s", transfer->manner->deed,
              transfer->done, web_parameter(request, "queue"), to[0] == '\0' ? "" : " to ", to);
    web_reading_cancel(&transfer->reading);
    json_decref(transfer->failures);
    free(transfer);
}

static bool are_tokens(const json_t *tokens)
{
    MQBYTE16 token;
    for (size_t i = 0; i < json_array_size(tokens); i++)
        if (!web_token_read(json_string_value(json_array_get(tokens, i)), token))
            return false;
    return json_array_size(tokens) <= MAX_PAGE_ROWS;
}

/* Without tokens it takes as many as there are now, so that new arrivals cannot keep it going. */
static struct transfer *prepare(struct web_request *request,
                                const struct manner_of_transfer *manner)
{
    const json_t *tokens = json_object_get(request->parameters, "tokens");
    if (!are_tokens(tokens)) {
        web_refuse(request, STATUS_BAD_REQUEST, "\"tokens\" must be those of up to %d messages",
                   MAX_PAGE_ROWS);
        return NULL;
    }
    struct transfer *transfer = NEW(struct transfer);
    transfer->reading = (struct web_reading){.request = request,
                                             .tokens = tokens,
                                             .adds_messages = manner->put != NULL,
                                             .visit = transfer_one,
                                             .finished = conclude};
    transfer->manner = manner;
    transfer->failures = json_array();
    request->work = transfer;
    request->free_work = free_transfer;
    if (!web_reading_open(&transfer->reading, MQOO_INPUT_SHARED))
        return NULL;
    transfer->reading.limit = transfer->reading.handle->queue->available;
    return transfer;
}

static void carry_out(struct web_request *request, const struct manner_of_transfer *manner)
{
    struct transfer *transfer = prepare(request, manner);
    if (transfer != NULL)
        web_reading_start(&transfer->reading);
}

void api_move(struct web_request *request)
{
    static const struct manner_of_transfer moving = {"moved", put_to_destination, false};
    const char *to = web_name(request, "to");
    struct transfer *transfer = to == NULL ? NULL : prepare(request, &moving);
    if (transfer == NULL)
        return;
    struct route route = {0};
    TEXT_COPY(route.queue, to);
    MQLONG reason = open_destination(transfer, &route, &transfer->destination);
    if (reason == MQRC_NONE)
        web_reading_start(&transfer->reading);
    else
        web_refuse_reason(request, reason);
}

void api_retry(struct web_request *request)
{
    static const struct manner_of_transfer retrying = {"put back", put_back, true};
    carry_out(request, &retrying);
}

static const struct manner_of_transfer discarding = {"discarded", NULL, false};

void api_discard(struct web_request *request)
{
    if (json_object_get(request->parameters, "tokens") == NULL)
        web_refuse(request, STATUS_BAD_REQUEST, "\"tokens\" is missing; /api/purge discards all");
    else
        carry_out(request, &discarding);
}

/* CLEAR takes no time, whatever the depth, but refuses a queue that is in use. */
void api_purge(struct web_request *request)
{
    const char *name = web_name(request, "queue");
    if (name == NULL)
        return;
    const struct object *object = catalog_find(request->console->qmgr, FAMILY_QUEUE, name);
    const struct queue *queue = object == NULL ? NULL : object->queue;
    if (queue != NULL && (object->open_handles > 0 || queue->uncommitted > 0) &&
        authority_allows(request->client, OBJTYPE_QUEUE, name, RIGHT_CLR)) {
        carry_out(request, &discarding);
        return;
    }
    size_t depth = queue == NULL ? 0 : queue->depth;
    json_t *cleared = command_run_for(request, "CLEAR QLOCAL", name);
    if (cleared != NULL)
        answer(request, depth, 0, 0, json_array());
    json_decref(cleared);
}
