#include "qmgr/exchange/routing/route.h"

#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/routing/junction.h"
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

/* Through one exchange. */
struct passage {
    const struct qmgr *qmgr;
    struct itinerary *itinerary;
    struct span key;
    bool is_tree, has_match;
};

static void follow(void *context, const struct binding *binding)
{
    struct passage *passage = context;
    if (passage->is_tree && junction_blocks(passage->qmgr, passage->key, binding))
        return;
    passage->has_match = true;
    reach(passage->itinerary, binding->target);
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
    struct passage passage = {qmgr, itinerary,
                              .is_tree = exchange == qmgr->broker->exchanges->tree};
    itinerary->passes_tree |= passage.is_tree;
    for (size_t i = 0; i < itinerary->keys.count; i++) {
        passage.key = itinerary->keys.items[i];
        matcher_search(exchange->matcher, passage.key, headers, follow, &passage);
    }
    struct exchange *alternate = passage.has_match || exchange->spec.alternate == NULL
                                     ? NULL
                                     : exchange_find(qmgr, span_of_text(exchange->spec.alternate));
    if (alternate != NULL)
        reach(itinerary, &alternate->target);
}

static void set_out(struct qmgr *qmgr, struct exchange *exchange, struct span key,
                    struct itinerary *itinerary)
{
    itinerary->stops.count = itinerary->keys.count = itinerary->exchanges.count = 0;
    itinerary->passes_tree = false;
    itinerary->visit = ++qmgr->broker->exchanges->last_visit;
    *ARRAY_ADD(&itinerary->keys) = key;
    reach(itinerary, &exchange->target);
}

void route_find(struct qmgr *qmgr, struct exchange *exchange, const struct heading *heading,
                struct itinerary *out)
{
    struct span headers = heading->values[BASIC_HEADERS];
    set_out(qmgr, exchange, heading->routing_key, out);
    if (headers.length > 0) {
        add_keys(out, headers, "CC");
        add_keys(out, headers, "BCC");
    }
    for (size_t i = 0; i < out->exchanges.count; i++) {
        if (out->exchanges.items[i]->name[0] == '\0')
            add_named_queues(out);
        else
            pass(qmgr, out->exchanges.items[i], headers, out);
    }
}

void route_find_from_tree(struct qmgr *qmgr, struct span key, struct span headers,
                          struct itinerary *out)
{
    set_out(qmgr, qmgr->broker->exchanges->tree, key, out);
    for (size_t i = 0; i < out->exchanges.count; i++)
        pass(qmgr, out->exchanges.items[i], headers, out);
}

void itinerary_free(struct itinerary *itinerary)
{
    free(itinerary->stops.items);
    free(itinerary->keys.items);
    free(itinerary->exchanges.items);
}
