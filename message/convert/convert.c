#include "message/convert/convert.h"

#include "base/text.h"
#include "message/convert/charset.h"
#include "message/convert/header.h"
#include "message/convert/pcf.h"
#include "message/descriptor.h"

/* A format that ends the chain of headers. */
struct body_def {
    const char *format;
    void (*convert)(struct conversion *pass);
};

static void convert_string(struct conversion *pass)
{
    struct span text = conversion_take(pass, pass->in.left);
    pass->has_run_out = pass->is_truncated;
    conversion_write_text(pass, text, pass->from.ccsid);
}

/* Each segment is a 16-bit length that counts itself, two bytes of flags, and text. */
static void convert_ims_segments(struct conversion *pass)
{
    enum { LENGTH_BYTES = 2, PREFIX_BYTES = 4 };
    while (pass->in.left > 0 && conversion_require_byte_orders(pass)) {
        size_t start = pass->out->length;
        size_t length = conversion_integer(pass, LENGTH_BYTES);
        conversion_copy(pass, PREFIX_BYTES - LENGTH_BYTES);
        if (!conversion_require(pass, length >= PREFIX_BYTES, "a segment's length is below 4"))
            return;
        conversion_write_text(pass, conversion_take(pass, length - PREFIX_BYTES), pass->from.ccsid);
        if (pass->out->length - start > INT16_MAX)
            conversion_fail(pass, MQRC_CONVERTED_STRING_TOO_BIG,
                            "in CCSID %d, an IMS segment outgrows its length field",
                            pass->to.ccsid);
        if (conversion_goes_on(pass))
            conversion_amend(pass, start, LENGTH_BYTES, pass->out->length - start);
    }
}

static const struct body_def body_defs[] = {
    {"MQSTR", convert_string},         {"MQCMD1", convert_string}, {"MQCMD2", convert_string},
    {"MQADMIN", pcf_convert},          {"MQEVENT", pcf_convert},   {"MQPCF", pcf_convert},
    {"MQIMSVS", convert_ims_segments},
};

static const struct body_def *body_find(const char *format)
{
    for (size_t i = 0; i < QM_COUNT(body_defs); i++)
        if (text_equal(body_defs[i].format, format))
            return &body_defs[i];
    return NULL;
}

static bool is_built_in(const char *format)
{
    return body_find(format) != NULL || header_find(format) != NULL;
}

static struct representation resolved(struct representation given)
{
    if (given.ccsid == MQCCSI_Q_MGR || given.ccsid == MQCCSI_APPL)
        given.ccsid = CCSID_UTF8;
    return given;
}

static struct representation representation_of(const MQMD *descriptor)
{
    return resolved((struct representation){descriptor->Encoding, descriptor->CodedCharSetId});
}

static bool are_alike(struct representation first, struct representation second)
{
    return first.encoding == second.encoding && first.ccsid == second.ccsid;
}

static void convert_headers(struct conversion *pass)
{
    const struct header_def *def;
    while (pass->in.left > 0 && conversion_goes_on(pass) &&
           (def = header_find(pass->format)) != NULL) {
        size_t link = header_convert(pass, def);
        if (link == 0)
            continue;
        /* Even data that stays as it is must be described afresh: it can no longer inherit. */
        struct representation next = is_built_in(pass->format) ? pass->to : pass->from;
        conversion_amend(pass, link, sizeof(MQLONG), (uint64_t)next.encoding);
        conversion_amend(pass, link + sizeof(MQLONG), sizeof(MQLONG), (uint64_t)next.ccsid);
    }
}

static void convert_data(struct conversion *pass)
{
    if (pass->format[0] == '\0')
        conversion_fail(pass, MQRC_FORMAT_ERROR,
                        "the message's Format is blank; text should be put as MQFMT_STRING");
    convert_headers(pass);
    if (pass->in.left == 0 || !conversion_goes_on(pass))
        return;
    const struct body_def *body = body_find(pass->format);
    if (body != NULL)
        body->convert(pass);
    else if (pass->format[0] != '\0' && !are_alike(pass->from, pass->to))
        conversion_fail(pass, MQRC_FORMAT_ERROR, "format %s is not one that ferry converts",
                        pass->format);
    conversion_copy(pass, pass->in.left);
}

static struct conversion begin_pass(const MQMD *descriptor, struct representation target,
                                    struct span data, struct writer *out, struct fault *fault)
{
    struct conversion pass = {
        .in = reader_of(data),
        .out = out,
        .from = representation_of(descriptor),
        .to = resolved(target),
        .fault = fault,
    };
    TEXT_FROM_FIELD(pass.format, descriptor->Format);
    text_make_printable(pass.format);
    return pass;
}

bool convert_is_needed(const MQMD *descriptor, struct representation target, struct span data)
{
    struct writer unwanted = {0};
    struct fault fault;
    struct conversion pass = begin_pass(descriptor, target, data, &unwanted, &fault);
    const struct header_def *def;
    while (are_alike(pass.from, pass.to) && pass.in.left > 0 && conversion_goes_on(&pass) &&
           (def = header_find(pass.format)) != NULL)
        header_convert(&pass, def);
    writer_free(&unwanted);
    return pass.in.left > 0 && !are_alike(pass.from, pass.to);
}

MQLONG convert_message(MQMD *descriptor, struct representation target, struct span data,
                       bool is_truncated, struct writer *out, struct fault *fault)
{
    struct conversion pass = begin_pass(descriptor, target, data, out, fault);
    pass.is_truncated = is_truncated;
    size_t start = out->length;
    if (convert_is_needed(descriptor, target, data))
        convert_data(&pass);
    else
        write_bytes(out, data.bytes, data.length);
    if (out->failed)
        conversion_fail(&pass, MQRC_STORAGE_NOT_AVAILABLE,
                        "there is no memory for the converted data");
    if (pass.reason != MQRC_NONE) {
        out->length = start;
    } else if (data.length > 0) {
        descriptor->Encoding = pass.to.encoding;
        descriptor->CodedCharSetId = pass.to.ccsid;
    }
    return pass.reason;
}

bool convert_header(MQMD *descriptor, struct span *data, struct writer *out)
{
    struct fault fault;
    struct conversion pass = begin_pass(
        descriptor, (struct representation){MQENC_NATIVE, CCSID_UTF8}, *data, out, &fault);
    const struct header_def *def = header_find(pass.format);
    if (def == NULL)
        return false;
    header_convert(&pass, def);
    if (!conversion_goes_on(&pass) || out->failed)
        return false;
    TEXT_TO_FIELD(descriptor->Format, pass.format);
    descriptor->Encoding = pass.from.encoding;
    descriptor->CodedCharSetId = pass.from.ccsid;
    *data = read_rest(&pass.in);
    return true;
}

MQLONG convert_text(struct span text, struct representation from, struct representation to,
                    struct writer *out)
{
    return charset_convert(text, resolved(from), resolved(to), false, out);
}
