/* acceptor - takes new connections from a listening socket, on an event loop. */
#ifndef WIRE_ACCEPTOR_H
#define WIRE_ACCEPTOR_H

#include "base/thread/loop.h"
#include "wire/tcp.h"

struct acceptor;

/* Takes over the socket. `accepted` is given non-blocking ones. The name is for the log. */
struct acceptor *acceptor_new(struct loop *loop, int socket, const char *name,
                              void (*accepted)(void *context, int socket), void *context);

struct port {
    struct endpoint endpoint;
    int backlog;
    bool is_awaited; /* If it cannot be had, that is logged, and it is tried until it can. */
};

/* The same, for a socket from tcp_listen(). It does not fail if the port is awaited. */
QM_MUST_USE qm_status acceptor_open(struct loop *loop, const struct port *port, const char *name,
                                    void (*accepted)(void *context, int socket), void *context,
                                    struct acceptor **out, struct fault *fault);
bool acceptor_is_listening(const struct acceptor *acceptor); /* False for NULL. */
void acceptor_free(struct acceptor *acceptor);

/* How many connections may be waiting to log in: strangers must leave descriptors for programs,
 * partners and the journal. */
size_t acceptor_max_strangers(void);

/* Whether to keep this accepted socket would leave too few descriptors for the daemon itself. */
bool acceptor_is_short_of_files(int socket);

#endif
