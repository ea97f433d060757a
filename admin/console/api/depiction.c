#include "admin/console/api/depiction.h"

#include "admin/console/api/reading.h"
#include "base/text.h"
#include "base/unicode.h"
#include "message/convert/convert.h"
#include "message/dead_letter.h"
#include "message/json/form.h"
#include "message/json/headers.h"
#include "message/json/values.h"
#include "message/property/property.h"

#define PREVIEW_BYTES ((size_t)160)
#define PREVIEWED_HEADER_BYTES (8 * KIB)
#define SHOWN_BYTES (256 * KIB)
#define SHOWN_PROPERTY_BYTES (64 * KIB)
enum { LONGEST_CHARACTER_BYTES = 4 };

static struct span start_of(struct span bytes, size_t most)
{
    return span_of(bytes.bytes, QM_MIN(bytes.length, most));
}

static json_t *decode_exactly(const MQMD *descriptor, struct span data)
{
    struct writer text = {0};
    struct representation theirs = {descriptor->Encoding, descriptor->CodedCharSetId};
    bool is_converted =
        descriptor_has_format(descriptor, MQFMT_STRING) && theirs.ccsid != CCSID_UTF8 &&
        convert_text(data, theirs, (struct representation){MQENC_NATIVE, CCSID_UTF8}, &text) ==
            MQRC_NONE;
    struct span decoded = is_converted ? writer_span(&text) : data;
    json_t *json = bytes_are_text(decoded) ? bytes_to_json(decoded) : NULL;
    writer_free(&text);
    return json;
}

/* Null if it is not text. A cut may fall inside a character, so a few places are tried. */
static json_t *decode_start(const MQMD *descriptor, struct span data, size_t most)
{
    json_t *text = decode_exactly(descriptor, start_of(data, most));
    for (size_t less = 1; text == NULL && data.length > most && less < LONGEST_CHARACTER_BYTES;
         less++)
        text = decode_exactly(descriptor, start_of(data, most - less));
    return text == NULL ? json_null() : text;
}

static json_t *describe_death(const struct message *message)
{
    MQDLH header;
    if (!dead_letter_read_header(&message->descriptor, message->body.span, &header))
        return json_null();
    struct route destination = dead_letter_destination(&header);
    json_t *death = web_describe_reason(header.Reason, NULL);
    json_object_set_new(death, "queue", json_text(destination.queue));
    json_object_set_new(death, "qmgr", json_text(destination.qmgr));
    return death;
}

/* A message on a transmission queue is presented wrapped, and is shown as it will arrive. */
static json_t *depict_outside(const struct delivery *delivery)
{
    const struct message *message = delivery->message;
    MQMD descriptor = message->descriptor;
    descriptor.BackoutCount = delivery->presented.descriptor.BackoutCount;
    descriptor.Expiry = delivery->presented.descriptor.Expiry;
    return json_pack("{so so so so}", "token", web_token_of(delivery), "descriptor",
                     form_of_descriptor(&descriptor), "length",
                     json_count(message->body.span.length), "dead_letter", describe_death(message));
}

/* Gives the headers that lie within the first `most` bytes, and steps past them. */
static json_t *take_headers(MQMD *descriptor, struct span *data, size_t most)
{
    struct span front = start_of(*data, most);
    size_t beyond = data->length - front.length;
    json_t *headers = headers_to_json(descriptor, &front);
    *data = span_of(front.bytes, front.length + beyond);
    return headers;
}

json_t *depict_briefly(const struct delivery *delivery)
{
    MQMD descriptor = delivery->message->descriptor;
    struct span data = delivery->message->body.span;
    json_t *depiction = depict_outside(delivery);
    json_decref(take_headers(&descriptor, &data, PREVIEWED_HEADER_BYTES));
    json_object_set_new(depiction, "preview", decode_start(&descriptor, data, PREVIEW_BYTES));
    return depiction;
}

json_t *depict_fully(const struct delivery *delivery)
{
    const struct message *message = delivery->message;
    MQMD descriptor = message->descriptor;
    struct span data = message->body.span, properties = message->properties.span;
    json_t *headers = take_headers(&descriptor, &data, SHOWN_BYTES);
    headers_add_outer(message, headers);
    json_t *depiction = depict_outside(delivery);
    json_object_update_new(
        depiction, json_pack("{so sb so so so so sb}", "properties",
                             form_of_properties(start_of(properties, SHOWN_PROPERTY_BYTES)),
                             "has_more_properties", properties.length > SHOWN_PROPERTY_BYTES,
                             "headers", headers, "data_length", json_count(data.length), "data",
                             bytes_to_json(start_of(data, SHOWN_BYTES)), "text",
                             decode_start(&descriptor, data, SHOWN_BYTES), "has_more_data",
                             data.length > SHOWN_BYTES));
    return depiction;
}
