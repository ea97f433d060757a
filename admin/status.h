/* status - the state of a queue manager at a glance. docs/commands.md lists the fields. */
#ifndef ADMIN_STATUS_H
#define ADMIN_STATUS_H

#include "admin/admin.h"

void status_write_json(const struct admin *admin, struct writer *out);

#endif
