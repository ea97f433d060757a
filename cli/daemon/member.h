/* member - runs a queue manager as one of a group of replicas: it stands by, serves when it is
 * elected, and is opened afresh whenever the replica asks. */
#ifndef CLI_DAEMON_MEMBER_H
#define CLI_DAEMON_MEMBER_H

#include "cli/daemon/stages.h"

QM_MUST_USE qm_status member_run(struct daemon *daemon, const struct abode *abode,
                                 struct config *config, struct fault *fault);

#endif
