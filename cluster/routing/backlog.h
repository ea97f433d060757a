/* backlog - how far behind each host of a queue is. A host tells those who are connected to it, and
 * its name servers, whenever a level changes. Nothing is stored or passed on, so a report lasts
 * only as long as the channel that it came over. */
#ifndef CLUSTER_ROUTING_BACKLOG_H
#define CLUSTER_ROUTING_BACKLOG_H

#include "cluster/directory/talk.h"

struct backlog {
    unsigned level;
    bool is_full; /* It has less than a tenth of its MAXDEPTH left. */
};

/* From the reports of a talk, or the cluster's own. */
struct backlog backlog_of(const struct map *reports, const char *queue);

void backlogs_review(struct cluster *cluster);
void backlogs_tell(struct talk *talk);
void backlogs_hear(struct talk *talk, const struct note *note);

#endif
