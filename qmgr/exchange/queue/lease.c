#include "qmgr/exchange/queue/lease.h"

#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/client/put/report.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/object/catalog.h"

#include <string.h>

bool lease_seek(struct get *get, struct handle *handle, bool waits, void (*finished)(struct get *))
{
    struct get_request request = {.options = waits ? MQGMO_WAIT : MQGMO_NO_WAIT,
                                  .wait_ms = MQWI_UNLIMITED,
                                  .buffer_bytes = SIZE_MAX,
                                  .is_for_lease = true};
    return get_start(get, handle, &request, finished);
}

struct lease lease_begin(const struct get *get)
{
    struct place place = get->delivery.place;
    struct message *message = get->delivery.message;
    struct warden *warden = warden_of(place.run->queue);
    queue_hide(place);
    warden->held++;
    if (warden->may_expire)
        queue_stir(warden->queue, STIR_SHOWN); /* The next message may expire sooner. */
    return (struct lease){warden->queue->id, place_number(place), place.run->priority,
                          message->descriptor.Report & MQRO_COD ? message_retain(message) : NULL};
}

bool lease_is_repeat(const struct get *get)
{
    struct place place = get->delivery.place;
    return place_backout_count(place) > 0 ||
           place.run->slots[place.slot].arrived_ms <= place.run->queue->qmgr->broker->started_ms;
}

bool lease_render(const struct queue *queue, const struct message *message, struct rendition *out)
{
    struct whereabouts where = {queue_long_name(queue->object), queue->qmgr->name, ""};
    if (memcmp(message->descriptor.ReplyToQ, ALIAS_PREFIX, strlen(ALIAS_PREFIX)) == 0) {
        char name[NAME_BYTES];
        TEXT_FROM_FIELD(name, message->descriptor.ReplyToQ);
        const struct object *reply_to = catalog_find(queue->qmgr, FAMILY_QUEUE, name);
        where.reply_to = reply_to == NULL ? "" : queue_long_name(reply_to);
    }
    return mapping_export(message, &where, out);
}

void lease_end(struct session *session, const struct lease *lease, enum lease_end end)
{
    struct client *client = session->client;
    struct queue *queue = catalog_queue_by_id(client->qmgr, lease->queue_id);
    struct place place;
    if (queue != NULL && queue_find(queue, lease->priority, lease->number, &place)) {
        queue->warden->held--;
        queue_show(place, 0);
        if (end == LEASE_REQUEUED) {
            unit_get(client->instant, place);
            unit_back_out(client->instant);
        } else if (end == LEASE_ACKNOWLEDGED || !warden_claims(place, DEATH_REJECTED)) {
            unit_get(client->syncpoint, place);
        }
        if (end == LEASE_ACKNOWLEDGED && lease->reported != NULL)
            report_event(client->qmgr, client->syncpoint, lease->reported, MQFB_COD);
    }
    message_release(lease->reported);
}
