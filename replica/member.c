#include "replica/member.h"

#include <string.h>

const struct roster *replica_roster(const struct replica *replica)
{
    if (replica->consensus == NULL)
        return &replica->settings.members;
    return logbook_roster(&replica->logbook, replica->logbook.last_index, &(uint64_t){0});
}

uint64_t replica_applied_index(const struct replica *replica)
{
    return appender_progress(replica->qmgr->appender)->committed_index;
}

static enum standing standing(const struct replica *replica)
{
    if (replica->borrowing != NULL)
        return STANDING_COPYING;
    if (replica->consensus == NULL)
        return replica_applied_index(replica) == 0 ? STANDING_EMPTY : STANDING_ALONE;
    return replica->is_serving && !replica->is_over ? STANDING_ACTIVE : STANDING_STANDBY;
}

struct report replica_report(const struct replica *replica)
{
    struct report report = {.id = replica->ballot.id,
                            .standing = standing(replica),
                            .applied_index = replica_applied_index(replica),
                            .listed_digest = roster_digest(&replica->settings.members)};
    memcpy(report.group, replica->logbook.base.group, UUID_BYTES);
    return report;
}

int64_t replica_election_ms(const struct replica *replica)
{
    return (int64_t)replica->settings.election_us / 1000;
}

bool replica_leads(const struct replica *replica)
{
    return replica->consensus != NULL && consensus_leader(replica->consensus) == replica->ballot.id;
}

/* From here on an index may come to mean another's entry, so no commit may be announced. */
void replica_end(struct replica *replica)
{
    replica->is_over = true;
    if (replica->consensus == NULL)
        return;
    consensus_pause(replica->consensus, true);
    appender_renounce(replica->qmgr->appender);
}

bool fellow_is_of_group(const struct fellow *fellow)
{
    return fellow->is_present && fellow->replica->consensus != NULL &&
           memcmp(fellow->report.group, fellow->replica->logbook.base.group, UUID_BYTES) == 0;
}

struct fellow *fellow_named(struct replica *replica, const char *name)
{
    const struct peer *peer = mesh_find(&replica->mesh, name);
    return peer != NULL && replica->fellows[peer->position].is_present
               ? &replica->fellows[peer->position]
               : NULL;
}

struct fellow *fellow_with_id(struct replica *replica, uint64_t id)
{
    for (size_t i = 0; i < replica->mesh.peer_count; i++)
        if (replica->fellows[i].report.id == id && fellow_is_of_group(&replica->fellows[i]))
            return &replica->fellows[i];
    return NULL;
}
