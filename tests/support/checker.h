/* checker - judges a history of puts and gets: nothing lost, repeated, invented, damaged or out of
 * order, and each unit of work whole or absent. It knows nothing of the MQI, and asserts nothing.
 * Use:     begin a unit; note its puts and gets; settle it as UNKNOWN just before the commit is
 *          asked for, and again when the answer comes. A lone put is a unit too. To move a message
 *          is to get it and put a new one. Drain every queue, in units that are DONE, then judge.
 * Threads: any thread, or any process forked after checker_new(), may record, and may die at any
 *          moment. Judging needs them all to have stopped. */
#ifndef TESTS_SUPPORT_CHECKER_H
#define TESTS_SUPPORT_CHECKER_H

#include "base/bytes.h"

enum { CHECKER_MIN_BODY_BYTES = 4, CHECKER_UNORDERED = 0 };

enum checker_outcome { CHECKER_FAILED, CHECKER_UNKNOWN, CHECKER_DONE };

enum checker_finding {
    CHECKER_SOUND,
    CHECKER_OVERFULL, /* The history did not fit, so nothing can be said. */
    CHECKER_DAMAGED,
    CHECKER_INVENTED, /* A put that failed was delivered. */
    CHECKER_LOST,
    CHECKER_REPEATED,
    CHECKER_TORN, /* No outcome of an unknown unit explains all its messages. */
    CHECKER_REORDERED,
};

struct checker_verdict {
    enum checker_finding finding;
    char text[512]; /* The first fault and its message's history, or else the totals. */
    uint32_t delivered, unknown_units;
};

struct checker;

/* Room for that many units, puts and gets, each. Only what is used takes memory. */
struct checker *checker_new(uint32_t capacity);
void checker_free(struct checker *checker);

/* Returns a new unit, which counts as FAILED until it is settled. */
uint32_t checker_begin(struct checker *checker);
void checker_settle(struct checker *checker, uint32_t unit, enum checker_outcome outcome);

/* Returns the id of a new message, and writes its body, of at least CHECKER_MIN_BODY_BYTES.
 * The messages of a stream must be delivered in the order of these calls, so a stream needs one
 * producer, one priority and one consumer. */
uint32_t checker_put(struct checker *checker, uint32_t unit, uint8_t stream, uint8_t *body,
                     size_t length);

/* Returns the id of the message, or 0 if the body is not one that was put. A browse is a get in a
 * unit that stays FAILED. */
uint32_t checker_got(struct checker *checker, uint32_t unit, struct span body);

struct checker_verdict checker_judge(const struct checker *checker);

#endif
