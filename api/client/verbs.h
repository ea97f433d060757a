/* verbs - the MQI's verbs, with C's conventions, each returning its reason code.
 * The entry points that programs call are thin wrappers around these. */
#ifndef API_CLIENT_VERBS_H
#define API_CLIENT_VERBS_H

#include "base/bytes.h"

#include <cmqc.h>

MQLONG verb_connect(const char *qmgr_name, MQCNO *their_options, MQHCONN *connection);
MQLONG verb_disconnect(MQHCONN *connection);
MQLONG verb_commit(MQHCONN connection);
MQLONG verb_back_out(MQHCONN connection);

MQLONG verb_open(MQHCONN connection, void *theirs, MQLONG options, MQHOBJ *handle);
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

MQLONG verb_set(MQHCONN connection, MQHOBJ handle, const struct attribute_arrays *arrays);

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

MQLONG verb_begin(MQHCONN connection, void *options);
MQLONG verb_status(MQHCONN connection, MQLONG type, void *status);

MQLONG verb_callback(MQHCONN connection, MQLONG operation, void *callback, MQHOBJ handle,
                     void *descriptor, void *options);
MQLONG verb_control(MQHCONN connection, MQLONG operation, void *options);

MQLONG verb_create_handle(MQHCONN connection, void *options, MQHMSG *handle);
MQLONG verb_delete_handle(MQHCONN connection, MQHMSG *handle, void *options);

/* The arguments that describe a property. `type` is read by a set, and written by an inquiry. */
struct property_arguments {
    void *options;
    void *name;
    void *descriptor;
    MQLONG *type;
    MQLONG length;
    void *value;
};
MQLONG verb_set_property(MQHCONN connection, MQHMSG handle,
                         const struct property_arguments *property);
MQLONG verb_inquire_property(MQHCONN connection, MQHMSG handle,
                             const struct property_arguments *property, MQLONG *data_length);
MQLONG verb_delete_property(MQHCONN connection, MQHMSG handle, void *options, void *name);
MQLONG verb_handle_to_buffer(MQHCONN connection, MQHMSG handle, void *name,
                             const struct message_arguments *message, MQLONG *data_length);
MQLONG verb_buffer_to_handle(MQHCONN connection, MQHMSG handle,
                             const struct message_arguments *message, MQLONG *data_length);

MQLONG verb_subscribe(MQHCONN connection, void *theirs, MQHOBJ *queue, MQHOBJ *subscription);
MQLONG verb_request_retained(MQHCONN connection, MQHOBJ subscription, MQLONG action, void *options);

/* Ends an entry point: traces the call if asked to, and gives its two codes. Either may be NULL. */
void verb_conclude(const char *verb, MQLONG reason, MQLONG *completion_out, MQLONG *reason_out);

/* Not part of the MQI: how ferry's own commands reach MQSC, status and the like. */
MQLONG verb_service(MQHCONN connection, const char *service, struct span request, int32_t *outcome,
                    struct writer *answer);

/* Nor is this: the name of the queue manager that answered, which needs no right to inquire. */
void verb_connected_name(MQHCONN connection, char *name);

#endif
