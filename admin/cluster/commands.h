/* commands - the MQSC commands for clusters. */
#ifndef ADMIN_CLUSTER_COMMANDS_H
#define ADMIN_CLUSTER_COMMANDS_H

#include "admin/mqsc/commands.h"

command_runner run_suspend_qmgr, run_resume_qmgr, run_refresh_cluster, run_reset_cluster;
command_runner run_display_members, run_display_cluster_queues, run_display_cluster_topics;
command_checker check_suspension, check_cluster_named, check_reset_cluster;

struct showing;
void show_cluster_queues(struct showing *showing); /* For DISPLAY QUEUE with CLUSINFO. */

void report_idle_cluster_attributes(struct execution *execution, const struct command *command,
                                    const struct object *draft);

extern const char *const member_columns[], *const cluster_queue_columns[],
                                               *const cluster_topic_columns[];

#endif
