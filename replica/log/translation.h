/* translation - between ferry's missives and rosters and libraft's. A part of consensus. */
#ifndef REPLICA_LOG_TRANSLATION_H
#define REPLICA_LOG_TRANSLATION_H

#include "replica/log/missive.h"
#include "replica/roster.h"

#include <raft.h>

#if RAFT_VERSION_NUMBER != 2201
#error "ferry works round the defects of libraft 0.22.1, and relies on what that version frees"
#endif

/* The caller closes it, unless the library takes it. */
struct raft_configuration roster_to_raft(const struct roster *roster);

/* The library is shown the content of rosters only; raft_free() each `buf.base` afterwards. */
struct raft_entry entry_to_raft(const struct entry *entry);
struct raft_entry roster_to_raft_entry(const struct roster *roster, uint64_t term);

/* Neither carries the entries. */
struct raft_message missive_to_raft(const struct missive *missive, uint64_t sender);
struct missive missive_from_raft(const struct raft_message *message);

#endif
