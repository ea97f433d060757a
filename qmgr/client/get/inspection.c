#include "qmgr/client/get/inspection.h"

#include "base/log.h"
#include "base/text.h"
#include "qmgr/client/get/holding.h"
#include "qmgr/client/put/report.h"
#include "qmgr/object/defaults.h"

#include <stdlib.h>

#define NEEDS_PARTS                                                    \
    (MQGMO_LOCK | MQGMO_MARK_BROWSE_HANDLE | MQGMO_MARK_BROWSE_CO_OP | \
     MQGMO_UNMARK_BROWSE_HANDLE | MQGMO_UNMARK_BROWSE_CO_OP)

struct inspection {
    struct get_request request;
    struct cursor at;
    struct message *whole;
    size_t body_bytes;
    struct holdings parts;
};

void inspection_begin(struct handle *handle, const struct get_request *request,
                      const struct offer *offer)
{
    struct inspection *inspection = handle->inspection = NEW(struct inspection);
    *inspection = (struct inspection){.request = *request,
                                      .at = cursor_at(offer->parts[0].place),
                                      .whole = message_retain(offer->whole),
                                      .body_bytes = offer->body_bytes};
    bool hides = !(request->options & BROWSE_OPTIONS) || (request->options & NEEDS_PARTS) ||
                 request->is_for_locked;
    for (size_t i = 0; hides && i < offer->count; i++)
        holdings_add(&inspection->parts, offer->parts[i]);
}

/* Shows the parts again, which then stay where they are until the core's turn ends. */
static struct inspection *begin_settling(struct handle *handle)
{
    struct inspection *inspection = handle->inspection;
    handle->inspection = NULL;
    for (size_t i = 0; i < inspection->parts.count; i++)
        queue_show(inspection->parts.items[i].place, 0);
    return inspection;
}

static MQLONG end_settling(struct handle *handle, struct inspection *inspection, bool is_left,
                           MQLONG reason)
{
    for (size_t i = 0; i < inspection->parts.count; i++) {
        if (is_left && inspection->request.is_for_locked)
            holdings_add(&handle->locked, inspection->parts.items[i]);
        message_release(inspection->parts.items[i].message);
    }
    free(inspection->parts.items);
    message_release(inspection->whole);
    free(inspection);
    return reason;
}

void inspection_cancel(struct handle *handle)
{
    if (handle->inspection != NULL)
        end_settling(handle, begin_settling(handle), false, MQRC_NONE);
}

static MQLONG conclude(struct handle *handle, const struct inspection *inspection)
{
    struct offer offer = {inspection->parts.items, inspection->parts.count, inspection->whole,
                          inspection->body_bytes};
    return delivery_conclude(handle, &inspection->request, inspection->at, &offer);
}

MQLONG inspection_accept(struct handle *handle)
{
    struct inspection *inspection = begin_settling(handle);
    MQLONG reason = conclude(handle, inspection);
    return end_settling(handle, inspection, reason_completion(reason) == MQCC_FAILED, reason);
}

MQLONG inspection_leave(struct handle *handle)
{
    return end_settling(handle, begin_settling(handle), true, MQRC_NONE);
}

static bool move_away(struct handle *handle, const struct inspection *inspection,
                      struct fault *fate)
{
    struct client *client = handle->client;
    struct route origin;
    TEXT_COPY(origin.queue, handle->queue->object->name);
    TEXT_COPY(origin.qmgr, client->qmgr->name);
    if (dead_letter_to(client->qmgr, client->instant, inspection->whole, PROTECTION_ERROR_QUEUE,
                       &origin, MQRC_SECURITY_ERROR, fate) != QM_OK) {
        fault_prefix(fate, "It stays on its queue");
        return false;
    }
    for (size_t i = 0; i < inspection->parts.count; i++)
        unit_get(client->instant, inspection->parts.items[i].place);
    client_end_call(client);
    fault_set(fate, QM_OK, "It is now on " PROTECTION_ERROR_QUEUE);
    return true;
}

MQLONG inspection_reject(struct handle *handle, const char *cause, bool *is_passed_over)
{
    struct client *client = handle->client;
    struct inspection *inspection = begin_settling(handle);
    struct fault fate = {"It stays on its queue"};
    *is_passed_over = inspection->request.options & BROWSE_OPTIONS
                          ? conclude(handle, inspection) == MQRC_NONE
                          : move_away(handle, inspection, &fate);
    char id[2 * MQ_MSG_ID_LENGTH + 1];
    text_from_bytes(id, inspection->whole->descriptor.MsgId, MQ_MSG_ID_LENGTH);
    log_warning(handle->queue->object->name, "%s refused message %s, as %s. %s",
                client->principal.name, id, cause, fate.text);
    return end_settling(handle, inspection, !*is_passed_over,
                        client_refuse(client, MQRC_SECURITY_ERROR,
                                      "the message fails the queue's policy, as %s. %s", cause,
                                      fate.text));
}
