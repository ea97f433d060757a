/* AMQP frames, and all that the queue manager then makes of their tables and properties. */
#include "amqp/codec/framing.h"
#include "message/amqp/arguments.h"
#include "message/amqp/mapping.h"
#include "message/amqp/obituary.h"
#include "message/property/property.h"
#include "qmgr/exchange/queue/terms.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void try_arguments(struct span table)
{
    json_t *arguments = arguments_from_dictionary(table);
    if (arguments == NULL)
        return;
    char *text = arguments_text(arguments);
    json_t *again = arguments_parse(text);
    FUZZ_REQUIRE(json_equal(arguments, again));
    struct queue_terms terms;
    struct fault fault;
    if (queue_terms_read(arguments, &terms, &fault) == QM_OK)
        FUZZ_REQUIRE(terms.max_priority <= UINT8_MAX && terms.idle_life_ms != 0);
    queue_terms_free(&terms);
    json_decref(again);
    json_decref(arguments);
    free(text);
}

static void try_method(struct span payload)
{
    struct method method, again;
    struct writer first = {0}, second = {0};
    if (method_decode(payload, &method) != QM_OK)
        return;
    method_encode(&method, &first);
    FUZZ_REQUIRE(first.length == payload.length &&
                 method_decode(writer_span(&first), &again) == QM_OK);
    method_encode(&again, &second);
    FUZZ_REQUIRE_SAME(&first, &second);
    try_arguments(method.table);
}

static void try_export(const struct message *message, struct span original)
{
    struct rendition rendition;
    struct writer headers = {0};
    FUZZ_REQUIRE(mapping_export(message, &(struct whereabouts){"q", "QM", ""}, &rendition));
    FUZZ_REQUIRE(span_equal(rendition.heading.raw, original));
    FUZZ_REQUIRE(
        obituary_add(&(struct obituary){"q", "expired", "x", "k"}, &rendition.heading, &headers));
    FUZZ_REQUIRE(obituary_shows_cycle(&rendition.heading, "q"));
    FUZZ_REQUIRE(dictionary_is_valid(rendition.heading.values[BASIC_HEADERS]));
    writer_free(&headers);
    rendition_free(&rendition);
}

static void try_header(struct span payload)
{
    struct heading heading = {.is_whole = true};
    uint64_t body_bytes;
    if (!framing_read_header(payload, &body_bytes, &heading))
        return;
    struct message *message = mapping_import(&heading, payload, NULL);
    FUZZ_REQUIRE(message != NULL && properties_are_valid(message->properties.span));
    try_export(message, heading.raw);
    message->heading.span.length = 0;
    try_export(message, span_of(NULL, 0));
    message_release(message);
}

void fuzz_try(struct span input)
{
    struct reader in = reader_of(input);
    for (struct framing frame;
         framing_read(span_of(in.next, in.left), AMQP_GREATEST_FRAME_MAX, &frame) == QM_OK;
         read_take(&in, frame.payload.length + AMQP_FRAMING_BYTES))
        (frame.type == FRAMING_HEADER ? try_header : try_method)(frame.payload);
}

static struct writer sample_table(void)
{
    struct writer table = {0};
    for (const char *tag = "tbBsuIilLTfdDV"; *tag != '\0'; tag++)
        dictionary_add_number(&table, span_of(tag, 1), (uint8_t)(*tag == 'D' ? 'I' : *tag), 3);
    dictionary_add_number(&table, span_of_text("x-max-priority"), 'B', 10);
    size_t deaths = dictionary_begin(&table, "x-death", 'A');
    write_u8(&table, 'F');
    size_t death = write_count_later(&table);
    dictionary_add_text(&table, "queue", span_of_text("q"));
    dictionary_add_text(&table, "reason", span_of_text("expired"));
    write_count_now(&table, death);
    write_count_now(&table, deaths);
    return table;
}

void fuzz_seed(void)
{
    struct writer table = sample_table();
    struct span text = span_of_text("text");
    struct rope out = {0};
    for (enum method_id id = 0; id < METHOD_COUNT; id++) {
        framing_write_method(&out, 1,
                             &(struct method){id, .durable = true, .queue = text, .exchange = text,
                                              .table = id == METHOD_QUEUE_DECLARE
                                                           ? writer_span(&table)
                                                           : span_of(NULL, 0)});
        fuzz_offer_written(&out.own);
    }
    struct heading heading = {0};
    heading_set(&heading, BASIC_CONTENT_TYPE, span_of_text("application/a+json; charset=ibm037"));
    heading_set(&heading, BASIC_HEADERS, writer_span(&table));
    heading_set(&heading, BASIC_CORRELATION_ID,
                span_of_text("ID:0123456789abcdef0123456789abcdef0123456789abcdef"));
    heading_set(&heading, BASIC_REPLY_TO, span_of_text("amq.remote.FAR:REPLIES"));
    heading_set(&heading, BASIC_EXPIRATION, span_of_text("1000"));
    framing_write_content(&out, 1, &heading, (struct slice){.span = text}, AMQP_LEAST_FRAME_MAX);
    fuzz_offer_written(&out.own);
    writer_free(&table);
}
