/* routes - every path of the console, and the checks that come before any handler. */
#ifndef ADMIN_CONSOLE_GATE_ROUTES_H
#define ADMIN_CONSOLE_GATE_ROUTES_H

#include "admin/console/request.h"

enum audience {
    FOR_ANYONE,
    FOR_MONITORS, /* Anyone on loopback, and otherwise users. */
    FOR_USERS,
    FOR_USERS_IF_ACTIVE, /* Not on a standby. */
};

struct route_def {
    bool is_post;
    const char *path;
    enum audience audience;
    web_handler *handle;
    const char *parameters; /* Between commas. Each is a string, unless it ends in [] or {}. */
};

void routes_dispatch(void *console, struct http_call *call);

/* The last step, once it is known whom the request is from. */
void routes_run(struct web_request *request);

#endif
