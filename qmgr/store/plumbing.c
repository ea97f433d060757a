#include "qmgr/store/plumbing.h"

#include "base/file/disk.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_NUMBER_OFFSET = 8, FIRST_RECORD_PAGE = 2, MAX_DESCRIPTORS = 1 << 20 };

static atomic_bool holds_pages[MAX_DESCRIPTORS]; /* Rather than the log. */

/* Berkeley DB's first words about a failure say more than its result code. */
static _Thread_local struct notes {
    char complaint[256];
    int system_error;
    bool has_failed_sync; /* Berkeley DB overlooks some. */
    bool has_bad_page;
    off_t last_read_offset;
    size_t coming_bytes;
} notes;

static _Thread_local bool allows_blank_pages;

void plumbing_allow_blank_pages(bool allows)
{
    allows_blank_pages = allows;
}

void plumbing_expect_record(size_t bytes)
{
    notes.coming_bytes = bytes;
}

void plumbing_note_complaint(const DB_ENV *environment, const char *prefix, const char *text)
{
    (void)environment, (void)prefix;
    if (notes.complaint[0] != '\0')
        return;
    TEXT_COPY(notes.complaint, text);
    notes.has_bad_page = strstr(text, "checksum error") != NULL;
    if (notes.system_error == 0 && errno != 0 && strstr(text, strerror(errno)) != NULL)
        notes.system_error = errno;
}

/* Its advice is always to run a recovery, which every start has done already. */
static qm_status describe_damage(const struct notes *noted, int result, struct fault *fault)
{
    const char *words = noted->complaint[0] != '\0' ? noted->complaint : db_strerror(result);
    if (noted->has_bad_page)
        return fault_set(fault, QM_DAMAGED, "it is damaged at offset %lld",
                         (long long)noted->last_read_offset);
    if (strcasestr(words, "recovery") != NULL)
        return fault_set(fault, QM_DAMAGED, "it is damaged");
    return fault_set(fault, QM_DAMAGED, "it is damaged (%s)", words);
}

qm_status plumbing_judge(int result, struct fault *fault)
{
    struct notes noted = notes;
    notes = (struct notes){0};
    if (result == 0 && !noted.has_failed_sync)
        return QM_OK;
    bool blames_files = result < 0 || result == EINVAL;
    if (noted.system_error == 0 && blames_files)
        return describe_damage(&noted, result, fault);
    int error = noted.system_error != 0 ? noted.system_error : result;
    return fault_set(fault, error == ENOSPC ? QM_NO_SPACE : QM_IO, "%s", strerror(error));
}

/* A page must not reach the disk before the log that explains it, name and all. */
static int open_file(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    int descriptor = disk_open_descriptor(path, flags | O_CLOEXEC, mode);
    const char *slash = strrchr(path, '/');
    bool is_log = slash != NULL && text_starts_with(slash + 1, LOG_PREFIX);
    if (descriptor >= 0 && descriptor < MAX_DESCRIPTORS)
        holds_pages[descriptor] = !is_log;
    struct fault fault;
    if (descriptor < 0 || !is_log || (flags & O_CREAT) == 0 ||
        disk_sync_parent(path, &fault) == QM_OK)
        return descriptor;
    disk_calls.close(descriptor);
    notes.has_failed_sync = true;
    notes.system_error = errno = EIO;
    return -1;
}

/* Berkeley DB would accept a page from another place, or a blank one, and might then loop for ever.
 */
static bool is_misplaced(struct span page, off_t offset)
{
    uint32_t number;
    memcpy(&number, page.bytes + PAGE_NUMBER_OFFSET, sizeof number);
    return number != (size_t)offset / page.length && !(allows_blank_pages && span_is_zero(page));
}

/* It does not take an error for an answer, but reads again by other means. So a bad page is handed
 * over, spoilt so that its checksum fails. */
static ssize_t read_at(int descriptor, void *bytes, size_t count, off_t offset)
{
    if (notes.complaint[0] == '\0')
        notes.last_read_offset = offset;
    if (notes.coming_bytes > 0 && (size_t)offset >= FIRST_RECORD_PAGE * count) {
        posix_fadvise(descriptor, offset, (off_t)notes.coming_bytes, POSIX_FADV_WILLNEED);
        notes.coming_bytes = 0;
    }
    ssize_t done = disk_calls.pread(descriptor, bytes, count, offset);
    if (done == (ssize_t)count && descriptor < MAX_DESCRIPTORS && holds_pages[descriptor] &&
        is_misplaced(span_of(bytes, count), offset))
        *(uint8_t *)bytes ^= UINT8_MAX;
    return done;
}

static ssize_t write_next(int descriptor, const void *bytes, size_t count)
{
    off_t offset = lseek(descriptor, 0, SEEK_CUR);
    ssize_t done = offset < 0 ? -1 : disk_write_fully(descriptor, bytes, count, offset);
    return done < 0 || lseek(descriptor, done, SEEK_CUR) < 0 ? -1 : done;
}

/* Unlike the others, this one is to return the error's number. */
static int sync_file(int descriptor)
{
    if (disk_sync_descriptor(descriptor) == 0)
        return 0;
    notes.has_failed_sync = true;
    return notes.system_error = errno;
}

void plumbing_connect(void)
{
    db_env_set_func_open(open_file);
    db_env_set_func_pread(read_at);
    db_env_set_func_pwrite(disk_write_fully);
    db_env_set_func_write(write_next);
    db_env_set_func_fsync(sync_file);
    db_env_set_func_rename(disk_calls.rename);
    db_env_set_func_unlink(disk_calls.unlink);
}
