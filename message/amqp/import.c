/* From AMQP to the MQI. */
#include "base/clock.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "message/amqp/dictionary.h"
#include "message/amqp/mapping.h"
#include "message/convert/charset.h"
#include "message/property/naming.h"
#include "message/property/property.h"

#include <string.h>

static const struct {
    const char *parameter;
    MQLONG ccsid;
} charsets[] = {{"utf-8", CCSID_UTF8}, {"utf8", CCSID_UTF8}, {"us-ascii", CCSID_UTF8},
                {"iso-8859-15", 923},  {"iso-8859-1", 819},  {"windows-1252", 1252},
                {"ibm037", 37},        {"ibm500", 500},      {"ibm1047", 1047}};

static const char *const string_names[BASIC_PROPERTY_COUNT] = {
    [BASIC_CONTENT_TYPE] = "amqp.content_type",
    [BASIC_CONTENT_ENCODING] = "amqp.content_encoding",
    [BASIC_CORRELATION_ID] = "amqp.correlation_id",
    [BASIC_REPLY_TO] = "amqp.reply_to",
    [BASIC_MESSAGE_ID] = "amqp.message_id",
    [BASIC_TYPE] = "amqp.type",
    [BASIC_APP_ID] = "amqp.app_id",
};

bool heading_time_to_live(const struct heading *heading, int64_t *out_ms)
{
    struct span text = heading->values[BASIC_EXPIRATION];
    *out_ms = heading_has(heading, BASIC_EXPIRATION) ? 0 : -1;
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] < '0' || text.bytes[i] > '9' || *out_ms > MAX_TIME_TO_LIVE_MS)
            return false;
        *out_ms = *out_ms * 10 + (text.bytes[i] - '0');
    }
    return *out_ms < 0 || (text.length > 0 && *out_ms <= MAX_TIME_TO_LIVE_MS);
}

static void copy_string(struct span value, char out[SHORT_STRING_BYTES])
{
    if (value.length > 0)
        memcpy(out, value.bytes, value.length);
    out[value.length] = '\0';
}

/* 0 for one that ferry cannot convert. */
static MQLONG ccsid_named(const char *name)
{
    name += *name == '"';
    for (size_t i = 0; i < QM_COUNT(charsets); i++)
        if (strncasecmp(name, charsets[i].parameter, strlen(charsets[i].parameter)) == 0)
            return charset_family_of(charsets[i].ccsid) == CHARSET_UNKNOWN ? 0 : charsets[i].ccsid;
    return 0;
}

/* Clients put either a compression or a character set into content_encoding. */
static void describe_format(const struct heading *heading, MQMD *descriptor)
{
    char type[SHORT_STRING_BYTES], encoding[SHORT_STRING_BYTES];
    copy_string(heading->values[BASIC_CONTENT_TYPE], type);
    copy_string(heading->values[BASIC_CONTENT_ENCODING], encoding);
    const char *charset = strcasestr(type, "charset=");
    MQLONG ccsid = encoding[0] == '\0' ? CCSID_UTF8 : ccsid_named(encoding);
    if (charset != NULL && ccsid != 0)
        ccsid = ccsid_named(charset + strlen("charset="));
    type[strcspn(type, "; ")] = '\0';
    const char *suffix = type + strcspn(type, strchr(type, '+') == NULL ? "/" : "+");
    suffix += *suffix != '\0';
    bool is_text = strncasecmp(type, "text/", strlen("text/")) == 0 ||
                   strcasecmp(suffix, "json") == 0 || strcasecmp(suffix, "xml") == 0;
    if (is_text && ccsid != 0) {
        TEXT_TO_FIELD(descriptor->Format, MQFMT_STRING);
        descriptor->CodedCharSetId = ccsid;
    }
}

static void describe(const struct heading *heading, MQMD *descriptor)
{
    descriptor->CodedCharSetId = CCSID_UTF8;
    descriptor->Persistence = heading_number(heading, BASIC_DELIVERY_MODE) == DELIVERY_PERSISTENT;
    if (heading_has(heading, BASIC_PRIORITY))
        descriptor->Priority =
            (MQLONG)QM_MIN(heading_number(heading, BASIC_PRIORITY), PRIORITY_MAX);
    if (heading_has(heading, BASIC_CONTENT_TYPE))
        describe_format(heading, descriptor);
    if (heading_has(heading, BASIC_CORRELATION_ID))
        id_from_text(heading->values[BASIC_CORRELATION_ID], descriptor->CorrelId);
    if (heading->values[BASIC_REPLY_TO].length == 0)
        return;
    char queue[NAME_BYTES], qmgr[NAME_BYTES];
    address_resolve(heading->values[BASIC_REPLY_TO], queue, qmgr);
    TEXT_TO_FIELD(descriptor->ReplyToQ, queue);
    TEXT_TO_FIELD(descriptor->ReplyToQMgr, qmgr);
    descriptor->MsgType = MQMT_REQUEST;
}

static void add_property(struct writer *out, struct span name, MQLONG type, struct span value)
{
    property_write(out, &(struct property){.name = name,
                                           .type = type,
                                           .support = MQPD_SUPPORT_OPTIONAL,
                                           .context = MQPD_NO_CONTEXT,
                                           .copy_options = MQCOPY_DEFAULT,
                                           .value = value});
}

/* A dot would put it into a folder, where it might clash with another. */
static bool can_name_property(struct span name)
{
    return name.length > 0 && memchr(name.bytes, '.', name.length) == NULL &&
           naming_objection(name) == NULL && span_equal(naming_canonical(name), name);
}

static void add_header(struct writer *out, struct span name, struct datum datum)
{
    static const MQLONG types[UINT8_MAX + 1] = {
        ['t'] = MQTYPE_BOOLEAN, ['b'] = MQTYPE_INT8,    ['B'] = MQTYPE_INT16,
        ['s'] = MQTYPE_INT16,   ['u'] = MQTYPE_INT32,   ['I'] = MQTYPE_INT32,
        ['i'] = MQTYPE_INT64,   ['l'] = MQTYPE_INT64,   ['L'] = MQTYPE_INT64,
        ['T'] = MQTYPE_INT64,   ['f'] = MQTYPE_FLOAT32, ['d'] = MQTYPE_FLOAT64,
        ['V'] = MQTYPE_NULL,    ['S'] = MQTYPE_STRING,  ['x'] = MQTYPE_BYTE_STRING};
    if (types[datum.tag] == 0 || !can_name_property(name))
        return;
    const struct value_type *type = value_type_of(types[datum.tag]);
    uint64_t bits = type->family == FAMILY_REAL ? big_endian_value(datum.bytes)
                                                : (uint64_t)datum_integer(datum);
    uint8_t number[sizeof bits];
    store_u64(number, type->family == FAMILY_BOOLEAN ? bits != 0 : bits);
    add_property(out, name, type->type,
                 type->bytes > 0 ? span_of(number, type->bytes) : datum.bytes);
}

static bool add_properties(const struct heading *heading, struct message *message)
{
    struct writer out = {0};
    struct reader headers = reader_of(heading->values[BASIC_HEADERS]);
    struct span name;
    for (struct datum datum; dictionary_next(&headers, &name, &datum);)
        add_header(&out, name, datum);
    for (enum basic_property which = 0; which < BASIC_PROPERTY_COUNT; which++)
        if (string_names[which] != NULL && heading->values[which].length > 0)
            add_property(&out, span_of_text(string_names[which]), MQTYPE_STRING,
                         heading->values[which]);
    bool is_added = !out.failed && slice_keep(&message->properties, writer_span(&out), NULL);
    writer_free(&out);
    return is_added;
}

bool mapping_attach(struct message *message, const struct heading *heading)
{
    struct writer out = {0};
    struct blob *old = message->heading.blob;
    heading_encode(heading, &out);
    bool is_kept = slice_keep(&message->heading, writer_span(&out), NULL) && !out.failed;
    blob_release(old);
    writer_free(&out);
    return is_kept;
}

struct message *mapping_import(const struct heading *heading, struct span body, struct blob *home)
{
    MQMD descriptor = descriptor_initial();
    describe(heading, &descriptor);
    struct message *message = message_new(&descriptor, body, home);
    if (message == NULL || !mapping_attach(message, heading) || !add_properties(heading, message)) {
        message_release(message);
        return NULL;
    }
    int64_t life_ms = -1;
    if (heading_time_to_live(heading, &life_ms) && life_ms >= 0)
        message->expires_at_ms = clock_wall_ms() + life_ms;
    return message;
}
