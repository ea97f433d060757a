/* value - a property's value in its stored form, as a number, and as text.
 * Text does not depend on the program's locale. */
#ifndef MESSAGE_PROPERTY_VALUE_H
#define MESSAGE_PROPERTY_VALUE_H

#include "base/bytes.h"

#include <cmqc.h>

enum value_family {
    FAMILY_NULL,
    FAMILY_BOOLEAN,
    FAMILY_INTEGER,
    FAMILY_REAL,
    FAMILY_STRING,
    FAMILY_BYTES,
};

struct value_type {
    MQLONG type;
    enum value_family family;
    size_t bytes;     /* 0 for null, and where the length varies. */
    const char *name; /* The `dt` attribute in an MQRFH2. */
};

/* NULL if there is no such type. */
const struct value_type *value_type_of(MQLONG type);
const struct value_type *value_type_named(struct span name);

bool value_fits(MQLONG type, size_t length);

/* The value must fit its type. A boolean counts as an integer. */
int64_t value_integer(struct span value);
double value_real(struct span value);
void value_write_integer(struct writer *out, int64_t number, size_t bytes);
void value_write_real(struct writer *out, double number, size_t bytes);

/* Appends the value as text: a boolean as 1 or 0, and bytes in hexadecimal. */
void value_format(MQLONG type, struct span value, struct writer *out);

/* Appends the value that the text starts with, after any blanks, and advances the text past it.
 * False if there is none, or if it is out of the type's range. */
bool value_parse(MQLONG type, struct span *text, struct writer *out);

#endif
