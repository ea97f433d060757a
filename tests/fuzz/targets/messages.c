/* A message that decodes survives encoding, and can be shown to a program in every form and
 * converted. A conversion that fails changes nothing. */
#include "base/text.h"
#include "message/convert/convert.h"
#include "message/extension.h"
#include "message/json/headers.h"
#include "message/presentation.h"
#include "message/property/property.h"
#include "tests/fuzz/fuzz.h"

#include <cmqcfc.h>
#include <string.h>

static void convert(const struct message *message)
{
    static const struct representation targets[] = {
        {MQENC_NATIVE, CCSID_UTF8}, {MQENC_NORMAL, 500}, {MQENC_REVERSED, 1200}};
    for (size_t i = 0; i < 2 * QM_COUNT(targets); i++) {
        MQMD descriptor = message->descriptor;
        struct writer out = {0};
        struct fault fault = {0};
        if (convert_is_needed(&descriptor, targets[i / 2], message->body.span) &&
            convert_message(&descriptor, targets[i / 2], message->body.span, i % 2, &out, &fault) !=
                MQRC_NONE)
            FUZZ_REQUIRE(fault.text[0] != '\0' && out.length == 0 &&
                         descriptor.Encoding == message->descriptor.Encoding &&
                         descriptor.CodedCharSetId == message->descriptor.CodedCharSetId);
        writer_free(&out);
    }
}

static void show(const struct message *message)
{
    for (enum property_form form = PROPERTIES_DROPPED; form <= PROPERTIES_APART; form++) {
        struct presentation shown;
        present(message, &message->descriptor, form, MQMD_VERSION_1 + form % 2, &shown);
        FUZZ_REQUIRE(!shown.front.failed && shown.body.length <= message->body.span.length);
        writer_free(&shown.front);
    }
}

static void decode_headers(const struct message *message)
{
    MQMD descriptor = message->descriptor;
    struct span data = message->body.span;
    json_t *headers = headers_to_json(&descriptor, &data);
    FUZZ_REQUIRE((json_array_size(headers) > 0) == (data.length < message->body.span.length));
    headers_add_outer(message, headers);
    json_decref(headers);
}

void fuzz_try(struct span input)
{
    struct reader in = reader_of(input);
    struct message *message = message_decode(&in, NULL);
    FUZZ_REQUIRE((message == NULL) == in.failed);
    if (message == NULL)
        return;
    struct writer first = {0}, second = {0};
    message_encode(message, &first);
    in = reader_of(writer_span(&first));
    struct message *again = message_decode(&in, NULL);
    FUZZ_REQUIRE(again != NULL && read_finished(&in));
    FUZZ_REQUIRE(span_equal(again->body.span, message->body.span));
    message_encode(again, &second);
    FUZZ_REQUIRE_SAME(&first, &second);

    convert(message);
    decode_headers(message);
    if (properties_are_valid(message->properties.span))
        show(message);
    struct span rest = message->body.span;
    if (extension_absorb(&message->descriptor, &rest))
        FUZZ_REQUIRE(rest.length <= message->body.span.length);
    if (transmission_unwrap(again))
        FUZZ_REQUIRE(again->route != NULL);
    message_release(again);
    message_release(message);
}

static void offer(struct message *message)
{
    struct writer seed = {0};
    message_encode(message, &seed);
    fuzz_offer_written(&seed);
    message_release(message);
}

static void offer_body(const char *format, struct span body)
{
    MQMD descriptor = descriptor_initial();
    descriptor.CodedCharSetId = 819;
    TEXT_TO_FIELD(descriptor.Format, format);
    offer(message_new(&descriptor, body, NULL));
}

void fuzz_seed(void)
{
    struct message *sample = fuzz_sample_message();
    struct presentation shown;
    sample->descriptor.MsgFlags = MQMF_SEGMENT;
    present(sample, &sample->descriptor, PROPERTIES_IN_RFH2, MQMD_VERSION_1, &shown);
    write_bytes(&shown.front, shown.body.bytes, shown.body.length);
    offer(message_new(&shown.descriptor, writer_span(&shown.front), NULL));
    writer_free(&shown.front);
    offer(sample);

    offer_body(MQFMT_DEAD_LETTER_HEADER, span_of(&(MQDLH){MQDLH_DEFAULT}, sizeof(MQDLH)));
    offer_body(MQFMT_MD_EXTENSION, span_of(&(MQMDE){MQMDE_DEFAULT}, sizeof(MQMDE)));
    const MQLONG command[] = {MQCFT_COMMAND,
                              MQCFH_STRUC_LENGTH,
                              1,
                              1,
                              1,
                              1,
                              0,
                              0,
                              2,
                              MQCFT_INTEGER,
                              MQCFIN_STRUC_LENGTH,
                              1,
                              7,
                              MQCFT_STRING,
                              24,
                              2001,
                              819,
                              4,
                              0x41414141};
    offer_body(MQFMT_ADMIN, span_of(command, sizeof command));
}
