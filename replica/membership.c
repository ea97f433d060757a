#include "replica/membership.h"

#include "base/log.h"
#include "base/text.h"
#include "qmgr/state/checkpoint.h"

#include <string.h>

enum { LEAST_VOTERS = 2 }; /* So that nothing is ever acknowledged by one disk alone. */

qm_status membership_check_name(const struct replica *replica, struct fault *fault)
{
    const struct seat *seat = roster_find_id(replica_roster(replica), replica->ballot.id);
    if (seat == NULL || text_equal(seat->name, replica->settings.node))
        return QM_OK;
    return fault_set(fault, QM_INVALID,
                     "%s holds the data of member %s, but [replica] says node = %s",
                     replica->qmgr->folder, seat->name, replica->settings.node);
}

void membership_check_list(const struct replica *replica)
{
    const struct roster *listed = &replica->settings.members;
    for (const struct seat *seat = listed->seats; seat < listed->seats + listed->count; seat++)
        if (roster_find(replica_roster(replica), seat->name) == NULL)
            log_warning(replica->qmgr->name,
                        "[replica] members lists %s, which is not in the group; use 'ferry replica "
                        "add', or take it off the list",
                        seat->name);
}

static bool has_group(const struct report *report)
{
    return !span_is_zero(span_of(report->group, UUID_BYTES));
}

static qm_status check_founder(const struct report *own, const struct fellow *fellow,
                               struct fault *why)
{
    const char *name = fellow->peer->seat.name;
    if (has_group(&fellow->report) && own->standing == STANDING_ALONE)
        return fault_set(why, QM_INVALID,
                         "it has data of its own, and %s is in a group already; "
                         "to join, stop it and move its data folder away",
                         name);
    if (has_group(&fellow->report) || fellow->report.standing == STANDING_COPYING)
        return fault_set(why, QM_INVALID,
                         "waiting for the group's active member to admit it, which "
                         "needs a majority and, for a new name, 'ferry replica add'");
    if (fellow->report.listed_digest != own->listed_digest &&
        roster_find(&fellow->replica->settings.members, name) != NULL)
        return fault_set(why, QM_INVALID, "the qm.ini of %s lists other members", name);
    return QM_OK;
}

/* One that was added to the group later is not listed here, but calls those on its own roster. */
static qm_status check_fellows(struct replica *replica, const struct report *own, struct fault *why)
{
    for (size_t i = 0; i < replica->mesh.peer_count; i++)
        if (replica->fellows[i].is_present &&
            check_founder(own, &replica->fellows[i], why) != QM_OK)
            return QM_INVALID;
    return QM_OK;
}

/* The one with data founds it, or else the first by name. Fills in the roster's ids. */
static qm_status choose_founder(struct replica *replica, struct roster *roster, struct fault *why)
{
    struct report own = replica_report(replica);
    const char *first = replica->settings.node, *holder = NULL, *absent = NULL;
    if (check_fellows(replica, &own, why) != QM_OK)
        return QM_INVALID;
    *roster = replica->settings.members;
    for (struct seat *seat = roster->seats; seat < roster->seats + roster->count; seat++) {
        const struct fellow *fellow = fellow_named(replica, seat->name);
        const struct report *report = fellow == NULL ? &own : &fellow->report;
        if (fellow == NULL && !text_equal(seat->name, replica->settings.node)) {
            absent = seat->name;
            continue;
        }
        if (report->standing == STANDING_ALONE && holder != NULL)
            return fault_set(why, QM_INVALID,
                             "both %s and %s hold data, and only one can seed the "
                             "group; move the data folder of the other away",
                             holder, seat->name);
        if (roster_find_id(roster, report->id) != NULL)
            return fault_set(why, QM_INVALID, "the data folder of %s is a copy of another's",
                             seat->name);
        holder = report->standing == STANDING_ALONE ? seat->name : holder;
        first = strcmp(seat->name, first) < 0 ? seat->name : first;
        seat->id = report->id;
        seat->is_voter = true;
    }
    if (absent != NULL)
        return fault_set(why, QM_INVALID, "waiting for %s: a group forms only with all its members",
                         absent);
    const char *founder = holder == NULL ? first : holder;
    return text_equal(founder, replica->settings.node)
               ? QM_OK
               : fault_set(why, QM_INVALID, "waiting for %s to found the group", founder);
}

static void review_founding(struct replica *replica)
{
    struct fault why = {""};
    replica->may_found = replica->borrowing == NULL &&
                         choose_founder(replica, &replica->next_base.roster, &why) == QM_OK;
    if (why.text[0] != '\0' && !text_equal(why.text, replica->hindrance.text))
        log_info(replica->qmgr->name, "is in no group yet: %s", why.text);
    replica->hindrance = why;
}

/* The barrier gives even a new queue manager an entry to be the base. */
void membership_found(struct replica *replica)
{
    struct qmgr *qmgr = replica->qmgr;
    struct base *base = &replica->next_base;
    struct fault fault;
    replica_end(replica);
    appender_add_marker(qmgr->appender, ENTRY_BARRIER, span_of_text(""));
    checkpoint_finish(qmgr);
    random_fill(base->group, UUID_BYTES);
    base->index = base->roster_index = checkpoint_index(qmgr);
    base->term = 1;
    if (base_save(qmgr->data, 0, base, &fault) != QM_OK)
        qm_fatal("%s; check the disk, then restart to recover", fault.text);
    log_info(qmgr->name, "founded a group of %zu members", base->roster.count);
}

static bool may_change(struct replica *replica)
{
    uint64_t roster_index;
    logbook_roster(&replica->logbook, replica->logbook.last_index, &roster_index);
    return replica->is_serving && !replica->is_handing_over &&
           !appender_is_renounced(replica->qmgr->appender) &&
           roster_index <= consensus_commit_index(replica->consensus);
}

static void change(struct replica *replica, const struct roster *roster, const char *name,
                   const char *what)
{
    struct writer content = {0};
    roster_encode(roster, &content);
    if (content.failed)
        qm_fatal("out of memory for the members");
    log_info(replica->qmgr->name, "member %s %s", name, what);
    appender_add_marker(replica->qmgr->appender, ENTRY_ROSTER, writer_span(&content));
    writer_free(&content);
}

static bool can_spare(const struct roster *roster, const struct seat *seat)
{
    return roster_voter_count(roster) - seat->is_voter >= LEAST_VOTERS;
}

/* Alters the seat and says how, or gives NULL. A member has caught up when it has synced what had
 * been committed a tick ago. */
static const char *advance_seat(struct roster *roster, struct seat *seat, struct fellow *fellow)
{
    struct consensus *consensus = fellow->replica->consensus;
    bool is_newcomer = roster_find_id(roster, fellow->report.id) == NULL &&
                       (fellow->report.standing == STANDING_EMPTY || fellow_is_of_group(fellow));
    uint64_t goal_index = fellow->goal_index;
    fellow->goal_index = consensus_commit_index(consensus);
    if (is_newcomer && seat->id == 0) {
        seat->id = fellow->report.id;
        return "is admitted, and gets a vote once it has caught up";
    }
    if (is_newcomer && can_spare(roster, seat)) {
        seat->id = 0;
        seat->is_voter = false;
        return "has lost its data, and with it its vote";
    }
    if (seat->is_voter || goal_index == 0 ||
        consensus_match_index(consensus, seat->id) < goal_index)
        return NULL;
    seat->is_voter = true;
    return "has caught up, and has a vote";
}

/* A new group has no leader until a majority has copied the founder, so then anyone invites. */
void membership_review(struct replica *replica)
{
    if (replica->consensus == NULL) {
        review_founding(replica);
        return;
    }
    bool invites = replica->borrowing == NULL &&
                   (replica_leads(replica) || consensus_leader(replica->consensus) == 0);
    for (size_t i = 0; i < replica_roster(replica)->count; i++) {
        struct roster roster = *replica_roster(replica);
        struct seat *seat = &roster.seats[i];
        struct fellow *fellow = fellow_named(replica, seat->name);
        if (fellow == NULL)
            continue;
        if (invites && fellow->report.id == seat->id && fellow->report.standing == STANDING_EMPTY)
            peer_send(fellow->peer, PEER_INVITATION, span_of_text(""));
        const char *what = may_change(replica) ? advance_seat(&roster, seat, fellow) : NULL;
        if (what != NULL)
            change(replica, &roster, seat->name, what);
    }
}

static qm_status request_change(struct replica *replica, const struct roster *roster,
                                const char *name, const char *what, struct fault *fault)
{
    if (!may_change(replica))
        return fault_set(fault, QM_IN_USE, "another change of members is under way; try again");
    change(replica, roster, name, what);
    return QM_OK;
}

qm_status membership_add(struct replica *replica, const char *seat, struct fault *fault)
{
    struct roster roster = *replica_roster(replica);
    size_t position = roster.count;
    qm_status status = roster_parse(&roster, seat, fault);
    if (status == QM_OK && roster.count != position + 1)
        status = fault_set(fault, QM_INVALID, "give one member, as NAME=HOST:PORT");
    return status == QM_OK
               ? request_change(replica, &roster, roster.seats[position].name, "is added", fault)
               : status;
}

static size_t count_voters_present(struct replica *replica, const struct roster *roster)
{
    size_t count = 0;
    for (const struct seat *seat = roster->seats; seat < roster->seats + roster->count; seat++)
        count += seat->is_voter &&
                 (seat->id == replica->ballot.id || fellow_with_id(replica, seat->id) != NULL);
    return count;
}

qm_status membership_remove(struct replica *replica, const char *name, struct fault *fault)
{
    struct roster roster = *replica_roster(replica);
    struct seat *seat = roster_find(&roster, name);
    if (seat == NULL)
        return fault_set(fault, QM_NOT_FOUND, "the group has no member named %s", name);
    if (seat->id == replica->ballot.id)
        return fault_set(fault, QM_INVALID, "%s is active; run 'ferry replica handover' first",
                         name);
    if (!can_spare(&roster, seat))
        return fault_set(fault, QM_INVALID,
                         "a group needs %d members with votes; add another first", LEAST_VOTERS);
    roster_remove(&roster, seat);
    if (count_voters_present(replica, &roster) <= roster_voter_count(&roster) / 2)
        return fault_set(fault, QM_INVALID,
                         "without %s, too few members are running to make a majority", name);
    return request_change(replica, &roster, name, "is removed", fault);
}
