/* topology - a client's changes to exchanges and bindings, with their rules and authorities.
 * Failure: as session.h says. */
#ifndef QMGR_EXCHANGE_ROUTING_TOPOLOGY_H
#define QMGR_EXCHANGE_ROUTING_TOPOLOGY_H

#include "qmgr/exchange/routing/exchange.h"
#include "qmgr/exchange/session.h"

QM_MUST_USE MQLONG topology_find(struct client *client, struct span name, struct exchange **out);

/* With no spec it is passive. The alternate is taken from the arguments. */
QM_MUST_USE MQLONG topology_declare(struct session *session, const char *name,
                                    const struct exchange_spec *spec, const json_t *arguments);
QM_MUST_USE MQLONG topology_delete(struct session *session, const char *name, bool if_unused);

/* The spec's own arguments are ignored. */
QM_MUST_USE MQLONG topology_bind(struct session *session, struct binding_spec spec,
                                 const json_t *arguments);
QM_MUST_USE MQLONG topology_unbind(struct session *session, struct binding_spec spec,
                                   const json_t *arguments);

#endif
