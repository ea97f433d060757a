/* guard - the policy of a protected queue, and the keys to keep it with. Both are fixed when the
 * queue is opened; the queue manager ends a handle whose policy changes. */
#ifndef API_CLIENT_PROTECTION_GUARD_H
#define API_CLIENT_PROTECTION_GUARD_H

#include "base/list.h"
#include "security/protection/envelope.h"

#include <cmqc.h>

struct guard {
    struct list_node node;
    MQHOBJ handle;
    struct protection_policy policy;
    struct protection_keys keys;
    bool has_keys;
    struct fault lack; /* Why not. */
    uint8_t encoded[]; /* What the policy borrows. */
};

/* For the policy as the queue manager sent it, and those open options. No policy gives NULL. */
QM_MUST_USE MQLONG guard_new(struct span policy, MQLONG options, struct guard **out);
void guard_free(struct guard *guard); /* Takes it off its list. */

/* NULL if the handle's queue is not protected. */
struct guard *guard_find(const struct list *guards, MQHOBJ handle);

#endif
