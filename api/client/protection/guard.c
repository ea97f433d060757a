#include "api/client/protection/guard.h"

#include "api/client/cause.h"

#include <stdlib.h>
#include <string.h>

#define READING_OPTIONS \
    (MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE | MQOO_BROWSE)

static qm_status read_keys(struct protection_keys *keys, struct fault *fault)
{
    const char *folder = secure_getenv("FERRY_KEYS");
    if (folder == NULL || folder[0] == '\0')
        return fault_set(
            fault, QM_NOT_FOUND,
            "the queue is protected; set FERRY_KEYS to the folder of this program's keys");
    qm_status status = protection_keys_read(folder, keys, fault);
    if (status != QM_OK)
        fault_prefix(fault, "FERRY_KEYS");
    return status;
}

/* A getter with no keys would turn every message into a failure, so it is stopped here. A putter
 * hears later, as it needs none to send on what is protected already. */
static MQLONG equip(struct guard *guard, MQLONG options)
{
    guard->has_keys = read_keys(&guard->keys, &guard->lack) == QM_OK;
    if (!(options & READING_OPTIONS))
        return MQRC_NONE;
    if (!guard->has_keys)
        return refuse(MQRC_SECURITY_ERROR, "%s", guard->lack.text);
    if (guard->policy.cipher_bits > 0 && guard->keys.own.key == NULL)
        return refuse(MQRC_SECURITY_ERROR, "FERRY_KEYS holds no private key to decrypt with");
    return MQRC_NONE;
}

MQLONG guard_new(struct span policy, MQLONG options, struct guard **out)
{
    *out = NULL;
    if (policy.length == 0)
        return MQRC_NONE;
    struct guard *guard = calloc(1, sizeof *guard + policy.length);
    if (guard == NULL)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    struct reader in =
        reader_of(span_of(memcpy(guard->encoded, policy.bytes, policy.length), policy.length));
    protection_policy_decode(&in, &guard->policy);
    MQLONG reason = read_finished(&in) ? equip(guard, options)
                                       : refuse(MQRC_SECURITY_ERROR,
                                                "this library cannot read the queue's policy");
    if (reason == MQRC_NONE)
        *out = guard;
    else
        guard_free(guard);
    return reason;
}

void guard_free(struct guard *guard)
{
    if (guard == NULL)
        return;
    list_remove(&guard->node);
    protection_keys_free(&guard->keys);
    free(guard);
}

struct guard *guard_find(const struct list *guards, MQHOBJ handle)
{
    LIST_EACH (guard, guards, struct guard, node)
        if (guard->handle == handle)
            return guard;
    return NULL;
}
