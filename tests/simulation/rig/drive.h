/* drive - the simulated disk, as a process sees it. It tells the platter of each call, and makes
 * the chosen one go wrong.
 * It takes the place of libc's file calls, and so lies below `disk_calls`: when a transfer fails
 * there, Berkeley DB repeats it with read() or write(), which no seam of ours would see. */
#ifndef TESTS_SIMULATION_RIG_DRIVE_H
#define TESTS_SIMULATION_RIG_DRIVE_H

#include "tests/simulation/rig/platter.h"

enum { DRIVE_HALTED_STATUS = 99 };

enum call {
    CALL_OPEN = 1,
    CALL_READ = 2,
    CALL_WRITE = 4, /* Truncation too. */
    CALL_SYNC = 8,
    CALL_NAME = 16, /* Creates, renames or removes. */
    CALL_CHANGE = CALL_WRITE | CALL_SYNC | CALL_NAME,
    CALL_ANY = CALL_OPEN | CALL_READ | CALL_CHANGE,
};

enum harm {
    HARM_HALT, /* The process ends within the call. */
    HARM_ERROR,
    HARM_SHORT, /* Half of a transfer is made. */
};

/* Zeroed means none. */
struct mishap {
    unsigned calls;   /* The kinds that count. */
    const char *file; /* If not NULL, only paths that contain this count. */
    bool counts_start;
    unsigned nth; /* From 0. */
    enum harm harm;
    int error;
    bool persists;
    bool dooms_pages; /* For a failed sync: see platter_doom(). */
};

/* Keep it in shared memory, to read it after the process has gone. */
struct drive {
    struct platter *platter;
    bool refuses_direct;
    struct mishap mishap;
    bool has_started; /* The queue manager has recovered. */
    bool has_struck;
    char struck_path[256];
    uint64_t call_count;
    uint64_t digest; /* Of every call so far. */
    bool traces;     /* Prints each call on stderr. */
};

/* From now on, this process's calls on the platter's files go to the drive. */
void drive_attach(struct drive *attached);

#endif
