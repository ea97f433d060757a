#include "qmgr/client/grouping.h"

#include "message/reason.h"

#include <string.h>

void grouping_advance(struct grouping *grouping, const MQMD *descriptor, size_t length,
                      bool is_logical)
{
    MQLONG flags = descriptor->MsgFlags;
    bool in_message = (flags & MQMF_SEGMENT) && !(flags & MQMF_LAST_SEGMENT);
    int64_t next_offset = (int64_t)descriptor->Offset + (int64_t)length;
    *grouping = (struct grouping){
        .in_message = in_message,
        .in_group = (flags & GROUP_FLAGS) && (in_message || !(flags & MQMF_LAST_MSG_IN_GROUP)),
        .next_sequence = descriptor->MsgSeqNumber + !in_message,
        .next_offset = in_message ? (MQLONG)QM_MIN(next_offset, INT32_MAX) : 0,
        .was_logical = is_logical,
        .was_persistent = descriptor->Persistence == MQPER_PERSISTENT,
    };
    memcpy(grouping->id, descriptor->GroupId, sizeof grouping->id);
}

void grouping_advance_undoably(struct undoable_grouping *grouping, const struct client *client,
                               const MQMD *descriptor, size_t length, bool is_logical,
                               bool under_syncpoint)
{
    if (under_syncpoint && grouping->unit_serial != client->unit_serial) {
        grouping->before = grouping->now;
        grouping->unit_serial = client->unit_serial;
    }
    grouping_advance(&grouping->now, descriptor, length, is_logical);
    grouping->now.was_under_syncpoint = under_syncpoint;
}

void grouping_undo(struct undoable_grouping *grouping, const struct client *client)
{
    if (grouping->unit_serial == client->unit_serial)
        grouping->now = grouping->before;
}

MQLONG grouping_check_finished(const struct grouping *grouping, struct client *client)
{
    if (grouping->in_message)
        return client_refuse(client, MQRC_INCOMPLETE_MSG,
                             "the handle has not reached the last segment");
    if (grouping->in_group)
        return client_refuse(client, MQRC_INCOMPLETE_GROUP,
                             "the handle has not reached the end of its group");
    return MQRC_NONE;
}

MQLONG grouping_warn_unfinished(const struct grouping *grouping, struct client *client)
{
    if (!grouping->was_logical || !grouping_is_open(grouping))
        return MQRC_NONE;
    return AS_WARNING(grouping_check_finished(grouping, client));
}

bool grouping_is_interrupted_by(const struct grouping *grouping, const MQMD *descriptor)
{
    return grouping->was_logical && (descriptor->MsgFlags & (GROUP_FLAGS | SEGMENT_FLAGS));
}

MQLONG grouping_check_persistence(const struct grouping *grouping, struct client *client,
                                  const MQMD *descriptor)
{
    if (grouping_is_open(grouping) &&
        grouping->was_persistent != (descriptor->Persistence == MQPER_PERSISTENT))
        return client_refuse(client, MQRC_INCONSISTENT_PERSISTENCE,
                             "a group must be wholly persistent, or wholly not");
    return MQRC_NONE;
}

MQLONG grouping_check_syncpoint(const struct grouping *grouping, struct client *client,
                                bool under_syncpoint)
{
    if (grouping_is_open(grouping) && grouping->was_under_syncpoint != under_syncpoint)
        return client_refuse(client, MQRC_INCONSISTENT_UOW,
                             "a group must be wholly under syncpoint, or wholly outside it");
    return MQRC_NONE;
}
