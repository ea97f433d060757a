/* MQINQMP. */
#include "api/client/cause.h"
#include "api/client/property/arguments.h"
#include "api/client/property/charv.h"
#include "api/client/property/handles.h"
#include "api/client/verbs.h"
#include "message/descriptor.h"
#include "message/property/naming.h"
#include "message/property/spans.h"
#include "message/property/value.h"
#include "message/reason.h"

enum {
    POSITIONS = MQIMPO_INQ_NEXT | MQIMPO_INQ_PROP_UNDER_CURSOR,
    CONVERSIONS = MQIMPO_CONVERT_TYPE | MQIMPO_CONVERT_VALUE,
    INTEGERS = MQTYPE_INT8 | MQTYPE_INT16 | MQTYPE_INT32 | MQTYPE_INT64,
};

static const struct structure mqimpo_structure =
    STRUCTURE(MQIMPO, MQRC_IMPO_ERROR, MQIMPO_LENGTH_1);

/* Each type is one bit, so `to` is a set. */
static const struct {
    MQLONG from, to;
} type_conversions[] = {
    {MQTYPE_BOOLEAN, MQTYPE_STRING | INTEGERS},
    {MQTYPE_BYTE_STRING, MQTYPE_STRING},
    {MQTYPE_INT8, MQTYPE_STRING | MQTYPE_INT16 | MQTYPE_INT32 | MQTYPE_INT64},
    {MQTYPE_INT16, MQTYPE_STRING | MQTYPE_INT32 | MQTYPE_INT64},
    {MQTYPE_INT32, MQTYPE_STRING | MQTYPE_INT64},
    {MQTYPE_INT64, MQTYPE_STRING},
    {MQTYPE_FLOAT32, MQTYPE_STRING | MQTYPE_FLOAT64},
    {MQTYPE_FLOAT64, MQTYPE_STRING},
    {MQTYPE_STRING, MQTYPE_BOOLEAN | INTEGERS | MQTYPE_FLOAT32 | MQTYPE_FLOAT64},
};

struct inquiry {
    const struct property_arguments *arguments;
    MQIMPO options;
    struct property found;
    struct field_space space;
    struct writer pattern, retyped, recoded, name;
};

static bool asks_for(const struct inquiry *inquiry, MQLONG options)
{
    return (inquiry->options.Options & options) != 0;
}

static MQLONG read_arguments(struct inquiry *inquiry)
{
    const struct property_arguments *arguments = inquiry->arguments;
    MQLONG reason = arguments_read_options(&mqimpo_structure, arguments->options, &inquiry->options,
                                           POSITIONS | CONVERSIONS | MQIMPO_QUERY_LENGTH);
    if (reason != MQRC_NONE)
        return reason;
    if ((inquiry->options.Options & POSITIONS) == POSITIONS)
        return refuse(MQRC_OPTIONS_ERROR, "the MQIMPO names more than one position");
    if (inquiry->options.ReturnedName.VSBufSize < 0)
        return refuse(MQRC_IMPO_ERROR, "the VSBufSize of ReturnedName is negative");
    if (arguments->descriptor == NULL)
        return refuse(MQRC_PD_ERROR, "the pointer to the MQPD is NULL");
    if (asks_for(inquiry, MQIMPO_CONVERT_TYPE) && *arguments->type != MQTYPE_AS_SET &&
        value_type_of(*arguments->type) == NULL)
        return refuse(MQRC_PROPERTY_TYPE_ERROR, "%d is not a type", *arguments->type);
    if (!asks_for(inquiry, MQIMPO_QUERY_LENGTH))
        reason = arguments_check_buffer(arguments->value, arguments->length);
    return reason != MQRC_NONE ? reason
                               : arguments_read_name(arguments->name, true, &inquiry->pattern);
}

/* The cursor moves even if the inquiry then fails, so that it can be repeated with more room. */
static bool move_cursor(struct holder *holder, struct inquiry *inquiry)
{
    struct property_cursor *cursor = &holder->cursor;
    struct span pattern = writer_span(&inquiry->pattern), previous = writer_span(&cursor->pattern);
    size_t index = cursor->index;
    if (asks_for(inquiry, MQIMPO_INQ_PROP_UNDER_CURSOR))
        return previous.length > 0 && !cursor->is_deleted &&
               holder_seek(holder, previous, &index, &inquiry->space, &inquiry->found);
    bool resumes = asks_for(inquiry, MQIMPO_INQ_NEXT) && span_equal(pattern, previous);
    index = resumes ? index + !cursor->is_deleted : 0;
    if (!holder_seek(holder, pattern, &index, &inquiry->space, &inquiry->found)) {
        if (!resumes)
            cursor->pattern.length = 0;
        return false;
    }
    writer_free(&cursor->pattern);
    *cursor = (struct property_cursor){.pattern = inquiry->pattern, .index = index};
    inquiry->pattern = (struct writer){0};
    return true;
}

static bool can_convert(MQLONG from, MQLONG to)
{
    for (size_t i = 0; i < QM_COUNT(type_conversions); i++)
        if (type_conversions[i].from == from)
            return (type_conversions[i].to & to) != 0;
    return false;
}

static MQLONG convert_type(struct property *property, MQLONG type, struct writer *out)
{
    if (type == MQTYPE_AS_SET || type == property->type)
        return MQRC_NONE;
    if (!can_convert(property->type, type))
        return refuse(MQRC_PROP_CONV_NOT_SUPPORTED, "type %d does not convert to %d",
                      property->type, type);
    struct span value = property->value;
    size_t bytes = value_type_of(type)->bytes;
    if (property->type == MQTYPE_STRING) {
        if (!value_parse(type, &value, out))
            return refuse(MQRC_PROP_NUMBER_FORMAT_ERROR, "the string is no value of type %d", type);
    } else if (property->type == MQTYPE_BOOLEAN && type == MQTYPE_STRING) {
        write_format(out, "%s", span_is_zero(value) ? "FALSE" : "TRUE");
    } else if (type == MQTYPE_STRING) {
        value_format(property->type, value, out);
    } else if (type == MQTYPE_FLOAT64) {
        value_write_real(out, value_real(value), bytes);
    } else {
        value_write_integer(
            out, property->type == MQTYPE_BOOLEAN ? !span_is_zero(value) : value_integer(value),
            bytes);
    }
    property->type = type;
    property->value = writer_span(out);
    return arguments_check_memory(out);
}

/* False, with everything as it was, if the value cannot be had in the requested representation. */
static bool recode(const struct inquiry *inquiry, MQLONG type, struct span *value, MQLONG *ccsid,
                   struct writer *out)
{
    struct representation wanted = {inquiry->options.RequestedEncoding,
                                    inquiry->options.RequestedCCSID};
    if (arguments_recode(type, *value, stored_representation, wanted, out) != MQRC_NONE)
        return false;
    *value = writer_span(out);
    *ccsid = wanted.ccsid > 0 ? wanted.ccsid : CCSID_UTF8;
    return true;
}

/* False if only a part fits. */
static bool copy_out(struct span source, void *target, MQLONG room)
{
    size_t length = QM_MIN(source.length, (size_t)room);
    if (length > 0)
        memcpy(target, source.bytes, length);
    return length == source.length;
}

static MQLONG return_name(struct inquiry *inquiry)
{
    MQCHARV *returned = &inquiry->options.ReturnedName;
    void *target = charv_address(returned, inquiry->arguments->options);
    struct span name = naming_shown(inquiry->found.name);
    returned->VSCCSID = CCSID_UTF8;
    bool is_as_asked = target == NULL || !asks_for(inquiry, CONVERSIONS) ||
                       recode(inquiry, MQTYPE_STRING, &name, &returned->VSCCSID, &inquiry->name);
    returned->VSLength = (MQLONG)name.length;
    if (target != NULL && !copy_out(name, target, returned->VSBufSize))
        return refuse(MQRC_PROPERTY_NAME_TOO_BIG, "ReturnedName needs %zu bytes", name.length);
    return is_as_asked ? MQRC_NONE : AS_WARNING(MQRC_PROP_NAME_NOT_CONVERTED);
}

static MQLONG return_value(struct inquiry *inquiry, MQLONG *data_length)
{
    const struct property_arguments *arguments = inquiry->arguments;
    struct property *found = &inquiry->found;
    MQIMPO *options = &inquiry->options;
    MQLONG reason = MQRC_NONE;
    if (asks_for(inquiry, MQIMPO_CONVERT_TYPE))
        reason = convert_type(found, *arguments->type, &inquiry->retyped);
    *arguments->type = found->type;
    options->ReturnedEncoding = stored_representation.encoding;
    options->ReturnedCCSID = stored_representation.ccsid;
    if (reason != MQRC_NONE)
        return reason;
    /* A value that was just made from another type has no representation of its own to keep. */
    if (asks_for(inquiry, MQIMPO_CONVERT_VALUE) || inquiry->retyped.length > 0) {
        if (recode(inquiry, found->type, &found->value, &options->ReturnedCCSID, &inquiry->recoded))
            options->ReturnedEncoding = options->RequestedEncoding;
        else
            reason = AS_WARNING(MQRC_PROP_VALUE_NOT_CONVERTED);
    }
    *data_length = (MQLONG)found->value.length;
    if (!asks_for(inquiry, MQIMPO_QUERY_LENGTH) &&
        !copy_out(found->value, arguments->value, arguments->length))
        return refuse(MQRC_PROPERTY_VALUE_TOO_BIG, "the value needs %zu bytes",
                      found->value.length);
    return reason;
}

static MQLONG answer(struct inquiry *inquiry, MQLONG *data_length)
{
    MQLONG name_reason = return_name(inquiry);
    MQLONG value_reason = return_value(inquiry, data_length);
    memset(inquiry->options.TypeString, ' ', sizeof inquiry->options.TypeString);
    structure_write(&mqimpo_structure, &inquiry->options, inquiry->arguments->options);
    /* The MQPD is for output only, and programs do pass it uninitialised. */
    MQPD descriptor = {MQPD_DEFAULT};
    descriptor.Support = inquiry->found.support;
    descriptor.Context = inquiry->found.context;
    descriptor.CopyOptions = inquiry->found.copy_options;
    memcpy(inquiry->arguments->descriptor, &descriptor, MQPD_LENGTH_1);
    return reason_completion(name_reason) > reason_completion(value_reason) ? name_reason
                                                                            : value_reason;
}

static MQLONG inquire(struct holder *holder, struct inquiry *inquiry, MQLONG *data_length)
{
    if (inquiry->arguments->type == NULL)
        return refuse(MQRC_PROPERTY_TYPE_ERROR, "the pointer to the type is NULL");
    if (data_length == NULL)
        return refuse(MQRC_DATA_LENGTH_ERROR, "the pointer to DataLength is NULL");
    MQLONG reason = read_arguments(inquiry);
    if (reason != MQRC_NONE)
        return reason;
    if (!move_cursor(holder, inquiry))
        return refuse(MQRC_PROPERTY_NOT_AVAILABLE, "there is no such property, or no more of them");
    return answer(inquiry, data_length);
}

MQLONG verb_inquire_property(MQHCONN connection, MQHMSG handle,
                             const struct property_arguments *property, MQLONG *data_length)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, handle, &reason);
    if (holder == NULL)
        return reason;
    struct inquiry inquiry = {.arguments = property};
    reason = inquire(holder, &inquiry, data_length);
    handles_leave(holder);
    writer_free(&inquiry.pattern);
    writer_free(&inquiry.retyped);
    writer_free(&inquiry.recoded);
    writer_free(&inquiry.name);
    return reason;
}
