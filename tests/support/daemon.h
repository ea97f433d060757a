/* daemon - a real queue manager for one test. Queue manager NAME has the files NAME.mqsc, NAME.ini
 * and NAME.log in the test's folder, and its data in home/NAME. */
#ifndef TESTS_SUPPORT_DAEMON_H
#define TESTS_SUPPORT_DAEMON_H

#include "tests/support/shell.h"

struct daemon {
    const char *name;
    pid_t process; /* 0 while it is down. */
};

/* Each returns once the daemon is ready. `settings` are lines for the [qmgr] section. */
struct daemon daemon_start(const char *name, const char *script);
struct daemon daemon_start_with(const char *name, const char *script, const char *settings);
void daemon_resume(struct daemon *daemon);

void daemon_launch(struct daemon *daemon); /* Starts it again, and does not wait. */

void daemon_stop(struct daemon *daemon); /* SIGTERM; it must end with status 0. */
void daemon_kill(struct daemon *daemon); /* SIGKILL. */

/* The commands must succeed; returns their output. */
const char *mqsc(const struct daemon *daemon, const char *pattern, ...) QM_PRINTF(2);
struct ran try_mqsc(const struct daemon *daemon, const char *commands);

/* One value from DISPLAY, as in shown(&daemon, "QLOCAL(A)", "CURDEPTH"); "" if there is none. */
const char *shown(const struct daemon *daemon, const char *object, const char *attribute);
long depth_of(const struct daemon *daemon, const char *queue);

/* A number from `ferry status --json`, as in status_number(&daemon, "journal", "checkpointed"). */
long long status_number(const struct daemon *daemon, const char *group, const char *key);

const char *daemon_log(const struct daemon *daemon);

/* Makes `truster` trust the certificate of `trusted`. */
void daemon_trust(const struct daemon *truster, const struct daemon *trusted);

#endif
