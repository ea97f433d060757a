#include "qmgr/state/gate.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

int gate_enter(const char *folder)
{
    char *path = memory_format("%s/data", folder);
    int gate = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(path);
    while (gate >= 0 && flock(gate, LOCK_EX) != 0) {
        if (errno != EINTR) {
            close(gate);
            return -1;
        }
    }
    return gate;
}

void gate_leave(int gate)
{
    if (gate < 0)
        return;
    flock(gate, LOCK_UN); /* Closing would not do, if a child has just been forked. */
    close(gate);
}
