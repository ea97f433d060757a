#include "cli/daemon/presence.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "qmgr/state/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STATE_FILE "state"

enum { LINE_BYTES = 32 }; /* Each line is padded, so that it can be written over the last. */

static const char *const phase_names[PHASE_COUNT] = {
    "Starting",       "Running",           "Replica",           "Quiescing",
    "Ended normally", "Ended immediately", "Ended unexpectedly"};

static int announcements = -1; /* Never closed: its lock must last as long as the process. */

static bool write_phase(enum phase phase)
{
    char line[LINE_BYTES + 1];
    snprintf(line, sizeof line, "%-*s\n", LINE_BYTES - 1, phase_names[phase]);
    return pwrite(announcements, line, LINE_BYTES, 0) == LINE_BYTES;
}

/* The file is new, so that no reader's lock can be in the way. */
static bool publish(const char *folder, enum phase phase)
{
    char *path = memory_format("%s/" STATE_FILE, folder);
    char *draft = memory_format("%s.new", path);
    unlink(draft);
    announcements = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    bool is_published = announcements >= 0 &&
                        fcntl(announcements, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 &&
                        write_phase(phase) && rename(draft, path) == 0;
    free(draft);
    free(path);
    return is_published;
}

void presence_announce(const char *folder, enum phase phase)
{
    if (!(announcements < 0 ? publish(folder, phase) : write_phase(phase)))
        log_warning(STATE_FILE, "cannot write it in %s, so dspmq may be wrong: %s", folder,
                    strerror(errno));
}

/* One that has never run has no file. */
static struct presence read_announcement(const char *folder)
{
    struct presence presence = {PHASE_ENDED_NORMALLY, 0};
    char *path = memory_format("%s/" STATE_FILE, folder);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (file < 0)
        return presence;
    bool is_live = file_is_locked(file, &presence.process);
    char line[LINE_BYTES + 1] = "";
    enum phase said = read(file, line, LINE_BYTES) == LINE_BYTES ? 0 : PHASE_COUNT;
    close(file);
    while (said < PHASE_COUNT && !text_starts_with(line, phase_names[said]))
        said++;
    if (is_live)
        presence.phase = said == PHASE_RUNNING || said == PHASE_REPLICA ? said : PHASE_QUIESCING;
    else
        presence.phase =
            said == PHASE_COUNT || phase_is_live(said) ? PHASE_ENDED_UNEXPECTEDLY : said;
    return presence;
}

static bool accepts_connections(const char *folder)
{
    int socket = -1;
    struct fault fault;
    if (home_connect(folder, &socket, &fault) != QM_OK)
        return false;
    close(socket);
    return true;
}

/* A daemon that could not announce itself, as on a full disk, still shows by its socket. */
struct presence presence_of(const struct abode *abode)
{
    struct presence presence = read_announcement(abode->folder);
    if (!phase_is_live(presence.phase) && data_folder_is_locked(abode->folder, &presence.process))
        presence.phase = accepts_connections(abode->folder) ? PHASE_RUNNING : PHASE_STARTING;
    return presence;
}

bool phase_is_live(enum phase phase)
{
    return phase < PHASE_ENDED_NORMALLY;
}

const char *phase_name(enum phase phase)
{
    return phase_names[phase];
}
