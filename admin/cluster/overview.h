/* overview - the clusters as JSON, for `ferry cluster status` and whatever else would draw them. */
#ifndef ADMIN_CLUSTER_OVERVIEW_H
#define ADMIN_CLUSTER_OVERVIEW_H

#include "admin/admin.h"

#include <jansson.h>

#define SERVICE_CLUSTER "cluster" /* -> JSON */

json_t *cluster_overview(const struct admin *admin);
service_function cluster_overview_serve;

#endif
