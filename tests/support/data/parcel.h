/* parcel - numbered messages of any length, whose every byte can be checked when they come back. */
#ifndef TESTS_SUPPORT_DATA_PARCEL_H
#define TESTS_SUPPORT_DATA_PARCEL_H

#include "tests/support/mqi.h"

struct parcel {
    uint32_t number; /* Above zero. It is the CorrelId too. */
    size_t length;
    MQLONG priority;
    bool is_transient;
    MQLONG backout_count;
};

MQLONG parcel_try_put(struct queue_handle queue, struct parcel parcel, MQLONG options);
void parcel_put(struct queue_handle queue, struct parcel parcel, MQLONG options);

/* Gets the parcel with that number, or any if it is 0. Fails the test if its body is wrong. */
MQLONG parcel_try_get(struct queue_handle queue, uint32_t number, MQLONG options,
                      struct parcel *out);

/* The next message must be this one. */
void parcel_expect(struct queue_handle queue, struct parcel expected, MQLONG options);

/* Uses the queue FILLER until a checkpoint covers all that has been journalled so far.
 * The daemon needs `checkpoint = 64K`. */
void parcel_force_checkpoint(const struct daemon *daemon);

#endif
