/* vitals - the metrics of everything but queues, which are few enough to write in one turn. */
#ifndef ADMIN_CONSOLE_MONITORING_VITALS_H
#define ADMIN_CONSOLE_MONITORING_VITALS_H

#include "admin/console/state.h"

/* A viewer of NULL sees all. */
void vitals_expose(const struct console *console, const struct client *viewer, struct writer *out);

#endif
