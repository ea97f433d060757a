/* roster - the members of a group: as qm.ini lists them, and as the journal then keeps them. */
#ifndef REPLICA_ROSTER_H
#define REPLICA_ROSTER_H

#include "base/bytes.h"
#include "wire/tcp.h"

enum { MAX_MEMBERS = 7, MEMBER_NAME_BYTES = 33, SEAT_ADDRESS_BYTES = HOST_BYTES + 8 };

struct seat {
    char name[MEMBER_NAME_BYTES];
    struct endpoint address;
    uint64_t id; /* Of the data that fills it: a wiped member has a new one. 0 while vacant. */
    bool is_voter;
};

struct roster {
    size_t count;
    struct seat seats[MAX_MEMBERS];
};

QM_MUST_USE qm_status member_name_check(const char *name, struct fault *fault);

/* Adds vacant seats from "a=host:port, b=[v6]:port". */
QM_MUST_USE qm_status roster_parse(struct roster *roster, const char *text, struct fault *fault);
const char *seat_address(const struct seat *seat, char text[SEAT_ADDRESS_BYTES]);

/* Each gives NULL if there is none. */
struct seat *roster_find(const struct roster *roster, const char *name);
struct seat *roster_find_id(const struct roster *roster, uint64_t id);

size_t roster_voter_count(const struct roster *roster);
void roster_remove(struct roster *roster, struct seat *seat);

/* The same for the same names, in any order. */
uint64_t roster_digest(const struct roster *roster);

void roster_encode(const struct roster *roster, struct writer *out);
void roster_decode(struct reader *in, struct roster *roster);

#endif
