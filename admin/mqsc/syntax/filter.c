#include "admin/mqsc/syntax/filter.h"

#include "base/text.h"
#include "message/name.h"

#include <string.h>

enum { LESS = 1, EQUAL = 2, GREATER = 4 };

struct comparison {
    const char *word;
    unsigned passing; /* The orders that pass. */
    bool is_generic;  /* The value may end in a star. */
    bool is_of_list;  /* The order is EQUAL if any member is. */
};

static const struct comparison comparisons[] = {
    {"LT", LESS, false, false},
    {"LE", LESS | EQUAL, false, false},
    {"EQ", EQUAL, false, false},
    {"NE", LESS | GREATER, false, false},
    {"GE", GREATER | EQUAL, false, false},
    {"GT", GREATER, false, false},
    {"LK", EQUAL, true, false},
    {"NL", LESS | GREATER, true, false},
    {"CT", EQUAL, false, true},
    {"EX", LESS | GREATER, false, true},
    {"CTG", EQUAL, true, true},
    {"EXG", LESS | GREATER, true, true},
};

bool filter_parse(const struct term *term, struct filter *filter, struct syntax_error *error)
{
    if (term->values.count != 3)
        return syntax_error_set(
            error, term->offset,
            "write WHERE(attribute operator value), as in WHERE(CURDEPTH GT 0)");
    *filter = (struct filter){.attribute = term->values.items[0], .value = term->values.items[2]};
    for (size_t i = 0; i < QM_COUNT(comparisons); i++)
        if (text_equal(comparisons[i].word, term->values.items[1]))
            filter->comparison = &comparisons[i];
    return filter->comparison != NULL ||
           syntax_error_set(
               error, term->offset,
               "%.20s is no operator; use LT, LE, EQ, NE, GE, GT, LK, NL, CT, EX, CTG or EXG",
               term->values.items[1]);
}

static unsigned order_of(const struct filter *filter, const char *value)
{
    int64_t first, second;
    if (filter->comparison->is_generic)
        return name_matches(filter->value, value) ? EQUAL : LESS;
    int order = strcmp(value, filter->value);
    if (text_to_number(value, INT64_MIN, INT64_MAX, &first) &&
        text_to_number(filter->value, INT64_MIN, INT64_MAX, &second))
        order = (first > second) - (first < second);
    return order == 0 ? EQUAL : 1U << (order > 0) * 2;
}

static unsigned order_in_list(const struct filter *filter, const char *list)
{
    for (; *list != '\0'; list += strcspn(list, ","), list += *list == ',') {
        char member[256];
        text_copy(member, QM_MIN(sizeof member, strcspn(list, ",") + 1), list);
        if (order_of(filter, member) == EQUAL)
            return EQUAL;
    }
    return LESS;
}

bool filter_passes(const struct filter *filter, const char *value)
{
    if (filter->comparison == NULL || value == NULL)
        return filter->comparison == NULL;
    return filter->comparison->passing &
           (filter->comparison->is_of_list ? order_in_list(filter, value)
                                           : order_of(filter, value));
}
