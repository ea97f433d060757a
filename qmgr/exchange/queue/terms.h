/* terms - what a queue's x- arguments ask for. They are kept in its AMQPARGS. */
#ifndef QMGR_EXCHANGE_QUEUE_TERMS_H
#define QMGR_EXCHANGE_QUEUE_TERMS_H

#include "message/amqp/arguments.h"

enum overflow { OVERFLOW_DROP_HEAD, OVERFLOW_REJECT, OVERFLOW_REJECT_AND_DEAD_LETTER };

/* A number is -1, and a text NULL, if it was not given. */
struct queue_terms {
    int64_t message_life_ms, idle_life_ms;
    int64_t max_length, max_bytes, max_priority;
    enum overflow overflow;
    const char *dead_letter_exchange, *dead_letter_key;
    bool has_single_consumer;
    json_t *arguments; /* Those that have an effect; it holds the texts. */
};

/* An x- argument that ferry does not know is refused. Both fill `out` even if they fail. */
QM_MUST_USE qm_status queue_terms_read(const json_t *arguments, struct queue_terms *out,
                                       struct fault *fault);
QM_MUST_USE qm_status queue_terms_parse(const char *text, struct queue_terms *out,
                                        struct fault *fault);
void queue_terms_free(struct queue_terms *terms);

/* The first argument in which they differ, or NULL. */
const char *queue_terms_difference(const struct queue_terms *first,
                                   const struct queue_terms *second);

#endif
