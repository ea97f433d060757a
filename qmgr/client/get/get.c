#include "qmgr/client/get/get.h"

#include "base/clock.h"
#include "qmgr/client/get/assembly.h"
#include "qmgr/client/get/inspection.h"

#define WHOLE_OPTIONS (MQGMO_COMPLETE_MSG | MQGMO_ALL_SEGMENTS_AVAILABLE | MQGMO_ALL_MSGS_AVAILABLE)
#define NO_DEADLINE INT64_MAX
enum { CENSUSES_A_SLICE = 16 };

static bool is_particular(const struct get *get)
{
    return search_is_particular(&get->search) ||
           (get->request.options & (BROWSE_OPTIONS | WHOLE_OPTIONS));
}

static void end_census(struct get *get)
{
    assembly_free(get->assembly);
    census_free(get->census);
    get->assembly = NULL;
    get->census = NULL;
}

/* Returns false if the message can be delivered without one. */
static bool begin_census(struct get *get, struct holding found)
{
    MQLONG options = get->request.options;
    MQLONG flags = found.message->descriptor.MsgFlags;
    const struct grouping *open_group = request_open_group(get->handle, &get->request);
    struct cursor at = cursor_at(found.place);
    bool is_approved = get->approved.is_set && get->approved.priority == at.priority &&
                       get->approved.number == at.number;
    bool needs_group =
        (options & MQGMO_ALL_MSGS_AVAILABLE) && (flags & GROUP_FLAGS) && open_group == NULL;
    bool needs_segments = (options & WHOLE_OPTIONS) && (flags & SEGMENT_FLAGS) &&
                          (open_group == NULL || !open_group->in_message);
    if (is_approved || !(needs_group || needs_segments))
        return false;
    get->assembles = needs_segments && (options & MQGMO_COMPLETE_MSG);
    get->census = census_new(found, needs_group);
    return true;
}

/* Returns whether it has delivered the message that the census was for. */
static bool conclude_census(struct get *get, bool is_whole)
{
    bool delivers = is_whole && get->assembles;
    if (delivers)
        get->reason = assembly_deliver(get->assembly, get->handle, &get->delivery);
    else if (is_whole)
        get->approved = census_subject(get->census);
    else
        search_skip(&get->search, census_subject(get->census));
    end_census(get);
    return delivers;
}

/* Counting a set again for each of its members would take quadratic time. */
static enum search_result count_once(struct get *get)
{
    struct set_name name = census_set_name(get->census);
    if (map_get(&get->unfinished, MAP_KEY(name)) != NULL)
        return SEARCH_EXHAUSTED;
    enum search_result result = census_advance(get->census, get->handle->queue);
    if (result == SEARCH_EXHAUSTED)
        map_add(&get->unfinished, MAP_KEY(name), get);
    return result;
}

static enum search_result count_and_gather(struct get *get)
{
    enum search_result result = get->assembly == NULL ? count_once(get) : SEARCH_FOUND;
    if (result != SEARCH_FOUND || !get->assembles)
        return result;
    if (get->assembly == NULL)
        get->assembly = assembly_new(get->census, &get->request);
    return assembly_advance(get->assembly, get->handle->queue);
}

/* With SEARCH_FOUND the get has its outcome. */
static enum search_result look(struct get *get)
{
    struct queue *queue = get->handle->queue;
    for (size_t censuses = 0; censuses < CENSUSES_A_SLICE; censuses++) {
        struct holding found;
        enum search_result result = get->census == NULL ? SEARCH_EXHAUSTED : count_and_gather(get);
        if (result != SEARCH_FOUND && result != SEARCH_EXHAUSTED)
            return result;
        if (get->census != NULL && conclude_census(get, result == SEARCH_FOUND))
            return SEARCH_FOUND;
        result = search_advance(&get->search, queue, &found);
        if (result != SEARCH_FOUND)
            return result;
        if ((get->request.options & MQGMO_COMPLETE_MSG) && found.message->descriptor.Offset != 0)
            get->reason = client_refuse(get->handle->client, MQRC_INVALID_MSG_UNDER_CURSOR,
                                        "the cursor is not on the first segment");
        else if (begin_census(get, found))
            continue;
        else
            get->reason = deliver_one(get->handle, &get->request, found, &get->delivery);
        return SEARCH_FOUND;
    }
    return SEARCH_PAUSED;
}

static void on_timer(struct timer *timer);

/* A call that achieves nothing leaves the lock, so that the program can safely try again. */
static bool finish(struct get *get, MQLONG reason)
{
    struct handle *handle = get->handle;
    if (handle->queue != NULL &&
        (reason == MQRC_TRUNCATED_MSG_FAILED || reason_completion(reason) == MQCC_FAILED))
        holdings_reclaim(&handle->locked, &get->unlocked, handle->queue);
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

MQLONG get_check_allowed(struct handle *handle, MQLONG options)
{
    struct client *client = handle->client;
    MQLONG needed = options & BROWSE_OPTIONS ? MQOO_BROWSE : OPEN_FOR_INPUT;
    MQLONG reason = handle_check(handle, needed, MQRC_HOBJ_ERROR);
    const struct object *inhibitor = path_inhibitor(&handle->path, ATTR_GET);
    if (reason == MQRC_NONE && inhibitor != NULL)
        reason = client_refuse(client, MQRC_GET_INHIBITED, "%s has GET(DISABLED)", inhibitor->name);
    if (reason == MQRC_NONE)
        reason = client_check_quiescing(client, options & MQGMO_FAIL_IF_QUIESCING);
    return reason;
}

static bool come_up_empty(struct get *get)
{
    struct client *client = get->handle->client;
    const char *name = get->handle->queue->object->name;
    int64_t now_ms = clock_steady_ms();
    loans_free(&get->unlocked);
    if (get->request.options & CURSOR_OPTIONS)
        return finish(get, client_refuse(client, MQRC_NO_MSG_UNDER_CURSOR,
                                         "the message under the cursor has gone"));
    if (now_ms >= get->deadline_ms)
        return finish(get, client_refuse(client, MQRC_NO_MSG_AVAILABLE, "%s has no %smessage", name,
                                         search_is_particular(&get->search) ? "such " : ""));
    if (!(get->request.options & WHOLE_OPTIONS))
        return park(get, SEARCH_EXHAUSTED, now_ms);
    bool had_news = get->has_news;
    get->has_news = false;
    map_free(&get->unfinished);
    search_restart(&get->search);
    return park(get, had_news ? SEARCH_PAUSED : SEARCH_EXHAUSTED, now_ms);
}

/* Returns whether the get has finished. */
static bool attempt(struct get *get)
{
    MQLONG reason = get_check_allowed(get->handle, get->request.options);
    if (reason != MQRC_NONE)
        return finish(get, reason);
    /* The first message always suits a general get, so it need not keep its place. */
    if (is_particular(get))
        search_rewind(&get->search, get->handle->queue);
    else
        search_restart(&get->search);
    enum search_result result = look(get);
    if (result == SEARCH_FOUND)
        return finish(get, get->reason);
    if (result == SEARCH_UNREADABLE)
        return finish(get,
                      client_refuse(get->handle->client, MQRC_OBJECT_DAMAGED,
                                    "a message on %s cannot be read; see the queue manager's log",
                                    get->handle->queue->object->name));
    return result == SEARCH_EXHAUSTED ? come_up_empty(get) : park(get, result, 0);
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
    holdings_release(&handle->reserved);
    inspection_cancel(handle);
    MQLONG reason = request_check(handle, request);
    if (reason != MQRC_NONE)
        return finish(get, reason);
    bool had_lock = handle->locked.count > 0;
    get->request.is_for_locked = had_lock && (request->options & CURSOR_OPTIONS);
    holdings_lend(&handle->locked, &get->unlocked);
    if (request->options & MQGMO_UNLOCK)
        return finish(get, had_lock ? MQRC_NONE
                                    : client_refuse(handle->client, MQRC_NO_MSG_LOCKED,
                                                    "nothing was locked"));
    reason = request_begin_search(handle, request, &get->search);
    get->deadline_ms = deadline_of(request);
    return reason == MQRC_NONE ? attempt(get) : finish(get, reason);
}

void get_cancel(struct get *get)
{
    list_remove(&get->parked);
    timer_cancel(&get->timer);
    loans_free(&get->unlocked);
    map_free(&get->unfinished);
    end_census(get);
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
        get->has_news |= search_rewind(&get->search, queue);
    for (unsigned priority = 0; priority < LANE_COUNT; priority++)
        if (queue->lanes[priority] != NULL)
            queue->lanes[priority]->lowest_shown = NUMBER_NONE;
    retry(queue, &queue->particular_gets, all);
    retry(queue, &queue->general_gets, all);
}
