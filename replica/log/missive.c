#include "replica/log/missive.h"

#include "replica/roster.h"

void missive_write_head(const struct missive *missive, struct rope *out)
{
    uint64_t fields[] = {missive->type,       missive->term, missive->index,
                         missive->index_term, missive->mark, missive->flags};
    for (size_t i = 0; i < QM_COUNT(fields); i++)
        write_number(&out->own, fields[i]);
}

void missive_write_entry(const struct entry *entry, struct blob *home, struct rope *out)
{
    write_number(&out->own, entry->term);
    write_u8(&out->own, (uint8_t)entry->type);
    write_number(&out->own, entry->records.length);
    rope_add(out, (struct slice){home, entry->records});
}

static bool is_roster(struct span bytes)
{
    struct roster roster;
    struct reader in = reader_of(bytes);
    roster_decode(&in, &roster);
    return read_finished(&in);
}

static bool decode_entry(struct reader *in, struct missive *missive)
{
    size_t position = missive->entry_count++;
    uint64_t least_term = position == 0 ? missive->index_term : missive->entries[position - 1].term;
    struct entry *entry = &missive->entries[position];
    entry->index = missive->index + 1 + position;
    entry->term = read_number_up_to(in, missive->term);
    entry->type = read_u8(in);
    entry->records = read_span(in);
    if (entry->type == ENTRY_ROSTER && (position > 0 || in->left > 0 || !is_roster(entry->records)))
        return false;
    return !in->failed && entry->term >= least_term && entry->records.length <= ENTRY_MAX_BYTES &&
           entry->type >= ENTRY_RECORDS && entry->type < ENTRY_TYPE_LIMIT &&
           entry->type != ENTRY_END_OF_SEGMENT;
}

bool missive_decode(struct span bytes, struct missive *missive,
                    struct entry entries[MISSIVE_MAX_ENTRIES])
{
    struct reader in = reader_of(bytes);
    *missive = (struct missive){.entries = entries};
    missive->type = (enum missive_type)read_number_up_to(&in, MISSIVE_TYPE_LIMIT - 1);
    missive->term = read_number_up_to(&in, INT64_MAX);
    missive->index = read_number_up_to(&in, INT64_MAX);
    missive->index_term = read_number_up_to(&in, missive->term);
    missive->mark = read_number_up_to(&in, INT64_MAX);
    missive->flags = (unsigned)read_number_up_to(&in, UINT8_MAX);
    while (missive->type == MISSIVE_APPEND && in.left > 0)
        if (missive->entry_count == MISSIVE_MAX_ENTRIES || !decode_entry(&in, missive))
            return false;
    bool is_answer = missive->type == MISSIVE_APPENDED || missive->type == MISSIVE_VOTE;
    return read_finished(&in) && missive->type >= MISSIVE_APPEND && missive->term > 0 &&
           (is_answer || (missive->index > 0 && missive->index_term > 0));
}
