/* A journal record that decodes survives encoding. */
#include "qmgr/queue/queue.h"
#include "qmgr/state/record.h"
#include "tests/fuzz/fuzz.h"

/* Releases its message. */
static struct writer encode(struct record *record)
{
    struct writer out = {0};
    record_encode_head(record, &out);
    if (record->message != NULL)
        write_bytes(&out, record->message->body.span.bytes, record->message->body.span.length);
    message_release(record->message);
    return out;
}

void fuzz_try(struct span input)
{
    struct record record;
    for (struct reader in = reader_of(input);
         in.left > 0 && record_decode(&in, &record) == QM_OK;) {
        FUZZ_REQUIRE(record.priority < LANE_COUNT);
        struct writer first = encode(&record);
        struct reader again = reader_of(writer_span(&first));
        FUZZ_REQUIRE(record_decode(&again, &record) == QM_OK && read_finished(&again));
        struct writer second = encode(&record);
        FUZZ_REQUIRE_SAME(&first, &second);
    }
}

void fuzz_seed(void)
{
    for (enum record_type type = RECORD_PUT; type < RECORD_TYPE_LIMIT; type++) {
        struct writer seed = encode(&(struct record){.type = type,
                                                     .unit_id = 300,
                                                     .number = 70000,
                                                     .message = fuzz_sample_message(),
                                                     .table = "table",
                                                     .key = span_of_text("key"),
                                                     .bytes = span_of_text("value")});
        fuzz_offer_written(&seed); /* A type that has no message leaves its body over. */
    }
}
