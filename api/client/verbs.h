/* verbs - the MQI's verbs, with C's conventions, each returning its reason code.
 * The entry points that programs call are thin wrappers around these. */
#ifndef API_CLIENT_VERBS_H
#define API_CLIENT_VERBS_H

#include "base/bytes.h"

#include <cmqc.h>

MQLONG verb_connect(const char *qmgr_name, MQCNO *options, MQHCONN *connection);
MQLONG verb_disconnect(MQHCONN *connection);
MQLONG verb_commit(MQHCONN connection);
MQLONG verb_back_out(MQHCONN connection);

MQLONG verb_open(MQHCONN connection, void *object, MQLONG options, MQHOBJ *handle);
MQLONG verb_close(MQHCONN connection, MQHOBJ *handle, MQLONG options);

struct attribute_arrays {
    MQLONG selector_count;
    MQLONG *selectors;
    MQLONG integer_count;
    MQLONG *integers;
    MQLONG character_count;
    MQCHAR *characters;
};
MQLONG verb_inquire(MQHCONN connection, MQHOBJ handle, const struct attribute_arrays *arrays);

/* The arguments that describe a message. */
struct message_arguments {
    void *descriptor;
    void *options;
    MQLONG length;
    void *buffer;
};
MQLONG verb_put(MQHCONN connection, MQHOBJ handle, const struct message_arguments *message);
MQLONG verb_put1(MQHCONN connection, void *object, const struct message_arguments *message);
MQLONG verb_get(MQHCONN connection, MQHOBJ handle, const struct message_arguments *message,
                MQLONG *data_length);

/* Not part of the MQI: how ferry's own commands reach MQSC, status and the like. */
MQLONG verb_service(MQHCONN connection, const char *service, struct span request, int32_t *outcome,
                    struct writer *answer);

#endif
