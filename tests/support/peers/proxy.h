/* proxy - a loopback relay between a sender and a listener, which records the link and can spoil
 * it. Each connection has a thread of its own. */
#ifndef TESTS_SUPPORT_PEERS_PROXY_H
#define TESTS_SUPPORT_PEERS_PROXY_H

#include "base/bytes.h"

#include <stdbool.h>
#include <stddef.h>

enum proxy_way { PROXY_OUTWARD, PROXY_HOMEWARD }; /* From the caller, and back to it. */

struct proxy;

struct proxy *proxy_start(int target_port);
void proxy_stop(struct proxy *proxy);
int proxy_port(const struct proxy *proxy);

/* Until the present connections end, what goes that way is counted and thrown away. */
void proxy_swallow(struct proxy *proxy, enum proxy_way way);
size_t proxy_swallowed_bytes(struct proxy *proxy, enum proxy_way way);

/* The present connections carry nothing, not even their end, until they are thawed. */
void proxy_freeze(struct proxy *proxy);
void proxy_thaw(struct proxy *proxy);

/* Drops the present connections, and every new one until it is mended. */
void proxy_break(struct proxy *proxy);
void proxy_mend(struct proxy *proxy);

/* Drops each connection once it has carried that many bytes outwards; 0 for never. */
void proxy_ration(struct proxy *proxy, size_t bytes);

/* Counts the pieces that arrive from now on, either way, and drops the connection in place of each
 * whose bit is set. Returns the bits that were still to come. */
uint64_t proxy_cut_at(struct proxy *proxy, uint64_t pieces);

size_t proxy_connection_count(struct proxy *proxy);
size_t proxy_recorded_bytes(struct proxy *proxy, enum proxy_way way);
bool proxy_has_recorded(struct proxy *proxy, const char *text);
void proxy_forget(struct proxy *proxy); /* Empties the recording. */

/* Blocking loopback sockets. A connected one gives up reading sooner than a login times out. */
int loopback_listen(int port);
int loopback_connect(int port); /* -1 if nobody listens. */
void socket_limit_patience(int socket);
void send_all(int socket, struct span bytes);

/* Discards what arrives; whether the other end then closed, rather than fell silent. */
bool socket_is_closed_by_peer(int socket);

#endif
