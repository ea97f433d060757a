#include "mta/mta.h"

#include "base/text.h"
#include "mta/initiator.h"
#include "mta/listener.h"
#include "mta/ping.h"
#include "mta/receiving/history.h"
#include "mta/receiving/receiver.h"
#include "mta/receiving/requester.h"
#include "mta/sending/sender.h"
#include "mta/transport/approach.h"
#include "mta/transport/carrier.h"
#include "mta/trial/sink.h"
#include "mta/trial/trial.h"

#include <stdlib.h>
#include <string.h>

qm_status mta_new(struct qmgr *qmgr, struct server *server, struct mta **out, struct fault *fault)
{
    struct mta *mta = NEW(struct mta);
    mta->qmgr = qmgr;
    mta->server = server;
    mta->tuning = tuning_default();
    TEXT_COPY(mta->self.name, qmgr->name);
    memcpy(mta->self.uuid, qmgr->uuid, UUID_BYTES);
    qm_status status = credentials_new(qmgr, &mta->credentials, fault);
    if (status != QM_OK) {
        mta_free(mta);
        return status;
    }
    senders_recover(mta);
    mta->initiator = initiator_new(mta);
    *out = mta;
    return QM_OK;
}

void mta_resume(struct mta *mta)
{
    listeners_resume(mta);
    channels_resume(mta);
}

void mta_stop(struct mta *mta)
{
    initiator_free(mta->initiator);
    mta->initiator = NULL;
    listeners_free(mta);
    senders_free(mta);
    requesters_free(mta);
    pings_end(mta, "*", "the queue manager is stopping");
    trial_end(mta, "the queue manager is stopping");
    sinks_end(mta, "the queue manager is stopping");
    receivers_end(mta, "*", MANNER_ABRUPT, "the queue manager is stopping");
    approaches_cancel_all(mta);
}

void mta_drain(struct mta *mta)
{
    carriers_hurry(mta);
    while (mta->carriers.count > 0 || mta->approaches.count > 0 || mta->bare_runs > 0)
        loop_turn(mta->qmgr->loop);
}

void mta_free(struct mta *mta)
{
    if (mta == NULL)
        return;
    loop_free(mta->retry);
    for (size_t i = 0; i < TRANSMIT_THREADS; i++)
        loop_free(mta->transmit[i]);
    timer_cancel(&mta->date_watch);
    credentials_free(mta->credentials);
    histories_free(mta);
    map_free(&mta->bundles);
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
