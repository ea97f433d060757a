#include "replica/log/consensus.h"

#include "base/clock.h"
#include "base/log.h"
#include "replica/log/translation.h"

#include <stdlib.h>

enum { HEARTBEATS_IN_ELECTION = 10 };

struct consensus {
    struct raft raft;
    struct logbook *logbook;
    struct ballot *ballot;
    const struct consensus_handler *handler;
    void *context;
    uint64_t commit_index; /* The library's own can fall. */
    struct timer timer;
    bool is_paused;
};

static void on_timer(struct timer *timer);

/* A timer that is early is set again when it expires, which spares a busy member the work. */
static void set_timer(struct consensus *consensus)
{
    int64_t due_ms = (int64_t)raft_timeout(&consensus->raft);
    if (!consensus->is_paused &&
        (consensus->timer.event == NULL || due_ms + 1 < consensus->timer.due_ms))
        timer_set(&consensus->timer, consensus->logbook->qmgr->loop,
                  QM_MAX(due_ms - clock_steady_ms(), 1), on_timer);
}

static void save_ballot(struct consensus *consensus)
{
    struct ballot *ballot = consensus->ballot;
    uint64_t term = raft_current_term(&consensus->raft),
             voted_for = raft_voted_for(&consensus->raft);
    if (term == ballot->term && voted_for == ballot->voted_for)
        return;
    ballot->term = term;
    ballot->voted_for = voted_for;
    ballot_save(consensus->logbook->qmgr->data, ballot);
}

/* Unless the event offered entries, this is the barrier that the library may add on winning. */
static void store_entries(struct consensus *consensus, const struct raft_update *update,
                          const struct entry *offered)
{
    uint64_t index = update->entries.index;
    if (offered != NULL) {
        logbook_store(consensus->logbook, offered + (index - offered->index), update->entries.n);
        return;
    }
    struct entry barrier = {index, update->entries.batch->term, .type = ENTRY_BARRIER};
    logbook_store(consensus->logbook, &barrier, 1);
    raft_free(update->entries.batch->batch);
}

static void send_message(struct consensus *consensus, const struct raft_message *message)
{
    struct missive missive = missive_from_raft(message);
    /* The library refuses a trial vote in the candidate's own term, so that one with the best log
     * and an old term might never learn why it loses. */
    if (missive.type == MISSIVE_VOTE)
        missive.term = QM_MAX(missive.term, consensus->ballot->term);
    consensus->handler->send(consensus->context, message->server_id, &missive);
}

/* Returns whether entries were stored. */
static bool step_once(struct consensus *consensus, struct raft_event event,
                      const struct entry *offered)
{
    struct raft_update update = {0};
    event.time = event.type == RAFT_START ? event.time : (raft_time)clock_steady_ms();
    int error = raft_step(&consensus->raft, &event, &update);
    if (error != 0)
        qm_fatal("replication cannot go on: %s", raft_strerror(error));
    save_ballot(consensus);
    bool has_entries = (update.flags & RAFT_UPDATE_ENTRIES) != 0;
    if (has_entries)
        store_entries(consensus, &update, offered);
    for (unsigned i = 0; i < update.messages.n; i++)
        send_message(consensus, &update.messages.batch[i]);
    consensus->commit_index = QM_MAX(consensus->commit_index, raft_commit_index(&consensus->raft));
    return has_entries;
}

static void confirm_roster(struct consensus *consensus, uint64_t committed_index)
{
    uint64_t index = consensus->raft.configuration_uncommitted_index;
    if (index == 0 || index > committed_index)
        return;
    const struct roster *roster = logbook_roster(consensus->logbook, index, &index);
    struct raft_event event = {.type = RAFT_CONFIGURATION,
                               .configuration = {index, roster_to_raft(roster)}};
    step_once(consensus, event, NULL);
}

static bool step(struct consensus *consensus, struct raft_event event, const struct entry *offered)
{
    bool has_entries = step_once(consensus, event, offered);
    confirm_roster(consensus, consensus->commit_index);
    set_timer(consensus);
    consensus->handler->stepped(consensus->context);
    return has_entries;
}

static void on_timer(struct timer *timer)
{
    struct consensus *consensus = QM_OWNER(timer, struct consensus, timer);
    if ((raft_time)clock_steady_ms() >= raft_timeout(&consensus->raft))
        step(consensus, (struct raft_event){.type = RAFT_TIMEOUT}, NULL);
    else
        set_timer(consensus);
}

static struct raft_snapshot_metadata describe_base(const struct base *base)
{
    return (struct raft_snapshot_metadata){base->index, base->term, roster_to_raft(&base->roster),
                                           base->roster_index};
}

static void free_entries(struct raft_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (entries[i].type == RAFT_CHANGE)
            raft_free(entries[i].buf.base);
    free(entries);
}

/* The start is dated back, as a member that has heard of no leader has no silence to wait out. If
 * there is a leader after all, the trial vote is refused and does no harm. */
static void restore(struct consensus *consensus, int64_t election_ms)
{
    const struct logbook *logbook = consensus->logbook;
    size_t count = logbook->last_index - logbook->base.index;
    struct raft_entry *entries = memory_zeroed((count + 1) * sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        uint64_t index = logbook->base.index + 1 + i, term = logbook_term(logbook, index),
                 roster_index;
        const struct roster *roster = logbook_roster(logbook, index, &roster_index);
        entries[i] = roster_index == index
                         ? roster_to_raft_entry(roster, term)
                         : (struct raft_entry){.term = term, .type = RAFT_COMMAND};
    }
    struct raft_snapshot_metadata base = describe_base(&logbook->base);
    struct raft_event event = {.type = RAFT_START,
                               .time = (raft_time)QM_MAX(clock_steady_ms() - election_ms, 0),
                               .start = {consensus->ballot->term, consensus->ballot->voted_for,
                                         &base, base.index + 1, entries, (unsigned)count}};
    step_once(consensus, event, NULL);
    free_entries(entries, count);
}

struct consensus *consensus_start(struct logbook *logbook, struct ballot *ballot,
                                  int64_t election_ms, const struct consensus_handler *handler,
                                  void *context)
{
    struct consensus *consensus = NEW(struct consensus);
    *consensus = (struct consensus){
        .logbook = logbook, .ballot = ballot, .handler = handler, .context = context};
    struct raft *raft = &consensus->raft;
    if (raft_init(raft, NULL, NULL, ballot->id, "self") != 0)
        qm_fatal("out of memory for replication");
    unsigned seed;
    random_fill(&seed, sizeof seed);
    raft_seed(raft, seed);
    raft_set_pre_vote(raft, true);
    raft_set_election_timeout(raft, (unsigned)election_ms);
    raft_set_heartbeat_timeout(raft, (unsigned)election_ms / HEARTBEATS_IN_ELECTION);
    raft_set_install_snapshot_timeout(raft, (unsigned)election_ms);
    raft_set_max_inflight_entries(raft, MISSIVE_MAX_ENTRIES);
    restore(consensus, election_ms);
    set_timer(consensus);
    return consensus;
}

void consensus_free(struct consensus *consensus)
{
    if (consensus == NULL)
        return;
    timer_cancel(&consensus->timer);
    raft_close(&consensus->raft, NULL);
    free(consensus);
}

void consensus_pause(struct consensus *consensus, bool is_paused)
{
    consensus->is_paused = is_paused;
    timer_cancel(&consensus->timer);
    set_timer(consensus);
}

/* The library wants each entry to name an allocation, which it may free. */
static struct raft_entry *translate_entries(const struct entry *entries, size_t count, void *batch)
{
    struct raft_entry *translated = memory_zeroed((count + 1) * sizeof *translated);
    for (size_t i = 0; i < count; i++) {
        translated[i] = entry_to_raft(&entries[i]);
        translated[i].batch = batch;
    }
    return translated;
}

/* What precedes the base is committed, and so the same in the log of any later leader. */
static void skip_to_base(struct missive *missive, const struct base *base)
{
    if (missive->index >= base->index)
        return;
    size_t skipped = QM_MIN(base->index - missive->index, missive->entry_count);
    missive->entries += skipped;
    missive->entry_count -= skipped;
    missive->index = base->index;
    missive->index_term = base->term;
}

static void receive_entries(struct consensus *consensus, uint64_t id, struct missive *missive)
{
    skip_to_base(missive, &consensus->logbook->base);
    size_t count = missive->entry_count;
    /* A roster is made only once the last has committed, which the library must know if it is
     * ever to go back to that one. */
    if (count > 0 && missive->entries[0].type == ENTRY_ROSTER &&
        logbook_term(consensus->logbook, missive->index) == missive->index_term)
        confirm_roster(consensus, missive->index);
    void *batch = count == 0 ? NULL : memory_zeroed(1);
    struct raft_message message = missive_to_raft(missive, id);
    struct raft_entry *entries = translate_entries(missive->entries, count, batch);
    message.append_entries.entries = entries;
    message.append_entries.n_entries = (unsigned)count;
    if (step(consensus, (struct raft_event){.type = RAFT_RECEIVE, .receive = {&message}},
             missive->entries))
        free(batch);
    free_entries(entries,
                 count); /* NOLINT(clang-analyzer-unix.Malloc): else the library freed it. */
}

bool consensus_receive(struct consensus *consensus, uint64_t id, struct missive *missive)
{
    const struct logbook *logbook = consensus->logbook;
    bool is_from_leader =
        missive->type == MISSIVE_APPEND || missive->type == MISSIVE_TOO_FAR_BEHIND;
    if (consensus->is_paused ||
        (missive->type == MISSIVE_VOTE && raft_state(&consensus->raft) != RAFT_CANDIDATE))
        return true;
    if (is_from_leader && missive->term < consensus->ballot->term) {
        /* The library's own answer would have a field uninitialised. */
        struct missive refusal = {MISSIVE_APPENDED, consensus->ballot->term,
                                  .mark = missive->index};
        consensus->handler->send(consensus->context, id, &refusal);
    } else if (missive->type == MISSIVE_TOO_FAR_BEHIND && missive->index > logbook->base.index &&
               logbook_term(logbook, missive->index) != missive->index_term) {
        return false;
    } else if (is_from_leader) {
        missive->type = MISSIVE_APPEND;
        receive_entries(consensus, id, missive);
    } else {
        struct raft_message message = missive_to_raft(missive, id);
        step(consensus, (struct raft_event){.type = RAFT_RECEIVE, .receive = {&message}}, NULL);
    }
    return true;
}

void consensus_submit(struct consensus *consensus, struct entry *entries, size_t count)
{
    QM_ASSERT(entries[0].index == consensus->logbook->last_index + 1);
    for (size_t i = 0; i < count; i++)
        entries[i].term = consensus->ballot->term;
    struct raft_entry *translated = translate_entries(entries, count, entries);
    step(consensus,
         (struct raft_event){.type = RAFT_SUBMIT, .submit = {translated, (unsigned)count}},
         entries);
    free_entries(translated, count);
}

/* The library asks only once, and a member that has just restarted does not heed that. */
void consensus_hand_over(struct consensus *consensus, uint64_t id)
{
    const struct logbook *logbook = consensus->logbook;
    struct missive again = {MISSIVE_STAND, consensus->ballot->term, logbook->last_index,
                            .index_term = logbook_term(logbook, logbook->last_index)};
    if (raft_transferee(&consensus->raft) == 0)
        step(consensus, (struct raft_event){.type = RAFT_TRANSFER, .transfer = {id}}, NULL);
    else
        consensus->handler->send(consensus->context, id, &again);
}

void consensus_note_synced(struct consensus *consensus)
{
    uint64_t index = consensus->logbook->synced_index;
    step(consensus,
         (struct raft_event){.type = RAFT_PERSISTED_ENTRIES, .persisted_entries = {index}}, NULL);
}

void consensus_note_base(struct consensus *consensus)
{
    const struct base *base = &consensus->logbook->base;
    consensus->commit_index = QM_MAX(consensus->commit_index, base->index);
    step(consensus,
         (struct raft_event){.type = RAFT_SNAPSHOT, .snapshot = {describe_base(base), 0}}, NULL);
}

uint64_t consensus_leader(struct consensus *consensus)
{
    if (raft_state(&consensus->raft) == RAFT_LEADER)
        return consensus->ballot->id;
    raft_id id = 0;
    const char *address;
    raft_leader(&consensus->raft, &id, &address);
    return id;
}

uint64_t consensus_commit_index(struct consensus *consensus)
{
    return consensus->commit_index;
}

uint64_t consensus_match_index(struct consensus *consensus, uint64_t id)
{
    raft_index index;
    return raft_match_index(&consensus->raft, id, &index) == 0 ? index : 0;
}
