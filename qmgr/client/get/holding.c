#include "qmgr/client/get/holding.h"

#include <stdlib.h>
#include <string.h>

void holdings_add(struct holdings *holdings, struct holding holding)
{
    queue_hide(holding.place);
    if (holding.message != NULL)
        message_retain(holding.message);
    if (holdings->count == holdings->capacity && holdings->first > holdings->count / 2) {
        holdings->count -= holdings->first;
        memmove(holdings->items, holdings->items + holdings->first,
                holdings->count * sizeof *holdings->items);
        holdings->first = 0;
    }
    *ARRAY_ADD(holdings) = holding;
}

size_t holdings_count(const struct holdings *holdings)
{
    return holdings->count - holdings->first;
}

bool holdings_release_first(struct holdings *holdings, struct holding *out)
{
    if (holdings->count == 0)
        return false;
    *out = holdings->items[holdings->first++];
    if (holdings->first == holdings->count)
        holdings->first = holdings->count = 0;
    queue_show(out->place, 0);
    return true;
}

void holdings_release(struct holdings *holdings)
{
    for (struct holding holding; holdings_release_first(holdings, &holding);)
        message_release(holding.message);
}

void holdings_lend(struct holdings *holdings, struct loans *out)
{
    for (struct holding holding; holdings_release_first(holdings, &holding);)
        *ARRAY_ADD(out) = (struct loan){cursor_at(holding.place), holding.message};
}

void holdings_reclaim(struct holdings *holdings, const struct loans *loans, struct queue *queue)
{
    for (size_t i = 0; i < loans->count; i++) {
        struct loan loan = loans->items[i];
        struct place place;
        if (queue_find(queue, loan.cursor.priority, loan.cursor.number, &place) &&
            !bitmap_has(&place.run->hidden, place.slot))
            holdings_add(holdings, (struct holding){place, loan.message});
    }
}

void loans_free(struct loans *loans)
{
    for (size_t i = 0; i < loans->count; i++)
        message_release(loans->items[i].message);
    free(loans->items);
    *loans = (struct loans){0};
}
