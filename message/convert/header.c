#include "message/convert/header.h"

#include "base/text.h"
#include "message/convert/charset.h"
#include "message/convert/pcf.h"
#include "message/descriptor.h"
#include "message/layout.h"

#include <string.h>

enum { LONG_BYTES = sizeof(MQLONG), ID_BYTES = sizeof(MQCHAR4) };

/* Every header that has a StrucLength starts as the MQRFH does. */
enum { LENGTH_OFFSET = offsetof(MQRFH, StrucLength) };

struct header_def {
    const char *format;
    const char *id;
    size_t fixed_bytes;
    struct layout layout; /* Its text and bytes after StrucId. All between them is MQLONGs. */
    size_t link_offset;   /* Of Encoding, CodedCharSetId and Format, which adjoin; 0 for none. */
    /* Converts the rest, as far as StrucLength. NULL for a header without that field. */
    void (*convert_tail)(struct conversion *pass, const uint8_t *header, size_t tail_bytes);
    bool shares_representation; /* Its Encoding and CodedCharSetId are reserved. */
};

#define TEXT(type, name) FIELD(type, name, FIELD_TEXT)
#define BYTES(type, name) FIELD(type, name, FIELD_BYTES)

static const struct field format_only[] = {TEXT(MQRFH, Format)};

static const struct field dead_letter_fields[] = {
    TEXT(MQDLH, DestQName),   TEXT(MQDLH, DestQMgrName), TEXT(MQDLH, Format),
    TEXT(MQDLH, PutApplName), TEXT(MQDLH, PutDate),      TEXT(MQDLH, PutTime),
};

static const struct field transmission_fields[] = {
    TEXT(MQXQH, RemoteQName),
    TEXT(MQXQH, RemoteQMgrName),
    TEXT(MQXQH, MsgDesc.StrucId),
    TEXT(MQXQH, MsgDesc.Format),
    BYTES(MQXQH, MsgDesc.MsgId),
    BYTES(MQXQH, MsgDesc.CorrelId),
    TEXT(MQXQH, MsgDesc.ReplyToQ),
    TEXT(MQXQH, MsgDesc.ReplyToQMgr),
    TEXT(MQXQH, MsgDesc.UserIdentifier),
    BYTES(MQXQH, MsgDesc.AccountingToken),
    TEXT(MQXQH, MsgDesc.ApplIdentityData),
    TEXT(MQXQH, MsgDesc.PutApplName),
    TEXT(MQXQH, MsgDesc.PutDate),
    TEXT(MQXQH, MsgDesc.PutTime),
    TEXT(MQXQH, MsgDesc.ApplOriginData),
};

static const struct field extension_fields[] = {TEXT(MQMDE, Format), BYTES(MQMDE, GroupId)};

static const struct field trigger_fields[] = {
    TEXT(MQTM, QName),  TEXT(MQTM, ProcessName), TEXT(MQTM, TriggerData),
    TEXT(MQTM, ApplId), TEXT(MQTM, EnvData),     TEXT(MQTM, UserData),
};

static const struct field cics_fields[] = {
    TEXT(MQCIH, Format),        BYTES(MQCIH, Facility),     TEXT(MQCIH, Function),
    TEXT(MQCIH, AbendCode),     TEXT(MQCIH, Authenticator), TEXT(MQCIH, Reserved1),
    TEXT(MQCIH, ReplyToFormat), TEXT(MQCIH, RemoteSysId),   TEXT(MQCIH, RemoteTransId),
    TEXT(MQCIH, TransactionId), TEXT(MQCIH, FacilityLike),  TEXT(MQCIH, AttentionId),
    TEXT(MQCIH, StartCode),     TEXT(MQCIH, CancelCode),    TEXT(MQCIH, NextTransactionId),
    TEXT(MQCIH, Reserved2),     TEXT(MQCIH, Reserved3),
};

static const struct field ims_fields[] = {
    TEXT(MQIIH, Format),        TEXT(MQIIH, LTermOverride), TEXT(MQIIH, MFSMapName),
    TEXT(MQIIH, ReplyToFormat), TEXT(MQIIH, Authenticator), BYTES(MQIIH, TranInstanceId),
    TEXT(MQIIH, TranState),     TEXT(MQIIH, CommitMode),    TEXT(MQIIH, SecurityScope),
    TEXT(MQIIH, Reserved),
};

static const struct field work_fields[] = {
    TEXT(MQWIH, Format),    TEXT(MQWIH, ServiceName), TEXT(MQWIH, ServiceStep),
    BYTES(MQWIH, MsgToken), TEXT(MQWIH, Reserved),
};

/* Later versions of these headers add only MQLONGs. */
static void convert_longs(struct conversion *pass, const uint8_t *header, size_t tail_bytes)
{
    (void)header;
    conversion_integers(pass, tail_bytes / LONG_BYTES, LONG_BYTES);
    conversion_copy(pass, tail_bytes % LONG_BYTES);
}

static void convert_name_value_string(struct conversion *pass, const uint8_t *header,
                                      size_t tail_bytes)
{
    (void)header;
    size_t start = pass->out->length;
    struct span text = conversion_take(pass, tail_bytes);
    text.length = strnlen((const char *)text.bytes, text.length);
    conversion_write_text(pass, text, pass->from.ccsid);
    if (!conversion_goes_on(pass))
        return;
    size_t length = QM_MAX(pass->out->length - start, tail_bytes);
    size_t end = start + (length + LONG_BYTES - 1) / LONG_BYTES * LONG_BYTES;
    if (text.length < tail_bytes)
        write_zeros(pass->out, end - pass->out->length);
    else
        conversion_pad(pass, end);
}

/* The folders stay in NameValueCCSID, but UTF-16 must keep to the header's byte order. */
static void convert_folders(struct conversion *pass, const uint8_t *header, size_t tail_bytes)
{
    MQLONG ccsid = conversion_long_at(pass, header + offsetof(MQRFH2, NameValueCCSID));
    bool is_utf16 = charset_family_of(ccsid) == CHARSET_UTF16;
    if (!is_utf16 && ccsid != CCSID_UTF8)
        conversion_fail(pass, MQRC_SOURCE_CCSID_ERROR,
                        "the MQRFH2's NameValueCCSID, %d, is neither UTF-8 nor UTF-16", ccsid);
    while (tail_bytes >= LONG_BYTES) {
        size_t length = (uint32_t)conversion_long(pass);
        tail_bytes -= LONG_BYTES;
        if (!conversion_require(pass, length <= tail_bytes, "a folder runs past StrucLength"))
            return;
        size_t units = is_utf16 ? length / 2 : 0;
        conversion_integers(pass, units, 2);
        conversion_copy(pass, length - 2 * units);
        tail_bytes -= length;
    }
    conversion_copy(pass, tail_bytes);
}

static void convert_object_record(struct conversion *pass, MQLONG present)
{
    (void)present;
    conversion_field(pass, MQ_Q_NAME_LENGTH);
    conversion_field(pass, MQ_Q_MGR_NAME_LENGTH);
}

static void convert_put_record(struct conversion *pass, MQLONG present)
{
    conversion_copy(pass, present & MQPMRF_MSG_ID ? MQ_MSG_ID_LENGTH : 0);
    conversion_copy(pass, present & MQPMRF_CORREL_ID ? MQ_CORREL_ID_LENGTH : 0);
    conversion_copy(pass, present & MQPMRF_GROUP_ID ? MQ_GROUP_ID_LENGTH : 0);
    conversion_integers(pass, present & MQPMRF_FEEDBACK ? 1 : 0, LONG_BYTES);
    conversion_copy(pass, present & MQPMRF_ACCOUNTING_TOKEN ? MQ_ACCOUNTING_TOKEN_LENGTH : 0);
}

/* Copies up to an offset in the header, which must not have been passed. */
static void copy_up_to(struct conversion *pass, const uint8_t *header, size_t offset)
{
    size_t used = (size_t)(pass->in.next - header);
    if (conversion_require(pass, used <= offset, "its records overlap or run past StrucLength"))
        conversion_copy(pass, offset - used);
}

static void convert_records(struct conversion *pass, const uint8_t *header, size_t tail_bytes)
{
    const MQLONG known = MQPMRF_MSG_ID | MQPMRF_CORREL_ID | MQPMRF_GROUP_ID | MQPMRF_FEEDBACK |
                         MQPMRF_ACCOUNTING_TOKEN;
    MQLONG present = conversion_long_at(pass, header + offsetof(MQDH, PutMsgRecFields)) & known;
    MQLONG count = conversion_long_at(pass, header + offsetof(MQDH, RecsPresent));
    struct {
        uint32_t offset;
        void (*convert)(struct conversion *pass, MQLONG present);
    } arrays[] = {
        {conversion_long_at(pass, header + offsetof(MQDH, ObjectRecOffset)), convert_object_record},
        {present == 0 ? 0 : conversion_long_at(pass, header + offsetof(MQDH, PutMsgRecOffset)),
         convert_put_record},
    };
    size_t first = arrays[1].offset < arrays[0].offset; /* Either may come first. */
    for (size_t i = 0; i < QM_COUNT(arrays); i++) {
        if (arrays[i ^ first].offset == 0)
            continue;
        copy_up_to(pass, header, arrays[i ^ first].offset);
        for (MQLONG record = 0; record < count && conversion_goes_on(pass); record++)
            arrays[i ^ first].convert(pass, present);
    }
    copy_up_to(pass, header, sizeof(MQDH) + tail_bytes);
}

static void convert_embedded_pcf(struct conversion *pass, const uint8_t *header, size_t tail_bytes)
{
    pcf_convert(pass);
    copy_up_to(pass, header, sizeof(MQRFH) + tail_bytes);
}

#define LINK(type) offsetof(type, Encoding)

static const struct header_def header_defs[] = {
    {"MQDEAD", "DLH", sizeof(MQDLH), LAYOUT(dead_letter_fields), LINK(MQDLH), NULL, false},
    {"MQXMIT", "XQH", sizeof(MQXQH), LAYOUT(transmission_fields), offsetof(MQXQH, MsgDesc.Encoding),
     NULL, false},
    {"MQTRIG", "TM", sizeof(MQTM), LAYOUT(trigger_fields), 0, NULL, false},
    {"MQHMDE", "MDE", sizeof(MQMDE), LAYOUT(extension_fields), LINK(MQMDE), convert_longs, false},
    {"MQHRF", "RFH", sizeof(MQRFH), LAYOUT(format_only), LINK(MQRFH), convert_name_value_string,
     false},
    {"MQHRF2", "RFH", sizeof(MQRFH2), LAYOUT(format_only), LINK(MQRFH2), convert_folders, false},
    {"MQHDIST", "DH", sizeof(MQDH), LAYOUT(format_only), LINK(MQDH), convert_records, false},
    {"MQHEPCF", "EPH", sizeof(MQRFH), LAYOUT(format_only), LINK(MQRFH), convert_embedded_pcf,
     false},
    {"MQHWIH", "WIH", sizeof(MQWIH), LAYOUT(work_fields), LINK(MQWIH), convert_longs, false},
    {"MQCICS", "CIH", MQCIH_LENGTH_1, LAYOUT(cics_fields), LINK(MQCIH), convert_longs, true},
    {"MQIMS", "IIH", sizeof(MQIIH), LAYOUT(ims_fields), LINK(MQIIH), convert_longs, true},
};

const struct header_def *header_find(const char *format)
{
    for (size_t i = 0; i < QM_COUNT(header_defs); i++)
        if (text_equal(header_defs[i].format, format))
            return &header_defs[i];
    return NULL;
}

/* A header's fields have room for one byte a character, which rules out UTF-16. */
static bool require_narrow_characters(struct conversion *pass)
{
    if (charset_family_of(pass->from.ccsid) == CHARSET_UTF16)
        conversion_fail(pass, MQRC_SOURCE_CCSID_ERROR, "format %s cannot be in UTF-16",
                        pass->format);
    if (charset_family_of(pass->to.ccsid) == CHARSET_UTF16)
        conversion_fail(pass, MQRC_TARGET_CCSID_ERROR, "format %s cannot be converted to UTF-16",
                        pass->format);
    return conversion_goes_on(pass);
}

/* Reads a StrucId or a Format into `name`, which has room for a NUL as well. */
static void read_name(const struct conversion *pass, const uint8_t *field, size_t width, char *name)
{
    struct span text = span_of(field, strnlen((const char *)field, width));
    struct writer decoded = {0};
    /* Names are letters and digits, which all of a family's sets code alike. */
    struct representation from = {
        .ccsid = charset_family_of(pass->from.ccsid) == CHARSET_EBCDIC ? 500 : 819};
    if (charset_convert(text, from, (struct representation){.ccsid = 819}, false, &decoded) ==
        MQRC_NONE)
        text_from_field(name, width + 1, writer_text(&decoded), decoded.length);
    else
        text_copy(name, width + 1, "?");
    text_make_printable(name);
    writer_free(&decoded);
}

static void convert_fixed_part(struct conversion *pass, const struct header_def *def)
{
    const uint8_t *header = pass->in.next;
    char id[ID_BYTES + 1] = "";
    conversion_field(pass, ID_BYTES);
    if (conversion_goes_on(pass))
        read_name(pass, header, ID_BYTES, id);
    conversion_require(pass, text_equal(id, def->id), "its StrucId is wrong");
    size_t offset = ID_BYTES;
    for (size_t i = 0; i < def->layout.count; i++) {
        const struct field *field = &def->layout.fields[i];
        conversion_integers(pass, (field->offset - offset) / LONG_BYTES, LONG_BYTES);
        if (field->kind == FIELD_TEXT)
            conversion_field(pass, field->bytes);
        else
            conversion_copy(pass, field->bytes);
        offset = field->offset + field->bytes;
    }
    conversion_integers(pass, (def->fixed_bytes - offset) / LONG_BYTES, LONG_BYTES);
}

static void follow_link(struct conversion *pass, const struct header_def *def, const uint8_t *link)
{
    read_name(pass, link + 2 * LONG_BYTES, MQ_FORMAT_LENGTH, pass->format);
    if (def->shares_representation)
        return;
    struct representation next = {conversion_long_at(pass, link),
                                  conversion_long_at(pass, link + LONG_BYTES)};
    if (next.ccsid == MQCCSI_INHERIT || next.ccsid == MQCCSI_UNDEFINED)
        next.ccsid = pass->from.ccsid;
    pass->from = next;
}

size_t header_convert(struct conversion *pass, const struct header_def *def)
{
    const uint8_t *header = pass->in.next;
    size_t start = pass->out->length;
    if (require_narrow_characters(pass) && conversion_require_byte_orders(pass))
        convert_fixed_part(pass, def);
    if (def->convert_tail != NULL && conversion_goes_on(pass)) {
        MQLONG length = conversion_long_at(pass, header + LENGTH_OFFSET);
        if (conversion_require(pass, length >= (MQLONG)def->fixed_bytes,
                               "StrucLength is too small"))
            def->convert_tail(pass, header, (size_t)length - def->fixed_bytes);
        if (conversion_goes_on(pass))
            conversion_amend(pass, start + LENGTH_OFFSET, LONG_BYTES, pass->out->length - start);
    }
    if (!conversion_goes_on(pass))
        return 0;
    if (def->link_offset == 0) {
        pass->format[0] = '\0';
        return 0;
    }
    follow_link(pass, def, header + def->link_offset);
    return def->shares_representation ? 0 : start + def->link_offset;
}
