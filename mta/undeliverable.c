#include "mta/undeliverable.h"

#include "qmgr/client/put/report.h"

#include <cmqcfc.h>

static qm_status bury(const struct undeliverable *undeliverable, struct client *client,
                      const struct object *channel, struct fault *fault)
{
    if (object_number(channel, ATTR_USEDLQ) != MQUSEDLQ_YES)
        return fault_set(fault, QM_INVALID, "the channel has USEDLQ(NO)");
    return dead_letter(client->qmgr, client->syncpoint, undeliverable->message,
                       &undeliverable->destination, undeliverable->reason, fault);
}

bool undeliverable_dispose(struct undeliverable *undeliverable, struct client *client,
                           const struct object *channel, bool is_fast)
{
    const struct message *message = undeliverable->message;
    struct fault cause = undeliverable->cause, hindrance;
    if (message->descriptor.Report & MQRO_DISCARD_MSG) {
        fault_set(&undeliverable->cause, QM_INVALID, "%s; it was discarded, as it asked",
                  cause.text);
    } else if (bury(undeliverable, client, channel, &hindrance) == QM_OK) {
        fault_set(&undeliverable->cause, QM_INVALID, "%s; it was dead-lettered", cause.text);
    } else if (is_fast && !message_is_durable(message)) {
        fault_set(&undeliverable->cause, QM_INVALID,
                  "%s; it was discarded, as it is not persistent and %s", cause.text,
                  hindrance.text);
    } else {
        fault_set(&undeliverable->cause, QM_INVALID, "%s; it waits, as %s", cause.text,
                  hindrance.text);
        return false;
    }
    report_event(client->qmgr, client->syncpoint, message, undeliverable->reason);
    return true;
}
