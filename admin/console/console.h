/* console - the web console, its JSON API, /metrics and /healthz, on one port.
 * Life:    it lasts for one opening of its queue manager. Until console_serve(), as on a standby,
 *          it tells only how this process and its group are doing.
 * Promise: it acts as any program would, with its user's rights, and answers only once the journal
 *          has committed. No request holds the core for long.
 * Threads: the core's. Every function accepts NULL, which is a queue manager without one. */
#ifndef ADMIN_CONSOLE_CONSOLE_H
#define ADMIN_CONSOLE_CONSOLE_H

#include "admin/admin.h"
#include "admin/console/settings.h"

struct replica;

/* How a member of a group describes it. The function is as overview_json(). */
struct console_group {
    char *(*describe)(struct replica *replica);
    struct replica *replica;
};

/* Off loopback it speaks TLS; unless its settings name a certificate, with the queue manager's. */
QM_MUST_USE qm_status console_open(struct qmgr *qmgr, const struct console_settings *settings,
                                   const struct tls_files *files, struct console_group group,
                                   struct console **out, struct fault *fault);
void console_serve(struct console *console, struct admin *admin);

/* Takes a renewed certificate and new times, and logs what must wait for the next start. */
void console_reload(struct console *console, const struct console_settings *settings);
void console_close(struct console *console);

#endif
