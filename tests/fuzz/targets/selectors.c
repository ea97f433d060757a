/* A selector is refused with a cause, or means the same in parentheses and never agrees with its
 * own negation. */
#include "message/property/selector.h"
#include "tests/fuzz/fuzz.h"

enum answer { REFUSED, BLANK, PASSES_OVER, SELECTS };

static enum answer ask(const char *before, struct span text, const char *after)
{
    static struct message *sample;
    if (sample == NULL)
        sample = fuzz_sample_message();
    struct writer whole = {0};
    write_format(&whole, "%s", before);
    write_bytes(&whole, text.bytes, text.length);
    write_format(&whole, "%s", after);
    struct selector *selector = NULL;
    struct fault fault = {0};
    enum answer answer = BLANK;
    if (selector_compile(before[0] == '\0' ? text : writer_span(&whole), &selector, &fault) !=
        QM_OK)
        answer = REFUSED;
    else if (selector != NULL)
        answer =
            PASSES_OVER + selector_matches(selector, &sample->descriptor, sample->properties.span);
    FUZZ_REQUIRE(answer != REFUSED || fault.text[0] != '\0');
    selector_free(selector);
    writer_free(&whole);
    return answer;
}

void fuzz_try(struct span input)
{
    enum answer plain = ask("", input, "");
    if (plain == REFUSED || plain == BLANK)
        return;
    enum answer enclosed = ask("(", input, ")"); /* It may pass a limit of depth or length. */
    FUZZ_REQUIRE(enclosed == plain || enclosed == REFUSED);
    FUZZ_REQUIRE(plain != SELECTS || ask("NOT (", input, ")") != SELECTS);
}

void fuzz_seed(void)
{
    static const char *const seeds[] = {
        "i * 2 - l / -1 >= f + 1.5e3 OR NOT b",
        "s LIKE '_<%!%' ESCAPE '!' AND n IS NULL",
        "i NOT BETWEEN 0x1 AND 010 OR s IN ('a', 'it''s')",
        "Root.MQMD.Priority = 4 AND JMSType <> 'u' AND x = 0x\"0AFF\" AND a.b.c < 0 AND b = TRUE",
    };
    for (size_t i = 0; i < QM_COUNT(seeds); i++)
        fuzz_offer(span_of_text(seeds[i]));
}
