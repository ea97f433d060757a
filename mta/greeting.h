/* greeting - answers a queue manager that has called: a sender, a requester, or a further socket.
 */
#ifndef MTA_GREETING_H
#define MTA_GREETING_H

#include "mta/mta.h"
#include "wire/link.h"

/* Takes over a detached link whose first frame has arrived. */
void greeting_answer(struct mta *mta, struct link *link);

#endif
