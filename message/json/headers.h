/* headers - the built-in headers that a message's data starts with, as JSON for a person. */
#ifndef MESSAGE_JSON_HEADERS_H
#define MESSAGE_JSON_HEADERS_H

#include "message/message.h"

#include <jansson.h>

/* An array of {"name", "fields"}. Descriptor and data are left standing for what follows them. */
json_t *headers_to_json(MQMD *descriptor, struct span *data);

/* The same form for what ferry keeps beside the data: its route, and what AMQP added. */
void headers_add_outer(const struct message *message, json_t *headers);

#endif
