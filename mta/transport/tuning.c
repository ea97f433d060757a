#include "mta/transport/tuning.h"

struct tuning tuning_default(void)
{
    return (struct tuning){.sockets = 1, .block_bytes = 256 * KIB};
}

static size_t own_or(size_t usual, const struct object *channel, enum attribute_id id)
{
    MQLONG own = object_number(channel, id);
    return own < 0 ? usual : (size_t)own;
}

struct tuning tuning_of(const struct tuning *defaults, const struct object *channel)
{
    struct tuning tuning = {
        own_or(defaults->sockets, channel, ATTR_SOCKETS),
        own_or(defaults->delay_us, channel, ATTR_SENDDELAY),
        own_or(defaults->block_bytes, channel, ATTR_BLOCKSIZE),
        own_or(defaults->send_buffer_bytes, channel, ATTR_SNDBUF),
        own_or(defaults->receive_buffer_bytes, channel, ATTR_RCVBUF),
    };
    size_t limit_bytes = (size_t)object_number(channel, ATTR_BATCHLIM) * KIB;
    tuning.delay_us = QM_MAX(tuning.delay_us, (size_t)object_number(channel, ATTR_BATCHINT) * 1000);
    if (limit_bytes > 0)
        tuning.block_bytes = QM_MIN(tuning.block_bytes, limit_bytes);
    return tuning;
}
