/* reload - where a daemon's configuration comes from, and reading it again for SIGHUP or `ferry
 * apply`. An error leaves the running daemon as it was. */
#ifndef CLI_DAEMON_RELOAD_H
#define CLI_DAEMON_RELOAD_H

#include "admin/authority/user_file.h"
#include "cli/daemon/config.h"
#include "wire/home.h"

/* Whether it is a dry run (1), then any scripts as start_up_encode() gives them -> the differences,
 * or why not. With no scripts, the daemon's own are meant. */
#define SERVICE_APPLY "apply"

struct sources {
    const struct abode *abode;
    const char *config_path; /* NULL for qm.ini in its folder, if there is one. */
    ARRAY(const char *) scripts;
    const char *certificate_copy; /* Where to keep one, or NULL. */
    struct user_file users; /* Read just once, as hashing takes too long for a running daemon. */
};

/* Adds to a default configuration, and checks the scripts. */
QM_MUST_USE qm_status sources_read(const struct sources *sources, struct config *config,
                                   struct fault *fault);

/* Puts [qmgr] and [log] into effect, and warns if [replica] differs from the one in use. */
void reload_settings(struct qmgr *qmgr, const struct config *running, const struct config *fresh);

/* It borrows the configuration that the daemon began with. */
struct reloader *reloader_new(struct admin *admin, const struct config *running);
void reloader_free(struct reloader *reloader);

/* Holds a SIGHUP for the first reloader. After that, it is ignored whenever there is none. */
void reloader_expect(void);

#endif
