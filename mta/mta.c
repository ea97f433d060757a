#include "mta/mta.h"

#include "base/text.h"
#include "mta/approach.h"
#include "mta/carrier.h"
#include "mta/listener.h"
#include "mta/ping.h"
#include "mta/receiver.h"
#include "mta/sender.h"
#include "qmgr/state/unit.h"
#include "security/tls.h"

#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#define IDENTITY_TABLE "identity"
#define IDENTITY_KEY "current"

static qm_status load_identity(struct mta *mta, struct fault *fault)
{
    struct span pem;
    if (table_get(mta->qmgr, IDENTITY_TABLE, span_of_text(IDENTITY_KEY), &pem))
        return identity_decode(pem, &mta->identity, fault);
    struct writer encoded = {0};
    qm_status status = identity_create(mta->qmgr->name, &mta->identity, fault);
    if (status == QM_OK)
        status = identity_encode(&mta->identity, &encoded, fault);
    pem = writer_span(&encoded);
    if (status == QM_OK)
        unit_change_record(mta->qmgr, IDENTITY_TABLE, span_of_text(IDENTITY_KEY), &pem);
    writer_free(&encoded);
    return status;
}

qm_status mta_new(struct qmgr *qmgr, struct server *server, struct mta **out, struct fault *fault)
{
    struct mta *mta = NEW(struct mta);
    mta->qmgr = qmgr;
    mta->server = server;
    TEXT_COPY(mta->self.name, qmgr->name);
    memcpy(mta->self.uuid, qmgr->uuid, UUID_BYTES);
    qm_status status = load_identity(mta, fault);
    if (status == QM_OK)
        status = tls_context_new(&mta->identity, &mta->tls, fault);
    if (status != QM_OK) {
        mta_free(mta);
        return status;
    }
    senders_recover(mta);
    *out = mta;
    return QM_OK;
}

void mta_resume(struct mta *mta)
{
    listeners_resume(mta);
    senders_resume(mta);
}

void mta_stop(struct mta *mta)
{
    listeners_free(mta);
    senders_free(mta);
    pings_end(mta);
    receivers_end(mta, "*", "the queue manager is stopping");
    approaches_cancel_all(mta);
}

void mta_drain(struct mta *mta)
{
    carriers_hurry(mta);
    while (mta->carriers.count > 0 || mta->approaches.count > 0)
        loop_turn(mta->qmgr->loop);
}

void mta_free(struct mta *mta)
{
    if (mta == NULL)
        return;
    loop_free(mta->retry);
    for (size_t i = 0; i < TRANSMIT_THREADS; i++)
        loop_free(mta->transmit[i]);
    SSL_CTX_free(mta->tls);
    identity_free(&mta->identity);
    free(mta);
}

static struct loop *running(struct loop **loop, const char *name)
{
    if (*loop == NULL) {
        *loop = loop_new();
        loop_start_thread(*loop, name);
    }
    return *loop;
}

struct loop *mta_retry_loop(struct mta *mta)
{
    return running(&mta->retry, "retry");
}

struct loop *mta_transmit_loop(struct mta *mta)
{
    return running(&mta->transmit[mta->next_transmit++ % TRANSMIT_THREADS], "transmit");
}
