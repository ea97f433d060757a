/* Takes the properties out of a chain of MQRFH2s, and links up what remains of it. */
#include "message/property/rfh2.h"

#include "base/unicode.h"
#include "message/descriptor.h"
#include "message/property/rfh2/folder.h"
#include "message/property/rfh2/header.h"
#include "message/property/spans.h"

struct chain {
    struct span rest;
    struct sequel next;      /* Describes `rest`. */
    struct sequel first;     /* For the descriptor. */
    struct rfh2_header kept; /* The last one in `front`; its length is 0 until there is one. */
    size_t kept_offset;
    size_t absorbed_folders;
    struct writer *front, *properties;
    struct writer decoded;
};

static bool is_utf16(MQLONG ccsid)
{
    return ccsid == 1200 || ccsid == 13488 || ccsid == 17584;
}

static uint32_t read_unit(struct reader *in, bool is_big_endian)
{
    uint16_t unit = read_u16(in);
    return is_big_endian ? __builtin_bswap16(unit) : unit;
}

/* Half a surrogate pair becomes the replacement character. */
static void decode_utf16(struct span text, bool is_big_endian, struct writer *out)
{
    for (struct reader in = reader_of(text); in.left >= 2;) {
        uint32_t character = read_unit(&in, is_big_endian);
        if ((character & 0xf800) == 0xd800) {
            struct reader ahead = in;
            uint32_t low = read_unit(&ahead, is_big_endian);
            bool is_pair = character < 0xdc00 && (low & 0xfc00) == 0xdc00;
            character = is_pair ? 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff)) : 0xfffd;
            if (is_pair)
                in = ahead;
        }
        if (character != 0xfeff || out->length > 0)
            utf8_write(out, character);
    }
}

/* A NUL ends a folder early. */
static struct span folder_text(struct chain *chain, const struct rfh2_header *header,
                               struct span folder)
{
    if (is_utf16(header->folder_ccsid)) {
        chain->decoded.length = 0;
        decode_utf16(folder, header->is_big_endian, &chain->decoded);
        folder = writer_span(&chain->decoded);
    }
    return span_until(folder, '\0');
}

static MQLONG sort_folders(struct chain *chain, const struct rfh2_header *header,
                           struct fault *fault)
{
    MQLONG reason = MQRC_NONE;
    struct reader in = reader_of(header->folders);
    for (struct span folder; reason == MQRC_NONE && rfh2_folder_next(header, &in, &folder);) {
        struct span text = folder_text(chain, header, folder);
        if (folder_holds_properties(text)) {
            chain->absorbed_folders++;
            reason = folder_read(text, chain->properties, fault);
        } else {
            rfh2_folder_write(header, folder, chain->front);
        }
    }
    return reason;
}

/* Makes whatever preceded a header that has gone describe what followed it. */
static void bridge(struct chain *chain)
{
    if (chain->kept.length == 0) {
        chain->first = chain->next;
    } else {
        chain->kept.sequel = chain->next;
        rfh2_header_store(&chain->kept, chain->front, chain->kept_offset);
    }
}

static MQLONG absorb_header(struct chain *chain, struct fault *fault)
{
    struct rfh2_header header;
    const char *objection = rfh2_header_read(chain->rest, chain->next.encoding, &header);
    if (objection == NULL && header.folders.length > 0 && header.folder_ccsid != CCSID_UTF8 &&
        !is_utf16(header.folder_ccsid))
        objection = "its NameValueCCSID is not 1208, 1200, 13488 or 17584";
    if (objection != NULL) {
        fault_set(fault, QM_INVALID, "the MQRFH2 is not valid: %s", objection);
        return MQRC_RFH_ERROR;
    }
    size_t offset = chain->front->length, absorbed_before = chain->absorbed_folders;
    write_zeros(chain->front, MQRFH_STRUC_LENGTH_FIXED_2);
    MQLONG reason = sort_folders(chain, &header, fault);
    MQLONG own_ccsid = chain->next.ccsid;
    chain->rest = span_after(chain->rest, header.length);
    chain->next = header.sequel;
    if (chain->next.ccsid == MQCCSI_INHERIT || chain->next.ccsid == MQCCSI_Q_MGR)
        chain->next.ccsid = own_ccsid;
    header.length = chain->front->length - offset;
    if (header.length == MQRFH_STRUC_LENGTH_FIXED_2 && chain->absorbed_folders > absorbed_before) {
        chain->front->length = offset;
        bridge(chain);
    } else {
        rfh2_header_store(&header, chain->front, offset);
        chain->kept = header;
        chain->kept_offset = offset;
    }
    return reason;
}

MQLONG rfh2_absorb(MQMD *descriptor, struct span *body, struct writer *front,
                   struct writer *properties, struct fault *fault)
{
    struct chain chain = {.rest = *body, .front = front, .properties = properties};
    chain.first = chain.next = sequel_of(descriptor);
    size_t front_length = front->length, properties_length = properties->length;
    MQLONG reason = MQRC_NONE;
    while (reason == MQRC_NONE && sequel_is_rfh2(&chain.next))
        reason = absorb_header(&chain, fault);
    if (front->failed || chain.decoded.failed) {
        reason = MQRC_STORAGE_NOT_AVAILABLE;
        fault_set(fault, QM_NO_MEMORY, "there is no memory for the MQRFH2");
    }
    writer_free(&chain.decoded);
    if (reason != MQRC_NONE || chain.absorbed_folders == 0) {
        front->length = front_length;
        properties->length = properties_length;
        return reason;
    }
    sequel_apply(&chain.first, descriptor);
    *body = chain.rest;
    return MQRC_NONE;
}
