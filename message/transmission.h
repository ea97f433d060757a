/* transmission - a routed message as programs see it on a transmission queue: behind an MQXQH.
 * ferry keeps the route beside the descriptor, and builds the header only for a program. */
#ifndef MESSAGE_TRANSMISSION_H
#define MESSAGE_TRANSMISSION_H

#include "message/message.h"

/* The body's length, and the header's if the message has a route. */
size_t transmission_length(const struct message *message);

/* Fills in the header, and turns the descriptor into the one that goes in front of it. */
void transmission_wrap(const struct route *route, MQMD *descriptor, MQXQH *header);

/* Takes route and descriptor from the header that the body starts with; false if it has none. */
QM_MUST_USE bool transmission_unwrap(struct message *message);

#endif
