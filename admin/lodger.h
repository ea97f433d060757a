/* lodger - a listener that has no definition, and lasts as long as the connection that asked for
 * it. However runmqlsr ends, it leaves no port open and no object behind. */
#ifndef ADMIN_LODGER_H
#define ADMIN_LODGER_H

#include "admin/admin.h"

#define SERVICE_LISTEN "listen" /* u16 port, u32 backlog, address -> "host(port)", or why not */

service_function lodger_serve;

#endif
