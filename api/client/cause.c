#include "api/client/cause.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local struct fault cause;

void keep_cause(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
}

const char *last_cause(void)
{
    return cause.text;
}
