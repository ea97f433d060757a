/* heading - what a message has in AMQP besides its body: exchange, routing key and properties.
 * Format: as a message keeps it: whether it is whole (1), exchange and routing key (short strings),
 *         and then the property flags and list, byte for byte as they came. */
#ifndef MESSAGE_AMQP_HEADING_H
#define MESSAGE_AMQP_HEADING_H

#include "message/amqp/octets.h"

/* In the order of the wire. */
enum basic_property {
    BASIC_CONTENT_TYPE,
    BASIC_CONTENT_ENCODING,
    BASIC_HEADERS,
    BASIC_DELIVERY_MODE,
    BASIC_PRIORITY,
    BASIC_CORRELATION_ID,
    BASIC_REPLY_TO,
    BASIC_EXPIRATION,
    BASIC_MESSAGE_ID,
    BASIC_TIMESTAMP,
    BASIC_TYPE,
    BASIC_USER_ID,
    BASIC_APP_ID,
    BASIC_CLUSTER_ID,
    BASIC_PROPERTY_COUNT,
};

enum { DELIVERY_TRANSIENT = 1, DELIVERY_PERSISTENT = 2 };

/* Zeroed means empty. All spans are borrowed. */
struct heading {
    bool is_whole; /* Otherwise it only adds to what the message's descriptor says. */
    struct span exchange, routing_key;
    uint16_t flags;
    struct span values[BASIC_PROPERTY_COUNT]; /* Without their counts; empty if absent. */
    struct span raw; /* The flags and the list as they were read, until one is changed. */
};

bool heading_has(const struct heading *heading, enum basic_property which);
uint64_t heading_number(const struct heading *heading, enum basic_property which);
void heading_set(struct heading *heading, enum basic_property which, struct span value);
void heading_unset(struct heading *heading, enum basic_property which);

/* The flags and the list, as a content header ends with them. It does not look into the headers. */
QM_MUST_USE bool heading_read_properties(struct span bytes, struct heading *heading);
void heading_write_properties(const struct heading *heading, struct writer *out);
size_t heading_property_bytes(const struct heading *heading);

/* No bytes, or malformed ones, give an empty heading. */
void heading_decode(struct span stored, struct heading *out);
void heading_encode(const struct heading *heading, struct writer *out);

/* The start of a whole one, which its properties are to follow. */
void heading_encode_address(struct span exchange, struct span routing_key, struct writer *out);

#endif
