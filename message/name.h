/* name - the rules for the names of queue managers, queues and other objects. */
#ifndef MESSAGE_NAME_H
#define MESSAGE_NAME_H

#include <stdbool.h>
#include <stddef.h>

enum {
    NAME_LENGTH = 48,
    NAME_BYTES = NAME_LENGTH + 1,
    CHANNEL_NAME_LENGTH = 20,
    CHANNEL_NAME_BYTES = CHANNEL_NAME_LENGTH + 1,
};

#define NAME_RULE "letters, digits and . / _ %"

#define QUEUE_NAME_EXTRAS "-:@#$+=~!^&|<>{}"

bool name_is_valid(const char *name, size_t max_length);

/* A queue that an AMQP client has declared may have more characters, which MQSC must quote. */
bool queue_name_is_valid(const char *name);

/* A pattern is a name, or the start of one and then a star. */
bool name_matches(const char *pattern, const char *name);

#endif
