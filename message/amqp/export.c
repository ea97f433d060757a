/* From the MQI to AMQP. */
#include "base/clock.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "message/amqp/dictionary.h"
#include "message/amqp/mapping.h"
#include "message/convert/convert.h"
#include "message/layout.h"
#include "message/property/property.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* What has no property of its own in AMQP. Each is sent unless it has its initial value. */
static const struct {
    const char *header;
    struct field field;
} extra_fields[] = {
    {"x-mq-msg-type", FIELD(MQMD, MsgType, FIELD_LONG)},
    {"x-mq-report", FIELD(MQMD, Report, FIELD_LONG)},
    {"x-mq-feedback", FIELD(MQMD, Feedback, FIELD_LONG)},
    {"x-mq-format", FIELD(MQMD, Format, FIELD_TEXT)},
    {"x-mq-encoding", FIELD(MQMD, Encoding, FIELD_LONG)},
    {"x-mq-ccsid", FIELD(MQMD, CodedCharSetId, FIELD_LONG)},
    {"x-mq-correl-id", FIELD(MQMD, CorrelId, FIELD_BYTES)},
    {"x-mq-user", FIELD(MQMD, UserIdentifier, FIELD_TEXT)},
    {"x-mq-appl-identity-data", FIELD(MQMD, ApplIdentityData, FIELD_TEXT)},
    {"x-mq-appl-origin-data", FIELD(MQMD, ApplOriginData, FIELD_TEXT)},
    {"x-mq-group-id", FIELD(MQMD, GroupId, FIELD_BYTES)},
    {"x-mq-msg-seq-number", FIELD(MQMD, MsgSeqNumber, FIELD_LONG)},
    {"x-mq-offset", FIELD(MQMD, Offset, FIELD_LONG)},
    {"x-mq-msg-flags", FIELD(MQMD, MsgFlags, FIELD_LONG)},
};

/* One that the message's own heading, its descriptor or its whereabouts are made into. */
struct source {
    const struct message *message;
    const struct whereabouts *where;
    MQMD descriptor; /* Of the body as it is sent. */
    struct heading kept;
};

/* Python's clients fail on text that is not UTF-8. */
static void write_field(struct writer *out, const char *field, size_t bytes)
{
    char text[NAME_BYTES];
    text_from_field(text, sizeof text, field, bytes);
    text_make_printable(text);
    write_bytes(out, text, strlen(text));
}

static void add_extra_field(const MQMD *descriptor, size_t position, struct writer *out)
{
    static const MQMD initial = {MQMD_DEFAULT};
    const char *header = extra_fields[position].header;
    struct field field = extra_fields[position].field;
    const char *value = (const char *)descriptor + field.offset;
    if (field.kind == FIELD_TEXT
            ? text_field_length(value, field.bytes) == 0
            : memcmp(value, (const char *)&initial + field.offset, field.bytes) == 0)
        return;
    if (field.kind == FIELD_LONG) {
        uint32_t number;
        memcpy(&number, value, sizeof number);
        dictionary_add_number(out, span_of_text(header), 'I', number);
        return;
    }
    size_t start = dictionary_begin(out, header, 'S');
    if (field.kind == FIELD_TEXT)
        write_field(out, value, field.bytes);
    else
        id_write_text((const MQBYTE *)value, out);
    write_count_now(out, start);
}

/* Only with tags that every client reads alike, where there is a choice. */
static void add_property(const struct property *property, struct writer *out)
{
    const struct value_type *type = value_type_of(property->type);
    bool is_wide = type->bytes == sizeof(uint64_t);
    const uint8_t tags[] = {[FAMILY_NULL] = 'V',
                            [FAMILY_BOOLEAN] = 't',
                            [FAMILY_INTEGER] = is_wide ? 'l' : 'I',
                            [FAMILY_REAL] = is_wide ? 'd' : 'f',
                            [FAMILY_STRING] = 'S',
                            [FAMILY_BYTES] = 'x'};
    if (type->bytes == 0) {
        dictionary_add(out, property->name, (struct datum){tags[type->family], property->value});
        return;
    }
    uint64_t bits = (uint64_t)value_integer(property->value);
    dictionary_add_number(out, property->name, tags[type->family],
                          type->family == FAMILY_BOOLEAN ? bits != 0 : bits);
}

static void write_headers(const struct source *source, struct writer *out)
{
    struct reader in = reader_of(source->message->properties.span);
    for (struct property property; property_read(&in, &property);)
        if (property.name.length <= SHORT_STRING_LENGTH)
            add_property(&property, out);
    for (size_t i = 0; i < QM_COUNT(extra_fields); i++)
        add_extra_field(&source->descriptor, i, out);
}

static bool is_utf8_text(const MQMD *descriptor)
{
    return descriptor_has_format(descriptor, MQFMT_STRING) &&
           descriptor->CodedCharSetId == CCSID_UTF8;
}

static void write_content_type(const struct source *source, struct writer *out)
{
    write_format(out,
                 is_utf8_text(&source->descriptor) ? "text/plain" : "application/octet-stream");
}

static void write_delivery_mode(const struct source *source, struct writer *out)
{
    write_u8(out,
             message_is_persistent(source->message) ? DELIVERY_PERSISTENT : DELIVERY_TRANSIENT);
}

static void write_priority(const struct source *source, struct writer *out)
{
    write_u8(out, (uint8_t)QM_MIN(source->descriptor.Priority, UINT8_MAX));
}

/* An AMQP server echoes the correlation id, and an MQI client awaits its request's MsgId. */
static void write_correlation_id(const struct source *source, struct writer *out)
{
    const MQMD *descriptor = &source->descriptor;
    struct span original = source->kept.values[BASIC_CORRELATION_ID];
    bool is_request = text_field_length(descriptor->ReplyToQ, NAME_LENGTH) > 0 &&
                      descriptor->MsgType != MQMT_REPLY && descriptor->MsgType != MQMT_REPORT;
    if (original.length > 0)
        write_bytes(out, original.bytes, original.length);
    else if (is_request && !(descriptor->Report & MQRO_PASS_CORREL_ID))
        id_write_hexadecimal(descriptor->MsgId, out);
    else
        id_write_text(descriptor->CorrelId, out);
}

static void write_reply_to(const struct source *source, struct writer *out)
{
    char queue[NAME_BYTES], qmgr[NAME_BYTES];
    TEXT_FROM_FIELD(queue, source->descriptor.ReplyToQ);
    TEXT_FROM_FIELD(qmgr, source->descriptor.ReplyToQMgr);
    if (!queue_name_is_valid(queue))
        return;
    if (name_is_valid(qmgr, NAME_LENGTH) && !text_equal(qmgr, source->where->qmgr))
        write_format(out, REMOTE_PREFIX "%s:%s", qmgr, queue);
    else
        write_format(out, "%s",
                     source->where->reply_to[0] == '\0' ? queue : source->where->reply_to);
}

static void write_expiration(const struct source *source, struct writer *out)
{
    int64_t at_ms = source->message->expires_at_ms;
    if (at_ms != 0)
        write_format(out, "%" PRId64, QM_MAX(at_ms - clock_wall_ms(), 1));
}

static void write_message_id(const struct source *source, struct writer *out)
{
    id_write_hexadecimal(source->descriptor.MsgId, out);
}

static void write_timestamp(const struct source *source, struct writer *out)
{
    char text[32];
    struct tm parts = {0};
    snprintf(text, sizeof text, "%.8s %.6s", source->descriptor.PutDate,
             source->descriptor.PutTime);
    if (strptime(text, "%Y%m%d %H%M%S", &parts) != NULL && parts.tm_year >= 70)
        write_big_endian(out, (uint64_t)timegm(&parts), sizeof(uint64_t));
}

static void write_app_id(const struct source *source, struct writer *out)
{
    write_field(out, source->descriptor.PutApplName, sizeof source->descriptor.PutApplName);
}

/* One that writes nothing leaves its property absent. user_id always is, as a consumer that
 * published the message again would be refused for it. */
static void (*const writers[BASIC_PROPERTY_COUNT])(const struct source *, struct writer *) = {
    [BASIC_CONTENT_TYPE] = write_content_type,     [BASIC_HEADERS] = write_headers,
    [BASIC_DELIVERY_MODE] = write_delivery_mode,   [BASIC_PRIORITY] = write_priority,
    [BASIC_CORRELATION_ID] = write_correlation_id, [BASIC_REPLY_TO] = write_reply_to,
    [BASIC_EXPIRATION] = write_expiration,         [BASIC_MESSAGE_ID] = write_message_id,
    [BASIC_TIMESTAMP] = write_timestamp,           [BASIC_APP_ID] = write_app_id,
};

static void make_up_properties(const struct source *source, struct rendition *out)
{
    size_t ends[BASIC_PROPERTY_COUNT];
    for (enum basic_property which = 0; which < BASIC_PROPERTY_COUNT; which++) {
        if (writers[which] != NULL)
            writers[which](source, &out->storage);
        ends[which] = out->storage.length;
    }
    size_t start = 0;
    for (enum basic_property which = 0; which < BASIC_PROPERTY_COUNT; start = ends[which++])
        if (ends[which] > start)
            heading_set(&out->heading, which,
                        span_of(out->storage.bytes + start, ends[which] - start));
}

/* Text that cannot be converted goes as it is, and its headers say what it is. */
static void convert_body(struct source *source, struct rendition *out)
{
    MQMD *descriptor = &source->descriptor;
    if (!descriptor_has_format(descriptor, MQFMT_STRING) || is_utf8_text(descriptor))
        return;
    struct writer text = {0};
    struct slice kept;
    if (convert_text(out->body.span,
                     (struct representation){descriptor->Encoding, descriptor->CodedCharSetId},
                     (struct representation){MQENC_NATIVE, CCSID_UTF8}, &text) == MQRC_NONE &&
        !text.failed && slice_keep(&kept, writer_span(&text), NULL)) {
        out->body = kept;
        out->converted = kept.blob;
        descriptor->CodedCharSetId = CCSID_UTF8;
    }
    writer_free(&text);
}

bool mapping_export(const struct message *message, const struct whereabouts *where,
                    struct rendition *out)
{
    out->body = message->body;
    out->storage = (struct writer){0};
    out->converted = NULL;
    heading_decode(message->heading.span, &out->heading);
    if (out->heading.is_whole)
        return true;
    struct source source = {message, where, message->descriptor, out->heading};
    out->heading = (struct heading){.is_whole = true,
                                    .exchange = source.kept.exchange,
                                    .routing_key = source.kept.exchange.length > 0
                                                       ? source.kept.routing_key
                                                       : span_of_text(where->queue)};
    convert_body(&source, out);
    make_up_properties(&source, out);
    return !out->storage.failed;
}

void rendition_free(struct rendition *rendition)
{
    writer_free(&rendition->storage);
    blob_release(rendition->converted);
}
