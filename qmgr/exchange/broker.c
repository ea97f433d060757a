#include "qmgr/exchange/broker.h"

#include "base/clock.h"
#include "qmgr/exchange/correlation.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/exchange/routing/exchange.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

bool broker_queue_is_transient(const struct object *queue)
{
    MQLONG life = object_number(queue, ATTR_AMQPLIFE);
    return life == AMQP_LIFE_TRANSIENT || life == AMQP_LIFE_EXCLUSIVE;
}

void broker_start(struct qmgr *qmgr)
{
    qmgr->broker = NEW(struct broker);
    qmgr->broker->started_ms = clock_wall_ms();
    qmgr->broker->correlations = correlations_new(qmgr);
    qmgr->broker->exchanges = exchanges_new(qmgr);
    exchanges_delete_transient(qmgr);
    struct map_cursor cursor = {0};
    for (struct object *object; (object = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;) {
        if (broker_queue_is_transient(object) && object->queue->uncommitted == 0)
            catalog_delete(qmgr, object);
        else
            warden_review(object);
    }
}

void broker_stop(struct qmgr *qmgr)
{
    if (qmgr->broker == NULL)
        return;
    struct map_cursor cursor = {0};
    for (struct object *object; (object = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;)
        warden_dismiss(object->queue);
    exchanges_free(qmgr->broker->exchanges);
    correlations_free(qmgr->broker->correlations);
    free(qmgr->broker);
    qmgr->broker = NULL;
}

MQLONG broker_complete_put(struct handle *handle, struct message *message, int64_t deadline_ms)
{
    struct client *client = handle->client;
    if (client->qmgr->broker == NULL)
        return MQRC_NONE;
    if (!correlation_restore(client->qmgr, message))
        return client_refuse(client, MQRC_STORAGE_NOT_AVAILABLE,
                             "the queue manager is out of memory");
    return warden_admit(handle, message, deadline_ms);
}
