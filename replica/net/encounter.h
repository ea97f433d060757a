/* encounter - a connection on its way to being a member's link: the connect, the TLS handshake in
 * which each end proves that it has the secret, and a hello each way. None of it blocks. */
#ifndef REPLICA_NET_ENCOUNTER_H
#define REPLICA_NET_ENCOUNTER_H

#include "replica/net/mesh.h"

void encounter_dial(struct peer *peer, const struct addrinfo *address);
void encounter_accept(struct mesh *mesh, int socket);
void encounters_end(struct mesh *mesh);

#endif
