/* round - one step of delivery: waits on every ready consumer at once, and calls back one of them.
 */
#ifndef API_CLIENT_CALLBACK_ROUND_H
#define API_CLIENT_CALLBACK_ROUND_H

#include "api/client/callback/consumers.h"

/* Memory that is used again from one round to the next. Zeroed means none yet. */
struct round {
    struct fetch *fetches;
    size_t capacity;
    struct writer body;
};

/* Gives MQRC_NO_CALLBACKS_ACTIVE if all are suspended, and MQRC_CONNECTION_BROKEN if that ends it.
 */
QM_MUST_USE MQLONG round_play(struct conversation *conversation, struct round *round);
void round_free(struct round *round);

#endif
