/* approach - gets a connection as far as an encrypted link, on the retry thread.
 * Outwards that is the back-off, the look-up, the connect and the handshake; inwards, the handshake
 * and the first frame. None of it blocks, so a dead or silent peer costs the others nothing.
 * Threads: called, and calls back, on the core. */
#ifndef MTA_TRANSPORT_APPROACH_H
#define MTA_TRANSPORT_APPROACH_H

#include "mta/mta.h"
#include "wire/link.h"
#include "wire/tcp.h"

struct approach;

/* Called once. It owns the link, which is detached; or there is none, and a cause. */
typedef void approach_callback(void *owner, struct link *link, const char *cause);

struct approach *approach_dial(struct mta *mta, const struct endpoint *endpoint, int64_t delay_ms,
                               approach_callback *finished, void *owner);

/* When too many callers have yet to greet, the oldest fails, to make room for this one. */
void approach_greet(struct mta *mta, int socket, approach_callback *finished, void *owner);

/* There is then no callback. */
void approach_cancel(struct approach *approach);
void approaches_cancel_all(struct mta *mta);

#endif
