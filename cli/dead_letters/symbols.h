/* symbols - the names that a rules table may give for numbers, such as MQRC_Q_FULL and MQFB_COA. */
#ifndef CLI_DEAD_LETTERS_SYMBOLS_H
#define CLI_DEAD_LETTERS_SYMBOLS_H

#include "base/text.h"

#include <cmqc.h>

enum symbol_family {
    SYMBOLS_NONE,
    SYMBOLS_APPLICATION_TYPE,
    SYMBOLS_MESSAGE_TYPE,
    SYMBOLS_PERSISTENCE,
    SYMBOLS_REASON, /* Reason and feedback codes, which share their fields. */
};

/* NULL if the value has none. */
const char *symbol_name(enum symbol_family family, MQLONG value);
bool symbol_value(enum symbol_family family, const char *name, MQLONG *value,
                  struct suggestion *suggestion);

#endif
