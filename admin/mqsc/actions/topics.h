/* topics - what DEFINE, ALTER and DELETE do besides, for topics and subscriptions. */
#ifndef ADMIN_MQSC_ACTIONS_TOPICS_H
#define ADMIN_MQSC_ACTIONS_TOPICS_H

#include "admin/mqsc/commands.h"

/* These two let any other kind of object through. The first completes a subscription's draft. */
enum outcome check_topic_draft(struct execution *execution, const struct object *old,
                               struct object *draft);
enum outcome check_topic_unused(struct execution *execution, const struct object *object);

/* Frees the draft. A new subscription is given the retained publications. */
void store_subscription(struct execution *execution, const struct object *old,
                        struct object *draft);

command_runner run_clear_topic, run_display_topic_status, run_display_subscription_status,
    run_display_pubsub;

extern const char *const topic_status_columns[], *const subscription_status_columns[],
                                                     *const pubsub_columns[];

#endif
