/* listing - one thing that a member says of itself. It is sent and stored as a name and a body.
 * Format: the body of a definition is its kind, and then a value for each attribute that is shared.
 */
#ifndef CLUSTER_DIRECTORY_LISTING_H
#define CLUSTER_DIRECTORY_LISTING_H

#include "base/list.h"
#include "qmgr/object/object.h"
#include "qmgr/topic/topics.h"
#include "security/identity.h"

enum listing_kind {
    LISTING_CARD, /* With a blank name. Whoever has none is no member. */
    LISTING_RECEIVER,
    LISTING_QUEUE,
    LISTING_TOPIC,
    LISTING_SUBSCRIPTION, /* Its name is a digit for the wildcard scheme, and then the pattern. */
    LISTING_KIND_COUNT,
};

enum suspension { SUSPENSION_NONE, SUSPENSION_QUIESCE, SUSPENSION_FORCE };

struct card {
    char id[MQ_Q_MGR_IDENTIFIER_LENGTH + 1];
    uint8_t fingerprint[FINGERPRINT_BYTES];
    bool is_name_server;
    enum suspension suspension;
};

struct listing {
    enum listing_kind kind;
    char *name;
    struct span body;
    struct card *card;     /* Of a card. */
    struct object *object; /* Of a receiver, a queue or a topic. */

    /* The directory's. */
    struct member *member;
    struct topic_entry *pattern;
    struct list_node topic;
};

/* The attributes that are shared, up to an ATTRIBUTE_COUNT. */
const enum attribute_id *listing_attributes(enum listing_kind kind);

void listing_encode_card(const struct card *card, struct writer *body);
void listing_encode_object(enum listing_kind kind, const struct object *object,
                           struct writer *body);

/* NULL if it is malformed, or has a value that MQSC would refuse. */
struct listing *listing_decode(unsigned kind, struct span name, struct span body);
void listing_free(struct listing *listing);

/* Gives the draft those shared attributes that its kind has; returns whether any differed. */
bool listing_copy_attributes(const struct listing *listing, struct object *draft);

enum wildcard_scheme listing_scheme(const struct listing *subscription);

#endif
