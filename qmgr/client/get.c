#include "qmgr/client/get.h"

#include "base/clock.h"
#include "message/transmission.h"

#include <string.h>

#define SYNCPOINT_OPTIONS (MQGMO_SYNCPOINT | MQGMO_NO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT)
#define BROWSE_OPTIONS (MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT)
#define KNOWN_OPTIONS                                                            \
    (SYNCPOINT_OPTIONS | BROWSE_OPTIONS | MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING | \
     MQGMO_ACCEPT_TRUNCATED_MSG)
#define NO_DEADLINE INT64_MAX

static MQLONG check_request(struct handle *handle, const struct get_request *request)
{
    struct client *client = handle->client;
    MQLONG options = request->options;
    bool browses = options & BROWSE_OPTIONS;
    if (options & ~KNOWN_OPTIONS)
        return client_refuse(client, MQRC_OPTIONS_ERROR, "get options 0x%x are not supported",
                             (unsigned)(options & ~KNOWN_OPTIONS));
    if (options_clash(options, SYNCPOINT_OPTIONS) ||
        options_clash(options, BROWSE_OPTIONS | MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT))
        return client_refuse(client, MQRC_OPTIONS_ERROR, "the get options contradict each other");
    if (request->match.options & ~(MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID))
        return client_refuse(client, MQRC_MATCH_OPTIONS_ERROR, "a match option is not supported");
    if ((options & MQGMO_WAIT) && request->wait_ms < MQWI_UNLIMITED)
        return client_refuse(client, MQRC_WAIT_INTERVAL_ERROR, "WaitInterval is negative");
    if (browses && !(handle->options & MQOO_BROWSE))
        return client_refuse(client, MQRC_NOT_OPEN_FOR_BROWSE, "the handle lacks MQOO_BROWSE");
    if (!browses && !(handle->options & OPEN_FOR_INPUT))
        return client_refuse(client, MQRC_NOT_OPEN_FOR_INPUT, "the handle lacks MQOO_INPUT_*");
    return MQRC_NONE;
}

static MQLONG take(struct get *get, struct place place)
{
    struct client *client = get->handle->client;
    MQLONG options = get->request.options;
    bool under_syncpoint =
        (options & MQGMO_SYNCPOINT) ||
        ((options & MQGMO_SYNCPOINT_IF_PERSISTENT) && place_is_persistent(place));
    struct unit *unit = NULL;
    MQLONG reason = client_unit(client, under_syncpoint, &unit);
    if (reason != MQRC_NONE)
        return reason;
    unit_get(unit, place);
    client_end_call(client);
    return MQRC_NONE;
}

static MQLONG deliver(struct get *get, struct place place)
{
    struct client *client = get->handle->client;
    struct slot slot = place.run->slots[place.slot];
    size_t length = transmission_length(slot.message);
    bool fits = length <= get->request.buffer_bytes;
    if (get->request.needs_route && slot.message->route == NULL)
        return client_refuse(client, MQRC_XQH_ERROR, "the next message on %s has no destination",
                             place.run->queue->object->name);
    get->message = message_retain(slot.message);
    get->backout_count = place_backout_count(place);
    client_reveal_after(client, slot.commit_index);
    if (!fits && !(get->request.options & MQGMO_ACCEPT_TRUNCATED_MSG))
        return client_refuse(client, MQRC_TRUNCATED_MSG_FAILED,
                             "the message has %zu bytes, and was left on the queue", length);

    MQLONG reason = MQRC_NONE;
    if (get->request.options & BROWSE_OPTIONS)
        get->handle->cursor = (struct cursor){true, place.run->priority, place_number(place)};
    else
        reason = take(get, place);
    if (reason != MQRC_NONE) {
        message_release(get->message);
        get->message = NULL;
    } else if (!fits) {
        reason =
            client_refuse(client, MQRC_TRUNCATED_MSG_ACCEPTED, "the message had %zu bytes", length);
    }
    return reason;
}

static bool is_particular(const struct get *get)
{
    return get->request.match.options != MQMO_NONE || (get->request.options & BROWSE_OPTIONS);
}

static void on_timer(struct timer *timer);

static bool finish(struct get *get, MQLONG reason)
{
    get_cancel(get);
    get->reason = reason;
    return true;
}

/* A get that is paging ignores its deadline: it has not yet seen what was there when it began. */
static bool park(struct get *get, enum search_result result, int64_t now_ms)
{
    struct queue *queue = get->handle->queue;
    if (get->parked.list == NULL)
        list_append(is_particular(get) ? &queue->particular_gets : &queue->general_gets,
                    &get->parked);
    if (result == SEARCH_PAUSED)
        timer_set(&get->timer, queue->qmgr->loop, 0, on_timer);
    else if (result == SEARCH_EXHAUSTED && get->deadline_ms != NO_DEADLINE)
        timer_set(&get->timer, queue->qmgr->loop, get->deadline_ms - now_ms, on_timer);
    return false;
}

/* Returns whether the get has finished. */
static bool attempt(struct get *get)
{
    struct client *client = get->handle->client;
    struct queue *queue = get->handle->queue;
    const struct object *inhibitor = path_inhibitor(&get->handle->path, ATTR_GET);
    MQLONG reason = handle_check(get->handle);
    if (reason != MQRC_NONE)
        return finish(get, reason);
    if (inhibitor != NULL)
        return finish(get, client_refuse(client, MQRC_GET_INHIBITED, "%s has GET(DISABLED)",
                                         inhibitor->name));
    /* The first message always suits a general get, so it need not keep its place. */
    if (is_particular(get))
        search_rewind(&get->search, queue);
    else
        memset(get->search.from_numbers, 0, sizeof get->search.from_numbers);

    struct place place;
    enum search_result result = search_advance(&get->search, queue, &place);
    if (result == SEARCH_FOUND)
        return finish(get, deliver(get, place));
    if (result == SEARCH_UNREADABLE)
        return finish(get,
                      client_refuse(client, MQRC_OBJECT_DAMAGED,
                                    "a message on %s cannot be read; see the queue manager's log",
                                    queue->object->name));
    int64_t now_ms = clock_steady_ms();
    if (result == SEARCH_EXHAUSTED && now_ms >= get->deadline_ms)
        return finish(get, client_refuse(client, MQRC_NO_MSG_AVAILABLE, "%s has no such message",
                                         queue->object->name));
    return park(get, result, now_ms);
}

static void on_timer(struct timer *timer)
{
    struct get *get = QM_OWNER(timer, struct get, timer);
    if (attempt(get))
        get->finished(get);
}

static int64_t deadline_of(const struct get_request *request)
{
    if (!(request->options & MQGMO_WAIT) || request->wait_ms == 0)
        return 0;
    return request->wait_ms == MQWI_UNLIMITED ? NO_DEADLINE
                                              : clock_steady_ms() + request->wait_ms + 1;
}

bool get_start(struct get *get, struct handle *handle, const struct get_request *request,
               void (*finished)(struct get *))
{
    *get = (struct get){.handle = handle, .request = *request, .finished = finished};
    MQLONG reason = check_request(handle, request);
    if (reason != MQRC_NONE)
        return finish(get, reason);
    get->deadline_ms = deadline_of(request);
    get->search.match = request->match;
    if (request->options & MQGMO_BROWSE_FIRST)
        handle->cursor.is_set = false;
    if (request->options & BROWSE_OPTIONS)
        get->search.after = handle->cursor;
    return attempt(get);
}

void get_cancel(struct get *get)
{
    list_remove(&get->parked);
    timer_cancel(&get->timer);
}

bool get_is_parked(const struct get *get)
{
    return get->parked.list != NULL;
}

/* Those that stay parked go to the back, so each is tried at most once. */
static void retry(struct queue *queue, struct list *parked, bool all)
{
    for (size_t turns = parked->count; turns > 0 && (all || queue->available > 0); turns--) {
        struct get *get = LIST_POP(parked, struct get, parked);
        if (get != NULL && attempt(get))
            get->finished(get);
    }
}

void get_retry_parked(struct queue *queue, bool all)
{
    LIST_EACH (get, &queue->particular_gets, struct get, parked)
        search_rewind(&get->search, queue);
    for (unsigned priority = 0; priority < LANE_COUNT; priority++)
        if (queue->lanes[priority] != NULL)
            queue->lanes[priority]->lowest_shown = NUMBER_NONE;
    retry(queue, &queue->particular_gets, all);
    retry(queue, &queue->general_gets, all);
}
