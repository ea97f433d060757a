/* attachment - a command's connection to a queue manager, through the same MQI as any program's.
 * Each function that fails has already told the user the cause, the reason code and what to do. */
#ifndef CLI_ATTACHMENT_H
#define CLI_ATTACHMENT_H

#include "base/bytes.h"
#include "message/name.h"

#include <cmqc.h>

struct attachment {
    MQHCONN connection;
    char qmgr_name[NAME_BYTES];
    const char *queue_name;
    MQHOBJ queue;
    MQHMSG properties; /* If set, it takes those of each message that is got. */
    bool shows_topics;
};

/* A blank name means the default or only queue manager. If none of that name runs here, it uses
 * the channel that MQSERVER or a channel table gives. */
QM_MUST_USE bool attach(struct attachment *attachment, const char *qmgr_name);
MQLONG attach_quietly(struct attachment *attachment, const char *qmgr_name); /* The reason. */
bool attachment_must_be_remote(void); /* MQ_CONNECT_TYPE=CLIENT rules out those that are here. */
QM_MUST_USE bool attach_queue(struct attachment *attachment, const char *queue_name,
                              MQLONG options);
QM_MUST_USE bool attach_topic(struct attachment *attachment, const char *topic, MQLONG options);
QM_MUST_USE bool attachment_call(struct attachment *attachment, const char *service,
                                 struct span request, int32_t *outcome, struct writer *answer);

/* Backs out whatever is not committed. */
void detach(struct attachment *attachment);

/* Explains the reason that the latest MQI call gave. Returns false. */
bool explain(const struct attachment *attachment, const char *failed_action, MQLONG reason);

#endif
