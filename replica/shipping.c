#include "replica/shipping.h"

#define FRAME_BYTES (512 * KIB)
#define UNSENT_BYTES (2 * MIB)

static bool has_room(const struct fellow *fellow)
{
    return link_unsent_bytes(fellow->peer->link) < UNSENT_BYTES;
}

static struct frame_mark begin_missive(struct rope *out, const struct missive *missive)
{
    struct frame_mark mark = frame_begin(out, PEER_MISSIVE);
    missive_write_head(missive, out);
    return mark;
}

static struct missive next_append(const struct fellow *fellow)
{
    struct replica *replica = fellow->replica;
    uint64_t index = fellow->next_index - 1;
    return (struct missive){MISSIVE_APPEND, fellow->term, index,
                            logbook_term(&replica->logbook, index),
                            .mark = consensus_commit_index(replica->consensus)};
}

static bool read_next(struct fellow *fellow, struct page *page)
{
    return fellow->next_index < fellow->end_index &&
           logbook_read(&fellow->bookmark, fellow->next_index, page);
}

static void send_entries(struct fellow *fellow, struct page page)
{
    struct rope *out = link_output(fellow->peer->link);
    struct missive head = next_append(fellow);
    struct frame_mark mark = begin_missive(out, &head);
    size_t bytes = 0, count = 0;
    do {
        missive_write_entry(&page.entry, page.home, out);
        bytes += page.entry.records.length;
        fellow->next_index++;
    } while (page.entry.type != ENTRY_ROSTER && bytes < FRAME_BYTES &&
             ++count < MISSIVE_MAX_ENTRIES && read_next(fellow, &page) &&
             page.entry.type != ENTRY_ROSTER);
    frame_end(out, mark);
}

static bool may_append(const struct fellow *fellow)
{
    const struct replica *replica = fellow->replica;
    return fellow->is_present && !replica->is_over && replica_leads(replica) &&
           fellow->term == replica->ballot.term &&
           fellow->next_index > replica->logbook.base.index && has_room(fellow);
}

void shipping_go_on(struct fellow *fellow)
{
    for (struct page page; may_append(fellow) && read_next(fellow, &page);)
        send_entries(fellow, page);
}

static void send_head(struct fellow *fellow, const struct missive *missive)
{
    struct rope *out = link_output(fellow->peer->link);
    frame_end(out, begin_missive(out, missive));
}

static void owe(struct fellow *fellow, const struct missive *missive)
{
    if (fellow->term != missive->term || fellow->end_index != missive->index + 1 ||
        fellow->next_index <= fellow->replica->logbook.base.index)
        fellow->next_index = missive->index + 1;
    fellow->term = missive->term;
    fellow->end_index = missive->index + 1 + missive->entry_count;
    uint64_t first_index = fellow->next_index;
    shipping_go_on(fellow);
    if (fellow->next_index == first_index && may_append(fellow)) {
        struct missive heartbeat = next_append(fellow);
        send_head(fellow, &heartbeat);
    }
}

void shipping_send(void *replica, uint64_t id, const struct missive *missive)
{
    struct fellow *fellow = fellow_with_id(replica, id);
    if (fellow != NULL && missive->type == MISSIVE_APPEND)
        owe(fellow, missive);
    else if (fellow != NULL && has_room(fellow))
        send_head(fellow, missive);
}

static void on_read(struct bookmark *bookmark)
{
    shipping_go_on(QM_OWNER(bookmark, struct fellow, bookmark));
}

void shipping_reset(struct fellow *fellow)
{
    fellow->term = 0;
    if (fellow->bookmark.logbook == NULL)
        fellow->bookmark =
            (struct bookmark){.logbook = &fellow->replica->logbook, .ready = on_read};
}
