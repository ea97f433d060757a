/* entry - finds out whom a request is from. Passwords go through the queue manager's one login. */
#ifndef ADMIN_CONSOLE_GATE_ENTRY_H
#define ADMIN_CONSOLE_GATE_ENTRY_H

#include "admin/console/request.h"

/* Either refuses it, or gives it a client and then, perhaps later, to routes_run(). */
void entry_admit(struct web_request *request);

web_handler entry_log_in, entry_log_out;

#endif
