/* intake - puts the messages of one batch on their queues, all in the client's unit of work or
 * none. It leaves the batch as it was, so that it can be tried again. */
#ifndef MTA_RECEIVING_INTAKE_H
#define MTA_RECEIVING_INTAKE_H

#include "mta/transport/packet.h"
#include "qmgr/client/handle.h"

enum intake_verdict {
    INTAKE_STORED,
    INTAKE_WAIT,     /* Time may mend it; once patience ends, the dead-letter queue may. */
    INTAKE_STUCK,    /* Only an administrator can mend it. */
    INTAKE_TOO_MANY, /* Smaller batches would. */
};

struct intake {
    struct client *client;
    const struct object *channel;
    struct liaison *liaison;
    const struct terms *terms;
    bool is_patient;
    int64_t waited_ms; /* Which counts against the messages' expiry. */

    /* The outcome. */
    size_t stored;     /* Messages ahead of the obstacle. */
    size_t least_room; /* Left on any queue that it used. */
    int64_t pause_ms;  /* That those queues' MAXRATE asks for. */
    struct queue *last_queue, *full_queue;
    size_t count; /* Of the batch's messages for that queue; with INTAKE_TOO_MANY, that fit. */
    struct fault cause; /* Of the obstacle. */

    struct handle *handle;
    struct route open_route;
    ARRAY(struct object *) owed; /* A queue with MAXRATE, once for each message. */
    size_t diverted;
    struct fault first_diversion;
};

enum intake_verdict intake_store(struct intake *intake, const struct packet *batch);

#endif
