/* secret - the file that every member of a group has: a key, and a certificate for it.
 * Both ends of a link show that certificate, so the handshake proves that each has the file. */
#ifndef REPLICA_NET_SECRET_H
#define REPLICA_NET_SECRET_H

#include "security/identity.h"

/* Refuses to replace a file. */
QM_MUST_USE qm_status secret_create(const char *path, struct fault *fault);
QM_MUST_USE qm_status secret_read(const char *path, struct identity *out, struct fault *fault);

#endif
