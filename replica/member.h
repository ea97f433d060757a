/* member - what the parts of replica/ share: this member, and what it knows of the others. */
#ifndef REPLICA_MEMBER_H
#define REPLICA_MEMBER_H

#include "replica/log/consensus.h"
#include "replica/net/mesh.h"
#include "replica/net/report.h"
#include "replica/replica.h"

struct fellow {
    struct replica *replica;
    struct peer *peer;
    bool is_present; /* It has reported, on its present link. */
    struct report report;

    /* Entries that the leader has yet to send it: from `next_index` to before `end_index`. */
    uint64_t term, next_index, end_index;
    struct bookmark bookmark;

    uint64_t goal_index; /* That it must reach to get a vote. */
    struct loan *loan;
    int64_t lent_ms; /* When the last loan ended, and the entry that it reached. */
    uint64_t lent_index;
};

struct replica {
    struct qmgr *qmgr;
    struct replica_settings settings;
    struct ballot ballot;
    struct mesh mesh;
    struct fellow fellows[MAX_PEERS];
    struct control *control;
    struct timer tick;
    struct fault hindrance; /* Why it is in no group yet. */
    struct borrowing *borrowing;
    int64_t borrow_after_ms;
    bool may_found;
    bool is_over; /* Nothing more happens before the queue manager is opened afresh. */

    /* The rest is for a member of a group. */
    struct logbook logbook;
    struct consensus *consensus;
    struct keeper keeper;
    struct bookmark bookmark;
    struct task applying;
    struct timer next_slice;
    uint64_t barrier_term;
    bool is_serving;
    bool is_handing_over;
    uint64_t successor; /* 0 for whoever is furthest on. */

    bool is_rebasing;
    struct base next_base;
    struct job rebasing;
};

/* The latest, or what qm.ini lists while it is in no group. */
const struct roster *replica_roster(const struct replica *replica);
struct report replica_report(const struct replica *replica);
uint64_t replica_applied_index(const struct replica *replica);
int64_t replica_election_ms(const struct replica *replica);
bool replica_leads(const struct replica *replica);

/* Makes replica_cue() ask for a new start. */
void replica_end(struct replica *replica);

/* Each gives NULL unless it is present. The second must also be of this group. */
struct fellow *fellow_named(struct replica *replica, const char *name);
struct fellow *fellow_with_id(struct replica *replica, uint64_t id);
bool fellow_is_of_group(const struct fellow *fellow);

#endif
