#include "amqp/unacked.h"

static void close_gaps(struct unacked *unacked)
{
    size_t kept = 0;
    for (size_t i = unacked->first; i < unacked->count; i++)
        if (unacked->items[i].state != PENDING_GONE)
            unacked->items[kept++] = unacked->items[i];
    unacked->count = kept;
    unacked->first = unacked->gone = 0;
}

void unacked_add(struct unacked *unacked, struct pending pending)
{
    if (unacked->gone > unacked->count / 2)
        close_gaps(unacked);
    *ARRAY_ADD(unacked) = pending;
}

struct pending *unacked_find(const struct unacked *unacked, uint64_t tag)
{
    size_t low = unacked->first, high = unacked->count;
    while (low < high && unacked->items[low].tag != tag) {
        size_t middle = low + (high - low) / 2;
        if (unacked->items[middle].tag < tag)
            low = middle + 1;
        else if (unacked->items[middle].tag > tag)
            high = middle;
        else
            low = middle;
    }
    return low < high && unacked->items[low].state != PENDING_GONE ? &unacked->items[low] : NULL;
}

void unacked_remove(struct unacked *unacked, struct pending *pending)
{
    pending->state = PENDING_GONE;
    unacked->gone++;
    while (unacked->first < unacked->count && unacked->items[unacked->first].state == PENDING_GONE)
        unacked->first++;
}
