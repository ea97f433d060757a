#include "api/cobol/value.h"

#include "message/reason.h"

/* 0 for a type that has no byte order to mend. */
static MQLONG integer_bytes(MQLONG type)
{
    if (type == MQTYPE_INT16)
        return sizeof(MQINT16);
    if (type == MQTYPE_INT32 || type == MQTYPE_BOOLEAN)
        return sizeof(MQINT32);
    return type == MQTYPE_INT64 ? sizeof(MQINT64) : 0;
}

static bool is_big_endian(MQLONG encoding)
{
    return (encoding & MQENC_INTEGER_MASK) == MQENC_INTEGER_NORMAL;
}

int value_set(struct call *call, MQHCONN connection, MQHMSG handle,
              struct property_arguments property)
{
    MQSMPO *options = property.options;
    if (options != NULL && is_big_endian(options->ValueEncoding)) {
        options->ValueEncoding = MQENC_NATIVE;
        if (property.length > 0 && property.length == integer_bytes(*property.type))
            property.value = call_copy_integers(call, property.value, 1, (size_t)property.length);
    }
    return CALL_VERB(call, verb_set_property(connection, handle, &property));
}

static MQLONG inquire_big_endian(MQHCONN connection, MQHMSG handle,
                                 const struct property_arguments *property, MQLONG *data_length)
{
    MQIMPO *options = property->options;
    MQLONG requested = options->RequestedEncoding;
    options->RequestedEncoding = MQENC_NATIVE;
    MQLONG reason = verb_inquire_property(connection, handle, property, data_length);
    options->RequestedEncoding = requested;
    if (reason_completion(reason) == MQCC_FAILED)
        return reason;

    options->ReturnedEncoding = requested;
    MQLONG bytes = property->type == NULL ? 0 : integer_bytes(*property->type);
    bool has_value = property->value != NULL && !(options->Options & MQIMPO_QUERY_LENGTH);
    if (has_value && bytes <= property->length)
        swap_integer(property->value, (size_t)bytes);
    return reason;
}

int value_inquire(struct call *call, MQHCONN connection, MQHMSG handle,
                  struct property_arguments property, MQLONG *data_length)
{
    const MQIMPO *options = property.options;
    if (options != NULL && is_big_endian(options->RequestedEncoding))
        return CALL_VERB(call, inquire_big_endian(connection, handle, &property, data_length));
    return CALL_VERB(call, verb_inquire_property(connection, handle, &property, data_length));
}
