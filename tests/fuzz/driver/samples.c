#include "base/text.h"
#include "message/property/property.h"
#include "message/property/value.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/data/sample_properties.h"

void fuzz_offer_written(struct writer *seed)
{
    fuzz_offer(writer_span(seed));
    writer_free(seed);
}

struct writer fuzz_sample_properties(void)
{
    static const struct sample_property samples[] = {
        {"s", MQTYPE_STRING, "é<&'%"},
        {"i", MQTYPE_INT32, "10"},
        {"l", MQTYPE_INT64, "-9223372036854775808"},
        {"f", MQTYPE_FLOAT64, "2.5"},
        {"b", MQTYPE_BOOLEAN, "1"},
        {"x", MQTYPE_BYTE_STRING, "0AFF"},
        {"n", MQTYPE_NULL, ""},
        {"mcd.Type", MQTYPE_STRING, "t"},
        {"a.b.c", MQTYPE_INT8, "-3"},
    };
    return sample_properties_of(samples, QM_COUNT(samples));
}

struct message *fuzz_sample_message(void)
{
    MQMD descriptor = descriptor_initial();
    descriptor.Persistence = MQPER_PERSISTENT;
    descriptor.Priority = 4;
    descriptor.CodedCharSetId = CCSID_UTF8;
    TEXT_TO_FIELD(descriptor.Format, MQFMT_STRING);
    struct message *message = message_new(&descriptor, span_of_text("café"), NULL);
    struct writer properties = fuzz_sample_properties();
    FUZZ_REQUIRE(message != NULL && message_set_route(message, &(struct route){"Q", "QM"}) &&
                 slice_keep(&message->properties, writer_span(&properties), NULL));
    writer_free(&properties);
    return message;
}
