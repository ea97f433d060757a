#include "qmgr/exchange/queue/scale.h"

#include "qmgr/client/get/search.h"
#include "qmgr/exchange/queue/warden.h"

#include <stdlib.h>

enum { SLICE_MESSAGES = 4096 };

struct weight {
    size_t bytes;
    bool counts;
};

struct scale {
    struct map weights; /* By position. */
    uint64_t bytes;
    struct search search;
    bool has_caught_up;
};

struct scale *scale_new(void)
{
    return NEW(struct scale);
}

void scale_free(struct scale *scale)
{
    if (scale == NULL)
        return;
    struct map_cursor cursor = {0};
    for (struct weight *weight; (weight = map_next(&scale->weights, &cursor)) != NULL;)
        free(weight);
    map_free(&scale->weights);
    free(scale);
}

static struct scale *scale_of(struct place place)
{
    const struct warden *warden = place.run->queue->warden;
    return warden == NULL ? NULL : warden->scale;
}

static uint64_t position_of(struct place place)
{
    return place_number(place) * LANE_COUNT + place.run->priority;
}

void scale_add(struct place place)
{
    struct scale *scale = scale_of(place);
    if (scale == NULL)
        return;
    uint64_t position = position_of(place);
    struct weight *weight = map_get(&scale->weights, MAP_KEY(position));
    if (weight == NULL && place.run->slots == NULL) {
        scale->has_caught_up = false;
        search_restart(&scale->search);
        return;
    }
    if (weight == NULL) {
        weight = NEW(struct weight);
        weight->bytes = place.run->slots[place.slot].message->body.span.length;
        map_add(&scale->weights, MAP_KEY(position), weight);
    }
    scale->bytes += weight->counts ? 0 : weight->bytes;
    weight->counts = true;
}

void scale_subtract(struct place place)
{
    struct scale *scale = scale_of(place);
    uint64_t position = position_of(place);
    struct weight *weight = scale == NULL ? NULL : map_get(&scale->weights, MAP_KEY(position));
    if (weight == NULL || !weight->counts)
        return;
    scale->bytes -= weight->bytes;
    weight->counts = false;
}

void scale_forget(struct place place)
{
    struct scale *scale = scale_of(place);
    uint64_t position = position_of(place);
    if (scale == NULL)
        return;
    scale_subtract(place);
    free(map_remove(&scale->weights, MAP_KEY(position)));
}

bool scale_catch_up(struct scale *scale, struct queue *queue)
{
    struct holding found;
    for (size_t count = 0; scale_is_behind(scale) && count < SLICE_MESSAGES; count++) {
        enum search_result result = search_advance(&scale->search, queue, &found);
        scale->has_caught_up = result == SEARCH_EXHAUSTED || result == SEARCH_UNREADABLE;
        if (result != SEARCH_FOUND)
            return result == SEARCH_PAUSED;
        scale_add(found.place);
        search_skip(&scale->search, cursor_at(found.place));
    }
    return scale_is_behind(scale);
}

bool scale_is_behind(const struct scale *scale)
{
    return scale != NULL && !scale->has_caught_up;
}

uint64_t scale_bytes(const struct scale *scale)
{
    return scale->bytes;
}
