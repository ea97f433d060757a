#include "message/json/headers.h"

#include "base/text.h"
#include "message/amqp/heading.h"
#include "message/convert/convert.h"
#include "message/json/form.h"
#include "message/json/values.h"

#include <string.h>

enum { MAX_HEADERS = 16, MAX_FOLDERS = 64 };

#define NUMBER(type, name) NAMED_FIELD(type, name, FIELD_LONG)
#define TEXT(type, name) NAMED_FIELD(type, name, FIELD_TEXT)
#define FIELDS(array) array, QM_COUNT(array)

static const struct named_field dead_letter_fields[] = {
    NUMBER(MQDLH, Reason),      TEXT(MQDLH, DestQName),        TEXT(MQDLH, DestQMgrName),
    NUMBER(MQDLH, Encoding),    NUMBER(MQDLH, CodedCharSetId), TEXT(MQDLH, Format),
    NUMBER(MQDLH, PutApplType), TEXT(MQDLH, PutApplName),      TEXT(MQDLH, PutDate),
    TEXT(MQDLH, PutTime),
};

static const struct named_field transmission_fields[] = {
    TEXT(MQXQH, RemoteQName), TEXT(MQXQH, RemoteQMgrName), TEXT(MQXQH, MsgDesc.Format)};

static const struct named_field trigger_fields[] = {
    TEXT(MQTM, QName),  TEXT(MQTM, ProcessName), TEXT(MQTM, TriggerData), NUMBER(MQTM, ApplType),
    TEXT(MQTM, ApplId), TEXT(MQTM, EnvData),     TEXT(MQTM, UserData),
};

/* Every other header starts as the MQRFH does. */
static const struct named_field common_fields[] = {
    NUMBER(MQRFH, Version),        NUMBER(MQRFH, StrucLength), NUMBER(MQRFH, Encoding),
    NUMBER(MQRFH, CodedCharSetId), TEXT(MQRFH, Format),        NUMBER(MQRFH, Flags),
};

static void add_name_values(struct span header, json_t *fields)
{
    const char *text = (const char *)header.bytes + sizeof(MQRFH);
    size_t length = text_field_length(text, header.length - sizeof(MQRFH));
    json_object_set_new(fields, "NameValueString", bytes_to_json(span_of(text, length)));
}

static void add_folders(struct span header, json_t *fields)
{
    struct reader in = reader_of(header);
    json_t *folders = json_array();
    read_take(&in, sizeof(MQRFH2));
    while (in.left > 0 && !in.failed && json_array_size(folders) < MAX_FOLDERS) {
        size_t length = read_u32(&in);
        const char *text = (const char *)read_take(&in, length);
        if (!in.failed)
            json_array_append_new(folders,
                                  bytes_to_json(span_of(text, text_field_length(text, length))));
    }
    json_object_set_new(fields, "NameValueData", folders);
}

static const struct header_view {
    const char *format, *name;
    const struct named_field *fields;
    size_t field_count;
    void (*add_tail)(struct span header, json_t *fields);
} views[] = {
    {MQFMT_DEAD_LETTER_HEADER, "MQDLH", FIELDS(dead_letter_fields), NULL},
    {MQFMT_XMIT_Q_HEADER, "MQXQH", FIELDS(transmission_fields), NULL},
    {MQFMT_TRIGGER, "MQTM", FIELDS(trigger_fields), NULL},
    {MQFMT_RF_HEADER_1, "MQRFH", FIELDS(common_fields), add_name_values},
    {MQFMT_RF_HEADER_2, "MQRFH2", FIELDS(common_fields), add_folders},
    {MQFMT_MD_EXTENSION, "MQMDE", FIELDS(common_fields), NULL},
    {MQFMT_DIST_HEADER, "MQDH", FIELDS(common_fields), NULL},
    {MQFMT_EMBEDDED_PCF, "MQEPH", FIELDS(common_fields), NULL},
    {MQFMT_WORK_INFO_HEADER, "MQWIH", FIELDS(common_fields), NULL},
    {MQFMT_CICS, "MQCIH", FIELDS(common_fields), NULL},
    {MQFMT_IMS, "MQIIH", FIELDS(common_fields), NULL},
};

static json_t *header_of(const char *name, json_t *fields)
{
    return json_pack("{ss so}", "name", name, "fields", fields);
}

static json_t *take_header(MQMD *descriptor, struct span *data)
{
    const struct header_view *view = views;
    while (view < views + QM_COUNT(views) && !descriptor_has_format(descriptor, view->format))
        view++;
    struct writer native = {0};
    json_t *header = NULL;
    if (view < views + QM_COUNT(views) && convert_header(descriptor, data, &native)) {
        json_t *fields = form_of_fields(view->fields, view->field_count, native.bytes);
        if (view->add_tail != NULL)
            view->add_tail(writer_span(&native), fields);
        header = header_of(view->name, fields);
    }
    writer_free(&native);
    return header;
}

json_t *headers_to_json(MQMD *descriptor, struct span *data)
{
    json_t *headers = json_array();
    for (size_t count = 0; count < MAX_HEADERS; count++)
        if (json_array_append_new(headers, take_header(descriptor, data)) != 0)
            break;
    return headers;
}

static json_t *describe_heading(const struct heading *heading)
{
    static const char *const texts[BASIC_PROPERTY_COUNT] = {
        [BASIC_CONTENT_TYPE] = "content_type",
        [BASIC_CONTENT_ENCODING] = "content_encoding",
        [BASIC_CORRELATION_ID] = "correlation_id",
        [BASIC_REPLY_TO] = "reply_to",
        [BASIC_EXPIRATION] = "expiration",
        [BASIC_MESSAGE_ID] = "message_id",
        [BASIC_TYPE] = "type",
        [BASIC_USER_ID] = "user_id",
        [BASIC_APP_ID] = "app_id"};
    json_t *fields = json_pack("{so so}", "exchange", bytes_to_json(heading->exchange),
                               "routing_key", bytes_to_json(heading->routing_key));
    for (enum basic_property which = 0; which < BASIC_PROPERTY_COUNT; which++)
        if (texts[which] != NULL && heading_has(heading, which))
            json_object_set_new(fields, texts[which], bytes_to_json(heading->values[which]));
    return fields;
}

void headers_add_outer(const struct message *message, json_t *headers)
{
    static const struct named_field route_fields[] = {
        {"RemoteQName", FIELD(struct route, queue, FIELD_TEXT)},
        {"RemoteQMgrName", FIELD(struct route, qmgr, FIELD_TEXT)}};
    struct heading heading;
    heading_decode(message->heading.span, &heading);
    if (message->heading.span.length > 0)
        json_array_insert_new(headers, 0, header_of("AMQP", describe_heading(&heading)));
    if (message->route != NULL)
        json_array_insert_new(
            headers, 0, header_of("MQXQH", form_of_fields(FIELDS(route_fields), message->route)));
}
