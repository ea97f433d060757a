/* mirror - defines other members' cluster topics here, so that their names, their attributes and
 * authority records work as for any topic. One that was defined here with the same name or the
 * same string comes first. */
#ifndef CLUSTER_DIRECTORY_MIRROR_H
#define CLUSTER_DIRECTORY_MIRROR_H

#include "cluster/parts.h"

/* Returns false if one that should have gone is still open. */
bool mirrors_review(struct cluster *cluster);

#endif
