#include "tests/simulation/rig/machine.h"

#include "base/log.h"
#include "base/text.h"
#include "tests/simulation/rig/dice.h"
#include "tests/simulation/rig/replace.h"

#include <db.h>
#include <event2/event.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 64, TURN_US = 100, IDLE_TURN_US = 100 * 1000, MAX_IDLE_TURNS = 2000 };

struct thread {
    pthread_t handle;
    sem_t turn;
    unsigned weight; /* How often it is chosen, against the others. */
    bool uses_database;
    bool has_ended;
    const void *awaited;
    void *(*run)(void *);
    void *argument;
};

static struct thread threads[MAX_THREADS];
static size_t thread_count;
static _Thread_local struct thread *self; /* NULL outside the simulation. */
static const struct thread *in_database;  /* It may hold latches that cannot be seen from here. */
static struct dice dice;
static int64_t now_us = INT64_C(1700000000) * 1000 * 1000;
static unsigned idle_turns;

static struct thread *add_thread(bool uses_database)
{
    static const unsigned weights[] = {1, 4, 16};
    QM_ASSERT(thread_count < MAX_THREADS);
    struct thread *thread = &threads[thread_count++];
    *thread = (struct thread){.weight = DICE_PICK(&dice, weights), .uses_database = uses_database};
    sem_init(&thread->turn, 0, 0);
    return thread;
}

/* Berkeley DB chooses which page to evict by the low bits of a small structure's address. */
static void *allocate_alike(size_t bytes)
{
    void *memory = NULL;
    return posix_memalign(&memory, bytes <= KIB ? 4 * KIB : 16, bytes) == 0 ? memory : NULL;
}

void machine_start(uint64_t seed)
{
    db_env_set_func_malloc(allocate_alike);
    mallopt(M_MMAP_THRESHOLD, 16 * MIB); /* Fresh pages are most of what a short life costs. */
    mallopt(M_TRIM_THRESHOLD, 256 * MIB);
    dice.state = seed;
    now_us += dice_below(&dice, 1000 * 1000 * 1000);
    self = add_thread(false);
}

static struct thread *choose_another(void)
{
    struct thread *chosen = NULL;
    unsigned total = 0;
    for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
        bool is_barred = thread->uses_database && in_database != NULL && in_database != thread;
        if (thread == self || thread->has_ended || thread->awaited != NULL || is_barred)
            continue;
        total += thread->weight;
        if (dice_below(&dice, total) < thread->weight)
            chosen = thread;
    }
    return chosen;
}

/* Returns false if no other thread can run. */
static bool give_way(void)
{
    struct thread *next = choose_another();
    if (next == NULL)
        return false;
    bool has_ended = self->has_ended;
    sem_post(&next->turn);
    while (!has_ended && sem_wait(&self->turn) != 0)
        continue;
    return true;
}

static void await(const void *thing)
{
    self->awaited = thing;
    if (!give_way())
        qm_assertion_failed("some thread can run", __FILE__, __LINE__);
}

static int wake(const void *thing)
{
    for (size_t i = 0; i < thread_count; i++)
        if (threads[i].awaited == thing)
            threads[i].awaited = NULL;
    return 0;
}

void machine_await_disk(bool is_in_database)
{
    idle_turns = 0;
    if (dice_below(&dice, 2 * self->weight) != 0)
        return;
    if (is_in_database)
        in_database = self;
    give_way();
    if (is_in_database)
        in_database = NULL;
}

static void *run_thread(void *thread)
{
    self = thread;
    while (sem_wait(&self->turn) != 0)
        continue;
    self->run(self->argument);
    self->has_ended = true;
    wake(self);
    give_way();
    return NULL;
}

WRAP(pthread_t, thread_start, const char *name, void *(*run)(void *), void *argument)
{
    if (self == NULL)
        return real_thread_start(name, run, argument);
    struct thread *thread = add_thread(!text_equal(name, "journal"));
    thread->run = run;
    thread->argument = argument;
    return thread->handle = real_thread_start(name, run_thread, thread);
}

WRAP(int, pthread_join, pthread_t handle, void **result)
{
    for (size_t i = 1; self != NULL && i < thread_count; i++)
        if (!threads[i].has_ended && pthread_equal(threads[i].handle, handle))
            await(&threads[i]);
    return real_pthread_join(handle, result);
}

WRAP(int, pthread_mutex_lock, pthread_mutex_t *mutex)
{
    if (self == NULL)
        return real_pthread_mutex_lock(mutex);
    while (pthread_mutex_trylock(mutex) != 0)
        give_way();
    return 0;
}

WRAP(int, pthread_cond_wait, pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    if (self == NULL)
        return real_pthread_cond_wait(condition, mutex);
    pthread_mutex_unlock(mutex);
    await(condition);
    return wrapped_pthread_mutex_lock(mutex);
}

WRAP(int, pthread_cond_timedwait, pthread_cond_t *condition, pthread_mutex_t *mutex,
     const struct timespec *deadline)
{
    return self == NULL ? real_pthread_cond_timedwait(condition, mutex, deadline)
                        : wrapped_pthread_cond_wait(condition, mutex);
}

WRAP(int, pthread_cond_signal, pthread_cond_t *condition)
{
    return self == NULL ? real_pthread_cond_signal(condition) : wake(condition);
}

WRAP(int, pthread_cond_broadcast, pthread_cond_t *condition)
{
    return self == NULL ? real_pthread_cond_broadcast(condition) : wake(condition);
}

/* Where the core would wait, another thread runs; if none can, time passes. */
WRAP(int, event_base_loop, struct event_base *events, int flags)
{
    if (self == NULL)
        return real_event_base_loop(events, flags);
    bool is_idle = (flags & EVLOOP_NONBLOCK) == 0 && !give_way();
    now_us += is_idle ? IDLE_TURN_US : TURN_US;
    idle_turns += is_idle;
    QM_ASSERT(idle_turns < MAX_IDLE_TURNS);
    return real_event_base_loop(events, flags | EVLOOP_NONBLOCK);
}

REPLACE(int, clock_gettime, clockid_t clock, struct timespec *now)
{
    if (self == NULL)
        return (int)syscall(SYS_clock_gettime, clock, now);
    *now = (struct timespec){.tv_sec = now_us / 1000000, .tv_nsec = now_us % 1000000 * 1000};
    return 0;
}

REPLACE(ssize_t, getrandom, uint8_t *bytes, size_t count, unsigned flags)
{
    if (self == NULL)
        return syscall(SYS_getrandom, bytes, count, flags);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)dice_throw(&dice);
    return (ssize_t)count;
}

/* Berkeley DB would mix an address into this, and so vary the lengths of its log records. */
REPLACE(void, __os_unique_id, void *environment, uint32_t *id)
{
    (void)environment;
    *id = (uint32_t)dice_throw(&dice);
}
