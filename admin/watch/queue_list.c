#include "admin/watch/queue_list.h"

#include "admin/watch/ranking.h"
#include "base/clock.h"
#include "base/text.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

enum order { BY_NAME, BY_DEPTH, BY_AGE, BY_PUT_RATE, BY_GET_RATE, BY_RATE, BY_LOAD, ORDER_COUNT };

static const char *const order_names[ORDER_COUNT] = {"name",     "depth", "age", "put_rate",
                                                     "get_rate", "rate",  "load"};

struct queue_list {
    struct tour tour;
    enum order order;
    bool is_descending;
    void (*finished)(void *owner, json_t *answer);
    void *owner;

    int64_t now_ms;
    struct ranking ranking;
    size_t count;
    uint64_t depth;
    bool has_rates;
    double puts_a_second, gets_a_second;
};

static json_t *rate_of(bool is_known, double rate)
{
    return is_known ? json_real((double)(int64_t)(rate * 10 + 0.5) / 10) : json_null();
}

static json_t *describe_messages(struct queue *queue)
{
    struct traffic *traffic = &queue->traffic;
    traffic_look(traffic, clock_steady_ms());
    return json_pack("{so si so so so sI so so so so sb}", "depth", json_count(queue->depth),
                     "max_depth", object_number(queue->object, ATTR_MAXDEPTH), "uncommitted",
                     json_count(queue->uncommitted), "readers", json_count(queue->input_handles),
                     "writers", json_count(queue->output_handles), "oldest_age_ms",
                     (json_int_t)queue_oldest_age_ms(queue), "puts", json_count(traffic->puts),
                     "gets", json_count(traffic->gets), "put_rate",
                     rate_of(traffic->has_rates, traffic->puts_a_second), "get_rate",
                     rate_of(traffic->has_rates, traffic->gets_a_second), "is_transmission",
                     object_number(queue->object, ATTR_USAGE) == MQUS_TRANSMISSION);
}

static bool is_disabled(const struct object *queue, enum attribute_id id)
{
    return object_has(queue, id) && object_number(queue, id) != 0;
}

static json_t *text_of(const struct object *queue, enum attribute_id id)
{
    return json_text(object_text(queue, id));
}

json_t *queue_list_describe(struct object *queue)
{
    json_t *row = json_pack(
        "{ss so ss so sb sb}", "name", queue->name, "long_name", json_text(queue_long_name(queue)),
        "type", kind_defs[queue->kind].word, "description", text_of(queue, ATTR_QUEUE_DESCR),
        "put_disabled", is_disabled(queue, ATTR_PUT), "get_disabled", is_disabled(queue, ATTR_GET));
    if (queue->queue != NULL)
        json_object_update_new(row, describe_messages(queue->queue));
    if (queue->kind == KIND_QALIAS || queue->kind == KIND_QREMOTE)
        json_object_set_new(row, "target",
                            text_of(queue, queue->kind == KIND_QALIAS ? ATTR_TARGET : ATTR_RNAME));
    if (queue->kind == KIND_QREMOTE)
        json_object_set_new(row, "target_qmgr", text_of(queue, ATTR_RQMNAME));
    return row;
}

/* What holds no messages of its own ranks below an empty queue. */
static double score_of(const struct queue *queue, enum order order)
{
    if (order == BY_NAME || queue == NULL)
        return -1;
    if (order == BY_DEPTH)
        return (double)queue->depth;
    if (order == BY_AGE)
        return (double)queue_oldest_age_ms(queue);
    return (order == BY_LOAD ? (double)queue->depth : 0) +
           (order == BY_GET_RATE ? 0 : queue->traffic.puts_a_second) +
           (order == BY_PUT_RATE ? 0 : queue->traffic.gets_a_second);
}

static void visit(struct tour *tour, struct object *object)
{
    struct queue_list *list = QM_OWNER(tour, struct queue_list, tour);
    struct queue *queue = object->queue;
    bool is_in_use = queue != NULL && (queue->depth > 0 || object->open_handles > 0);
    if (!is_in_use && !tour->paging.shows_system && text_starts_with(object->name, "SYSTEM."))
        return;
    list->count++;
    if (queue != NULL) {
        traffic_look(&queue->traffic, list->now_ms);
        list->depth += queue->depth;
        list->has_rates |= queue->traffic.has_rates;
        list->puts_a_second += queue->traffic.puts_a_second;
        list->gets_a_second += queue->traffic.gets_a_second;
    }
    double score = score_of(queue, list->order);
    ranking_offer(&list->ranking, list->is_descending ? -score : score, object->name);
}

static void conclude(struct tour *tour)
{
    struct queue_list *list = QM_OWNER(tour, struct queue_list, tour);
    json_t *rows = json_array();
    while (list->ranking.heap.count > tour->paging.offset) {
        struct rank rank = ranking_take_last(&list->ranking);
        struct object *queue = catalog_find(tour->qmgr, FAMILY_QUEUE, rank.name);
        if (queue != NULL)
            json_array_insert_new(rows, 0, queue_list_describe(queue));
    }
    json_t *answer = paging_answer(&tour->paging, list->count, "queues", rows);
    json_object_update_new(answer,
                           json_pack("{so so so}", "depth", json_count(list->depth), "put_rate",
                                     rate_of(list->has_rates, list->puts_a_second), "get_rate",
                                     rate_of(list->has_rates, list->gets_a_second)));
    list->finished(list->owner, answer);
}

static qm_status read_order(const char *word, struct queue_list *list, struct fault *fault)
{
    list->is_descending = word[0] == '-';
    for (list->order = 0; list->order < ORDER_COUNT; list->order++)
        if (word[0] == '\0' || text_equal(word + list->is_descending, order_names[list->order]))
            return QM_OK;
    return fault_set(fault, QM_INVALID,
                     "sort must be name, depth, age, put_rate, get_rate, rate or load, with or "
                     "without a - before it");
}

qm_status queue_list_start(struct client *client, const json_t *parameters,
                           void (*finished)(void *owner, json_t *answer), void *owner,
                           struct queue_list **out, struct fault *fault)
{
    struct queue_list list = {
        .tour = {.qmgr = client->qmgr, .viewer = client, .visit = visit, .finished = conclude},
        .finished = finished,
        .owner = owner,
        .now_ms = clock_steady_ms()};
    qm_status status = paging_read(parameters, &list.tour.paging, fault);
    if (status == QM_OK)
        status = read_order(json_text_at(parameters, "sort"), &list, fault);
    if (status != QM_OK)
        return status;
    list.ranking.wanted = list.tour.paging.offset + list.tour.paging.limit;
    list.ranking.reverses_names = list.order == BY_NAME && list.is_descending;
    *out = memory_copy(&list, sizeof list);
    tour_start(&(*out)->tour);
    return QM_OK;
}

void queue_list_free(struct queue_list *list)
{
    if (list == NULL)
        return;
    tour_cancel(&list->tour);
    free(list->ranking.heap.items);
    free(list);
}
