/* allowance - the authority records that an application needs, made in one step. */
#ifndef ADMIN_AUTHORITY_ALLOWANCE_H
#define ADMIN_AUTHORITY_ALLOWANCE_H

#include "qmgr/qmgr.h"

/* Lets the user connect; declare, use and delete the queues and exchanges that match the profile;
 * publish and subscribe to such topics, through amq.topic too; and make and answer to queues that
 * the server names. It takes no right away. */
void allowance_grant(struct qmgr *qmgr, const char *user, const char *profile);

/* Whether the profile asks for amq.topic itself, and so gets every topic. */
bool allowance_opens_tree(const char *profile);

#endif
