/* reserve - disk space and inodes that the process holds back for when the disk is full.
 * It is a folder of empty files, each with a piece of space allocated to it. A write that finds no
 * room gives up a piece and tries again. There is one for the process, as there is one disk seam.
 * Threads: any, once it is open. All but reserve_held_bytes() may wait for the disk. */
#ifndef BASE_FILE_RESERVE_H
#define BASE_FILE_RESERVE_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

#define RESERVE_PIECE_BYTES (4 * MIB)

/* Outside the reserve. Both are UINT64_MAX where the file system states no limit. */
struct disk_room {
    uint64_t bytes;
    uint64_t inodes;
};

/* Keeps it in `reserve` under that folder, and adopts the pieces that are there already. */
void reserve_open(const char *folder);
void reserve_close(void);

/* Holds that much, or as much as fits; returns the room that is left. */
struct disk_room reserve_fill(uint64_t bytes);

/* For a call that has just failed: if that was for lack of room, gives up a piece. Returns whether
 * to try again, and keeps errno. */
bool reserve_rescues(void);

/* Frees a little if nothing is free, for files that do not pass the seam: the socket and the log.
 */
void reserve_ease(void);

uint64_t reserve_held_bytes(void);

#endif
