#include "qmgr/client/get/holding.h"

void holdings_add(struct holdings *holdings, struct holding holding)
{
    queue_hide(holding.place);
    message_retain(holding.message);
    *ARRAY_ADD(holdings) = holding;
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
