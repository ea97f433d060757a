/* A selector's life: checking its text, having it parsed, and indexing the names that it uses. */
#include "message/property/selector.h"

#include "base/unicode.h"
#include "message/property/fields.h"
#include "message/property/selector/parser.h"
#include "message/property/spans.h"

#include <stdlib.h>

static int compare_names(const void *first, const void *second)
{
    struct span one = ((const struct selector_name *)first)->text;
    struct span other = ((const struct selector_name *)second)->text;
    if (one.length != other.length)
        return one.length < other.length ? -1 : 1;
    return memcmp(one.bytes, other.bytes, one.length);
}

size_t selector_find_name(const struct selector *selector, struct span name)
{
    const struct selector_name key = {.text = name}, *found = NULL;
    if (selector->names.count > 0)
        found =
            bsearch(&key, selector->names.items, selector->names.count, sizeof key, compare_names);
    return found == NULL ? selector->names.count : (size_t)(found - selector->names.items);
}

static void index_names(struct selector *selector)
{
    struct step *steps = selector->steps.items;
    for (size_t i = 0; i < selector->steps.count; i++)
        if (steps[i].operation == OP_PROPERTY)
            *ARRAY_ADD(&selector->names) =
                (struct selector_name){steps[i].constant.text, fields_find(steps[i].constant.text)};
    if (selector->names.count == 0)
        return;
    struct selector_name *names = selector->names.items;
    qsort(names, selector->names.count, sizeof *names, compare_names);
    size_t distinct = 1;
    for (size_t i = 1; i < selector->names.count; i++)
        if (compare_names(&names[distinct - 1], &names[i]) != 0)
            names[distinct++] = names[i];
    selector->names.count = distinct;
    for (size_t i = 0; i < selector->steps.count; i++)
        if (steps[i].operation == OP_PROPERTY)
            steps[i].name_index = selector_find_name(selector, steps[i].constant.text);
}

/* Stops at the first byte that is not UTF-8. */
static size_t count_characters(struct reader *in)
{
    size_t count = 0;
    while (utf8_read(in, &(uint32_t){0}))
        count++;
    return count;
}

static qm_status report(struct span text, size_t offset, const char *why, struct fault *fault)
{
    struct reader before = reader_of(span_of(text.bytes, offset));
    return fault_set(fault, QM_INVALID, "at character %zu of the selector: %s",
                     count_characters(&before) + 1, why);
}

qm_status selector_compile(struct span text, struct selector **out, struct fault *fault)
{
    *out = NULL;
    if (text.length > MQ_SELECTOR_LENGTH)
        return fault_set(fault, QM_TOO_BIG, "the selector is longer than %d bytes",
                         MQ_SELECTOR_LENGTH);
    /* C programs often count the NUL, or give the length of the whole buffer. */
    while (text.length > 0 && text.bytes[text.length - 1] == '\0')
        text.length--;
    if (span_skip_blanks(text).length == 0)
        return QM_OK;
    struct reader in = reader_of(text);
    count_characters(&in);
    if (in.left > 0)
        return report(text, text.length - in.left, "the text is not UTF-8", fault);
    struct selector *selector = NEW(struct selector);
    selector->text = memory_copy(text.bytes, text.length);
    size_t offset;
    const char *mistake = selector_parse(selector, text.length, &offset);
    if (mistake != NULL) {
        selector_free(selector);
        return report(text, offset, mistake, fault);
    }
    index_names(selector);
    *out = selector;
    return QM_OK;
}

void selector_free(struct selector *selector)
{
    if (selector == NULL)
        return;
    free(selector->text);
    free(selector->steps.items);
    free(selector->names.items);
    free(selector);
}
