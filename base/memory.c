#include "base/memory.h"

#include "base/log.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *required(void *memory)
{
    if (memory == NULL)
        qm_fatal("out of memory; lower the memory setting or add memory, then restart");
    return memory;
}

void *memory_zeroed(size_t bytes)
{
    return required(calloc(1, QM_MAX(bytes, 1)));
}

void *memory_copy(const void *source, size_t bytes)
{
    char *copy = required(malloc(bytes + 1));
    if (bytes > 0)
        memcpy(copy, source, bytes);
    copy[bytes] = '\0';
    return copy;
}

char *memory_text(const char *text)
{
    return memory_copy(text, strlen(text));
}

char *memory_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return required(length < 0 ? NULL : text);
}

void *memory_grow(void *items, size_t item_bytes, size_t count, size_t *capacity)
{
    if (count < *capacity)
        return items;
    *capacity = QM_MAX(2, count * 2);
    return required(reallocarray(items, *capacity, item_bytes));
}

void memory_give_back(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
