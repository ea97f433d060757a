#include "qmgr/exchange/routing/route.h"

#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/routing/matcher.h"

#include <stdlib.h>

static void reach(struct itinerary *itinerary, struct target *target)
{
    if (target->visit == itinerary->visit)
        return;
    target->visit = itinerary->visit;
    if (target->exchange != NULL)
        *ARRAY_ADD(&itinerary->exchanges) = target->exchange;
    else
        *ARRAY_ADD(&itinerary->stops) = (struct stop){span_of_text(target->queue), true};
}

static void follow(void *context, const struct binding *binding)
{
    struct itinerary *itinerary = context;
    itinerary->has_match = true;
    reach(itinerary, binding->target);
}

static void add_keys(struct itinerary *itinerary, struct span headers, const char *name)
{
    struct reader in = reader_of(datum_of_tag(dictionary_find(headers, name), 'A'));
    for (struct datum key; datum_read(&in, &key);)
        if (key.tag == 'S' && key.bytes.length <= SHORT_STRING_LENGTH)
            *ARRAY_ADD(&itinerary->keys) = key.bytes;
}

static void add_named_queues(struct itinerary *itinerary)
{
    struct map seen = {0};
    for (size_t i = 0; i < itinerary->keys.count; i++) {
        struct span key = itinerary->keys.items[i];
        if (map_get(&seen, key) != NULL)
            continue;
        *ARRAY_ADD(&itinerary->stops) = (struct stop){key, false};
        if (i + 1 < itinerary->keys.count)
            map_add(&seen, key, itinerary);
    }
    map_free(&seen);
}

static void pass(struct qmgr *qmgr, const struct exchange *exchange, struct span headers,
                 struct itinerary *itinerary)
{
    itinerary->has_match = false;
    for (size_t i = 0; i < itinerary->keys.count; i++)
        matcher_search(exchange->matcher, itinerary->keys.items[i], headers, follow, itinerary);
    struct exchange *alternate = itinerary->has_match || exchange->spec.alternate == NULL
                                     ? NULL
                                     : exchange_find(qmgr, span_of_text(exchange->spec.alternate));
    if (alternate != NULL)
        reach(itinerary, &alternate->target);
}

void route_find(struct qmgr *qmgr, struct exchange *exchange, const struct heading *heading,
                struct itinerary *out)
{
    struct span headers = heading->values[BASIC_HEADERS];
    out->stops.count = out->keys.count = out->exchanges.count = 0;
    out->visit = ++qmgr->broker->exchanges->last_visit;
    *ARRAY_ADD(&out->keys) = heading->routing_key;
    if (headers.length > 0) {
        add_keys(out, headers, "CC");
        add_keys(out, headers, "BCC");
    }
    reach(out, &exchange->target);
    for (size_t i = 0; i < out->exchanges.count; i++) {
        if (out->exchanges.items[i]->name[0] == '\0')
            add_named_queues(out);
        else
            pass(qmgr, out->exchanges.items[i], headers, out);
    }
}

void itinerary_free(struct itinerary *itinerary)
{
    free(itinerary->stops.items);
    free(itinerary->keys.items);
    free(itinerary->exchanges.items);
}
