/* profile - the name, or the pattern of names, that an authority record is about.
 * Dots cut a name into qualifiers. ? is one character of a qualifier, * is any number of them, and
 * one qualifier may be **, which is any number of qualifiers. */
#ifndef SECURITY_AUTHORITY_PROFILE_H
#define SECURITY_AUTHORITY_PROFILE_H

#include "base/status.h"

#include <stdbool.h>

#define PROFILE_OF_QMGR "self"
#define PROFILE_OF_TYPE "@class" /* CRT here lets its holder create under any name. */

QM_MUST_USE qm_status profile_check(const char *profile, struct fault *fault);
bool profile_is_generic(const char *profile);
bool profile_matches(const char *profile, const char *name);

/* Of two that match one name: positive if the first is the more specific. 0 only if equal. */
int profile_compare(const char *first, const char *second);

#endif
