/* binding - finds the queue manager and logs in. It alone differs between libmqm and libmqic:
 * libmqm tries this machine's queue managers before any channel, and libmqic only if it has none.
 */
#ifndef API_CLIENT_BINDING_H
#define API_CLIENT_BINDING_H

#include "api/client/conversation.h"
#include "api/client/remote/directory.h"

#include <limits.h>

/* The places where the queue manager may be: the targets, and after them this machine. */
struct itinerary {
    struct targets targets;
    bool may_be_local;
    size_t place; /* Where it was last found. */
    char qmgr_name[NAME_BYTES];
    char key_repository[PATH_MAX];
    struct mqi_connect hello;

    MQLONG options; /* The MQCNO's. */
    MQLONG mode;    /* MQRCN_NO, MQRCN_YES or MQRCN_Q_MGR. */
    MQBYTE16 qmgr_id;
    int64_t silence_ms; /* After which a queue manager counts as lost. */
    int64_t dial_ms;    /* How long it last took to reach one. */
};

size_t itinerary_length(const struct itinerary *itinerary);
void itinerary_clear(struct itinerary *itinerary);

/* `theirs` is the program's own MQCNO, which offsets count from. */
QM_MUST_USE MQLONG binding_open(struct conversation *conversation, const char *qmgr_name,
                                const MQCNO *options, const void *theirs);

/* Logs in again at one place, and gives the session's last outcome. A silent place is soon given
 * up, and less soon the longer the search has gone on. */
QM_MUST_USE MQLONG binding_return(struct conversation *conversation, struct itinerary *itinerary,
                                  size_t place, int64_t searched_ms, struct writer *outcome);

#endif
