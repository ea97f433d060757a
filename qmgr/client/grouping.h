/* grouping - where a handle stands in a group of messages, or among the segments of one. */
#ifndef QMGR_CLIENT_GROUPING_H
#define QMGR_CLIENT_GROUPING_H

#include "qmgr/client/client.h"

#define GROUP_FLAGS (MQMF_MSG_IN_GROUP | MQMF_LAST_MSG_IN_GROUP)
#define SEGMENT_FLAGS (MQMF_SEGMENT | MQMF_LAST_SEGMENT)

/* Zeroed means at neither. */
struct grouping {
    bool in_group, in_message;
    MQBYTE24 id;
    MQLONG next_sequence, next_offset;

    /* How the latest was put or got. */
    bool was_logical, was_persistent, was_under_syncpoint;
};

/* A grouping that a back-out takes back to where it stood when the unit of work first moved it. */
struct undoable_grouping {
    struct grouping now, before;
    uint64_t unit_serial;
};

static inline bool grouping_is_open(const struct grouping *grouping)
{
    return grouping->in_group || grouping->in_message;
}

/* Moves past a message whose body has that length. */
void grouping_advance(struct grouping *grouping, const MQMD *descriptor, size_t length,
                      bool is_logical);
void grouping_advance_undoably(struct undoable_grouping *grouping, const struct client *client,
                               const MQMD *descriptor, size_t length, bool is_logical,
                               bool under_syncpoint);
void grouping_undo(struct undoable_grouping *grouping, const struct client *client);

/* For a call that leaves a logical order unfinished: the failure, or MQRC_NONE if there is none. */
MQLONG grouping_check_finished(const struct grouping *grouping, struct client *client);

/* The warning for a call that drops logical order midway, or MQRC_NONE. */
MQLONG grouping_warn_unfinished(const struct grouping *grouping, struct client *client);

/* For a message that goes on with an open group: the failure, or MQRC_NONE. */
QM_MUST_USE MQLONG grouping_check_persistence(const struct grouping *grouping,
                                              struct client *client, const MQMD *descriptor);
QM_MUST_USE MQLONG grouping_check_syncpoint(const struct grouping *grouping, struct client *client,
                                            bool under_syncpoint);

/* Whether a call without logical order has come to a member of a set while that order was open. */
bool grouping_is_interrupted_by(const struct grouping *grouping, const MQMD *descriptor);

#endif
