#include "admin/console/api/reading.h"

#include "base/text.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/checkpoint.h"

#define SLICE_BYTES MIB
enum { SLICE_MESSAGES = 128 };

bool web_token_read(const char *digits, MQBYTE16 token)
{
    return digits != NULL && text_to_bytes(digits, token, MQ_MSG_TOKEN_LENGTH) &&
           !span_is_zero(span_of(token, MQ_MSG_TOKEN_LENGTH)); /* That would match any. */
}

json_t *web_token_of(const struct delivery *delivery)
{
    char digits[2 * MQ_MSG_TOKEN_LENGTH + 1];
    text_from_bytes(digits, delivery->token, MQ_MSG_TOKEN_LENGTH);
    return json_string(digits);
}

MQLONG web_open(struct client *client, const struct route *name, MQLONG options,
                struct handle **out)
{
    const struct object *queue = catalog_find(client->qmgr, FAMILY_QUEUE, name->queue);
    if (queue != NULL && queue->kind == KIND_QMODEL &&
        (name->qmgr[0] == '\0' || resolve_leads_here(client->qmgr, name->qmgr)))
        return client_refuse(client, MQRC_Q_TYPE_ERROR, "%s is a model, and holds no messages",
                             name->queue);
    struct open_request request = {.object_type = MQOT_Q,
                                   .name = name->queue,
                                   .qmgr_name = name->qmgr,
                                   .options = options,
                                   .takes_topic_alias = options & MQOO_OUTPUT};
    return handle_open(client, &request, out);
}

bool web_reading_open(struct web_reading *reading, MQLONG options)
{
    struct web_request *request = reading->request;
    const char *name = web_name(request, "queue");
    if (name == NULL)
        return false;
    struct route route = {0};
    TEXT_COPY(route.queue, name);
    MQLONG reason = web_open(request->client, &route, MQOO_BROWSE | options, &reading->handle);
    if (reason != MQRC_NONE)
        web_refuse_reason(request, reason);
    return reason == MQRC_NONE;
}

/* Deals with the outcome of a browse. Returns false once the reading has finished. */
static bool conclude(struct web_reading *reading)
{
    struct get *get = &reading->get;
    bool has_none = get->reason == MQRC_NO_MSG_AVAILABLE;
    bool goes_on = has_none && reading->tokens != NULL;
    MQLONG reason = has_none || get->delivery.message != NULL ? MQRC_NONE : get->reason;
    reading->gone += goes_on;
    if (get->delivery.message != NULL)
        goes_on = reading->visit(reading, &get->delivery);
    delivery_free(&get->delivery);
    if (!goes_on)
        reading->finished(reading, reason);
    return goes_on;
}

static void read_slice(struct web_reading *reading);

/* Its messages are dealt with at once, while they are sure to be in memory. */
static void on_browsed(struct get *get)
{
    struct web_reading *reading = QM_OWNER(get, struct web_reading, get);
    if (conclude(reading))
        web_reading_start(reading);
}

static bool browse(struct web_reading *reading)
{
    struct get_request request = {.options = MQGMO_BROWSE_NEXT | MQGMO_NO_PROPERTIES,
                                  .buffer_bytes = SIZE_MAX,
                                  .descriptor_version = MQMD_VERSION_2};
    const char *digits = json_string_value(json_array_get(reading->tokens, reading->count++));
    if (web_token_read(digits, request.match.token)) {
        request.options = MQGMO_BROWSE_FIRST | MQGMO_NO_PROPERTIES;
        request.match.options = MQMO_MATCH_MSG_TOKEN;
    }
    return get_start(&reading->get, reading->handle, &request, on_browsed);
}

static void on_room(struct task *task)
{
    read_slice(QM_OWNER(task, struct web_reading, room));
}

static void read_slice(struct web_reading *reading)
{
    struct qmgr *qmgr = reading->request->console->qmgr;
    size_t limit = reading->tokens == NULL ? reading->limit : json_array_size(reading->tokens);
    if (reading->adds_messages && !checkpoint_has_room(qmgr)) {
        checkpoint_await_room(qmgr, &reading->room, on_room);
        return;
    }
    for (size_t count = 0, bytes = 0; count < SLICE_MESSAGES && bytes < SLICE_BYTES; count++) {
        if (reading->count == limit) {
            reading->finished(reading, MQRC_NONE);
            return;
        }
        if (!browse(reading))
            return;
        bytes += delivery_length(&reading->get.delivery);
        if (!conclude(reading))
            return;
    }
    web_reading_start(reading);
}

static void on_slice(struct timer *timer)
{
    read_slice(QM_OWNER(timer, struct web_reading, next_slice));
}

void web_reading_start(struct web_reading *reading)
{
    timer_set(&reading->next_slice, reading->request->console->qmgr->loop, 0, on_slice);
}

void web_reading_cancel(struct web_reading *reading)
{
    get_cancel(&reading->get);
    timer_cancel(&reading->next_slice);
    loop_cancel_deferred(&reading->room);
}
