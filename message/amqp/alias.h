/* alias - how AMQP's names and ids, of up to 255 bytes, fit the MQI's fields, and come back. */
#ifndef MESSAGE_AMQP_ALIAS_H
#define MESSAGE_AMQP_ALIAS_H

#include "message/amqp/octets.h"
#include "message/name.h"

#include <cmqc.h>

#define ALIAS_PREFIX "AMQP."
#define SERVER_NAMED_PREFIX "amq.gen-"
#define DIRECT_REPLY_QUEUE "amq.rabbitmq.reply-to"
#define REMOTE_PREFIX "amq.remote." /* And QMGR:QUEUE name a queue at another queue manager. */

/* Whether it is UTF-8 of at most 255 bytes, with no control character. */
bool long_name_is_valid(struct span name);

/* The name itself if the MQI can open it, and otherwise its alias. */
void long_name_shorten(struct span name, char out[NAME_BYTES]);
bool name_is_alias(const char *name);

/* The queue that a routing key of the default exchange, or a reply_to, stands for. The name of its
 * queue manager is blank unless it is a remote one. */
void address_resolve(struct span address, char queue[NAME_BYTES], char qmgr[NAME_BYTES]);

void id_from_text(struct span text, MQBYTE24 id);

/* "ID:" and hexadecimal. The second leaves an id that is printable as it is, and zeros blank. */
void id_write_hexadecimal(const MQBYTE24 id, struct writer *out);
void id_write_text(const MQBYTE24 id, struct writer *out);

#endif
