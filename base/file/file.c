#include "base/file/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

qm_status file_read_stream(int descriptor, const char *name, size_t limit_bytes, struct writer *out,
                           struct fault *fault)
{
    for (size_t total = 0; total <= limit_bytes;) {
        uint8_t *room = write_room(out, 16 * KIB);
        if (room == NULL)
            return fault_set(fault, QM_NO_MEMORY, "out of memory while reading %s", name);
        ssize_t step = read(descriptor, room, 16 * KIB);
        if (step == 0)
            return QM_OK;
        if (step < 0 && errno != EINTR)
            return fault_from_errno(fault, "cannot read %s", name);
        out->length += (size_t)QM_MAX(step, 0);
        total += (size_t)QM_MAX(step, 0);
    }
    return fault_set(fault, QM_TOO_BIG, "%s is longer than the limit of %zu KiB", name,
                     limit_bytes / KIB);
}

qm_status file_read(const char *path, size_t limit_bytes, struct writer *out, struct fault *fault)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fault_from_errno(fault, "cannot open %s", path);
    qm_status status = file_read_stream(descriptor, path, limit_bytes, out, fault);
    close(descriptor);
    return status;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_locked(int descriptor, int *process)
{
    struct flock whole = {.l_type = F_RDLCK};
    bool is_locked = fcntl(descriptor, F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
    *process = is_locked ? QM_MAX(whole.l_pid, 0) : 0;
    return is_locked;
}
