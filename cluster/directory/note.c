#include "cluster/directory/note.h"

#include "mta/liaison.h"

void note_begin(const struct note *note, struct writer *out)
{
    write_u8(out, NOTE_VERSION);
    write_u8(out, (uint8_t)note->type);
    write_text(out, note->cluster);
    write_text(out, note->member);
    write_number(out, note->from);
    write_number(out, note->to);
}

void note_add(struct writer *out, struct item item)
{
    write_u8(out, item.kind);
    write_span(out, item.name);
    write_number(out, item.number);
    write_span(out, item.body);
}

bool note_next(struct reader *items, struct item *item)
{
    if (items->left == 0)
        return false;
    item->kind = read_u8(items);
    item->name = read_span(items);
    item->number = read_number(items);
    item->body = read_span(items);
    return !items->failed;
}

static bool is_name_or_blank(const char *text)
{
    return text[0] == '\0' || name_is_valid(text, NAME_LENGTH);
}

qm_status note_decode(struct span bytes, struct note *note, struct fault *fault)
{
    struct reader in = reader_of(bytes);
    uint8_t version = read_u8(&in);
    if (version > NOTE_VERSION)
        return fault_set(fault, QM_TOO_NEW, "version %u of the cluster's notes is newer than %d",
                         version, NOTE_VERSION);
    if (bytes.length > NOTE_MAX_BYTES)
        return fault_set(fault, QM_TOO_BIG, "a note may have %zu bytes", NOTE_MAX_BYTES);
    *note = (struct note){.type = (enum note_type)read_number_up_to(&in, NOTE_TYPE_COUNT - 1),
                          .bytes = bytes};
    READ_TEXT(&in, note->cluster);
    READ_TEXT(&in, note->member);
    note->from = read_number_up_to(&in, INT64_MAX);
    note->to = read_number_up_to(&in, INT64_MAX);
    note->items = in;
    for (struct item item; note_next(&in, &item);)
        continue;
    if (!read_finished(&in) || !is_name_or_blank(note->cluster) || !is_name_or_blank(note->member))
        return fault_set(fault, QM_MALFORMED, "a note is malformed");
    return QM_OK;
}
