#include "qmgr/exchange/routing/exchange.h"

#include "base/log.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/routing/matcher.h"

#include <stdlib.h>

static const struct {
    const char *name;
    enum exchange_type type;
} standard[] = {{"", EXCHANGE_DIRECT},
                {"amq.direct", EXCHANGE_DIRECT},
                {"amq.fanout", EXCHANGE_FANOUT},
                {TOPIC_TREE_EXCHANGE, EXCHANGE_TOPIC},
                {"amq.headers", EXCHANGE_HEADERS},
                {"amq.match", EXCHANGE_HEADERS}};

static struct target *queue_target(struct exchanges *all, const char *name)
{
    char queue[NAME_BYTES];
    long_name_shorten(span_of_text(name), queue);
    struct target *target = map_get(&all->queues, span_of_text(queue));
    if (target == NULL) {
        target = NEW(struct target);
        TEXT_COPY(target->queue, queue);
        map_add(&all->queues, span_of_text(queue), target);
    }
    return target;
}

static void add_binding(struct exchanges *all, struct span record)
{
    struct binding *binding = NEW(struct binding);
    binding->record = span_of(memory_copy(record.bytes, record.length), record.length);
    struct binding_spec *spec = &binding->spec;
    if (!binding_spec_decode(binding->record, spec))
        qm_fatal("cannot read a stored binding; was it made by a newer ferry?");
    struct exchange *onward =
        spec->is_to_exchange ? map_get(&all->by_name, span_of_text(spec->destination)) : NULL;
    binding->source = map_get(&all->by_name, span_of_text(spec->source));
    if (binding->source == NULL || (spec->is_to_exchange && onward == NULL)) {
        log_warning(spec->source, "a binding to %s has lost its exchange", spec->destination);
        free((void *)binding->record.bytes);
        free(binding);
        return;
    }
    binding->target = onward == NULL ? queue_target(all, spec->destination) : &onward->target;
    list_append(&binding->source->bindings, &binding->of_source);
    list_append(&binding->target->bindings, &binding->of_target);
    map_add(&all->bindings_by_record, record, binding);
    matcher_add(binding->source->matcher, binding);
}

static void remove_binding(struct exchanges *all, struct binding *binding)
{
    struct target *target = binding->target;
    matcher_remove(binding->source->matcher, binding);
    list_remove(&binding->of_source);
    list_remove(&binding->of_target);
    map_remove(&all->bindings_by_record, binding->record);
    if (target->exchange == NULL && target->bindings.count == 0)
        free(map_remove(&all->queues, span_of_text(target->queue)));
    free((void *)binding->record.bytes);
    free(binding);
}

static void on_binding(void *context, const char *table, struct span key, const struct span *value)
{
    (void)table;
    struct exchanges *all = context;
    struct binding *binding = map_get(&all->bindings_by_record, key);
    if (value != NULL && binding == NULL)
        add_binding(all, key);
    else if (value == NULL && binding != NULL)
        remove_binding(all, binding);
}

/* One that exists keeps its type. */
static void set_exchange(struct exchanges *all, struct span name, struct exchange_spec spec)
{
    struct exchange *exchange = map_get(&all->by_name, name);
    if (exchange == NULL) {
        exchange = NEW(struct exchange);
        exchange->name = memory_copy(name.bytes, name.length);
        exchange->target.exchange = exchange;
        exchange->matcher = matcher_new(spec.type);
        map_add(&all->by_name, name, exchange);
    }
    free((char *)exchange->spec.alternate);
    exchange->spec = spec;
    exchange->spec.alternate = spec.alternate == NULL ? NULL : memory_text(spec.alternate);
}

static void remove_exchange(struct exchanges *all, struct exchange *exchange)
{
    LIST_EACH (binding, &exchange->bindings, struct binding, of_source)
        remove_binding(all, binding);
    LIST_EACH (binding, &exchange->target.bindings, struct binding, of_target)
        remove_binding(all, binding);
    map_remove(&all->by_name, span_of_text(exchange->name));
    list_remove(&exchange->doomed);
    matcher_free(exchange->matcher);
    free((char *)exchange->spec.alternate);
    free(exchange->name);
    free(exchange);
}

static void on_exchange(void *context, const char *table, struct span key, const struct span *value)
{
    (void)table;
    struct exchanges *all = context;
    struct exchange *exchange = map_get(&all->by_name, key);
    struct exchange_spec spec;
    if (value != NULL && !exchange_spec_decode(*value, &spec))
        qm_fatal("cannot read a stored exchange; was it made by a newer ferry?");
    if (value != NULL)
        set_exchange(all, key, spec);
    else if (exchange != NULL)
        remove_exchange(all, exchange);
}

struct exchanges *exchanges_new(struct qmgr *qmgr)
{
    struct exchanges *all = NEW(struct exchanges);
    all->qmgr = qmgr;
    for (size_t i = 0; i < QM_COUNT(standard); i++)
        set_exchange(all, span_of_text(standard[i].name),
                     (struct exchange_spec){.type = standard[i].type, .is_durable = true});
    all->tree = map_get(&all->by_name, span_of_text(TOPIC_TREE_EXCHANGE));
    table_each(qmgr, EXCHANGE_TABLE, on_exchange, all);
    table_each(qmgr, BINDING_TABLE, on_binding, all);
    table_watch(qmgr, EXCHANGE_TABLE, on_exchange, all);
    table_watch(qmgr, BINDING_TABLE, on_binding, all);
    return all;
}

void exchanges_free(struct exchanges *exchanges)
{
    table_watch(exchanges->qmgr, EXCHANGE_TABLE, NULL, NULL);
    table_watch(exchanges->qmgr, BINDING_TABLE, NULL, NULL);
    struct map_cursor cursor = {0};
    for (struct exchange *exchange; (exchange = map_next(&exchanges->by_name, &cursor)) != NULL;)
        remove_exchange(exchanges, exchange);
    map_free(&exchanges->by_name);
    map_free(&exchanges->bindings_by_record);
    map_free(&exchanges->queues);
    free(exchanges);
}

struct exchange *exchange_find(const struct qmgr *qmgr, struct span name)
{
    return map_get(&qmgr->broker->exchanges->by_name, name);
}

bool exchange_name_is_reserved(const char *name)
{
    return name[0] == '\0' || text_starts_with(name, "amq.");
}

static struct span encoded(const struct writer *bytes)
{
    if (bytes->failed)
        qm_fatal("out of memory for an exchange or a binding");
    return writer_span(bytes);
}

void exchange_save(struct qmgr *qmgr, const char *name, const struct exchange_spec *spec)
{
    struct writer bytes = {0};
    exchange_spec_encode(spec, &bytes);
    struct span value = encoded(&bytes);
    unit_change_record(qmgr, EXCHANGE_TABLE, span_of_text(name), &value);
    writer_free(&bytes);
}

void binding_save(struct qmgr *qmgr, const struct binding_spec *spec)
{
    struct writer key = {0};
    binding_spec_encode(spec, &key);
    unit_change_record(qmgr, BINDING_TABLE, encoded(&key), &(struct span){0});
    writer_free(&key);
}

struct binding *binding_find(const struct qmgr *qmgr, const struct binding_spec *spec)
{
    struct writer key = {0};
    binding_spec_encode(spec, &key);
    struct binding *binding = map_get(&qmgr->broker->exchanges->bindings_by_record, encoded(&key));
    writer_free(&key);
    return binding;
}

static void doom(struct exchanges *all, struct exchange *exchange)
{
    if (exchange->doomed.list == NULL)
        list_append(&all->doomed, &exchange->doomed);
}

static void erase_binding(struct exchanges *all, struct binding *binding)
{
    if (binding->source->spec.is_auto_delete && binding->source->bindings.count == 1)
        doom(all, binding->source);
    unit_change_record(all->qmgr, BINDING_TABLE, binding->record, NULL);
}

/* From a list rather than by recursion, as a chain of auto-delete exchanges may be any length. */
static void erase_doomed(struct exchanges *all)
{
    for (struct exchange *exchange;
         (exchange = LIST_HEAD_OF(&all->doomed, struct exchange, doomed)) != NULL;) {
        LIST_EACH (binding, &exchange->bindings, struct binding, of_source)
            erase_binding(all, binding);
        LIST_EACH (binding, &exchange->target.bindings, struct binding, of_target)
            erase_binding(all, binding);
        unit_change_record(all->qmgr, EXCHANGE_TABLE, span_of_text(exchange->name), NULL);
    }
}

void exchange_delete(struct qmgr *qmgr, struct exchange *exchange)
{
    doom(qmgr->broker->exchanges, exchange);
    erase_doomed(qmgr->broker->exchanges);
}

void exchanges_delete_transient(struct qmgr *qmgr)
{
    struct exchanges *all = qmgr->broker->exchanges;
    struct map_cursor cursor = {0};
    for (struct exchange *exchange; (exchange = map_next(&all->by_name, &cursor)) != NULL;)
        if (!exchange->spec.is_durable)
            doom(all, exchange);
    erase_doomed(all);
}

void binding_delete(struct qmgr *qmgr, struct binding *binding)
{
    erase_binding(qmgr->broker->exchanges, binding);
    erase_doomed(qmgr->broker->exchanges);
}

void bindings_delete_to_queue(struct qmgr *qmgr, const char *queue)
{
    if (qmgr->broker == NULL)
        return;
    struct exchanges *all = qmgr->broker->exchanges;
    for (struct target *target; (target = map_get(&all->queues, span_of_text(queue))) != NULL;)
        erase_binding(all, LIST_HEAD_OF(&target->bindings, struct binding, of_target));
    erase_doomed(all);
}
