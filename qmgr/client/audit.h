/* audit - the log's lines about logins, refusals and changes. Each says who. */
#ifndef QMGR_CLIENT_AUDIT_H
#define QMGR_CLIENT_AUDIT_H

#include "base/log.h"
#include "qmgr/client/client.h"

#define AUDIT_SUBJECT "audit"

void audit_event(enum log_level level, const struct client *client, const char *format, ...)
    QM_PRINTF(3);

#define audit(...) audit_event(LOG_LEVEL_INFO, __VA_ARGS__)

#endif
