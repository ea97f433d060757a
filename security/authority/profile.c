#include "security/authority/profile.h"

#include "base/text.h"
#include "message/amqp/octets.h"
#include "message/name.h"

#include <fnmatch.h>
#include <string.h>

struct qualifiers {
    char text[SHORT_STRING_BYTES];
    const char *items[SHORT_STRING_BYTES];
    size_t count;
};

static void cut(const char *name, struct qualifiers *out)
{
    TEXT_COPY(out->text, name);
    out->count = 0;
    for (char *rest = out->text; rest != NULL;)
        out->items[out->count++] = strsep(&rest, ".");
}

qm_status profile_check(const char *profile, struct fault *fault)
{
    char plain[NAME_BYTES + 1];
    TEXT_COPY(plain, profile);
    for (char *at = plain; (at = strpbrk(at, "*?")) != NULL;)
        *at = '_';
    if (!queue_name_is_valid(plain))
        return fault_set(fault, QM_INVALID, "'%.80s' is no profile: use 1 to %d %s, and * ? or **",
                         profile, NAME_LENGTH, NAME_RULE);
    const char *stars = strstr(profile, "**");
    if (stars != NULL && ((stars > profile && stars[-1] != '.') ||
                          (stars[2] != '\0' && stars[2] != '.') || strstr(stars + 2, "**") != NULL))
        return fault_set(fault, QM_INVALID,
                         "'%s' is no profile: ** may come once, as a whole qualifier, as in A.**",
                         profile);
    return QM_OK;
}

bool profile_is_generic(const char *profile)
{
    return strpbrk(profile, "*?") != NULL;
}

bool profile_matches(const char *profile, const char *name)
{
    struct qualifiers wanted, given;
    cut(profile, &wanted);
    cut(name, &given);
    size_t at = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        size_t after = wanted.count - i - 1;
        if (text_equal(wanted.items[i], "**") && given.count - at >= after)
            at = given.count - after;
        else if (at == given.count || fnmatch(wanted.items[i], given.items[at++], 0) != 0)
            return false;
    }
    return at == given.count;
}

static int rank(const char *at, const char *rival)
{
    if (at[0] == '*')
        return at[1] == '*' ? 0 : 1;
    if (at[0] == '\0')
        return text_equal(rival, ".**") ? 5 : 2;
    return at[0] == '?' ? 3 : 4;
}

int profile_compare(const char *first, const char *second)
{
    for (size_t i = 0;; i++) {
        int difference = rank(first + i, second + i) - rank(second + i, first + i);
        if (difference != 0)
            return difference;
        if (first[i] == '\0')
            return strcmp(first, second);
    }
}
