/* first_process - the duties of process 1, which a container gives its command. Such a process
 * inherits every orphan, and the kernel drops any signal for which it has no handler. So it leaves
 * the daemon to a child, passes signals on to that, and reaps whatever ends. */
#ifndef CLI_DAEMON_FIRST_PROCESS_H
#define CLI_DAEMON_FIRST_PROCESS_H

#include <stdbool.h>

/* Returns false, at once, in the process that is to be the daemon. In process 1 it returns true
 * when the daemon has ended, with its exit status, or 128 and the signal. */
bool first_process_serve(int *exit_status);

#endif
