#include "api/client/property/arguments.h"

#include "api/client/cause.h"
#include "api/client/property/charv.h"
#include "message/descriptor.h"
#include "message/property/spans.h"
#include "message/property/value.h"
#include "message/reason.h"

const struct representation stored_representation = {MQENC_REVERSED, CCSID_UTF8};

MQLONG arguments_read_options(const struct structure *type, const void *theirs, void *ours,
                              MQLONG allowed)
{
    MQLONG reason = structure_read(type, theirs, ours), options;
    memcpy(&options, (const char *)ours + offsetof(MQCMHO, Options), sizeof options);
    if (reason == MQRC_NONE && (options & ~allowed) != 0)
        return refuse(MQRC_OPTIONS_ERROR, "the %s has the unknown options %#x", type->name,
                      options & ~allowed);
    return reason;
}

MQLONG arguments_read_name(const void *theirs, bool allows_wildcard, struct writer *name)
{
    if (theirs == NULL)
        return refuse(MQRC_PROPERTY_NAME_ERROR, "the pointer to the name is NULL");
    MQCHARV text;
    memcpy(&text, theirs, sizeof text);
    struct span given;
    MQLONG reason = charv_read(&text, theirs,
                               text.VSLength < MQVS_NULL_TERMINATED ? MQRC_PROPERTY_NAME_LENGTH_ERR
                                                                    : MQRC_PROPERTY_NAME_ERROR,
                               &given);
    /* No character set takes more than four times the bytes of UTF-8. */
    if (reason == MQRC_NONE && given.length <= 4 * MQ_MAX_PROPERTY_NAME_LENGTH)
        reason = arguments_recode(MQTYPE_STRING, given,
                                  (struct representation){MQENC_NATIVE, text.VSCCSID},
                                  stored_representation, name);
    if (reason != MQRC_NONE)
        return reason;
    if (name->length == 0 || name->length > MQ_MAX_PROPERTY_NAME_LENGTH)
        return refuse(MQRC_PROPERTY_NAME_LENGTH_ERR, "a property's name has 1 to %d bytes",
                      MQ_MAX_PROPERTY_NAME_LENGTH);
    if (span_until(writer_span(name), '%').length + allows_wildcard < name->length)
        return refuse(MQRC_PROPERTY_NAME_ERROR,
                      "a wildcard may only end the name in MQINQMP and MQMHBUF");
    return MQRC_NONE;
}

MQLONG arguments_check_buffer(const void *buffer, MQLONG length)
{
    if (length < 0)
        return refuse(MQRC_BUFFER_LENGTH_ERROR, "the length is %d", length);
    if (length > 0 && buffer == NULL)
        return refuse(MQRC_BUFFER_ERROR, "the pointer to %d bytes is NULL", length);
    return MQRC_NONE;
}

MQLONG arguments_check_memory(const struct writer *out)
{
    return out->failed ? refuse(MQRC_STORAGE_NOT_AVAILABLE, "there is no memory for the properties")
                       : MQRC_NONE;
}

static bool is_utf8(MQLONG ccsid)
{
    return ccsid == CCSID_UTF8 || ccsid == MQCCSI_APPL || ccsid == MQCCSI_Q_MGR;
}

/* 1 for big-endian, 2 for little-endian, and more for what is not supported. */
static MQLONG byte_order(MQLONG encoding, bool is_real)
{
    MQLONG order = is_real ? (encoding & MQENC_FLOAT_MASK) / MQENC_FLOAT_IEEE_NORMAL
                           : encoding & MQENC_INTEGER_MASK;
    return order == MQENC_INTEGER_UNDEFINED ? MQENC_NATIVE & MQENC_INTEGER_MASK : order;
}

MQLONG arguments_recode(MQLONG type, struct span value, struct representation from,
                        struct representation to, struct writer *out)
{
    if (type == MQTYPE_STRING && !(is_utf8(from.ccsid) && is_utf8(to.ccsid))) {
        MQLONG reason = convert_text(value, from, to, out);
        if (reason == MQRC_NONE)
            return arguments_check_memory(out);
        /* What is only a warning for MQGET is a failure here. */
        return refuse(reason_code(reason), "the text cannot be converted from CCSID %d to %d",
                      from.ccsid, to.ccsid);
    }
    const struct value_type *known = value_type_of(type);
    bool is_real = known->family == FAMILY_REAL;
    MQLONG source = byte_order(from.encoding, is_real), target = byte_order(to.encoding, is_real);
    if (known->bytes <= 1 || source == target) {
        write_bytes(out, value.bytes, value.length);
    } else if (QM_MAX(source, target) > MQENC_INTEGER_REVERSED) {
        return refuse(is_real ? MQRC_SOURCE_FLOAT_ENC_ERROR : MQRC_SOURCE_INTEGER_ENC_ERROR,
                      "the number cannot be converted from encoding %d to %d", from.encoding,
                      to.encoding);
    } else {
        for (size_t i = value.length; i > 0; i--)
            write_u8(out, value.bytes[i - 1]);
    }
    return arguments_check_memory(out);
}
