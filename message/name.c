#include "message/name.h"

#include <string.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789./_%"

static bool is_made_of(const char *name, const char *characters, size_t max_length)
{
    size_t length = strspn(name, characters);
    return length > 0 && length <= max_length && name[length] == '\0';
}

bool name_is_valid(const char *name, size_t max_length)
{
    return is_made_of(name, NAME_CHARACTERS, max_length);
}

bool queue_name_is_valid(const char *name)
{
    return is_made_of(name, NAME_CHARACTERS QUEUE_NAME_EXTRAS, NAME_LENGTH);
}

bool name_matches(const char *pattern, const char *name)
{
    size_t length = strlen(pattern);
    if (length > 0 && pattern[length - 1] == '*')
        return strncmp(pattern, name, length - 1) == 0;
    return strcmp(pattern, name) == 0;
}
