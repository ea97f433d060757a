/* far_end - the queue manager at the other end of a link, as its certificate shows it. */
#ifndef MTA_TRANSPORT_FAR_END_H
#define MTA_TRANSPORT_FAR_END_H

#include "mta/mta.h"
#include "qmgr/client/client.h"
#include "wire/stream.h"
#include "wire/tcp.h"

struct far_end {
    char name[NAME_BYTES];
    char address[ADDRESS_TEXT_BYTES];
    struct principal principal; /* With whose rights its messages are put. */
    bool is_only_vouched_for;   /* By a cluster's directory, and not trusted otherwise. */
    uint16_t dialled_port;      /* 0 if it called us. */
};

/* Fills in all but the port; fails if it may not use that channel, which need not exist if it
 * called. */
QM_MUST_USE qm_status far_end_identify(struct far_end *far_end, const struct mta *mta,
                                       const struct stream *stream, const char *channel,
                                       struct fault *fault);

#endif
