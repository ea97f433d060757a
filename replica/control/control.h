/* control - answers the requests of replica/control/request.h. */
#ifndef REPLICA_CONTROL_CONTROL_H
#define REPLICA_CONTROL_CONTROL_H

#include "replica/member.h"

QM_MUST_USE qm_status control_start(struct replica *replica, struct fault *fault);
void control_stop(struct replica *replica);

#endif
