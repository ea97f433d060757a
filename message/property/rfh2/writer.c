/* Writes properties as the folders of an MQRFH2, in one pass. Each defined folder is written once.
 * Any other is written again whenever its properties resume, which spares sorting them. */
#include "message/property/rfh2.h"

#include "message/descriptor.h"
#include "message/property/naming.h"
#include "message/property/rfh2/header.h"
#include "message/property/rfh2/markup.h"
#include "message/property/spans.h"
#include "message/property/value.h"

/* A folder that is still open; its name is empty until then. */
struct draft {
    struct span name;
    struct span groups; /* Those that are open, each followed by a dot. */
    struct writer text;
};

static void write_tag(struct writer *out, const char *before, struct span name, const char *after)
{
    write_bytes(out, before, strlen(before));
    write_bytes(out, name.bytes, name.length);
    write_bytes(out, after, strlen(after));
}

/* Up to and including the last dot. */
static struct span groups_of(struct span path)
{
    while (path.length > 0 && path.bytes[path.length - 1] != '.')
        path.length--;
    return path;
}

static void enter_groups(struct draft *draft, struct span wanted)
{
    size_t same = 0;
    while (same < wanted.length && span_at(draft->groups, same) == wanted.bytes[same])
        same++;
    same = groups_of(span_of(wanted.bytes, same)).length;
    while (draft->groups.length > same) {
        struct span inner = span_of(draft->groups.bytes, draft->groups.length - 1);
        draft->groups = groups_of(inner);
        write_tag(&draft->text, "</", span_after(inner, draft->groups.length), ">");
    }
    while (same < wanted.length) {
        struct span group = span_until(span_after(wanted, same), '.');
        write_tag(&draft->text, "<", group, ">");
        same += group.length + 1;
    }
    draft->groups = wanted;
}

static void finish_folder(struct draft *draft, const struct rfh2_header *header, struct writer *out)
{
    if (draft->name.length == 0)
        return;
    enter_groups(draft, span_of_text(""));
    write_tag(&draft->text, "</", draft->name, ">");
    write_bytes(&draft->text, "   ", (4 - draft->text.length % 4) % 4);
    rfh2_folder_write(header, writer_span(&draft->text), out);
    out->failed |= draft->text.failed;
    draft->text.length = draft->name.length = 0;
}

static void write_element(struct draft *draft, struct span path, const struct property *property)
{
    struct writer *out = &draft->text;
    enter_groups(draft, groups_of(path));
    struct span name = span_after(path, draft->groups.length);
    write_tag(out, "<", name, "");
    if (property->type == MQTYPE_NULL)
        write_tag(out, " xsi:nil='", span_of_text("true"), "'");
    else if (property->type != naming_implied_type(property->name))
        write_tag(out, " dt='", span_of_text(value_type_of(property->type)->name), "'");
    markup_write_descriptor(property, out);
    write_u8(out, '>');
    if (property->type == MQTYPE_STRING)
        markup_escape(property->value, out);
    else
        value_format(property->type, property->value, out);
    write_tag(out, "</", name, ">");
}

/* A name that was never validated could otherwise pass for markup. */
static bool is_writable(struct span name)
{
    uint8_t previous = '.';
    for (size_t i = 0; i < name.length; previous = name.bytes[i++])
        if (!markup_allows_in_name(name.bytes[i]) || (name.bytes[i] == '.' && previous == '.'))
            return false;
    return previous != '.';
}

static bool next_writable(struct reader *in, struct property *property)
{
    while (property_read(in, property)) {
        property->name = naming_canonical(property->name);
        if (is_writable(property->name))
            return true;
    }
    return false;
}

static void write_folders(struct span properties, const struct rfh2_header *header,
                          struct writer *out)
{
    struct draft drafts[DEFINED_FOLDER_COUNT + 1] = {0};
    struct writer others = {0};
    struct reader in = reader_of(properties);
    for (struct property property; next_writable(&in, &property);) {
        struct place place = naming_place(property.name);
        size_t index = markup_folder_index(place.folder);
        struct draft *draft = &drafts[index];
        if (!span_equal(draft->name, place.folder)) {
            finish_folder(draft, header, &others);
            draft->name = place.folder;
            write_tag(&draft->text, "<", place.folder,
                      index < DEFINED_FOLDER_COUNT ? ">" : " content='properties'>");
        }
        write_element(draft, place.path, &property);
    }
    for (size_t i = 0; i < QM_COUNT(drafts); i++) {
        finish_folder(&drafts[i], header, i < DEFINED_FOLDER_COUNT ? out : &others);
        writer_free(&drafts[i].text);
    }
    write_bytes(out, others.bytes, others.length);
    out->failed |= others.failed;
    writer_free(&others);
}

static bool extends_ascii(MQLONG ccsid)
{
    static const MQLONG known[] = {MQCCSI_Q_MGR, CCSID_UTF8, 367, 437, 819, 850, 923, 1252};
    for (size_t i = 0; i < QM_COUNT(known); i++)
        if (known[i] == ccsid)
            return true;
    return false;
}

/* The header takes the data's byte order and character set where it can: the program expects them.
 */
static struct rfh2_header start_header(MQMD *descriptor)
{
    struct rfh2_header header = {.sequel = sequel_of(descriptor), .folder_ccsid = CCSID_UTF8};
    MQLONG order = descriptor->Encoding & MQENC_INTEGER_MASK;
    header.is_big_endian = order == MQENC_INTEGER_NORMAL;
    if (!header.is_big_endian && order != MQENC_INTEGER_REVERSED)
        descriptor->Encoding = MQENC_REVERSED;
    if (header.sequel.ccsid == MQCCSI_Q_MGR)
        header.sequel.ccsid = MQCCSI_INHERIT;
    if (!extends_ascii(descriptor->CodedCharSetId))
        descriptor->CodedCharSetId = CCSID_UTF8;
    memcpy(descriptor->Format, MQFMT_RF_HEADER_2, sizeof descriptor->Format);
    return header;
}

void rfh2_present(MQMD *descriptor, struct span *body, struct writer *front, struct span properties)
{
    struct reader in = reader_of(properties);
    if (!next_writable(&in, &(struct property){0}))
        return;
    struct sequel first = sequel_of(descriptor);
    struct rfh2_header header;
    if (sequel_is_rfh2(&first) && rfh2_header_read(*body, first.encoding, &header) == NULL &&
        header.folder_ccsid == CCSID_UTF8)
        *body = span_after(*body, header.length);
    else
        header = start_header(descriptor);
    size_t offset = front->length;
    write_zeros(front, MQRFH_STRUC_LENGTH_FIXED_2);
    write_bytes(front, header.folders.bytes, header.folders.length);
    write_folders(properties, &header, front);
    header.length = front->length - offset;
    rfh2_header_store(&header, front, offset);
}

bool rfh2_is_expected(struct span properties)
{
    struct reader in = reader_of(properties);
    for (struct property property; next_writable(&in, &property);)
        if (markup_folder_index(naming_place(property.name).folder) < EXPECTED_FOLDER_COUNT)
            return true;
    return false;
}
