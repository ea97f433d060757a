/* death - removes messages that were rejected, have expired or overflow their queue, and publishes
 * them to its dead-letter exchange, with the rights of whoever declared the queue.
 * Promise: no message goes round a cycle of queues twice, unless a consumer rejected it on the way.
 */
#ifndef QMGR_EXCHANGE_QUEUE_DEATH_H
#define QMGR_EXCHANGE_QUEUE_DEATH_H

#include "qmgr/exchange/queue/warden.h"

/* Hides a shown message until deaths_carry_out() comes to it. */
void death_sentence(struct place place, enum death_reason reason);

/* Stops at a message that is not in memory. Returns true if it stopped only to let others run. */
bool deaths_carry_out(struct warden *warden);
void deaths_forget(struct warden *warden);

/* For one that the queue has turned away. */
void death_of_newcomer(struct warden *warden, const struct message *message);

#endif
