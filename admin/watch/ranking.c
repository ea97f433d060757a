#include "admin/watch/ranking.h"

#include "base/text.h"

#include <string.h>

static bool comes_after(const struct ranking *ranking, const struct rank *one,
                        const struct rank *other)
{
    if (one->score != other->score)
        return one->score > other->score;
    return (strcmp(one->name, other->name) > 0) != ranking->reverses_names;
}

static void add(struct ranking *ranking, const struct rank *rank)
{
    *ARRAY_ADD(&ranking->heap) = *rank;
    struct rank *heap = ranking->heap.items;
    size_t at = ranking->heap.count - 1;
    for (; at > 0 && comes_after(ranking, rank, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *rank;
}

static void replace_root(struct ranking *ranking, struct rank rank)
{
    struct rank *heap = ranking->heap.items;
    size_t at = 0, count = ranking->heap.count;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && comes_after(ranking, &heap[child + 1], &heap[child]);
        if (!comes_after(ranking, &heap[child], &rank))
            break;
        heap[at] = heap[child];
    }
    heap[at] = rank;
}

void ranking_offer(struct ranking *ranking, double score, const char *name)
{
    struct rank rank = {.score = score};
    TEXT_COPY(rank.name, name);
    if (ranking->heap.count < ranking->wanted)
        add(ranking, &rank);
    else if (ranking->wanted > 0 && comes_after(ranking, &ranking->heap.items[0], &rank))
        replace_root(ranking, rank);
}

struct rank ranking_take_last(struct ranking *ranking)
{
    struct rank last = ranking->heap.items[0];
    replace_root(ranking, ranking->heap.items[--ranking->heap.count]);
    return last;
}
