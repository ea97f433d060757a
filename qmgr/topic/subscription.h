/* subscription - a SUB object's place in the topic tree. Every subscription is an object of the
 * catalog, whether MQSC or MQSUB made it; those that are not durable are deleted at a start.
 * Its owner, with whose rights it is served, is the object's creator, as an encoded principal.
 * Every coming and going passes through subscription_enter() and subscription_leave(). */
#ifndef QMGR_TOPIC_SUBSCRIPTION_H
#define QMGR_TOPIC_SUBSCRIPTION_H

#include "qmgr/topic/topics.h"
#include "security/authority/principal.h"

struct subscription {
    struct qmgr *qmgr;
    struct object *object;
    struct topic_entry *entry;
    struct selector *selector;
    struct span stem; /* Of its pattern. */
    struct timer expiry;

    const struct client *holder; /* Who has it open, or NULL. */
    uint64_t judged_generation;  /* Of the queue manager's authority, when this was found: */
    bool owner_may_subscribe;

    /* Since the daemon started. Times are by the wall clock, or 0. */
    uint64_t message_count;
    int64_t last_message_ms, resumed_ms;
};

void subscription_enter(struct qmgr *qmgr, struct object *object);
void subscription_leave(struct subscription *subscription, bool is_for_good);
void subscriptions_activate(struct qmgr *qmgr);

/* Appends the subscriptions whose patterns match, whatever their selectors and owners' rights. */
void subscriptions_match(const struct qmgr *qmgr, struct span topic, struct topic_matches *matches);

/* By its own SUBSCOPE and that of its topic. */
bool subscription_hears_cluster(const struct subscription *subscription);

/* These read a draft as well. */
bool subscription_is_durable(const struct object *object);
bool subscription_is_managed(const struct object *object);
enum wildcard_scheme subscription_scheme(const struct object *object);
const char *subscription_pattern(const struct object *object);
struct principal subscription_owner(const struct object *object);
void subscription_set_owner(struct object *draft, const struct principal *owner);

/* Checks a draft by itself, and fills in its whole topic string and what it keeps of `old`, which
 * may be NULL. `topic` is what its TOPICOBJ names, if that exists. These give MQI reasons. */
QM_MUST_USE MQLONG subscription_complete(struct object *draft, const struct object *old,
                                         const struct object *topic, struct fault *fault);

/* Whether the topic tree and the limits allow one more like this. */
QM_MUST_USE MQLONG subscription_admit(const struct qmgr *qmgr, const struct object *draft,
                                      struct fault *fault);

/* As catalog_save(). A new one gets its id, and its queue if it is managed. A nameless one is
 * named after its id. */
struct object *subscription_save(struct qmgr *qmgr, struct object *draft);

/* A handle that is still open on it fails from then on. */
void subscription_delete(struct qmgr *qmgr, struct object *object);

#endif
