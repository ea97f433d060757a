/* dialler - calls a channel's CONNAME until a trusted queue manager answers.
 * An attempt tries each address in turn. The first after a healthy run is made almost at once, and
 * the rest on the channel's retry timers. */
#ifndef MTA_TRANSPORT_DIALLER_H
#define MTA_TRANSPORT_DIALLER_H

#include "mta/channel.h"
#include "mta/transport/bundle.h"

/* The owner fills in the first group, and leaves the rest zeroed. */
struct dialler {
    struct mta *mta;
    const char *channel; /* Which must not be deleted while the dialler is at work. */
    void (*answered)(struct dialler *dialler, struct bundle *bundle); /* Of a new epoch. */
    void (*missed)(struct dialler *dialler); /* If set, called in place of a second attempt. */

    enum channel_state state; /* BINDING, RETRYING, or STOPPED once the attempts are used up. */
    struct fault last_error;
    uint64_t failures;
    size_t next_address;
    struct fault attempt_errors;
    struct endpoint endpoint;
    struct approach *approach;
};

/* Forgets earlier failures. */
void dialler_begin(struct dialler *dialler, bool after_a_pause);
void dialler_cancel(struct dialler *dialler);

/* What became of the connection that it made. After a failure it dials again. */
void dialler_note_health(struct dialler *dialler);
void dialler_note_failure(struct dialler *dialler, const char *cause);

#endif
