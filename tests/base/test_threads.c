/* The loop and the pool. */
#include "base/clock.h"
#include "base/thread/pool.h"
#include "tests/support/shell.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

struct step {
    char letter;
    struct task task;
    struct timer timer;
    int64_t ran_ms;
};

static char order[16];

static void note(struct step *step)
{
    order[strlen(order)] = step->letter;
    step->ran_ms = clock_steady_ms();
}

static void note_task(struct task *task)
{
    note(QM_OWNER(task, struct step, task));
}

static void note_timer(struct timer *timer)
{
    note(QM_OWNER(timer, struct step, timer));
}

TEST(a_turn_runs_posted_tasks_and_then_each_deferred_one_once)
{
    struct loop *loop = loop_new();
    struct step a = {.letter = 'a'}, b = {.letter = 'b'}, c = {.letter = 'c'}, d = {.letter = 'd'};
    loop_defer(loop, &a.task, note_task);
    loop_defer(loop, &b.task, note_task);
    loop_defer(loop, &a.task, note_task);
    loop_cancel_deferred(&b.task);
    loop_post(loop, &c.task, note_task);
    loop_post(loop, &d.task, note_task);
    loop_turn(loop);
    ck_assert_str_eq(order, "cda");
    loop_free(loop);
}

TEST(timers_are_never_early_and_may_be_replaced_or_cancelled)
{
    struct loop *loop = loop_new();
    struct step a = {.letter = 'a'}, b = {.letter = 'b'}, c = {.letter = 'c'};
    int64_t start_ms = clock_steady_ms();
    timer_set(&a.timer, loop, 1, note_timer);
    timer_set(&b.timer, loop, 3600000, note_timer);
    timer_set(&c.timer, loop, 1, note_timer);
    timer_set(&b.timer, loop, 7, note_timer);
    timer_set(&a.timer, loop, 30, note_timer);
    timer_cancel(&c.timer);
    while (a.ran_ms == 0 || b.ran_ms == 0)
        loop_turn(loop);
    ck_assert_uint_eq(strlen(order), 2);
    ck_assert_int_ge(b.ran_ms - start_ms, 7);
    ck_assert_int_ge(a.ran_ms - start_ms, 30);
    loop_free(loop);
}

TEST(a_timer_that_is_already_due_expires_in_the_next_turn)
{
    struct loop *loop = loop_new();
    struct step a = {.letter = 'a'};
    for (int64_t delay_ms = 0; delay_ms > -2000; delay_ms -= 999) {
        timer_set(&a.timer, loop, delay_ms, note_timer);
        loop_turn(loop);
    }
    ck_assert_str_eq(order, "aaa");
    loop_free(loop);
}

enum { TASK_COUNT = 20000 };
static struct task tasks[TASK_COUNT];
static size_t tasks_in_order;

static void count_in_order(struct task *task)
{
    tasks_in_order += task == &tasks[tasks_in_order];
}

TEST(a_loop_thread_runs_all_that_was_posted_in_order_before_it_ends)
{
    struct loop *loop = loop_new();
    loop_start_thread(loop, "test");
    for (size_t i = 0; i < TASK_COUNT; i++)
        loop_post(loop, &tasks[i], count_in_order);
    loop_free(loop);
    ck_assert_uint_eq(tasks_in_order, TASK_COUNT);
}

static sem_t gate;
static atomic_int started;
static _Thread_local int done_on_this_thread;

static void pass_gate(struct job *job)
{
    (void)job;
    started++;
    sem_wait(&gate);
}

static void count_done(struct job *job)
{
    (void)job;
    done_on_this_thread++;
}

TEST(a_pool_grows_to_its_limit_shrinks_when_idle_and_grows_again)
{
    struct loop *loop = loop_new();
    struct pool *pool = pool_new("test", 3, 10);
    struct job jobs[5];
    sem_init(&gate, 0, 0);
    ck_assert_uint_eq(pool_thread_count(pool), 0);
    for (int round = 0; round < 2; round++) {
        started = done_on_this_thread = 0;
        for (size_t i = 0; i < QM_COUNT(jobs); i++) {
            pool_submit(pool, &jobs[i], pass_gate, loop, count_done);
            AWAIT((size_t)started == QM_MIN(i + 1, 3));
            ck_assert_uint_eq(pool_thread_count(pool), QM_MIN(i + 1, 3));
        }
        for (size_t i = 0; i < QM_COUNT(jobs); i++)
            sem_post(&gate);
        while (done_on_this_thread < 5)
            loop_turn(loop);
        AWAIT(pool_thread_count(pool) == 0);
    }
    pool_free(pool);
    loop_free(loop);
}

TEST(freeing_a_pool_finishes_its_work)
{
    struct loop *loop = loop_new();
    struct pool *pool = pool_new("test", 2, 3600000);
    struct job jobs[50];
    sem_init(&gate, 0, QM_COUNT(jobs));
    for (size_t i = 0; i < QM_COUNT(jobs); i++)
        pool_submit(pool, &jobs[i], pass_gate, loop, count_done);
    pool_free(pool);
    loop_settle(loop);
    ck_assert_int_eq(done_on_this_thread, 50);
    loop_free(loop);
}
