#include "replica/settings.h"

#include "base/text.h"
#include "replica/net/secret.h"

#ifdef HAVE_LIBRAFT
enum { CAN_REPLICATE = true };
#else
enum { CAN_REPLICATE = false };
#endif

enum { LEAST_LISTED = 3 };

struct replica_settings replica_default_settings(void)
{
    return (struct replica_settings){.election_us = 1000 * 1000, .history_bytes = 128 * MIB};
}

static bool lists_the_same(const struct roster *one, const struct roster *other)
{
    for (const struct seat *seat = one->seats; seat < one->seats + one->count; seat++) {
        const struct seat *match = roster_find(other, seat->name);
        if (match == NULL || match->address.port != seat->address.port ||
            !text_equal(match->address.host, seat->address.host))
            return false;
    }
    return one->count == other->count;
}

bool replica_settings_equal(const struct replica_settings *one,
                            const struct replica_settings *other)
{
    return text_equal(one->node, other->node) && lists_the_same(&one->members, &other->members) &&
           text_equal(one->secret, other->secret) && one->election_us == other->election_us &&
           one->history_bytes == other->history_bytes;
}

qm_status replica_settings_check(const struct replica_settings *settings, struct fault *fault)
{
    if (!settings->is_given)
        return QM_OK;
    if (!CAN_REPLICATE)
        return fault_set(fault, QM_INVALID,
                         "[replica] needs libraft 0.22.1, and this ferry was built without it; "
                         "run 'make libraft', and build again");
    if (settings->node[0] == '\0')
        return fault_set(fault, QM_INVALID, "[replica] needs node, the name of this member");
    if (settings->members.count < LEAST_LISTED)
        return fault_set(fault, QM_INVALID,
                         "[replica] members must list at least %d, as a majority must outlive "
                         "the loss of one",
                         LEAST_LISTED);
    if (roster_find(&settings->members, settings->node) == NULL)
        return fault_set(fault, QM_INVALID, "[replica] members does not list this node, %s",
                         settings->node);
    if (settings->secret[0] == '\0')
        return fault_set(fault, QM_INVALID,
                         "[replica] needs secret, a file from 'ferry replica keygen FILE'");
    struct identity secret = {0};
    qm_status status = secret_read(settings->secret, &secret, fault);
    identity_free(&secret);
    return status;
}
