/* overview - the clusters as JSON, for `ferry cluster status` and the console. */
#ifndef ADMIN_CLUSTER_OVERVIEW_H
#define ADMIN_CLUSTER_OVERVIEW_H

#include "admin/admin.h"
#include "admin/watch/paging.h"

#define SERVICE_CLUSTER "cluster" /* -> JSON */

/* The paging is for its queues. */
json_t *cluster_overview(const struct admin *admin, const struct paging *paging);
service_function cluster_overview_serve;

#endif
