/* address_pattern - IP addresses as channel rules name them: 10.1.2.3, 10.1.*, 10.1.2.8-15,
 * 2001:db8:*, ::1, or * alone. A * is one part, or as many as make the address whole. */
#ifndef SECURITY_LOGIN_ADDRESS_PATTERN_H
#define SECURITY_LOGIN_ADDRESS_PATTERN_H

#include "base/status.h"

#include <stdbool.h>

QM_MUST_USE qm_status address_pattern_check(const char *pattern, struct fault *fault);

/* A blank pattern is like a star. */
bool address_pattern_matches(const char *pattern, const char *address);

/* Positive if the first is the narrower, from the left. */
int address_pattern_compare(const char *first, const char *second);

#endif
