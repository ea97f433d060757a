/* authority - the one place that decides what a client may do, however it came in.
 * Promise: a refusal logs the user, the deciding records, the missing rights and the command that
 *          would grant them. The client learns only MQRC_NOT_AUTHORIZED. */
#ifndef QMGR_CLIENT_AUTHORITY_H
#define QMGR_CLIENT_AUTHORITY_H

#include "qmgr/client/handle.h"
#include "security/authority/ruling.h"

#define NOT_AUTHORIZED_CAUSE "not authorized; the queue manager's log says why"

/* The name of a queue manager is ignored. The first logs nothing. */
bool authority_allows(const struct client *client, enum object_type type, const char *name,
                      unsigned rights);
QM_MUST_USE MQLONG authority_check(struct client *client, enum object_type type, const char *name,
                                   unsigned rights);

/* For that user, who may be an alternate one. A right over a topic holds for all beneath it. */
QM_MUST_USE MQLONG authority_check_topic(struct client *client, const struct principal *user,
                                         struct span topic, unsigned rights);
QM_MUST_USE MQLONG authority_check_path(struct client *client, const struct principal *user,
                                        const struct path *path, unsigned rights);

/* For what only an administrator may do. */
QM_MUST_USE MQLONG authority_check_full(struct client *client, const char *action);

/* Whether the handle may be used for those of its open options. It remembers a yes until the
 * records change, so this is cheap. */
QM_MUST_USE MQLONG authority_check_handle(struct handle *handle, MQLONG options);

/* The client's principal, or the alternate user that the handle was opened for. */
struct principal authority_acting_user(const struct handle *handle);

/* For explanations. A path's ruling may depend on the rights that are wanted. */
struct ruling authority_rule(const struct qmgr *qmgr, const struct principal *principal,
                             enum object_type type, const char *name);
struct ruling authority_rule_on_path(const struct qmgr *qmgr, const struct principal *principal,
                                     const struct path *path, unsigned wanted);
struct ruling authority_rule_on_topic(const struct qmgr *qmgr, const struct principal *principal,
                                      struct span topic, unsigned wanted);

/* A family that records know nothing of goes with the queue manager. */
enum object_type authority_type_of(enum family family);

#endif
