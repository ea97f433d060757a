#include "message/json/form.h"

#include "base/text.h"
#include "message/descriptor.h"
#include "message/json/values.h"
#include "message/property/property.h"
#include "message/property/value.h"

#include <string.h>

#define NAMED(name, kind) NAMED_FIELD(MQMD, name, kind)

static const struct named_field fields[] = {
    NAMED(Report, FIELD_LONG),           NAMED(MsgType, FIELD_LONG),
    NAMED(Expiry, FIELD_LONG),           NAMED(Feedback, FIELD_LONG),
    NAMED(Encoding, FIELD_LONG),         NAMED(CodedCharSetId, FIELD_LONG),
    NAMED(Format, FIELD_TEXT),           NAMED(Priority, FIELD_LONG),
    NAMED(Persistence, FIELD_LONG),      NAMED(MsgId, FIELD_BYTES),
    NAMED(CorrelId, FIELD_BYTES),        NAMED(BackoutCount, FIELD_LONG),
    NAMED(ReplyToQ, FIELD_TEXT),         NAMED(ReplyToQMgr, FIELD_TEXT),
    NAMED(UserIdentifier, FIELD_TEXT),   NAMED(AccountingToken, FIELD_BYTES),
    NAMED(ApplIdentityData, FIELD_TEXT), NAMED(PutApplType, FIELD_LONG),
    NAMED(PutApplName, FIELD_TEXT),      NAMED(PutDate, FIELD_TEXT),
    NAMED(PutTime, FIELD_TEXT),          NAMED(ApplOriginData, FIELD_TEXT),
    NAMED(GroupId, FIELD_BYTES),         NAMED(MsgSeqNumber, FIELD_LONG),
    NAMED(Offset, FIELD_LONG),           NAMED(MsgFlags, FIELD_LONG),
    NAMED(OriginalLength, FIELD_LONG),
};

static json_t *field_to_json(const struct field *field, const void *structure)
{
    const char *value = (const char *)structure + field->offset;
    if (field->kind == FIELD_TEXT)
        return bytes_to_json(span_of(value, text_field_length(value, field->bytes)));
    if (field->kind == FIELD_LONG) {
        MQLONG number;
        memcpy(&number, value, sizeof number);
        return json_integer(number);
    }
    char digits[2 * MQ_ACCOUNTING_TOKEN_LENGTH + 1] = "";
    if (!span_is_zero(span_of(value, field->bytes)))
        text_from_bytes(digits, (const uint8_t *)value, field->bytes);
    return json_string(digits);
}

static json_t *unless_failed(json_t *json, int failures)
{
    if (failures == 0)
        return json;
    json_decref(json);
    return NULL;
}

json_t *form_of_fields(const struct named_field *named, size_t count, const void *structure)
{
    json_t *object = json_object();
    int failures = 0;
    for (size_t i = 0; i < count; i++)
        failures |=
            json_object_set_new(object, named[i].name, field_to_json(&named[i].field, structure));
    return unless_failed(object, failures);
}

static json_t *property_to_json(const struct property *property)
{
    const char *type = value_type_of(property->type)->name;
    return json_pack("{so ss so si si si}", "name", bytes_to_json(property->name), "type",
                     type == NULL ? "null" : type, "value",
                     value_to_json(property->type, property->value), "support", property->support,
                     "context", property->context, "copy_options", property->copy_options);
}

json_t *form_of_descriptor(const MQMD *descriptor)
{
    return form_of_fields(fields, QM_COUNT(fields), descriptor);
}

json_t *form_of_properties(struct span properties)
{
    json_t *list = json_array();
    int failures = 0;
    struct reader in = reader_of(properties);
    for (struct property property; property_read(&in, &property);)
        failures |= json_array_append_new(list, property_to_json(&property));
    return unless_failed(list, failures);
}

char *form_write(const struct whole_message *message)
{
    json_t *whole = json_pack("{so so so}", "descriptor", form_of_descriptor(&message->descriptor),
                              "properties", form_of_properties(writer_span(&message->properties)),
                              "body", bytes_to_json(writer_span(&message->body)));
    char *line = whole == NULL ? NULL : json_dumps(whole, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(whole);
    return line;
}

static bool field_from_json(const struct field *field, const json_t *json, MQMD *descriptor)
{
    uint8_t *target = (uint8_t *)descriptor + field->offset;
    if (field->kind == FIELD_LONG) {
        MQLONG number = (MQLONG)json_integer_value(json);
        memcpy(target, &number, sizeof number);
        return json_is_integer(json) && number == json_integer_value(json);
    }
    struct writer bytes = {0};
    bool is_text = field->kind == FIELD_TEXT;
    bool fits = (is_text ? bytes_from_json(json, &bytes)
                         : value_from_json(MQTYPE_BYTE_STRING, json, &bytes)) &&
                bytes.length <= field->bytes;
    memset(target, is_text ? ' ' : 0, field->bytes);
    if (fits && bytes.length > 0)
        memcpy(target, bytes.bytes, bytes.length);
    writer_free(&bytes);
    return fits;
}

static qm_status read_field(const char *name, const json_t *json, MQMD *descriptor,
                            struct fault *fault)
{
    for (const struct named_field *known = fields; known < fields + QM_COUNT(fields); known++) {
        if (!text_equal(known->name, name))
            continue;
        if (field_from_json(&known->field, json, descriptor))
            return QM_OK;
        if (known->field.kind == FIELD_LONG)
            return fault_set(fault, QM_INVALID, "%s must be a whole number of 32 bits", name);
        return fault_set(fault, QM_INVALID, "%s must be a string of up to %u bytes%s", name,
                         known->field.bytes,
                         known->field.kind == FIELD_BYTES ? ", in hexadecimal" : "");
    }
    return fault_set(fault, QM_INVALID, "the descriptor has no field '%.80s'", name);
}

static qm_status read_descriptor(json_t *json, MQMD *descriptor, struct fault *fault)
{
    *descriptor = descriptor_initial();
    descriptor->Persistence = MQPER_PERSISTENT;
    TEXT_TO_FIELD(descriptor->Format, MQFMT_STRING);
    if (json != NULL && !json_is_object(json))
        return fault_set(fault, QM_INVALID, "the descriptor must be an object");
    qm_status status = QM_OK;
    for (void *at = json_object_iter(json); status == QM_OK && at != NULL;
         at = json_object_iter_next(json, at))
        status =
            read_field(json_object_iter_key(at), json_object_iter_value(at), descriptor, fault);
    return status;
}

static qm_status read_property(json_t *json, struct writer *out, struct fault *fault)
{
    struct property property = {.support = MQPD_SUPPORT_OPTIONAL, .copy_options = MQCOPY_DEFAULT};
    json_t *name_json = NULL, *value_json = NULL;
    const char *type_name = "string";
    json_error_t error;
    if (json_unpack_ex(json, &error, JSON_STRICT, "{so s?s so s?i s?i s?i}", "name", &name_json,
                       "type", &type_name, "value", &value_json, "support", &property.support,
                       "context", &property.context, "copy_options", &property.copy_options) != 0)
        return fault_set(fault, QM_INVALID, "%s", error.text);
    const struct value_type *type = text_equal(type_name, "null")
                                        ? value_type_of(MQTYPE_NULL)
                                        : value_type_named(span_of_text(type_name));
    if (type == NULL)
        return fault_set(fault, QM_INVALID, "there is no type '%.80s'", type_name);
    struct writer name = {0}, value = {0};
    qm_status status = QM_OK;
    if (!bytes_from_json(name_json, &name) || name.length == 0 ||
        name.length > MQ_MAX_PROPERTY_NAME_LENGTH)
        status = fault_set(fault, QM_INVALID, "the name must be a string of 1 to %d bytes",
                           MQ_MAX_PROPERTY_NAME_LENGTH);
    else if (!value_from_json(type->type, value_json, &value))
        status = fault_set(fault, QM_INVALID, "the value does not suit the type %s", type_name);
    property.type = type->type;
    property.name = writer_span(&name);
    property.value = writer_span(&value);
    property_write(out, &property);
    writer_free(&name);
    writer_free(&value);
    return status;
}

static qm_status read_properties(json_t *json, struct writer *out, struct fault *fault)
{
    if (json != NULL && !json_is_array(json))
        return fault_set(fault, QM_INVALID, "the properties must be an array");
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (read_property(json_array_get(json, i), out, fault) != QM_OK) {
            fault_prefix(fault, "property %zu", i + 1);
            return QM_INVALID;
        }
    }
    return out->failed ? fault_set(fault, QM_NO_MEMORY, "out of memory") : QM_OK;
}

qm_status form_read_value(json_t *json, struct whole_message *message, struct fault *fault)
{
    json_t *descriptor = NULL, *properties = NULL, *body = NULL;
    json_error_t error;
    if (json_unpack_ex(json, &error, JSON_STRICT, "{s?o s?o so}", "descriptor", &descriptor,
                       "properties", &properties, "body", &body) != 0)
        return fault_set(fault, QM_INVALID,
                         "a message has a body, and may have a descriptor and properties: %s",
                         error.text);
    if (!bytes_from_json(body, &message->body))
        return fault_set(fault, QM_INVALID, "the body must be a string or {\"base64\": \"...\"}");
    qm_status status = read_descriptor(descriptor, &message->descriptor, fault);
    return status == QM_OK ? read_properties(properties, &message->properties, fault) : status;
}

qm_status form_read(struct span line, struct whole_message *message, struct fault *fault)
{
    message->properties.length = message->body.length = 0;
    json_error_t error;
    json_t *json = json_loadb((const char *)line.bytes, line.length,
                              JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    qm_status status = json == NULL ? fault_set(fault, QM_INVALID, "not JSON: %s", error.text)
                                    : form_read_value(json, message, fault);
    json_decref(json);
    return status;
}

void whole_message_free(struct whole_message *message)
{
    writer_free(&message->properties);
    writer_free(&message->body);
}
