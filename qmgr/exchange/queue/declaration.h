/* declaration - a client's making, finding, purging and deleting of queues. A declared queue is a
 * local one like any other, with AMQPLIFE set. Failure: as session.h says. */
#ifndef QMGR_EXCHANGE_QUEUE_DECLARATION_H
#define QMGR_EXCHANGE_QUEUE_DECLARATION_H

#include "qmgr/exchange/queue/terms.h"
#include "qmgr/exchange/session.h"

struct declaration {
    const char *name;
    bool is_passive, is_durable, is_exclusive, is_auto_delete;
    bool is_server_named; /* So it may start with amq. */
    const json_t *arguments;
};

struct queue_counts {
    size_t messages, consumers;
};

/* The prefix, and then 22 characters that nobody can guess. */
void declaration_make_name(const char *prefix, char name[NAME_BYTES]);

QM_MUST_USE MQLONG declaration_apply(struct session *session, const struct declaration *declaration,
                                     struct queue_counts *out);
QM_MUST_USE MQLONG declaration_delete(struct session *session, const char *name, bool if_unused,
                                      bool if_empty, size_t *messages);

/* Starts out zeroed. A long queue takes many calls, each in a batch of its own. */
struct purge {
    size_t removed, left;
};
QM_MUST_USE MQLONG declaration_purge(struct session *session, const char *name,
                                     struct purge *purge);

QM_MUST_USE MQLONG declaration_check_bindable(struct session *session, const char *name);
QM_MUST_USE MQLONG declaration_open_input(struct session *session, const char *name, MQLONG options,
                                          struct handle **out);

/* Why an administrator may not give a queue those AMQP attributes, or NULL. */
const char *declaration_objection(const struct object *draft);

#endif
