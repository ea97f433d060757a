/* unmeasured - items of IBM MQ's status displays that ferry does not keep. A monitoring script
 * names them among others, so each is shown blank, as when monitoring is off, and the rest still
 * come. */
#ifndef ADMIN_MQSC_SYNTAX_UNMEASURED_H
#define ADMIN_MQSC_SYNTAX_UNMEASURED_H

#include "admin/mqsc/syntax/grammar.h"

bool is_unmeasured(const struct command_def *def, const char *item);

#endif
