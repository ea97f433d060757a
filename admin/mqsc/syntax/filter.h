/* filter - a WHERE clause: one attribute, an operator and a value. */
#ifndef ADMIN_MQSC_SYNTAX_FILTER_H
#define ADMIN_MQSC_SYNTAX_FILTER_H

#include "admin/mqsc/syntax/lexer.h"

/* Zeroed lets everything pass. Its text is borrowed from the term. */
struct filter {
    const char *attribute;
    const struct comparison *comparison;
    const char *value;
};

QM_MUST_USE bool filter_parse(const struct term *term, struct filter *filter,
                              struct syntax_error *error);

/* The value is as DISPLAY shows it; NULL if the thing has no such attribute. */
bool filter_passes(const struct filter *filter, const char *value);

#endif
