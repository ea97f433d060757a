/* parser - turns a selector's text into steps, and refuses operands that can never suit.
 * Grammar, loosest first: OR; AND; NOT; comparison, BETWEEN, IN, LIKE, IS NULL; + -; * /; sign. */
#ifndef MESSAGE_PROPERTY_SELECTOR_PARSER_H
#define MESSAGE_PROPERTY_SELECTOR_PARSER_H

#include "message/property/selector/program.h"

/* Fills in the steps and the stack depth from `selector->text`. Returns NULL, or what is wrong and
 * the offset of the byte where it is. */
const char *selector_parse(struct selector *selector, size_t length, size_t *offset);

#endif
