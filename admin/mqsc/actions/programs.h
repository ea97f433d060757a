/* programs - START and STOP SERVICE, DISPLAY SVSTATUS, and START CHINIT. */
#ifndef ADMIN_MQSC_ACTIONS_PROGRAMS_H
#define ADMIN_MQSC_ACTIONS_PROGRAMS_H

#include "admin/mqsc/commands.h"

command_runner run_start_service, run_stop_service, run_display_service_status, run_start_initiator;

extern const char *const service_status_columns[];

/* For DELETE: fails if the object is a running service that nobody has asked to stop. */
enum outcome check_service_unused(struct execution *execution, const struct object *object);

#endif
