/* letter - reads and moves the messages of a dead-letter queue, through the MQI.
 * Promise: a move is one unit of work, and keeps ids, context and properties. The put comes first,
 *          so one that fails leaves the message untouched, with its backout count as it was.
 * Failure: a function returns a reason code, and last_cause() has it in words. */
#ifndef CLI_DEAD_LETTERS_LETTER_H
#define CLI_DEAD_LETTERS_LETTER_H

#include "cli/attachment.h"
#include "message/dead_letter.h"

struct dead_queue {
    struct attachment attachment;
    char name[NAME_BYTES];
    MQCHAR48 resolved_name; /* It may be an alias. Known once a message has been seen. */
    MQHMSG properties;
};

struct dead_letter {
    MQBYTE16 token;
    MQMD descriptor;
    bool has_header;
    MQDLH header;  /* In this machine's encoding, whatever the message's. */
    size_t length; /* With the header. */
};

struct forwarding {
    struct route to;
    bool keeps_header;
    bool as_its_user; /* With the authority of the message's UserIdentifier. */
};

/* The caller attaches first, and detaches in the end. A blank name means the queue manager's DEADQ.
 * If it fails, it has told the user why. */
QM_MUST_USE bool dead_queue_open(struct dead_queue *queue, const char *queue_name,
                                 bool takes_messages);

/* Gives each message once, wherever in the queue it arrives; then MQRC_NO_MSG_AVAILABLE. */
QM_MUST_USE MQLONG dead_queue_next(struct dead_queue *queue, MQLONG wait_ms,
                                   struct dead_letter *out);

/* Back to where it was going, without the header. */
struct forwarding dead_letter_way_back(const struct dead_letter *letter);

/* Each gives MQRC_NO_MSG_AVAILABLE if the message has gone meanwhile. */
QM_MUST_USE MQLONG dead_letter_forward(struct dead_queue *queue, const struct dead_letter *letter,
                                       const struct forwarding *forwarding);
QM_MUST_USE MQLONG dead_letter_discard(struct dead_queue *queue, const struct dead_letter *letter);

/* Whether the reason means that the queue manager has ended, or is about to. */
bool dead_queue_has_ended(MQLONG reason);

#endif
