/* advert - what this member says of itself: its listings, worked out from its definitions. */
#ifndef CLUSTER_DIRECTORY_ADVERT_H
#define CLUSTER_DIRECTORY_ADVERT_H

#include "cluster/directory/directory.h"

#define LISTING_BIT(kind) (1U << (kind))

/* Brings the listings of those kinds up to date. If any differ, spreads them as one new version. */
void advert_review(struct directory *directory, unsigned kinds);

/* It must be a member. */
void advert_suspend(struct directory *directory, enum suspension suspension);

#endif
