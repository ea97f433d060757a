/* pool - threads for work that blocks. They start on demand, up to a limit, and end when idle.
 * Ownership: a job lives inside its owner, which must stay until `done` has run.
 * Threads:   `work` runs in the pool; `done` then runs on the loop that was named. */
#ifndef BASE_THREAD_POOL_H
#define BASE_THREAD_POOL_H

#include "base/thread/loop.h"

struct pool;

struct job {
    void (*work)(struct job *job);
    void (*done)(struct job *job);
    struct loop *loop;
    struct task task;
};

struct pool *pool_new(const char *name, size_t max_threads, int64_t idle_ms);
void pool_submit(struct pool *pool, struct job *job, void (*work)(struct job *), struct loop *loop,
                 void (*done)(struct job *));
size_t pool_thread_count(struct pool *pool);

/* Finishes the work that was submitted. Each `done` is then posted, but may not have run. */
void pool_free(struct pool *pool);

#endif
