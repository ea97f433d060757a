/* monitoring - /healthz and /metrics, as docs/monitoring.md describes them. */
#ifndef ADMIN_CONSOLE_MONITORING_MONITORING_H
#define ADMIN_CONSOLE_MONITORING_MONITORING_H

#include "admin/console/request.h"

web_handler monitoring_health, monitoring_metrics;

#endif
