#include "qmgr/client/get/census.h"

#include <stdlib.h>
#include <string.h>

struct census {
    struct cursor subject;
    struct search search;
    bool whole_group;
    MQLONG first_sequence;
    struct map members;       /* By sequence number and offset. */
    struct grouping progress; /* How far the members reach without a gap. */
};

struct census *census_new(struct holding first, bool whole_group)
{
    const MQMD *descriptor = &first.message->descriptor;
    struct census *census = NEW(struct census);
    struct match *match = &census->search.match;
    census->subject = cursor_at(first.place);
    census->whole_group = whole_group && (descriptor->MsgFlags & GROUP_FLAGS);
    census->first_sequence = match->sequence = descriptor->MsgSeqNumber;
    census->progress.next_sequence = census->whole_group ? 1 : descriptor->MsgSeqNumber;
    match->options = MQMO_MATCH_GROUP_ID | (census->whole_group ? 0 : MQMO_MATCH_MSG_SEQ_NUMBER);
    memcpy(match->group_id, descriptor->GroupId, sizeof match->group_id);
    return census;
}

void census_free(struct census *census)
{
    if (census == NULL)
        return;
    struct map_cursor cursor = {0};
    for (struct member *member; (member = map_next(&census->members, &cursor)) != NULL;)
        free(member);
    map_free(&census->members);
    free(census);
}

struct set_name census_set_name(const struct census *census)
{
    struct set_name name = {.sequence = census->whole_group ? 0 : census->first_sequence};
    memcpy(name.group_id, census->search.match.group_id, sizeof name.group_id);
    return name;
}

struct cursor census_subject(const struct census *census)
{
    return census->subject;
}

static struct member *member_at(const struct census *census, MQLONG sequence, MQLONG offset)
{
    MQLONG key[] = {sequence, offset};
    return map_get(&census->members, MAP_KEY(key));
}

static void enrol(struct census *census, struct holding found)
{
    const MQMD *descriptor = &found.message->descriptor;
    MQLONG key[] = {descriptor->MsgSeqNumber, descriptor->Offset};
    if (member_at(census, key[0], key[1]) != NULL)
        return;
    struct member *member = NEW(struct member);
    *member = (struct member){.cursor = cursor_at(found.place),
                              .flags = descriptor->MsgFlags,
                              .ccsid = descriptor->CodedCharSetId,
                              .encoding = descriptor->Encoding,
                              .asks_for_cod = descriptor->Report & MQRO_COD,
                              .body_bytes = found.message->body.span.length,
                              .length = descriptor->OriginalLength > 0
                                            ? (size_t)descriptor->OriginalLength
                                            : found.message->body.span.length};
    map_add(&census->members, MAP_KEY(key), member);
}

static bool reaches_end(struct census *census)
{
    struct grouping *progress = &census->progress;
    for (const struct member *member;
         (member = member_at(census, progress->next_sequence, progress->next_offset)) != NULL;) {
        MQMD position = {.MsgSeqNumber = progress->next_sequence,
                         .Offset = progress->next_offset,
                         .MsgFlags = member->flags};
        grouping_advance(progress, &position, QM_MAX(member->length, 1), false);
        if (census->whole_group ? !grouping_is_open(progress) : !progress->in_message)
            return true;
    }
    return false;
}

enum search_result census_advance(struct census *census, struct queue *queue)
{
    for (;;) {
        struct holding found;
        enum search_result result = search_advance(&census->search, queue, &found);
        if (result != SEARCH_FOUND)
            return result;
        search_skip(&census->search, cursor_at(found.place));
        enrol(census, found);
        if (reaches_end(census))
            return SEARCH_FOUND;
    }
}

const struct member *census_segment(const struct census *census, size_t offset)
{
    return offset > INT32_MAX ? NULL : member_at(census, census->first_sequence, (MQLONG)offset);
}
