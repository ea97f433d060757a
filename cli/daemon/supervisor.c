#include "cli/daemon/supervisor.h"

#include "base/log.h"
#include "base/version.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#define VARIABLE "NOTIFY_SOCKET"

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static size_t path_bytes; /* 0 if there is no service manager. */

void supervisor_find(void)
{
    const char *path = getenv(VARIABLE);
    if (path == NULL || path[0] == '\0')
        return;
    if (strchr("/@", path[0]) == NULL || strlen(path) >= sizeof address.sun_path) {
        log_warning(VARIABLE, "'%.200s' is not the address of a Unix socket", path);
    } else {
        path_bytes = strlen(path);
        memcpy(address.sun_path, path, path_bytes);
        if (path[0] == '@') /* An abstract address. */
            address.sun_path[0] = '\0';
    }
    unsetenv(VARIABLE);
}

void supervisor_tell(const char *assignments)
{
    if (path_bytes == 0)
        return;
    /* A manager that is busy should still hear, but one that is stuck must not hold the daemon. */
    const struct timeval patience = {.tv_sec = 1};
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sender < 0 ||
        setsockopt(sender, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        sendto(sender, assignments, strlen(assignments), 0, (const struct sockaddr *)&address,
               (socklen_t)(offsetof(struct sockaddr_un, sun_path) + path_bytes)) < 0)
        log_warning(VARIABLE, "cannot notify the service manager: %s", strerror(errno));
    if (sender >= 0)
        close(sender);
}

void supervisor_tell_ready(const char *qmgr_name, bool is_standby)
{
    supervisor_tell(is_standby ? "READY=1\nSTATUS=Standing by" : "READY=1\nSTATUS=Running");
    printf("%s is ready%s (ferry " FERRY_VERSION ")\n", qmgr_name,
           is_standby ? ", as a standby" : "");
    fflush(stdout);
}
