/* matcher - finds those bindings of one exchange that a message matches. Only for a headers
 * exchange does it look at any others. */
#ifndef QMGR_EXCHANGE_ROUTING_MATCHER_H
#define QMGR_EXCHANGE_ROUTING_MATCHER_H

#include "qmgr/exchange/routing/exchange.h"

struct matcher *matcher_new(enum exchange_type type);
void matcher_free(struct matcher *matcher); /* It must be empty. */

void matcher_add(struct matcher *matcher, struct binding *binding);
void matcher_remove(struct matcher *matcher, struct binding *binding);

/* It may visit a binding more than once. */
typedef void binding_visitor(void *context, const struct binding *binding);
void matcher_search(struct matcher *matcher, struct span key, struct span headers,
                    binding_visitor *visit, void *context);

/* The words of a topic exchange's binding key that come before any wildcard. */
struct span matcher_stem(const char *key);

/* Why a binding of that type cannot have those arguments, or NULL. */
const char *matcher_objection(enum exchange_type type, const json_t *arguments);

#endif
