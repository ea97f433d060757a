/* permission - a command runs only if its client has the right that the command's row names; and
 * whatever a client changes, or tries to, is audited. A script has full rights. */
#ifndef ADMIN_MQSC_PERMISSION_H
#define ADMIN_MQSC_PERMISSION_H

#include "admin/mqsc/execute.h"
#include "qmgr/object/catalog.h"

/* A display of a generic name passes, and then shows only what execution_list() gives. */
bool permission_granted(const struct execution *execution, const struct command *command);

/* Some attributes are for administrators, whoever may define the object. `old` may be NULL. */
bool permission_covers_draft(const struct execution *execution, const struct object *old,
                             const struct object *draft);

void permission_audit(const struct execution *execution, const struct command *command,
                      enum outcome outcome);

/* As catalog_list(), without the objects that the client may not display. */
struct object_list execution_list(const struct execution *execution, enum family family,
                                  const char *pattern);
bool execution_may_display(const struct execution *execution, const struct object *object);

#endif
