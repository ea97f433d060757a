#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define QM_AS_TEXT(name, text) [name] = (text),

const char *qm_status_text(qm_status status)
{
    static const char *const texts[] = {QM_STATUSES(QM_AS_TEXT)};
    return texts[status];
}

static qm_status status_of_errno(int number)
{
    static const struct {
        int number;
        qm_status status;
    } known[] = {
        {ENOENT, QM_NOT_FOUND}, {ENOSPC, QM_NO_SPACE},       {EDQUOT, QM_NO_SPACE},
        {ENOMEM, QM_NO_MEMORY}, {EACCES, QM_NOT_AUTHORIZED}, {EADDRINUSE, QM_IN_USE},
    };
    for (size_t i = 0; i < QM_COUNT(known); i++)
        if (known[i].number == number)
            return known[i].status;
    return QM_IO;
}

static void append_cause(struct fault *fault, const char *cause)
{
    size_t used = strlen(fault->text);
    snprintf(fault->text + used, sizeof fault->text - used, ": %s", cause);
}

qm_status fault_set(struct fault *fault, qm_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    return status;
}

qm_status fault_from_errno(struct fault *fault, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    char space[128];
    append_cause(fault, strerror_r(number, space, sizeof space));
    return status_of_errno(number);
}

void fault_prefix(struct fault *fault, const char *format, ...)
{
    struct fault cause = *fault;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    append_cause(fault, cause.text);
}
