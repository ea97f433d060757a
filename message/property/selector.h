/* selector - a SelectionString: an SQL-like condition on a message's properties and descriptor. */
#ifndef MESSAGE_PROPERTY_SELECTOR_H
#define MESSAGE_PROPERTY_SELECTOR_H

#include "message/message.h"

struct selector;

/* The text is UTF-8, of at most MQ_SELECTOR_LENGTH bytes. A blank one gives NULL: no condition. */
QM_MUST_USE qm_status selector_compile(struct span text, struct selector **out,
                                       struct fault *fault);

/* `descriptor` stands in for the message's own, with the backout count that a get would show. */
bool selector_matches(const struct selector *selector, const MQMD *descriptor,
                      struct span properties);
void selector_free(struct selector *selector);

#endif
