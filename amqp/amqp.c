#include "amqp/amqp.h"

#include "amqp/connection.h"
#include "base/log.h"
#include "wire/acceptor.h"

#include <stdlib.h>
#include <unistd.h>

enum { FAREWELL_MS = 500 };

/* So that one channel's record of its deliveries takes at most about half of the memory. */
enum { MEMORY_A_DELIVERY_BYTES = 256 };

qm_status amqp_check_settings(const struct amqp_settings *settings, struct fault *fault)
{
    if (settings->clear.port == 0 || settings->allows_clear_text)
        return QM_OK;
    bool is_local = false;
    qm_status status = endpoint_check_loopback(&settings->clear, &is_local, fault);
    if (status != QM_OK || is_local)
        return status;
    return fault_set(
        fault, QM_INVALID,
        "[amqp] listen is not a loopback address, so passwords would cross the network "
        "in clear text; use tls_listen, or set allow_clear_text = yes");
}

static void accept_clear(void *amqp, int socket)
{
    amqp_connection_accept(amqp, (struct stream){.socket = socket});
}

static void accept_secure(void *context, int socket)
{
    struct amqp *amqp = context;
    struct stream stream = {.socket = socket};
    struct fault fault;
    if (stream_begin_tls(&stream, amqp->tls, true, &fault) == QM_OK) {
        amqp_connection_accept(amqp, stream);
        return;
    }
    log_warning(AMQP_LOG_SUBJECT, "%s", fault.text);
    stream_close(&stream);
}

static qm_status listen_at(struct amqp *amqp, const struct endpoint *endpoint, bool is_secure,
                           struct fault *fault)
{
    if (endpoint->port == 0)
        return QM_OK;
    struct port port = {*endpoint, .is_awaited = amqp->qmgr->is_replicated};
    qm_status status = acceptor_open(amqp->qmgr->loop, &port, AMQP_LOG_SUBJECT,
                                     is_secure ? accept_secure : accept_clear, amqp,
                                     &amqp->acceptors[is_secure], fault);
    if (status != QM_OK) {
        fault_prefix(fault, "[amqp] %s", is_secure ? "tls_listen" : "listen");
        return status;
    }
    if (acceptor_is_listening(amqp->acceptors[is_secure]))
        log_info(AMQP_LOG_SUBJECT, "listening on %s:%u%s", endpoint->host, endpoint->port,
                 is_secure ? ", with TLS" : "");
    return QM_OK;
}

qm_status amqp_start(struct qmgr *qmgr, const struct amqp_settings *settings, SSL_CTX *tls,
                     struct amqp **out, struct fault *fault)
{
    struct amqp *amqp = NEW(struct amqp);
    amqp->qmgr = qmgr;
    amqp->tls = tls;
    amqp->most_prefetch = qmgr->settings.memory_bytes / MEMORY_A_DELIVERY_BYTES;
    qm_status status = amqp_check_settings(settings, fault);
    if (status == QM_OK)
        status = listen_at(amqp, &settings->clear, false, fault);
    if (status == QM_OK)
        status = listen_at(amqp, &settings->secure, true, fault);
    if (status == QM_OK)
        *out = amqp;
    else
        amqp_stop(amqp);
    return status;
}

static bool has_unsent(const struct amqp *amqp)
{
    LIST_EACH (connection, &amqp->connections, struct amqp_connection, node)
        if (duct_unsent_bytes(&connection->duct) > 0)
            return true;
    return false;
}

static void on_farewell_over(struct timer *timer)
{
    (void)timer;
}

void amqp_stop(struct amqp *amqp)
{
    if (amqp == NULL)
        return;
    for (size_t i = 0; i < QM_COUNT(amqp->acceptors); i++)
        acceptor_free(amqp->acceptors[i]);
    LIST_EACH (connection, &amqp->connections, struct amqp_connection, node)
        amqp_fail_connection(connection, REPLY_CONNECTION_FORCED, "%s is stopping",
                             amqp->qmgr->name);
    struct timer farewell = {0};
    timer_set(&farewell, amqp->qmgr->loop, FAREWELL_MS, on_farewell_over);
    for (loop_settle(amqp->qmgr->loop); farewell.event != NULL && has_unsent(amqp);)
        loop_turn(amqp->qmgr->loop);
    timer_cancel(&farewell);
    LIST_EACH (connection, &amqp->connections, struct amqp_connection, node)
        amqp_connection_free(connection);
    free(amqp);
}
