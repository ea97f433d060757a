/* dial - reaches a queue manager over TCP and TLS, and decides whether to trust it.
 * It is trusted if it runs on this machine and shows the certificate that it has published there,
 * or if the key repository, a PEM file, holds its certificate or that of an authority that signed
 * it. If that file also holds a private key, the client shows the certificate that goes with it. */
#ifndef API_CLIENT_REMOTE_DIAL_H
#define API_CLIENT_REMOTE_DIAL_H

#include "api/client/remote/directory.h"
#include "wire/stream.h"

#include <cmqc.h>

/* Gives the name in the certificate. The repository may be blank. The limit is for connecting to
 * each address, and again for the handshake. */
QM_MUST_USE MQLONG dial(const struct target *target, const char *key_repository, int limit_ms,
                        struct stream *stream, char certified_name[NAME_BYTES]);

#endif
