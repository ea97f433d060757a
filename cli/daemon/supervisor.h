/* supervisor - tells whatever started the daemon how it is getting on: a person or a script on the
 * standard output, and a service manager by datagrams to $NOTIFY_SOCKET, as sd_notify(3) does. */
#ifndef CLI_DAEMON_SUPERVISOR_H
#define CLI_DAEMON_SUPERVISOR_H

#include <stdbool.h>

/* Call it before there are threads. It removes the variable, which is not for the programs that
 * the daemon starts. */
void supervisor_find(void);

/* For the service manager alone. A failure is only logged. */
void supervisor_tell(const char *assignments);

void supervisor_tell_ready(const char *qmgr_name, bool is_standby);

#endif
