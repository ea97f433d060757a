/* exchange - the exchanges and bindings that there are. It owns their two tables, and follows them.
 * Changes are committed at once, and check nothing. The standard exchanges have no record. */
#ifndef QMGR_EXCHANGE_ROUTING_EXCHANGE_H
#define QMGR_EXCHANGE_ROUTING_EXCHANGE_H

#include "base/map.h"
#include "message/amqp/arguments.h"
#include "qmgr/exchange/routing/record.h"
#include "qmgr/qmgr.h"

#define TOPIC_TREE_EXCHANGE "amq.topic"

/* What bindings lead to: an exchange, or a queue that has any. */
struct target {
    struct exchange *exchange;
    char queue[NAME_BYTES]; /* As the catalog has it. */
    struct list bindings;
    uint64_t visit; /* The last routing that came by. */
};

struct exchange {
    char *name;
    struct exchange_spec spec;
    struct target target;
    struct list bindings;
    struct matcher *matcher;
    struct list_node doomed;
};

struct binding {
    struct binding_spec spec;
    struct span record;
    struct exchange *source;
    struct target *target;
    struct list_node of_source, of_target;

    /* The matcher's. */
    struct list_node of_key;
    struct topic_entry *entry;
    json_t *arguments;
};

struct exchanges {
    struct qmgr *qmgr;
    struct map by_name, bindings_by_record, queues;
    struct exchange *tree; /* TOPIC_TREE_EXCHANGE. */
    struct list doomed;
    uint64_t last_visit;
};

struct exchanges *exchanges_new(struct qmgr *qmgr);
void exchanges_free(struct exchanges *exchanges);
void exchanges_delete_transient(struct qmgr *qmgr);

/* The default exchange has a blank name, and no bindings. */
struct exchange *exchange_find(const struct qmgr *qmgr, struct span name);
bool exchange_name_is_reserved(const char *name);

void exchange_save(struct qmgr *qmgr, const char *name, const struct exchange_spec *spec);
void binding_save(struct qmgr *qmgr, const struct binding_spec *spec);
struct binding *binding_find(const struct qmgr *qmgr, const struct binding_spec *spec);

/* An auto-delete exchange goes with the last binding from it. */
void exchange_delete(struct qmgr *qmgr, struct exchange *exchange);
void binding_delete(struct qmgr *qmgr, struct binding *binding);
void bindings_delete_to_queue(struct qmgr *qmgr, const char *queue);

#endif
