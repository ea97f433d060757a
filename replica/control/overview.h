/* overview - the group as this member sees it, for `ferry replica status`. */
#ifndef REPLICA_CONTROL_OVERVIEW_H
#define REPLICA_CONTROL_OVERVIEW_H

#include "replica/member.h"

/* "" if it knows of none. */
const char *overview_active_name(struct replica *replica);

/* The caller frees it. */
char *overview_json(struct replica *replica);

#endif
