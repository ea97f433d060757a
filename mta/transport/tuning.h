/* tuning - the five socket settings: qm.ini gives the defaults, and a channel may have its own. */
#ifndef MTA_TRANSPORT_TUNING_H
#define MTA_TRANSPORT_TUNING_H

#include "qmgr/object/object.h"

enum { MAX_SOCKETS = 16 };

struct tuning {
    size_t sockets;
    size_t delay_us;                                /* For which a part-filled batch may wait. */
    size_t block_bytes;                             /* At which a batch is full. */
    size_t send_buffer_bytes, receive_buffer_bytes; /* 0 leaves it to the kernel. */
};

struct tuning tuning_default(void);

/* With BATCHINT and BATCHLIM, which say the same in other units, taken into account. */
struct tuning tuning_of(const struct tuning *defaults, const struct object *channel);

#endif
