/* program - a compiled selector: steps for a stack machine, so that evaluation never recurses. */
#ifndef MESSAGE_PROPERTY_SELECTOR_PROGRAM_H
#define MESSAGE_PROPERTY_SELECTOR_PROGRAM_H

#include "base/memory.h"
#include "message/property/value.h"

/* FAMILY_NULL is both a missing property and the truth value "unknown". */
struct operand {
    enum value_family family;
    bool is_padded;  /* A descriptor's text, whose trailing blanks do not count. */
    int64_t integer; /* Or a boolean. */
    double real;
    struct span text; /* Or bytes. */
};

enum operation {
    /* These take no operand, */
    OP_CONSTANT,
    OP_PROPERTY,
    /* these one, */
    OP_NOT,
    OP_IS_NULL,
    OP_LIKE,
    OP_MODE_NAME, /* JMSDeliveryMode is a number in a message, but a word in a selector. */
    /* these two, */
    OP_OR,
    OP_AND,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_LESS_OR_EQUAL,
    OP_GREATER,
    OP_GREATER_OR_EQUAL,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    /* and these more. */
    OP_BETWEEN,
    OP_NOT_BETWEEN,
    OP_IN,
};

struct step {
    enum operation operation;
    size_t operand_count;
    struct operand constant; /* Also the name for OP_PROPERTY, and the pattern for OP_LIKE. */
    size_t name_index;
};

struct selector_name {
    struct span text; /* Canonical. */
    size_t field;     /* As from fields_find(). */
};

struct selector {
    uint8_t *text; /* A copy, in which literals are decoded, and into which spans point. */
    ARRAY(struct step) steps;
    ARRAY(struct selector_name) names; /* Sorted, and each only once. */
    size_t stack_depth;
};

/* The number of names if the selector does not use this one. */
size_t selector_find_name(const struct selector *selector, struct span name);

#endif
