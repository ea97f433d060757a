#include "base/text.h"
#include "message/property/property.h"
#include "message/property/selector.h"
#include "message/property/value.h"
#include "tests/support/data/sample_properties.h"
#include "tests/support/shell.h"

#include <stdio.h>
#include <stdlib.h>

static const struct sample_property samples[] = {
    {"colour", MQTYPE_STRING, "blue"},
    {"usr.size", MQTYPE_INT32, "10"},
    {"small", MQTYPE_INT8, "-3"},
    {"weight", MQTYPE_FLOAT64, "2.5"},
    {"light", MQTYPE_FLOAT32, "0.1"},
    {"urgent", MQTYPE_BOOLEAN, "1"},
    {"tag", MQTYPE_BYTE_STRING, "0AFF"},
    {"nothing", MQTYPE_NULL, ""},
    {"odd", MQTYPE_STRING, "it's 5%_é"},
    {"mcd.Type", MQTYPE_STRING, "order"},
    {"shop.to.town", MQTYPE_STRING, "Ely"},
    {"colour", MQTYPE_STRING, "red"},
    {"Root.MQMD.Priority", MQTYPE_INT32, "1"},
};

static struct writer sample_properties(void)
{
    return sample_properties_of(samples, QM_COUNT(samples));
}

static bool matches(const char *text, struct span properties)
{
    MQMD descriptor = descriptor_initial();
    descriptor.Priority = 7;
    descriptor.Persistence = MQPER_PERSISTENT;
    descriptor.BackoutCount = 2;
    descriptor.CorrelId[0] = 0xab;
    TEXT_TO_FIELD(descriptor.Format, "MQSTR");
    TEXT_TO_FIELD(descriptor.UserIdentifier, "ann");
    TEXT_TO_FIELD(descriptor.PutDate, "20010909");
    TEXT_TO_FIELD(descriptor.PutTime, "01464012");
    struct selector *selector;
    struct fault fault;
    ck_assert_msg(selector_compile(span_of_text(text), &selector, &fault) == QM_OK, "%s: %s", text,
                  fault.text);
    bool result = selector_matches(selector, &descriptor, properties);
    selector_free(selector);
    return result;
}

/* T, F, or U for unknown. */
static const char *const verdicts[] = {
    "T colour = 'blue'",
    "F colour = 'red'",
    "T usr.colour <> 'Blue'",
    "U Colour = 'blue'",
    "T size = 10 and usr.size = 10.0",
    "T size > 9 AND size >= 10 AND size < 11 AND size <= 10",
    "T size = 0xA AND size = 012 AND size = 10L AND size = 1e1",
    "T small = -3 AND -small = +3",
    "T weight * 2 = 5 AND weight - .5 = 2. AND light = 0.1F",
    "T 2 + 3 * 4 = 14 AND (2 + 3) * 4 = 20",
    "T 7 / 2 = 3 AND 7 / 2.0 = 3.5 AND 8 - 2 - 1 = 5",
    "U size / 0 = 1",
    "T weight / 0 > 1e300",
    "T -9223372036854775808 / -1 < 0",
    "T 9223372036854775807 > 9223372036854775806",
    "T urgent",
    "T urgent = TRUE",
    "F urgent = false",
    "U colour",
    "U colour + 1 = 2",
    "F colour = 1",
    "F colour <> 1",
    "F colour > odd",
    "U missing = 1",
    "U nothing = 1",
    "T missing = 1 OR TRUE",
    "U missing = 1 OR FALSE",
    "F missing = 1 AND FALSE",
    "U missing = 1 AND TRUE",
    "T TRUE OR TRUE AND FALSE",
    "F NOT TRUE AND FALSE",
    "T NOT size = 9",
    "T missing IS NULL AND nothing IS NULL AND size IS NOT NULL",
    "T size BETWEEN 10 AND 5 + 5",
    "F size NOT BETWEEN 1 AND 10",
    "T size NOT BETWEEN 1 AND 9",
    "U missing BETWEEN 1 AND 2",
    "F size BETWEEN missing AND 2",
    "T colour IN ('red', 'blue')",
    "T colour NOT IN ('red')",
    "U missing IN ('a')",
    "T small IN (1, -3)",
    "T colour LIKE 'b%'",
    "T colour LIKE '_l_e'",
    "F colour LIKE 'blu'",
    "F colour LIKE 'blue_'",
    "T colour LIKE '%%l%_e%'",
    "F colour LIKE 'blu%ue'",
    "T colour NOT LIKE '%x%'",
    "U missing LIKE '%'",
    "T odd LIKE 'it''s 5!%!__' ESCAPE '!'",
    "F odd LIKE '%5!_%' ESCAPE '!'",
    "T odd LIKE '%é%é__' ESCAPE 'é'",
    "F size LIKE '10'",
    "T tag = 0x\"0aFF\"",
    "F tag = 0x\"0AFF00\"",
    "T shop.to.town = 'Ely'",
    "T Root.MQMD.Priority = 7",
    "T Root.MQMD.Format = 'MQSTR' AND Root.MQMD.Format = 'MQSTR   '",
    "T Root.MQMD.CorrelId = 0x\"AB0000000000000000000000000000000000000000000000\"",
    "T JMSType = 'order' AND JMSPriority = 7 AND JMSDeliveryMode = 'PERSISTENT'",
    "T JMSCorrelationID LIKE 'ID:ab00%' AND JMSMessageID IS NULL AND JMSXUserID = 'ann'",
    "T JMSRedelivered AND JMSXDeliveryCount = 3 AND JMSTimestamp = 1000000000120",
};

TEST(selectors_follow_three_valued_logic)
{
    struct writer properties = sample_properties();
    for (size_t i = 0; i < QM_COUNT(verdicts); i++) {
        const char *text = verdicts[i] + 2;
        bool is_true = matches(text, writer_span(&properties));
        bool is_false = matches(format("NOT (%s)", text), writer_span(&properties));
        ck_assert_msg(is_true == (verdicts[i][0] == 'T') && is_false == (verdicts[i][0] == 'F'),
                      "%s", verdicts[i]);
    }
    ck_assert(matches(" \t", writer_span(&properties)));
    writer_free(&properties);
}

static const struct {
    const char *text;
    int position;
} mistakes[] = {
    {"a =", 4},
    {"a = 'b", 5},
    {"a = \"b\"", 5},
    {"a != 1", 3},
    {"(a = 1", 7},
    {"a = 1)", 6},
    {"a b", 3},
    {"5", 1},
    {"a + 1", 1},
    {"a AND 5", 7},
    {"a + 'b' = 1", 5},
    {"a < 'b'", 5},
    {"a = NULL", 5},
    {"a IS 1", 6},
    {"a NOT 1", 7},
    {"a IN ()", 7},
    {"a IN ('b' 'c')", 11},
    {"a LIKE b", 8},
    {"a LIKE 'b' ESCAPE 'cd'", 19},
    {"a LIKE 'b!' ESCAPE '!'", 8},
    {"a BETWEEN 1 OR 2", 13},
    {"a = 9223372036854775808", 5},
    {"a = 1e999", 5},
    {"a = 09", 5},
    {"a = 1x", 5},
    {"a = 0x\"ABC\"", 5},
    {"Root.MQMD.Colour = 1", 1},
    {"a..b = 1", 1},
    {"'é' = #", 7},
    {"a = '\xff'", 6},
};

TEST(a_mistake_is_reported_with_its_position)
{
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        struct selector *selector;
        struct fault fault;
        ck_assert_msg(selector_compile(span_of_text(mistakes[i].text), &selector, &fault) ==
                          QM_INVALID,
                      "%s", mistakes[i].text);
        ASSERT_CONTAINS(format("%s: %s", mistakes[i].text, fault.text),
                        format("character %d ", mistakes[i].position));
    }
}

static struct writer repeated(const char *part, size_t count, const char *end)
{
    struct writer text = {0};
    while (count-- > 0)
        write_bytes(&text, part, strlen(part));
    write_format(&text, "%s", end);
    return text;
}

TEST(nesting_and_length_are_limited_but_chains_are_not)
{
    static const struct {
        const char *part;
        size_t count;
        qm_status status;
    } cases[] = {{"NOT ", 100, QM_OK},
                 {"NOT ", 101, QM_INVALID},
                 {"(", 10000, QM_INVALID},
                 {"-", 10000, QM_INVALID},
                 {"a+", 5000, QM_OK},
                 {"a OR ", 2000, QM_OK},
                 {" ", MQ_SELECTOR_LENGTH, QM_TOO_BIG}};
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        struct writer text = repeated(cases[i].part, cases[i].count, "a = 1");
        struct selector *selector;
        ck_assert_int_eq(selector_compile(writer_span(&text), &selector, &(struct fault){0}),
                         cases[i].status);
        selector_free(selector);
        writer_free(&text);
    }
}

TEST(like_is_bounded_on_a_long_value)
{
    struct writer value = repeated("a", 2 * MIB, "b"), properties = {0};
    property_write(&properties, &(struct property){.name = span_of_text("v"),
                                                   .type = MQTYPE_STRING,
                                                   .value = writer_span(&value)});
    struct writer runs = repeated("%a", 2000, "%b"), holes = repeated("a_", 2000, "b%");
    ck_assert(matches(format("v LIKE '%s'", writer_text(&runs)), writer_span(&properties)));
    ck_assert(
        matches("v LIKE '%aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab%'", writer_span(&properties)));
    ck_assert(!matches(format("v LIKE '%%%s'", writer_text(&holes)), writer_span(&properties)));
    ck_assert(!matches(format("v NOT LIKE '%%%s'", writer_text(&holes)), writer_span(&properties)));
    writer_free(&value);
    writer_free(&properties);
    writer_free(&runs);
    writer_free(&holes);
}

static bool plainly_like(const char *pattern, const char *text)
{
    if (*pattern == '%')
        return plainly_like(pattern + 1, text) ||
               (*text != '\0' && plainly_like(pattern, text + 1));
    if (*pattern == '\0' || *text == '\0')
        return *pattern == *text;
    return (*pattern == '_' || *pattern == *text) && plainly_like(pattern + 1, text + 1);
}

TEST(like_agrees_with_its_definition)
{
    static const char *const texts[] = {"", "a", "ab", "aab", "abab", "bbaaba"};
    for (unsigned code = 1; code < 2 << 10; code++) {
        char pattern[8] = "", selector[40];
        for (unsigned rest = code, i = 0; rest > 1; rest /= 4)
            pattern[i++] = "ab%_"[rest % 4];
        for (size_t i = 0; i < QM_COUNT(texts); i++) {
            snprintf(selector, sizeof selector, "'%s' LIKE '%s'", texts[i], pattern);
            if (matches(selector, span_of(NULL, 0)) != plainly_like(pattern, texts[i]))
                ck_abort_msg("%s", selector);
        }
    }
}

/* Copies of the exact size let the sanitizer see any overrun. */
static void try_bytes(struct span text, struct span properties)
{
    uint8_t *own_text = malloc(text.length + 1), *own_properties = malloc(properties.length + 1);
    text.bytes = memcpy(own_text + 1, text.bytes, text.length);
    properties.bytes = memcpy(own_properties + 1, properties.bytes, properties.length);
    struct selector *selector;
    MQMD descriptor = descriptor_initial();
    if (selector_compile(text, &selector, &(struct fault){0}) == QM_OK)
        (void)selector_matches(selector, &descriptor, properties);
    selector_free(selector);
    free(own_text);
    free(own_properties);
}

TEST(truncated_and_garbled_input_is_harmless)
{
    static const uint8_t garbage[] = "\0\x01\x80\xff'\"(),-0.x% ";
    struct writer properties = sample_properties();
    for (size_t i = 0; i < QM_COUNT(verdicts); i++) {
        struct writer text = repeated("", 0, verdicts[i] + 2);
        for (struct writer *target = &text; target != NULL;
             target = target == &text ? &properties : NULL) {
            for (size_t at = 0, whole = target->length; at < whole; at++) {
                uint8_t original = target->bytes[at];
                for (size_t k = 0; k < (target == &text ? sizeof garbage : 4); k++) {
                    target->bytes[at] = garbage[k];
                    try_bytes(writer_span(&text), writer_span(&properties));
                }
                target->bytes[at] = original;
                target->length = at;
                try_bytes(writer_span(&text), writer_span(&properties));
                target->length = whole;
            }
        }
        writer_free(&text);
    }
    writer_free(&properties);
}
