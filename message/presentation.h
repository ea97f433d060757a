/* presentation - a message as a program sees it. ferry keeps route, group fields and properties
 * beside the body; a program may need them in front of it, as an MQXQH, an MQMDE and an MQRFH2. */
#ifndef MESSAGE_PRESENTATION_H
#define MESSAGE_PRESENTATION_H

#include "message/message.h"

enum property_form {
    PROPERTIES_DROPPED,
    PROPERTIES_IF_EXPECTED,
    PROPERTIES_IN_RFH2,
    PROPERTIES_APART
};

/* The data is `front` and then `body`. Both spans are borrowed from the message. */
struct presentation {
    MQMD descriptor;
    struct writer front;
    struct span body;
    struct span properties;
};

/* The descriptor is the message's own, brought up to date. The caller frees `front`. */
void present(const struct message *message, const MQMD *descriptor, enum property_form form,
             MQLONG descriptor_version, struct presentation *out);

/* What counts against MAXMSGL: the body, and the MQXQH that a route stands for. */
size_t transmission_length(const struct message *message);

/* Makes its route an MQXQH at the start of the body; false for want of memory. */
QM_MUST_USE bool transmission_wrap(struct message *message);

/* Takes route and descriptor from the MQXQH that the body starts with; false if it has none. */
QM_MUST_USE bool transmission_unwrap(struct message *message);

#endif
