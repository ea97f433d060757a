/* sample_properties - properties from a table. It is all inline, as the fuzzers link no support. */
#ifndef TESTS_SUPPORT_DATA_SAMPLE_PROPERTIES_H
#define TESTS_SUPPORT_DATA_SAMPLE_PROPERTIES_H

#include "base/log.h"
#include "base/text.h"
#include "message/property/property.h"
#include "message/property/value.h"

struct sample_property {
    const char *name;
    MQLONG type;
    const char *text;
};

static inline struct writer sample_properties_of(const struct sample_property *samples,
                                                 size_t count)
{
    struct writer properties = {0};
    for (size_t i = 0; i < count; i++) {
        struct writer value = {0};
        struct span text = span_of_text(samples[i].text);
        bool is_parsed = value_parse(samples[i].type, &text, &value);
        QM_ASSERT(is_parsed);
        property_write(&properties, &(struct property){.name = span_of_text(samples[i].name),
                                                       .type = samples[i].type,
                                                       .value = writer_span(&value)});
        writer_free(&value);
    }
    return properties;
}

#endif
