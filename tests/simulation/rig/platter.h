/* platter - what a power cut would leave of the files under one folder.
 * The real files stand for the page cache. The platter remembers how to undo each write until its
 * file is synced, and each new, changed or removed name until its folder is synced.
 * Threads: one at a time, in any process forked after platter_new(). */
#ifndef TESTS_SIMULATION_RIG_PLATTER_H
#define TESTS_SIMULATION_RIG_PLATTER_H

#include "tests/simulation/rig/dice.h"

#include <sys/types.h>

/* A node is a file or folder, whatever its name. */
enum { NO_NODE = -1 };

struct platter;

/* Makes `root`, and beside it `root`.attic, which keeps the files that have lost their names. */
struct platter *platter_new(const char *root);
void platter_free(struct platter *platter);

bool platter_covers(const struct platter *platter, const char *path);
int platter_find(const struct platter *platter, const char *path);

/* Each follows the real change. A NULL path is a removal. */
int platter_add(struct platter *platter, const char *path, bool is_folder);
void platter_name(struct platter *platter, int node, const char *path);

/* Each comes before the real change. A write is torn only between sectors of that size. */
void platter_write(struct platter *platter, int node, off_t offset, size_t length, size_t sector);
void platter_truncate(struct platter *platter, int node, off_t size);

void platter_sync(struct platter *platter, int node);
void platter_sync_last_write(struct platter *platter);

/* As Linux does after a failed sync: the file's unsynced writes can still be read, but no later
 * sync saves them. They go with the power, or when the file's pages are evicted. */
void platter_doom(struct platter *platter, int node);
void platter_evict(struct platter *platter, int node);

/* Keeps some of what is not synced, and loses the rest. No file may be open. */
void platter_cut_power(struct platter *platter, struct dice *dice);

#endif
