/* obituary - the x-death headers, in which a dead letter lists where and why it has died. */
#ifndef MESSAGE_AMQP_OBITUARY_H
#define MESSAGE_AMQP_OBITUARY_H

#include "message/amqp/heading.h"

struct obituary {
    const char *queue, *reason;
    const char *exchange;    /* Where it goes next. */
    const char *routing_key; /* NULL to keep its own. */
};

/* Makes the heading a dead letter's. It then borrows from `headers`, which the caller frees.
 * False for want of memory. */
QM_MUST_USE bool obituary_add(const struct obituary *obituary, struct heading *heading,
                              struct writer *headers);

/* Whether it has died on that queue, named as the catalog has it, and no consumer has rejected it
 * there or since. */
bool obituary_shows_cycle(const struct heading *heading, const char *queue);

#endif
