/* cluster - many queue managers as one: a directory of their queues and topics in directory/, and
 * the choice among hosts in routing/. It follows the definitions by itself, and costs nothing until
 * one of them names a cluster.
 * Threads: every function under cluster/ belongs to the core. */
#ifndef CLUSTER_CLUSTER_H
#define CLUSTER_CLUSTER_H

#include "cluster/directory/listing.h"
#include "mta/mta.h"

struct cluster *cluster_new(struct mta *mta);
void cluster_free(struct cluster *cluster); /* Once no channel and no handle is left. */

/* Takes up the definitions now, and not at the end of the turn. */
void cluster_catch_up(struct cluster *cluster);

/* The commands, each for one cluster. SUSPENSION_NONE resumes. */
QM_MUST_USE qm_status cluster_suspend(struct cluster *cluster, const char *name,
                                      enum suspension suspension, struct fault *fault);
QM_MUST_USE qm_status cluster_refresh(struct cluster *cluster, const char *name,
                                      struct fault *fault);
QM_MUST_USE qm_status cluster_set_removed(struct cluster *cluster, const char *name,
                                          const char *member, bool is_removed, struct fault *fault);

#endif
