/* acceptor - takes new connections from a listening socket, on an event loop. */
#ifndef WIRE_ACCEPTOR_H
#define WIRE_ACCEPTOR_H

#include "base/thread/loop.h"

struct acceptor;

/* Takes over the socket. `accepted` is given non-blocking ones. The name is for the log. */
struct acceptor *acceptor_new(struct loop *loop, int socket, const char *name,
                              void (*accepted)(void *context, int socket), void *context);
void acceptor_free(struct acceptor *acceptor);

/* How many connections may be waiting to log in: strangers must leave descriptors for programs,
 * partners and the journal. */
size_t acceptor_max_strangers(void);

/* Whether to keep this accepted socket would leave too few descriptors for the daemon itself. */
bool acceptor_is_short_of_files(int socket);

#endif
