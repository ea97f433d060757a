/* credentials - the key and certificate that this queue manager shows, and the authorities that it
 * believes. They are its own, kept with its data, unless files are named in their place.
 * Promise: a change applies to each later handshake. A connection keeps what it began with.
 * Threads: the core's, but the TLS context may be used on any. */
#ifndef MTA_TRUST_CREDENTIALS_H
#define MTA_TRUST_CREDENTIALS_H

#include "qmgr/qmgr.h"
#include "security/keyring.h"

#include <limits.h>

/* Each may be blank. A certificate without a key is for the queue manager's own key. */
struct tls_files {
    char certificate[PATH_MAX], key[PATH_MAX], authorities[PATH_MAX], revocations[PATH_MAX];
    char copy[PATH_MAX]; /* Written, not read: a second place to publish the certificate. */
};

struct credentials;

/* Makes the queue manager's own key, if it has none yet. */
QM_MUST_USE qm_status credentials_new(struct qmgr *qmgr, struct credentials **out,
                                      struct fault *fault);
void credentials_free(struct credentials *credentials);

/* After a handshake, SSL_get_verify_result() gives what keyring_verify() made of the peer. */
SSL_CTX *credentials_tls(const struct credentials *credentials);
const struct identity *credentials_identity(const struct credentials *credentials);
struct keyring *credentials_authorities(const struct credentials *credentials); /* Or NULL. */
const struct tls_files *credentials_files(const struct credentials *credentials);

/* Reads the files; after a failure nothing has changed. */
QM_MUST_USE qm_status credentials_load(struct credentials *credentials,
                                       const struct tls_files *files, struct fault *fault);

/* Finds what credentials_load() would, but for what needs the queue manager's name or own key. */
QM_MUST_USE qm_status credentials_check_files(const struct tls_files *files, struct fault *fault);

/* Keeps a copy of the certificate in the queue manager's folder, from now on. */
QM_MUST_USE qm_status credentials_publish(struct credentials *credentials, struct fault *fault);

/* The identity that credentials_activate() will bring in, made at the first call. */
QM_MUST_USE qm_status credentials_next(struct credentials *credentials, struct identity *out,
                                       struct fault *fault);
QM_MUST_USE qm_status credentials_activate(struct credentials *credentials, struct fault *fault);

/* For a replica that stands by: the identity that it would show. */
QM_MUST_USE qm_status credentials_peek(struct qmgr *qmgr, const struct tls_files *files,
                                       struct identity *out, struct fault *fault);

/* For a replica that stands by: publishes the certificate that it would show, whenever the stored
 * key differs from the one that `label` stands for. Start that at 0. */
void credentials_follow(struct qmgr *qmgr, const struct tls_files *files, uint64_t *label);

#endif
