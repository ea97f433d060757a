/* amqp - the AMQP 0-9-1 listener. It only speaks the protocol: qmgr/exchange/ has the rules.
 * Promise: a confirm, a delivery or an answer leaves only once the journal has committed it.
 * Threads: the core's. */
#ifndef AMQP_AMQP_H
#define AMQP_AMQP_H

#include "qmgr/qmgr.h"
#include "wire/tcp.h"

#include <openssl/types.h>

struct amqp_settings {
    struct endpoint clear, secure; /* Port 0 for none. */
    bool allows_clear_text;        /* Beyond loopback. */
};

struct amqp;

/* Opens the ports. The TLS context is borrowed. */
QM_MUST_USE qm_status amqp_start(struct qmgr *qmgr, const struct amqp_settings *settings,
                                 SSL_CTX *tls, struct amqp **out, struct fault *fault);

/* Tells each client why it is closed, which runs the loop for a moment. */
void amqp_stop(struct amqp *amqp);

/* Whether the settings may be used, as far as can be told without listening. */
QM_MUST_USE qm_status amqp_check_settings(const struct amqp_settings *settings,
                                          struct fault *fault);

#endif
