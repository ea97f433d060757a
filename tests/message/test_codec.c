/* A message's encoding, which journal, store and channels share. */
#include "base/text.h"
#include "message/presentation.h"
#include "tests/support/test.h"

#include <string.h>

static const struct route route = {"ORDERS", "DEPOT"};

/* No two neighbouring bytes are alike, so a field that the codec forgets or swaps shows. */
static struct message *full_message(void)
{
    MQMD descriptor = descriptor_initial();
    for (size_t i = offsetof(MQMD, Report); i < sizeof descriptor; i++)
        ((uint8_t *)&descriptor)[i] = (uint8_t)(33 + i % 220);
    struct message *message = message_new(&descriptor, span_of("a\0body", 6), NULL);
    message->expires_at_ms = INT64_C(1) << 42;
    ck_assert(message_set_route(message, &route));
    ck_assert(slice_keep(&message->properties, span_of_text("properties"), NULL));
    return message;
}

static struct message *passed_through(const struct message *message)
{
    struct writer out = {0};
    message_encode(message, &out);
    struct reader in = reader_of(writer_span(&out));
    struct message *decoded = message_decode(&in, NULL);
    ck_assert(decoded != NULL && read_finished(&in));
    writer_free(&out);
    return decoded;
}

static void assert_same(const struct message *actual, const struct message *expected)
{
    ck_assert_mem_eq(&actual->descriptor, &expected->descriptor, sizeof(MQMD));
    ck_assert_str_eq(actual->route->queue, expected->route->queue);
    ck_assert_str_eq(actual->route->qmgr, expected->route->qmgr);
    ck_assert_int_eq(actual->expires_at_ms, expected->expires_at_ms);
    ck_assert(span_equal(actual->properties.span, expected->properties.span));
    ck_assert(span_equal(actual->body.span, expected->body.span));
}

TEST(every_part_of_a_message_comes_back)
{
    struct message *message = full_message(), *decoded = passed_through(message);
    assert_same(decoded, message);
    message_release(decoded);
    message_release(message);
}

TEST(a_copy_shares_the_body)
{
    struct message *message = full_message(), *copy = message_copy(message);
    assert_same(copy, message);
    ck_assert_ptr_eq(copy->body.span.bytes, message->body.span.bytes);
    message_release(message);
    ck_assert_mem_eq(copy->body.span.bytes, "a\0body", 6);
    message_release(copy);
}

/* Stored messages must stay readable, so a change here needs a new format version. */
TEST(the_encoding_is_fixed)
{
    static const char expected[] = "\x00\x10\x01\x00\xc4\x08\x00\x05MQSTR\x01\x04\x02\x00\x07"
                                   "\0\0\0\0\0\0\0\0\0\0\0\0\0\x02\0\0\x01"
                                   "\0\0\0\x02hi";
    MQMD descriptor = descriptor_initial();
    TEXT_TO_FIELD(descriptor.Format, "MQSTR");
    descriptor.MsgId[1] = 7;
    struct message *message = message_new(&descriptor, span_of_text("hi"), NULL);
    struct writer out = {0};
    message_encode(message, &out);
    ck_assert_uint_eq(out.length, sizeof expected - 1);
    ck_assert_mem_eq(out.bytes, expected, out.length);
    writer_free(&out);
    message_release(message);
}

TEST(text_ends_at_a_nul_and_ids_do_not)
{
    MQMD descriptor = descriptor_initial();
    memcpy(descriptor.Format, "AB\0junk", 8);
    memcpy(descriptor.CorrelId, "AB\0id  ", 8);
    struct message *message = message_new(&descriptor, span_of(NULL, 0), NULL);
    struct message *decoded = passed_through(message);
    ck_assert_mem_eq(decoded->descriptor.Format, "AB      ", 8);
    ck_assert_mem_eq(decoded->descriptor.CorrelId, descriptor.CorrelId, MQ_CORREL_ID_LENGTH);
    ck_assert(decoded->route == NULL && decoded->body.span.length == 0);
    message_release(decoded);
    message_release(message);
}

TEST(a_message_cut_short_anywhere_is_refused)
{
    struct message *message = full_message();
    struct writer out = {0};
    message_encode(message, &out);
    for (size_t length = 0; length < out.length; length++) {
        struct reader in = reader_of(span_of(out.bytes, length));
        ck_assert_msg(message_decode(&in, NULL) == NULL && in.failed, "took %zu bytes", length);
    }
    writer_free(&out);
    message_release(message);
}

TEST(a_field_longer_than_its_place_is_refused)
{
    uint8_t bytes[200] = {0};
    struct reader in = reader_of(span_of(bytes, sizeof bytes));
    MQMD descriptor;
    bytes[6] = MQ_FORMAT_LENGTH + 1;
    descriptor_decode(&in, &descriptor);
    ck_assert(in.failed);
}

TEST(expiry_rounds_up_and_is_never_zero)
{
    struct message message = {0};
    ck_assert(!message_has_expired(&message, 5000));
    ck_assert_int_eq(message_expiry_left(&message, 5000), MQEI_UNLIMITED);
    message.expires_at_ms = 5000;
    ck_assert(!message_has_expired(&message, 4999) && message_has_expired(&message, 5000));
    ck_assert_int_eq(message_expiry_left(&message, 4899), 2);
    ck_assert_int_eq(message_expiry_left(&message, 6000), 1);
}

TEST(a_transmission_header_unwraps_to_the_route_and_the_original)
{
    MQMD descriptor = descriptor_initial();
    TEXT_TO_FIELD(descriptor.Format, "MQSTR");
    struct {
        MQXQH header;
        char body[4];
    } wrapped = {.body = "abc"};
    struct presentation presented;
    present(&(struct message){.route = (struct route *)&route}, &descriptor, PROPERTIES_DROPPED,
            MQMD_VERSION_2, &presented);
    ck_assert_uint_eq(presented.front.length, sizeof wrapped.header);
    memcpy(&wrapped.header, presented.front.bytes, sizeof wrapped.header);
    descriptor = presented.descriptor;
    writer_free(&presented.front);
    struct message *cut = message_new(&descriptor, span_of(&wrapped, sizeof(MQXQH) - 1), NULL);
    struct message *whole = message_new(&descriptor, span_of(&wrapped, sizeof wrapped), NULL);
    ck_assert(!transmission_unwrap(cut));
    ck_assert(transmission_unwrap(whole));
    ck_assert_str_eq(whole->route->queue, "ORDERS");
    ck_assert_str_eq(whole->route->qmgr, "DEPOT");
    ck_assert_mem_eq(whole->descriptor.Format, "MQSTR   ", 8);
    ck_assert(span_equal(whole->body.span, span_of("abc", 4)));
    ck_assert_uint_eq(transmission_length(whole), sizeof wrapped);
    message_release(cut);
    message_release(whole);
}
