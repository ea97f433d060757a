/* status - the state of a queue manager at a glance. docs/commands.md lists the fields. */
#ifndef ADMIN_STATUS_H
#define ADMIN_STATUS_H

#include "admin/admin.h"
#include "base/json.h"

/* The part that lists nothing, which a standby has too. */
json_t *status_summarise(const struct qmgr *qmgr);

void status_write_json(const struct admin *admin, struct writer *out);

#endif
