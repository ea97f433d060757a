/* holding - messages that a handle hides from others without taking them. They count in the depth,
 * the journal never hears of them, and they go back uncounted. */
#ifndef QMGR_CLIENT_GET_HOLDING_H
#define QMGR_CLIENT_GET_HOLDING_H

#include "qmgr/client/handle.h"

void holdings_add(struct holdings *holdings, struct holding holding);

/* Shows the oldest again, and gives it to the caller with its reference. False if there is none. */
bool holdings_release_first(struct holdings *holdings, struct holding *out);
void holdings_release(struct holdings *holdings);

#endif
