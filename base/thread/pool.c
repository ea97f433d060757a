#include "base/thread/pool.h"

#include "base/memory.h"
#include "base/thread/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

struct pool {
    const char *name;
    size_t max_threads;
    int64_t idle_ms;

    pthread_mutex_t lock; /* Guards all below. */
    pthread_cond_t job_arrived;
    pthread_cond_t thread_ended;
    struct list jobs;
    size_t threads;
    size_t idle_threads;
    bool stopping;
    bool has_ended_thread;
    pthread_t ended_thread; /* Joined by the next to end, or by pool_free(). */
};

struct pool *pool_new(const char *name, size_t max_threads, int64_t idle_ms)
{
    struct pool *pool = NEW(struct pool);
    *pool = (struct pool){.name = name, .max_threads = max_threads, .idle_ms = idle_ms};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->thread_ended, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&pool->job_arrived, &steady);
    pthread_condattr_destroy(&steady);
    return pool;
}

/* Returns NULL when this thread is no longer needed. */
static struct job *await_job(struct pool *pool)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    int64_t nanoseconds = deadline.tv_nsec + pool->idle_ms * 1000000;
    deadline.tv_sec += nanoseconds / 1000000000;
    deadline.tv_nsec = nanoseconds % 1000000000;

    pool->idle_threads++;
    while (pool->jobs.count == 0 && !pool->stopping)
        if (pthread_cond_timedwait(&pool->job_arrived, &pool->lock, &deadline) == ETIMEDOUT)
            break;
    pool->idle_threads--;
    return LIST_POP(&pool->jobs, struct job, task.node);
}

static void finish_job(struct task *task)
{
    struct job *job = QM_OWNER(task, struct job, task);
    job->done(job);
}

static void *run_worker(void *argument)
{
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (struct job *job; (job = await_job(pool)) != NULL;) {
        pthread_mutex_unlock(&pool->lock);
        job->work(job);
        loop_post(job->loop, &job->task, finish_job);
        pthread_mutex_lock(&pool->lock);
    }
    if (pool->has_ended_thread)
        pthread_join(pool->ended_thread, NULL);
    pool->has_ended_thread = true;
    pool->ended_thread = pthread_self();
    pool->threads--;
    pthread_cond_signal(&pool->thread_ended);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void pool_submit(struct pool *pool, struct job *job, void (*work)(struct job *), struct loop *loop,
                 void (*done)(struct job *))
{
    *job = (struct job){.work = work, .done = done, .loop = loop};
    pthread_mutex_lock(&pool->lock);
    list_append(&pool->jobs, &job->task.node);
    if (pool->jobs.count > pool->idle_threads && pool->threads < pool->max_threads) {
        pool->threads++;
        thread_start(pool->name, run_worker, pool);
    }
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->job_arrived);
}

size_t pool_thread_count(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    size_t threads = pool->threads;
    pthread_mutex_unlock(&pool->lock);
    return threads;
}

void pool_free(struct pool *pool)
{
    if (pool == NULL)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->job_arrived);
    while (pool->threads > 0)
        pthread_cond_wait(&pool->thread_ended, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    if (pool->has_ended_thread)
        pthread_join(pool->ended_thread, NULL);
    pthread_cond_destroy(&pool->job_arrived);
    pthread_cond_destroy(&pool->thread_ended);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
