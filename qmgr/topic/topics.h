/* topics - the topic tree: which topic object governs a string, and what the string inherits.
 * A string needs no object of its own. It takes after the nearest one above it, and in the end
 * after SYSTEM.BASE.TOPIC. All that is kept here is rebuilt from the catalog and the tables. */
#ifndef QMGR_TOPIC_TOPICS_H
#define QMGR_TOPIC_TOPICS_H

#include "qmgr/object/catalog.h"
#include "qmgr/topic/tree.h"

enum wildcard_scheme { SCHEME_TOPIC, SCHEME_CHARACTER, SCHEME_COUNT };

extern const struct topic_syntax topic_syntaxes[SCHEME_COUNT];

struct topics {
    struct map by_string;
    size_t longest_string;        /* That any topic object has had. */
    struct object *root_defaults; /* For what even the root leaves to its parent. */
    struct topic_tree *subscriptions[SCHEME_COUNT];
    struct managed_queues *managed;
    struct retained *retained;
};

struct topics *topics_new(struct qmgr *qmgr);
void topics_free(struct topics *topics); /* After the catalog. */

/* Discards what was not meant to outlive the previous daemon. */
void topics_activate(struct qmgr *qmgr);

/* For the catalog, about every object. A change is a leaving and then an entering. */
void topics_note_entering(struct qmgr *qmgr, struct object *object);
void topics_note_leaving(struct qmgr *qmgr, struct object *object, bool is_for_good);

struct object *topic_root(const struct qmgr *qmgr);
struct object *topic_defined_at(const struct qmgr *qmgr, const char *string); /* Or NULL. */
struct object *topic_nearest(const struct qmgr *qmgr, struct span string);
struct object *topic_parent(const struct qmgr *qmgr, const struct object *topic); /* Or NULL. */

/* The value in force at that topic object: never ASPARENT. */
struct value topic_inherited(const struct qmgr *qmgr, const struct object *topic,
                             enum attribute_id id);

/* The length of the string of the nearest topic with WILDCARD(BLOCK); 0 if there is none. */
size_t topic_blocked_length(const struct qmgr *qmgr, const struct object *topic);

/* The whole levels of a pattern that come before any wildcard. */
struct span topic_stem(enum wildcard_scheme scheme, const char *pattern);

/* The object's string, a slash, and the rest; either may be missing. The caller frees `out`.
 * These two give an MQI reason. */
QM_MUST_USE MQLONG topic_join(const struct object *topic, struct span rest, char **out,
                              struct fault *fault);
QM_MUST_USE MQLONG topics_check_enabled(const struct qmgr *qmgr, struct fault *fault);

/* Words the fault, and gives the reason. */
#define topic_refuse(fault, reason, ...) ((void)fault_set(fault, QM_INVALID, __VA_ARGS__), reason)

#endif
