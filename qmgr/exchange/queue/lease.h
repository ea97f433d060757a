/* lease - a message that has been delivered, and not yet acknowledged. It is only hidden, so it
 * costs no journal record and may leave memory; after a crash it is simply there again.
 * Its queue may be deleted meanwhile, and then ending the lease does nothing. */
#ifndef QMGR_EXCHANGE_QUEUE_LEASE_H
#define QMGR_EXCHANGE_QUEUE_LEASE_H

#include "message/amqp/mapping.h"
#include "qmgr/client/get/get.h"
#include "qmgr/exchange/session.h"

struct lease {
    uint64_t queue_id;
    uint64_t number;
    unsigned priority;
    struct message *reported; /* The message, if it asks for a report on its delivery. */
};

enum lease_end {
    LEASE_ACKNOWLEDGED,
    LEASE_REJECTED,
    LEASE_REQUEUED, /* It counts as a back-out. */
};

/* As get_start(), for any message. After success, lease_begin() must follow at once. */
QM_MUST_USE bool lease_seek(struct get *get, struct handle *handle, bool waits,
                            void (*finished)(struct get *));
struct lease lease_begin(const struct get *get);

/* Whether it may have been delivered before. */
bool lease_is_repeat(const struct get *get);

/* As mapping_export(). */
QM_MUST_USE bool lease_render(const struct queue *queue, const struct message *message,
                              struct rendition *out);

/* In the session's batch. */
void lease_end(struct session *session, const struct lease *lease, enum lease_end end);

#endif
