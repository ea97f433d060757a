/* directory - where a remote program may find its queue manager. The first of these that is given
 * counts: an MQCD, MQSERVER, and a JSON channel table. */
#ifndef API_CLIENT_REMOTE_DIRECTORY_H
#define API_CLIENT_REMOTE_DIRECTORY_H

#include "base/bytes.h"
#include "message/name.h"
#include "security/peer_name.h"
#include "wire/tcp.h"

#include <cmqc.h>

struct target {
    char channel[CHANNEL_NAME_BYTES];
    struct endpoint endpoint;
    char peer_name[PEER_NAME_BYTES]; /* A pattern for the queue manager's certificate. */
    MQLONG heartbeat_seconds;
    MQLONG default_reconnect; /* One of MQRCN_*. */
    MQLONG max_message_bytes; /* 0 leaves it to the queue manager. */
};

struct targets {
    struct target *items;
    size_t count;
};

/* `theirs` is the program's own MQCNO, which offsets count from. */
bool directory_is_given(const MQCNO *options);
QM_MUST_USE MQLONG directory_look_up(const char *qmgr_name, const MQCNO *options,
                                     const void *theirs, struct targets *out);

/* For the readers of each source. Adds a target for each address of "host(port),host(port)". */
QM_MUST_USE MQLONG targets_add(struct targets *targets, const struct target *model,
                               const char *addresses, MQLONG reason_if_bad);
QM_MUST_USE MQLONG target_expect(struct target *target, struct span peer_name);
QM_MUST_USE MQLONG channel_table_read(const char *path, const char *qmgr_name, struct targets *out);

#endif
