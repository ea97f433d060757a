/* screening - which channel rules apply to a caller. It touches no state.
 * Of the maps, the most specific channel profile wins; then SSLPEERMAP, USERMAP or QMGRMAP, and
 * ADDRESSMAP, in that order; then the narrowest pattern. A rule with WARN(YES) is passed over. */
#ifndef SECURITY_LOGIN_SCREENING_H
#define SECURITY_LOGIN_SCREENING_H

#include "security/authority/principal.h"
#include "security/login/channel_rule.h"

#define ANY_ADMINISTRATOR "*MQADMIN" /* In a USERLIST. */

/* Each is borrowed from the rules, or NULL. */
struct screening {
    const struct channel_rule *map;
    const struct channel_rule *blocker;
    const struct channel_rule *warning; /* Would have blocked, but for its WARN(YES). */
};

struct screening screen_caller(const struct channel_rules *rules, const struct caller *caller);

/* Goes on to the most specific BLOCKUSER rule, once it is known whom a client would act as. */
void screen_user(const struct channel_rules *rules, const struct caller *caller,
                 const struct principal *principal, struct screening *screening);

#endif
