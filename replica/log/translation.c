#include "replica/log/translation.h"

#include "base/log.h"

enum { VERSION_WITH_TRIAL_VOTES = 2 };

struct raft_configuration roster_to_raft(const struct roster *roster)
{
    struct raft_configuration configuration;
    raft_configuration_init(&configuration);
    for (const struct seat *seat = roster->seats; seat < roster->seats + roster->count; seat++)
        if (seat->id != 0 &&
            raft_configuration_add(&configuration, seat->id, seat->name,
                                   seat->is_voter ? RAFT_VOTER : RAFT_STANDBY) != 0)
            qm_fatal("out of memory for the members");
    return configuration;
}

struct raft_entry roster_to_raft_entry(const struct roster *roster, uint64_t term)
{
    struct raft_entry entry = {.term = term, .type = RAFT_CHANGE};
    struct raft_configuration configuration = roster_to_raft(roster);
    if (raft_configuration_encode(&configuration, &entry.buf) != 0)
        qm_fatal("out of memory for the members");
    raft_configuration_close(&configuration);
    return entry;
}

struct raft_entry entry_to_raft(const struct entry *entry)
{
    if (entry->type != ENTRY_ROSTER)
        return (struct raft_entry){.term = entry->term, .type = RAFT_COMMAND};
    struct roster roster;
    struct reader in = reader_of(entry->records);
    roster_decode(&in, &roster);
    return roster_to_raft_entry(&roster, entry->term);
}

struct raft_message missive_to_raft(const struct missive *missive, uint64_t sender)
{
    struct raft_message message = {.server_id = sender, .server_address = "member"};
    bool is_trial = (missive->flags & MISSIVE_IS_TRIAL) != 0;
    if (missive->type == MISSIVE_APPEND) {
        message.type = RAFT_APPEND_ENTRIES;
        message.append_entries = (struct raft_append_entries){.term = missive->term,
                                                              .prev_log_index = missive->index,
                                                              .prev_log_term = missive->index_term,
                                                              .leader_commit = missive->mark};
    } else if (missive->type == MISSIVE_APPENDED) {
        message.type = RAFT_APPEND_ENTRIES_RESULT;
        message.append_entries_result = (struct raft_append_entries_result){
            .term = missive->term, .rejected = missive->mark, .last_log_index = missive->index};
    } else if (missive->type == MISSIVE_CANVASS) {
        message.type = RAFT_REQUEST_VOTE;
        message.request_vote =
            (struct raft_request_vote){VERSION_WITH_TRIAL_VOTES,
                                       missive->term,
                                       sender,
                                       missive->index,
                                       missive->index_term,
                                       (missive->flags & MISSIVE_IS_INVITED) != 0,
                                       is_trial};
    } else if (missive->type == MISSIVE_VOTE) {
        message.type = RAFT_REQUEST_VOTE_RESULT;
        message.request_vote_result = (struct raft_request_vote_result){
            .version = VERSION_WITH_TRIAL_VOTES,
            .term = missive->term,
            .vote_granted = (missive->flags & MISSIVE_IS_GRANTED) != 0,
            .pre_vote = is_trial};
    } else {
        QM_ASSERT(missive->type == MISSIVE_STAND);
        message.type = RAFT_TIMEOUT_NOW;
        message.timeout_now = (struct raft_timeout_now){.term = missive->term,
                                                        .last_log_index = missive->index,
                                                        .last_log_term = missive->index_term};
    }
    return message;
}

struct missive missive_from_raft(const struct raft_message *message)
{
    const struct raft_append_entries *append = &message->append_entries;
    const struct raft_append_entries_result *appended = &message->append_entries_result;
    const struct raft_request_vote *canvass = &message->request_vote;
    const struct raft_request_vote_result *vote = &message->request_vote_result;
    const struct raft_install_snapshot *snapshot = &message->install_snapshot;
    const struct raft_timeout_now *stand = &message->timeout_now;
    switch (message->type) {
    case RAFT_APPEND_ENTRIES:
        return (struct missive){MISSIVE_APPEND,         append->term,
                                append->prev_log_index, append->prev_log_term,
                                append->leader_commit,  .entry_count = append->n_entries};
    case RAFT_APPEND_ENTRIES_RESULT:
        return (struct missive){MISSIVE_APPENDED, appended->term, appended->last_log_index,
                                .mark = appended->rejected};
    case RAFT_REQUEST_VOTE:
        return (struct missive){MISSIVE_CANVASS, canvass->term, canvass->last_log_index,
                                canvass->last_log_term,
                                .flags = canvass->pre_vote * MISSIVE_IS_TRIAL |
                                         canvass->disrupt_leader * MISSIVE_IS_INVITED};
    case RAFT_REQUEST_VOTE_RESULT:
        return (struct missive){MISSIVE_VOTE, vote->term,
                                .flags = vote->pre_vote * MISSIVE_IS_TRIAL |
                                         vote->vote_granted * MISSIVE_IS_GRANTED};
    case RAFT_INSTALL_SNAPSHOT:
        return (struct missive){MISSIVE_TOO_FAR_BEHIND, snapshot->term, snapshot->last_index,
                                .index_term = snapshot->last_term};
    default:
        return (struct missive){MISSIVE_STAND, stand->term, stand->last_log_index,
                                .index_term = stand->last_log_term};
    }
}
