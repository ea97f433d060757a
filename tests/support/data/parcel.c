#include "tests/support/data/parcel.h"

#include "base/memory.h"

#include <stdlib.h>

#define USUAL_CAPACITY_BYTES (32 * KIB)

static uint8_t *body_of(struct parcel parcel)
{
    uint8_t *body = memory_zeroed(parcel.length + sizeof(uint64_t));
    uint64_t state = parcel.number;
    for (size_t offset = 0; offset < parcel.length; offset += sizeof state) {
        state = state * UINT64_C(6364136223846793005) + 1;
        memcpy(body + offset, &state, sizeof state);
    }
    return body;
}

MQLONG parcel_try_put(struct queue_handle queue, struct parcel parcel, MQLONG options)
{
    MQMD descriptor = {MQMD_DEFAULT};
    descriptor.Priority = parcel.priority;
    descriptor.Persistence = parcel.is_transient ? MQPER_NOT_PERSISTENT : MQPER_PERSISTENT;
    memcpy(descriptor.CorrelId, &parcel.number, sizeof parcel.number);
    MQPMO put_options = {MQPMO_DEFAULT};
    put_options.Options = options;
    uint8_t *body = body_of(parcel);
    MQLONG completion, reason;
    MQPUT(queue.connection, queue.object, &descriptor, &put_options, (MQLONG)parcel.length, body,
          &completion, &reason);
    free(body);
    return reason;
}

void parcel_put(struct queue_handle queue, struct parcel parcel, MQLONG options)
{
    ASSERT_REASON(parcel_try_put(queue, parcel, options), MQRC_NONE);
}

static MQLONG get_within(struct queue_handle queue, uint32_t number, MQLONG options,
                         size_t capacity_bytes, struct parcel *out)
{
    MQMD descriptor = {MQMD_DEFAULT};
    memcpy(descriptor.CorrelId, &number, sizeof number);
    MQGMO get_options = {MQGMO_DEFAULT};
    get_options.Options = options;
    uint8_t *body = memory_zeroed(capacity_bytes);
    MQLONG length = 0, completion, reason;
    MQGET(queue.connection, queue.object, &descriptor, &get_options, (MQLONG)capacity_bytes, body,
          &length, &completion, &reason);
    *out = (struct parcel){.length = (size_t)length,
                           .priority = descriptor.Priority,
                           .is_transient = descriptor.Persistence == MQPER_NOT_PERSISTENT,
                           .backout_count = descriptor.BackoutCount};
    memcpy(&out->number, descriptor.CorrelId, sizeof out->number);
    uint8_t *expected = reason == MQRC_NONE ? body_of(*out) : NULL;
    if (expected != NULL && memcmp(body, expected, out->length) != 0)
        ck_abort_msg("parcel %u has the wrong body", out->number);
    free(expected);
    free(body);
    return reason;
}

MQLONG parcel_try_get(struct queue_handle queue, uint32_t number, MQLONG options,
                      struct parcel *out)
{
    MQLONG reason = get_within(queue, number, options, USUAL_CAPACITY_BYTES, out);
    return reason == MQRC_TRUNCATED_MSG_FAILED
               ? get_within(queue, number, options, out->length, out)
               : reason;
}

void parcel_expect(struct queue_handle queue, struct parcel expected, MQLONG options)
{
    struct parcel got;
    ASSERT_REASON(parcel_try_get(queue, 0, options, &got), MQRC_NONE);
    if (got.number != expected.number || got.length != expected.length ||
        got.priority != expected.priority || got.is_transient != expected.is_transient ||
        got.backout_count != expected.backout_count)
        ck_abort_msg("got parcel %u (%zu bytes, backed out %d times), not %u (%zu, %d)", got.number,
                     got.length, got.backout_count, expected.number, expected.length,
                     expected.backout_count);
}

void parcel_force_checkpoint(const struct daemon *daemon)
{
    long long appended = status_number(daemon, "journal", "appended");
    MQHCONN connection = mq_connect(daemon);
    struct queue_handle filler = mq_open(connection, "FILLER", MQOO_OUTPUT);
    for (int64_t deadline_ms = 0; status_number(daemon, "journal", "checkpointed") < appended;) {
        parcel_put(filler, (struct parcel){.number = 1, .length = 64 * KIB}, MQPMO_SYNCPOINT);
        mq_back_out(connection);
        await_again(&deadline_ms, "a checkpoint", __FILE__, __LINE__);
    }
    mq_disconnect(connection);
}
