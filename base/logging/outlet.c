#include "base/logging/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_file(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0640);
}

static void close_file(struct outlet *outlet)
{
    if (outlet->is_open)
        close(outlet->descriptor);
    outlet->is_open = false;
}

qm_status outlet_open(struct outlet *outlet, const struct log_settings *settings,
                      struct fault *fault)
{
    bool is_file = settings->path[0] != '\0';
    int descriptor = is_file ? open_file(settings->path) : -1;
    if (is_file && descriptor < 0)
        return fault_from_errno(fault, "cannot open the log %s", settings->path);
    close_file(outlet);
    *outlet = (struct outlet){*settings, is_file, descriptor};
    return QM_OK;
}

static void rotate(const struct log_settings *settings)
{
    char older[sizeof settings->path + 24], newer[sizeof older];
    for (size_t age = settings->keep; age > 0; age--) {
        snprintf(older, sizeof older, "%s.%zu", settings->path, age);
        snprintf(newer, sizeof newer, "%s.%zu", settings->path, age - 1);
        rename(age == 1 ? settings->path : newer, older);
    }
    if (settings->keep == 0)
        unlink(settings->path);
}

/* Also lets go of a file that someone has moved or removed. A device, a pipe or a link such as
 * /dev/stdout is not ours to rename. */
static void make_room(struct outlet *outlet, size_t length)
{
    struct stat named, held;
    bool exists = lstat(outlet->settings.path, &named) == 0;
    if (exists && !S_ISREG(named.st_mode))
        return;
    bool is_full =
        exists && named.st_size > 0 && (size_t)named.st_size + length > outlet->settings.max_bytes;
    if (is_full)
        rotate(&outlet->settings);
    if (is_full || !exists || fstat(outlet->descriptor, &held) != 0 || held.st_ino != named.st_ino)
        close_file(outlet);
}

static bool write_all(int descriptor, const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t written = write(descriptor, bytes, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        bytes += written;
        length -= (size_t)written;
    }
    return true;
}

void outlet_write(struct outlet *outlet, const char *line, size_t length)
{
    if (outlet->is_open)
        make_room(outlet, length);
    if (!outlet->is_open && outlet->settings.path[0] != '\0') {
        outlet->descriptor = open_file(outlet->settings.path);
        outlet->is_open = outlet->descriptor >= 0;
    }
    if (!outlet->is_open || !write_all(outlet->descriptor, line, length))
        write_all(STDERR_FILENO, line, length);
}
