/* top - the service behind `ferry top`. It needs the right to display the queue manager.
 * The request is JSON, with the parameters of a queue list. The answer is JSON too, or a cause. */
#ifndef ADMIN_WATCH_TOP_H
#define ADMIN_WATCH_TOP_H

#include "admin/admin.h"

#define SERVICE_TOP "top"

service_function top_serve;

#endif
