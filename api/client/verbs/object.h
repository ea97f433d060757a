/* object - opening and closing, for MQOPEN and MQCLOSE, and for MQPUT1 and distribution lists. */
#ifndef API_CLIENT_VERBS_OBJECT_H
#define API_CLIENT_VERBS_OBJECT_H

#include "api/client/conversation.h"
#include "api/client/opened.h"

struct mqi_open object_request(const MQOD *object, MQLONG options);

/* Adds a topic's ObjectString to the request. The caller frees `space`, which holds it. */
QM_MUST_USE MQLONG object_read_topic(const MQOD *object, const void *theirs, struct writer *space,
                                     struct mqi_open *request);
void object_write_descriptor(MQOD *ours, const struct mqi_names *resolved, struct span topic,
                             void *theirs);

/* These two only ask the queue manager, and remember nothing. */
QM_MUST_USE MQLONG object_open(struct conversation *conversation, const struct mqi_open *request,
                               struct span selection, struct mqi_opened *out);
MQLONG object_close(struct conversation *conversation, MQHOBJ handle, MQLONG options);

#endif
