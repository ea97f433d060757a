/* Runs a selector's steps against one message, in three-valued logic. */
#include "message/property/selector.h"

#include "message/property/fields.h"
#include "message/property/naming.h"
#include "message/property/selector/like.h"
#include "message/property/selector/program.h"
#include "message/property/spans.h"

#include <stdlib.h>

/* Many terms times a long value would hold up the core thread, so the bytes that one evaluation may
 * look at are limited to a base and a multiple of the properties' length. */
enum { ALLOWANCE_BASE_BYTES = 1 << 20, ALLOWANCE_PASSES = 16 };

/* What one of the selector's names stands for in this message. */
struct binding {
    bool is_bound;
    struct operand operand;
    struct field_space space;
};

static const struct operand unknown = {.family = FAMILY_NULL};

static struct operand truth(bool is_true)
{
    return (struct operand){.family = FAMILY_BOOLEAN, .integer = is_true};
}

static bool is(const struct operand *operand, bool wanted)
{
    return operand->family == FAMILY_BOOLEAN && operand->integer == wanted;
}

static bool is_number(const struct operand *operand)
{
    return operand->family == FAMILY_INTEGER || operand->family == FAMILY_REAL;
}

static double as_real(const struct operand *number)
{
    return number->family == FAMILY_REAL ? number->real : (double)number->integer;
}

static struct span without_padding(struct span text)
{
    while (span_at(text, text.length - 1) == ' ')
        text.length--;
    return text;
}

static void bind_to(struct binding *binding, const struct property *property)
{
    struct operand operand = {.family = value_type_of(property->type)->family,
                              .text = property->value};
    if (operand.family == FAMILY_BOOLEAN)
        operand.integer = !span_is_zero(property->value);
    else if (operand.family == FAMILY_INTEGER)
        operand.integer = value_integer(property->value);
    else if (operand.family == FAMILY_REAL)
        operand.real = value_real(property->value);
    binding->operand = operand;
    binding->is_bound = true;
}

/* A field cannot be overridden by a property, and of two properties with one name the first counts.
 */
static void bind_names(const struct selector *selector, const MQMD *descriptor,
                       struct span properties, struct binding *bindings)
{
    const struct selector_name *names = selector->names.items;
    size_t count = selector->names.count, unbound = count;
    struct property property;
    for (size_t i = 0; i < count; i++) {
        if (names[i].field == FIELD_COUNT)
            continue;
        property = fields_get(descriptor, names[i].field, &bindings[i].space);
        if (property.type == MQTYPE_STRING)
            property.value = without_padding(property.value);
        bind_to(&bindings[i], &property);
        bindings[i].operand.is_padded = property.type == MQTYPE_STRING;
        unbound--;
    }
    for (struct reader in = reader_of(properties); unbound > 0 && property_read(&in, &property);) {
        size_t i = selector_find_name(selector, naming_canonical(property.name));
        if (i < count && !bindings[i].is_bound) {
            bind_to(&bindings[i], &property);
            unbound--;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!bindings[i].is_bound &&
            fields_derive(descriptor, names[i].text, &bindings[i].space, &property))
            bind_to(&bindings[i], &property);
}

/* `decisive` is the value that settles it alone: true for OR, false for AND. */
static struct operand combine(struct operand left, struct operand right, bool decisive)
{
    if (is(&left, decisive) || is(&right, decisive))
        return truth(decisive);
    return is(&left, !decisive) && is(&right, !decisive) ? truth(!decisive) : unknown;
}

enum { BELOW = 1, SAME = 2, ABOVE = 4, UNORDERED = 8 };

static unsigned order_numbers(const struct operand *left, const struct operand *right)
{
    if (left->family == FAMILY_INTEGER && right->family == FAMILY_INTEGER)
        return left->integer < right->integer   ? BELOW
               : left->integer > right->integer ? ABOVE
                                                : SAME;
    double one = as_real(left), other = as_real(right);
    return one < other ? BELOW : one > other ? ABOVE : one == other ? SAME : UNORDERED;
}

static bool are_equal(const struct operand *left, const struct operand *right, int64_t *allowance)
{
    if (left->family == FAMILY_BOOLEAN)
        return left->integer == right->integer;
    struct span one = right->is_padded ? without_padding(left->text) : left->text;
    struct span other = left->is_padded ? without_padding(right->text) : right->text;
    *allowance -= (int64_t)(left->text.length - one.length + right->text.length - other.length);
    *allowance -= one.length == other.length ? (int64_t)one.length : 0;
    return *allowance >= 0 && span_equal(one, other);
}

/* As in JMS, values of unlike types are neither equal nor unequal. */
static struct operand compare(enum operation operation, const struct operand *left,
                              const struct operand *right, int64_t *allowance)
{
    static const unsigned accepted[] = {
        [OP_EQUAL] = SAME,    [OP_UNEQUAL] = BELOW | ABOVE | UNORDERED,
        [OP_LESS] = BELOW,    [OP_LESS_OR_EQUAL] = BELOW | SAME,
        [OP_GREATER] = ABOVE, [OP_GREATER_OR_EQUAL] = ABOVE | SAME,
    };
    if (left->family == FAMILY_NULL || right->family == FAMILY_NULL)
        return unknown;
    if (is_number(left) && is_number(right))
        return truth((accepted[operation] & order_numbers(left, right)) != 0);
    if (left->family != right->family || (operation != OP_EQUAL && operation != OP_UNEQUAL))
        return truth(false);
    return truth(are_equal(left, right, allowance) == (operation == OP_EQUAL));
}

/* Overflow wraps round, as in Java. */
static struct operand calculate_exactly(enum operation operation, int64_t left, int64_t right)
{
    uint64_t one = (uint64_t)left, other = (uint64_t)right, result;
    if (operation != OP_DIVIDE)
        result = operation == OP_ADD        ? one + other
                 : operation == OP_SUBTRACT ? one - other
                                            : one * other;
    else if (right == 0)
        return unknown;
    else
        result = right == -1 ? 0 - one : (uint64_t)(left / right);
    return (struct operand){.family = FAMILY_INTEGER, .integer = (int64_t)result};
}

static struct operand calculate(enum operation operation, const struct operand *left,
                                const struct operand *right)
{
    if (!is_number(left) || !is_number(right))
        return unknown;
    if (left->family == FAMILY_INTEGER && right->family == FAMILY_INTEGER)
        return calculate_exactly(operation, left->integer, right->integer);
    double one = as_real(left), other = as_real(right);
    double result = operation == OP_ADD        ? one + other
                    : operation == OP_SUBTRACT ? one - other
                    : operation == OP_MULTIPLY ? one * other
                                               : one / other;
    return (struct operand){.family = FAMILY_REAL, .real = result};
}

static struct operand apply_to_one(const struct step *step, const struct operand *operand,
                                   int64_t *allowance)
{
    if (step->operation == OP_IS_NULL)
        return truth(operand->family == FAMILY_NULL);
    if (step->operation == OP_NOT)
        return operand->family == FAMILY_BOOLEAN ? truth(!operand->integer) : unknown;
    if (operand->family == FAMILY_NULL)
        return unknown;
    if (step->operation == OP_LIKE)
        return truth(operand->family == FAMILY_STRING &&
                     like_matches(step->constant.text, operand->text, allowance));
    const char *mode = operand->integer == 2 ? "PERSISTENT" : "NON_PERSISTENT";
    return (struct operand){.family = FAMILY_STRING, .text = span_of_text(mode)};
}

static struct operand apply_to_several(const struct step *step, const struct operand *operands,
                                       int64_t *allowance)
{
    enum operation operation = step->operation;
    if (operation == OP_OR || operation == OP_AND)
        return combine(operands[0], operands[1], operation == OP_OR);
    if (operation <= OP_GREATER_OR_EQUAL)
        return compare(operation, &operands[0], &operands[1], allowance);
    if (operation <= OP_DIVIDE)
        return calculate(operation, &operands[0], &operands[1]);
    if (operation == OP_IN) {
        struct operand found = truth(false);
        for (size_t i = 1; i < step->operand_count; i++)
            found = combine(found, compare(OP_EQUAL, &operands[0], &operands[i], allowance), true);
        return found;
    }
    bool is_outside = operation == OP_NOT_BETWEEN;
    return combine(
        compare(is_outside ? OP_LESS : OP_GREATER_OR_EQUAL, &operands[0], &operands[1], allowance),
        compare(is_outside ? OP_GREATER : OP_LESS_OR_EQUAL, &operands[0], &operands[2], allowance),
        is_outside);
}

bool selector_matches(const struct selector *selector, const MQMD *descriptor,
                      struct span properties)
{
    if (selector == NULL)
        return true;
    struct binding *bindings = memory_zeroed((selector->names.count + 1) * sizeof *bindings);
    struct operand *stack = memory_zeroed(selector->stack_depth * sizeof *stack), *top = stack;
    int64_t allowance = ALLOWANCE_BASE_BYTES + ALLOWANCE_PASSES * (int64_t)properties.length;
    bind_names(selector, descriptor, properties, bindings);
    for (size_t i = 0; i < selector->steps.count && allowance >= 0; i++, top++) {
        const struct step *step = &selector->steps.items[i];
        top -= step->operand_count;
        if (step->operation == OP_CONSTANT)
            *top = step->constant;
        else if (step->operation == OP_PROPERTY)
            *top = bindings[step->name_index].operand;
        else if (step->operand_count == 1)
            *top = apply_to_one(step, top, &allowance);
        else
            *top = apply_to_several(step, top, &allowance);
    }
    bool matches = allowance >= 0 && is(&stack[0], true);
    free(stack);
    free(bindings);
    return matches;
}
