/* binding - finds the way to a queue manager. It alone differs between libmqm and libmqic. */
#ifndef API_CLIENT_BINDING_H
#define API_CLIENT_BINDING_H

#include "wire/stream.h"

#include <cmqc.h>

QM_MUST_USE MQLONG binding_open(const char *qmgr_name, const MQCNO *options, struct stream *out);

#endif
