#include "base/clock.h"
#include "base/log.h"
#include "qmgr/state/replay/following.h"
#include "replica/control/control.h"
#include "replica/copy/borrowing.h"
#include "replica/copy/loan.h"
#include "replica/membership.h"
#include "replica/progress.h"
#include "replica/shipping.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TICKS_IN_ELECTION = 10, ELECTIONS_TO_HAND_OVER = 2 };

static void send_report(struct replica *replica, struct peer *peer)
{
    struct report report = replica_report(replica);
    struct writer out = {0};
    report_encode(&report, &out);
    peer_send(peer, PEER_REPORT, writer_span(&out));
    writer_free(&out);
}

static void report_to_all(struct replica *replica)
{
    for (size_t i = 0; i < replica->mesh.peer_count; i++)
        send_report(replica, &replica->mesh.peers[i]);
}

static bool on_report(struct fellow *fellow, const struct frame *frame)
{
    fellow->is_present = report_decode(frame->body, &fellow->report) &&
                         fellow->report.id != fellow->replica->ballot.id;
    return fellow->is_present;
}

static bool on_missive(struct fellow *fellow, const struct frame *frame)
{
    struct replica *replica = fellow->replica;
    struct entry entries[MISSIVE_MAX_ENTRIES];
    struct missive missive;
    if (!fellow_is_of_group(fellow) || !missive_decode(frame->body, &missive, entries))
        return false;
    if (consensus_receive(replica->consensus, fellow->report.id, &missive))
        return true;
    if (replica_leads(replica))
        replica_end(replica); /* It has slept through another's term. */
    else
        borrowing_begin(fellow);
    return true;
}

static bool on_invitation(struct fellow *fellow, const struct frame *frame)
{
    if (replica_report(fellow->replica).standing == STANDING_EMPTY)
        borrowing_begin(fellow);
    return frame->body.length == 0;
}

static bool on_frame(void *context, struct peer *peer, const struct frame *frame)
{
    static bool (*const handlers[PEER_FRAME_LIMIT])(struct fellow *, const struct frame *) = {
        [PEER_REPORT] = on_report,         [PEER_MISSIVE] = on_missive,
        [PEER_INVITATION] = on_invitation, [PEER_BORROW] = loan_on_borrow,
        [PEER_MORE] = loan_on_more,        [PEER_PIECE] = borrowing_on_frame,
        [PEER_LENT] = borrowing_on_frame,
    };
    struct replica *replica = context;
    struct fellow *fellow = &replica->fellows[peer->position];
    if (replica->is_over)
        return true;
    return frame->type < PEER_FRAME_LIMIT && handlers[frame->type] != NULL &&
           (fellow->is_present || frame->type == PEER_REPORT) &&
           handlers[frame->type](fellow, frame);
}

static void on_relinked(void *context, struct peer *peer)
{
    struct replica *replica = context;
    struct fellow *fellow = &replica->fellows[peer->position];
    fellow->replica = replica;
    fellow->peer = peer;
    fellow->is_present = false;
    shipping_reset(fellow);
    loan_end(fellow);
    borrowing_lose(fellow);
    send_report(replica, peer);
}

static void on_drained(void *context, struct peer *peer)
{
    shipping_go_on(&((struct replica *)context)->fellows[peer->position]);
}

static void on_tick(struct timer *timer)
{
    struct replica *replica = QM_OWNER(timer, struct replica, tick);
    timer_set(timer, replica->qmgr->loop, replica_election_ms(replica) / TICKS_IN_ELECTION,
              on_tick);
    if (replica->is_over)
        return;
    mesh_tend(&replica->mesh, replica_roster(replica));
    report_to_all(replica);
    membership_review(replica);
    if (replica->consensus != NULL)
        progress_review_base(replica);
}

static void on_stepped(void *context)
{
    struct replica *replica = context;
    if (replica->is_serving && !replica->is_over && !replica_leads(replica)) {
        if (!replica->is_handing_over)
            log_warning(replica->qmgr->name, "is no longer active: it has lost the majority");
        replica_end(replica);
    }
    progress_review(replica);
}

static qm_status join_consensus(struct replica *replica, struct fault *fault)
{
    static const struct consensus_handler handler = {shipping_send, on_stepped};
    struct journal *journal = NULL;
    progress_prepare(replica);
    qm_status status = logbook_open(&replica->logbook, replica->qmgr, &journal, fault);
    if (status == QM_OK)
        status = following_begin(replica->qmgr, journal, &replica->keeper, fault);
    if (status == QM_OK)
        replica->consensus = consensus_start(&replica->logbook, &replica->ballot,
                                             replica_election_ms(replica), &handler, replica);
    return status;
}

qm_status replica_start(struct qmgr *qmgr, const struct replica_settings *settings,
                        struct replica **out, struct fault *fault)
{
    static const struct mesh_handler handler = {on_relinked, on_drained, on_frame};
    struct replica *replica = *out = NEW(struct replica);
    replica->qmgr = replica->mesh.qmgr = qmgr;
    replica->settings = *settings;
    replica->mesh.settings = &replica->settings;
    replica->mesh.handler = &handler;
    replica->mesh.context = replica;
    qm_status status = ballot_load(qmgr->data, &replica->ballot, fault);
    if (status == QM_OK && qmgr->is_replicated)
        status = join_consensus(replica, fault);
    if (status == QM_OK)
        status = membership_check_name(replica, fault);
    if (status == QM_OK)
        status = borrowing_clear_up(qmgr, fault);
    if (status == QM_OK)
        status = mesh_start(&replica->mesh, fault);
    if (status == QM_OK)
        status = control_start(replica, fault);
    if (status == QM_OK)
        on_tick(&replica->tick);
    return status;
}

enum replica_cue replica_cue(struct replica *replica)
{
    if (replica->may_found && !replica->is_over)
        membership_found(replica);
    if (replica->is_over)
        return CUE_REOPEN;
    if (replica->is_serving)
        return replica->is_handing_over ? CUE_HAND_OVER : CUE_SERVE;
    if (replica->consensus == NULL || replica->borrowing != NULL)
        return CUE_WAIT;
    if (!replica_leads(replica))
        return consensus_leader(replica->consensus) == 0 ? CUE_WAIT : CUE_STAND_BY;
    return replica->barrier_term == replica->ballot.term &&
                   replica_applied_index(replica) == replica->logbook.last_index
               ? CUE_SERVE
               : CUE_WAIT;
}

void replica_take_over(struct replica *replica)
{
    replica->is_serving = true;
    report_to_all(replica);
    log_info(replica->qmgr->name, "member %s is active, in term %" PRIu64, replica->settings.node,
             replica->ballot.term);
    membership_check_list(replica);
}

/* A voter that has synced everything; 0 if there is none yet. */
static uint64_t ready_successor(struct replica *replica)
{
    const struct roster *roster = replica_roster(replica);
    for (const struct seat *seat = roster->seats; seat < roster->seats + roster->count; seat++)
        if (seat->is_voter && fellow_with_id(replica, seat->id) != NULL &&
            (replica->successor == 0 || replica->successor == seat->id) &&
            consensus_match_index(replica->consensus, seat->id) == replica->logbook.last_index)
            return seat->id;
    return 0;
}

void replica_hand_over(struct replica *replica)
{
    int64_t deadline_ms = clock_steady_ms() + ELECTIONS_TO_HAND_OVER * replica_election_ms(replica);
    replica->is_handing_over = true;
    appender_seal(replica->qmgr->appender);
    appender_flush(replica->qmgr->appender);
    appender_renounce(replica->qmgr->appender);
    uint64_t successor = 0;
    for (int64_t ask_at_ms = 0; !replica->is_over && clock_steady_ms() < deadline_ms;) {
        successor = successor == 0 ? ready_successor(replica) : successor;
        if (successor != 0 && clock_steady_ms() >= ask_at_ms) {
            consensus_hand_over(replica->consensus, successor);
            ask_at_ms = clock_steady_ms() + replica_election_ms(replica) / TICKS_IN_ELECTION;
        }
        loop_turn(replica->qmgr->loop);
    }
}

void replica_stop(struct replica *replica)
{
    replica_end(replica);
    timer_cancel(&replica->tick);
    timer_cancel(&replica->next_slice);
    loop_cancel_deferred(&replica->applying);
    control_stop(replica);
    mesh_stop(&replica->mesh);
    for (struct fellow *fellow = replica->fellows; fellow < replica->fellows + MAX_PEERS;
         fellow++) {
        fellow->is_present = false;
        if (fellow->peer != NULL) {
            loan_end(fellow);
            borrowing_lose(fellow);
        }
    }
}

void replica_free(struct replica *replica)
{
    for (size_t i = 0; i < MAX_PEERS; i++)
        bookmark_free(&replica->fellows[i].bookmark);
    bookmark_free(&replica->bookmark);
    consensus_free(replica->consensus);
    logbook_free(&replica->logbook);
    mesh_free(&replica->mesh);
    free(replica);
}
