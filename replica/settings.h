/* settings - the [replica] section of qm.ini. */
#ifndef REPLICA_SETTINGS_H
#define REPLICA_SETTINGS_H

#include "replica/roster.h"

#include <limits.h>

struct replica_settings {
    bool is_given;
    char node[MEMBER_NAME_BYTES];
    struct roster members;
    char secret[PATH_MAX];
    size_t election_us;   /* Of silence, before the members look for a new active one. */
    size_t history_bytes; /* Of journal that is kept for a member that has been away. */
};

struct replica_settings replica_default_settings(void);

bool replica_settings_equal(const struct replica_settings *one,
                            const struct replica_settings *other);

/* Whether they are complete, and this build can act on them. */
QM_MUST_USE qm_status replica_settings_check(const struct replica_settings *settings,
                                             struct fault *fault);

#endif
