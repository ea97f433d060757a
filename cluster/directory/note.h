/* note - what members tell each other, beside the batches of cluster channels. docs/protocol.md
 * specifies them. Every type has the same form: a head, and then any number of items. */
#ifndef CLUSTER_DIRECTORY_NOTE_H
#define CLUSTER_DIRECTORY_NOTE_H

#include "base/bytes.h"
#include "message/name.h"

enum { NOTE_VERSION = 1 };

enum note_type {
    NOTE_LOAD,       /* For each of the sender's queues that has a backlog, its level. */
    NOTE_SUMMARY,    /* To a name server: what is held of each member. */
    NOTE_WELCOME,    /* It has sent all that was missing, and holds version `to` of the asker. */
    NOTE_REFUSAL,    /* One item, whose body is the cause. */
    NOTE_CHANGE,     /* The listings that differ between two versions; from 0, all there are. */
    NOTE_WANT,       /* Asks for all the listings of the member. */
    NOTE_STANDING,   /* The member has been removed, or readmitted. */
    NOTE_ATTENDANCE, /* Which members are connected to the name server, and which no longer. */
    NOTE_TYPE_COUNT,
};

/* The kinds of item in a summary. */
enum { HELD_VERSION, HELD_STANDING };

struct note {
    enum note_type type;
    char cluster[NAME_BYTES], member[NAME_BYTES]; /* Blank where the type has no use for one. */
    uint64_t from, to;
    struct span bytes;   /* All of it, once decoded. */
    struct reader items; /* Likewise. */
};

/* Its spans are borrowed. In a change, the number is 0 for a listing that has gone. */
struct item {
    uint8_t kind;
    struct span name;
    uint64_t number;
    struct span body;
};

void note_begin(const struct note *note, struct writer *out);
void note_add(struct writer *out, struct item item);

/* Checks the form of the items too. The note borrows the bytes. */
QM_MUST_USE qm_status note_decode(struct span bytes, struct note *note, struct fault *fault);

/* From a copy of the note's `items`; false at the end. */
bool note_next(struct reader *items, struct item *item);

#endif
