#include "base/file/reserve.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { EASE_INODES = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Held while a piece comes or goes. */
static char *home;                                       /* NULL while it is closed. */
static char *parent;
static atomic_size_t piece_count; /* They are named from 0 up. */

static char *piece_path(size_t number)
{
    return memory_format("%s/%zu", home, number);
}

/* Its length stays 0 where that is possible, so that a copy of the folder does not grow. */
static bool allocate(int file)
{
    return fallocate(file, FALLOC_FL_KEEP_SIZE, 0, RESERVE_PIECE_BYTES) == 0 ||
           (errno == EOPNOTSUPP && posix_fallocate(file, 0, RESERVE_PIECE_BYTES) == 0);
}

static bool add_piece(int flags)
{
    pthread_mutex_lock(&lock);
    char *path = piece_path(piece_count);
    int file = open(path, O_WRONLY | O_CLOEXEC | flags, 0600);
    struct stat facts;
    /* XFS refuses even to confirm an allocation once it is full. */
    bool is_added = file >= 0 && fstat(file, &facts) == 0 &&
                    ((size_t)facts.st_blocks * S_BLKSIZE >= RESERVE_PIECE_BYTES || allocate(file));
    if (file >= 0)
        close(file);
    if (is_added)
        piece_count++;
    else if (file >= 0)
        unlink(path);
    free(path);
    pthread_mutex_unlock(&lock);
    return is_added;
}

static bool drop_piece(void)
{
    pthread_mutex_lock(&lock);
    bool has_piece = piece_count > 0;
    if (has_piece) {
        char *path = piece_path(--piece_count);
        unlink(path);
        free(path);
    }
    pthread_mutex_unlock(&lock);
    return has_piece;
}

void reserve_open(const char *folder)
{
    parent = memory_text(folder);
    home = memory_format("%s/reserve", folder);
    while (add_piece(0))
        continue;
}

void reserve_close(void)
{
    piece_count = 0;
    free(home);
    free(parent);
    home = parent = NULL;
}

static struct disk_room measure(void)
{
    struct statvfs facts;
    if (statvfs(parent, &facts) != 0)
        return (struct disk_room){UINT64_MAX, UINT64_MAX};
    return (struct disk_room){
        .bytes = facts.f_blocks == 0 ? UINT64_MAX : (uint64_t)facts.f_bavail * facts.f_frsize,
        .inodes = facts.f_files == 0 ? UINT64_MAX : facts.f_favail};
}

/* It leaves some room, or it would take back what a waiting write has just been given. */
static bool has_room_for_piece(void)
{
    struct disk_room room = measure();
    return room.bytes >= 2 * RESERVE_PIECE_BYTES && room.inodes > EASE_INODES;
}

struct disk_room reserve_fill(uint64_t bytes)
{
    while (reserve_held_bytes() >= bytes + RESERVE_PIECE_BYTES)
        drop_piece();
    if (reserve_held_bytes() < bytes)
        mkdir(home, 0700);
    while (reserve_held_bytes() < bytes && has_room_for_piece() && add_piece(O_CREAT))
        continue;
    return measure();
}

bool reserve_rescues(void)
{
    int cause = errno;
    bool is_rescued = (cause == ENOSPC || cause == EDQUOT) && drop_piece();
    errno = cause;
    return is_rescued;
}

void reserve_ease(void)
{
    struct disk_room room = measure();
    if (room.bytes < RESERVE_PIECE_BYTES / 4)
        drop_piece();
    for (uint64_t inodes = room.inodes; inodes < EASE_INODES; inodes++)
        drop_piece();
}

uint64_t reserve_held_bytes(void)
{
    return piece_count * RESERVE_PIECE_BYTES;
}
