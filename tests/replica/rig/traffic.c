#include "tests/replica/rig/traffic.h"

#include "base/clock.h"
#include "base/memory.h"
#include "message/reason.h"
#include "tests/faults/rig/worker.h"
#include "tests/replica/rig/network.h"
#include "tests/support/scenes/venue.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PRODUCER, MOVER, CONSUMER, LOCAL_CONSUMER, DUTY_COUNT };
enum { FOLLOWER = DUTY_COUNT + TRIO, PROCESS_COUNT }; /* The witnesses come between. */
enum { NAP_US = 10000, MAX_REIGNS = 20000, MAX_BACKLOG = 500, HISTORY = 8 * 1000 * 1000 };

static const struct duty duties[DUTY_COUNT] = {
    [PRODUCER] = {"PARTNER", .to = "IN"},
    [MOVER] = {"QM", .from = "IN", .to = "DONE"},
    [CONSUMER] = {"PARTNER", .from = "DONE"},
    [LOCAL_CONSUMER] = {"QM", .from = "LOCAL"},
};

/* One connection of a witness. Once a member has acknowledged a put, no earlier one may accept a
 * put that begins later; so the spans between these times never overlap. */
struct reign {
    int64_t first_acknowledged_us, last_begun_us;
    char member;
};

/* In shared memory. */
struct traffic {
    struct checker *checker;
    struct trio trio;
    pid_t processes[PROCESS_COUNT];
    _Atomic MQLONG complaint;
    atomic_bool is_producing, is_consuming;
    atomic_int backlog;
    atomic_uint round_trips, followed, acknowledged[TRIO], reign_count;
    struct reign reigns[MAX_REIGNS];
};

static void note_reason(struct traffic *traffic, MQLONG reason)
{
    if (reason != MQRC_NONE && reason != MQRC_CONNECTION_BROKEN &&
        reason != MQRC_Q_MGR_NOT_AVAILABLE && reason != MQRC_Q_MGR_NAME_ERROR &&
        reason != MQRC_Q_MGR_QUIESCING && reason != MQRC_OBJECT_IN_USE)
        traffic->complaint = reason;
}

static MQLONG work_while_connected(struct traffic *traffic, struct worker *worker, int job)
{
    MQLONG reason = worker_join(worker);
    while (reason == MQRC_NONE &&
           (job == PRODUCER ? traffic->is_producing : traffic->is_consuming)) {
        int growth = 0;
        if (job != PRODUCER || traffic->backlog < MAX_BACKLOG)
            reason = worker_work(worker, &growth);
        if (job == PRODUCER || job == LOCAL_CONSUMER)
            usleep(NAP_US);
        traffic->backlog += job == LOCAL_CONSUMER ? 0 : growth;
        traffic->round_trips += job == CONSUMER && growth < 0;
        reason = reason == MQRC_NO_MSG_AVAILABLE ? MQRC_NONE : reason;
    }
    worker_leave(worker);
    return reason;
}

/* Those that use the group try each member in turn. */
static void work(struct traffic *traffic, int job, unsigned seed)
{
    struct worker worker = {.checker = traffic->checker,
                            .duty = duties[job],
                            .seed = seed,
                            .first_stream = (uint8_t)(1 + job * WORKER_PRIORITIES)};
    for (int turn = 0; job == PRODUCER ? traffic->is_producing : traffic->is_consuming; turn++) {
        if (job == MOVER || job == LOCAL_CONSUMER)
            at(&traffic->trio.members[turn % TRIO]);
        note_reason(traffic, work_while_connected(traffic, &worker, job));
        usleep(NAP_US);
    }
}

static MQLONG testify(struct traffic *traffic, const struct worker *worker)
{
    uint8_t body[CHECKER_MIN_BODY_BYTES];
    MQMD descriptor = {MQMD_DEFAULT};
    descriptor.Persistence = MQPER_PERSISTENT;
    MQPMO options = {MQPMO_DEFAULT};
    options.Options = MQPMO_NO_SYNCPOINT;
    uint32_t unit = checker_begin(traffic->checker);
    checker_put(traffic->checker, unit, worker->first_stream, body, sizeof body);
    checker_settle(traffic->checker, unit, CHECKER_UNKNOWN);
    MQLONG reason =
        REASON_OF(MQPUT, worker->connection, worker->to, &descriptor, &options, sizeof body, body);
    if (reason == MQRC_NONE)
        checker_settle(traffic->checker, unit, CHECKER_DONE);
    return reason;
}

static void witness(struct traffic *traffic, int position)
{
    const struct member *member = &traffic->trio.members[position];
    struct worker worker = {.checker = traffic->checker,
                            .duty = {at(member)->name, .to = "LOCAL"},
                            .first_stream =
                                (uint8_t)(1 + DUTY_COUNT * WORKER_PRIORITIES + position)};
    for (; traffic->is_producing; usleep(NAP_US)) {
        struct reign *reign = NULL;
        MQLONG reason = worker_join(&worker);
        for (; reason == MQRC_NONE && traffic->is_producing; usleep(NAP_US)) {
            int64_t begun_us = clock_steady_us();
            if ((reason = testify(traffic, &worker)) != MQRC_NONE)
                break;
            if (reign == NULL)
                *(reign = &traffic->reigns[traffic->reign_count++ % MAX_REIGNS]) =
                    (struct reign){clock_steady_us(), .member = member->name[0]};
            reign->last_begun_us = begun_us;
            traffic->acknowledged[position]++;
        }
        worker_leave(&worker);
        note_reason(traffic, reason);
    }
}

/* A unit of work is done again for as long as it is backed out. */
static MQLONG move_number(struct queue_handle queue, bool puts, bool is_unit, unsigned *number)
{
    MQLONG reason, length;
    do {
        MQMD descriptor = {MQMD_DEFAULT};
        MQPMO put = {MQPMO_DEFAULT};
        MQGMO get = {MQGMO_DEFAULT};
        descriptor.Persistence = MQPER_PERSISTENT;
        put.Options = is_unit ? MQPMO_SYNCPOINT : MQPMO_NO_SYNCPOINT;
        get.Options = is_unit ? MQGMO_SYNCPOINT : MQGMO_NO_SYNCPOINT;
        reason = puts ? REASON_OF(MQPUT, queue.connection, queue.object, &descriptor, &put,
                                  sizeof *number, number)
                      : REASON_OF(MQGET, queue.connection, queue.object, &descriptor, &get,
                                  sizeof *number, number, &length);
        if (reason == MQRC_NONE && is_unit)
            reason = REASON_OF(MQCMIT, queue.connection);
    } while (reason == MQRC_BACKED_OUT && is_unit);
    return reason;
}

/* It is never in doubt, so each get must bring the number that it has just put. */
static void follow(struct traffic *traffic)
{
    MQCD channel = channel_to("APP", ALL_MEMBERS);
    struct queue_handle queue;
    MQOD object = object_named("FOLLOWED");
    setenv("MQSSLKEYR", "qm.pem", true);
    setenv("FERRY_RECONNECT", "YES", true);
    setenv("FERRY_RECONNECT_SILENCE", "500", true);
    MQLONG reason;
    while ((reason = try_client("QM", &channel, NULL, &queue.connection)) ==
               MQRC_HOST_NOT_AVAILABLE ||
           reason == MQRC_Q_MGR_NOT_AVAILABLE)
        usleep(NAP_US);
    if (reason == MQRC_NONE)
        reason = try_open(queue.connection, &object, MQOO_OUTPUT | MQOO_INPUT_SHARED, &queue);
    for (unsigned number = 0, got; reason == MQRC_NONE && traffic->is_producing; number++) {
        if ((reason = move_number(queue, true, number & 1, &number)) == MQRC_NONE)
            reason = move_number(queue, false, number & 2, &got);
        if (reason == MQRC_NONE && got != number)
            reason = MQRC_MSG_SEQ_NUMBER_ERROR;
        traffic->followed++;
        usleep(NAP_US / 10);
    }
    if (reason != MQRC_NONE)
        traffic->complaint = reason;
}

struct traffic *traffic_start(struct trio *trio, unsigned seed)
{
    struct traffic *traffic =
        mmap(NULL, sizeof *traffic, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(traffic != MAP_FAILED);
    traffic->checker = checker_new(HISTORY);
    traffic->trio = *trio;
    traffic->is_producing = traffic->is_consuming = true;
    for (int job = 0; job < PROCESS_COUNT; job++) {
        pid_t process = fork();
        if (process == 0 && job < DUTY_COUNT)
            work(traffic, job, seed * PROCESS_COUNT + (unsigned)job);
        else if (process == 0 && job == FOLLOWER)
            follow(traffic);
        else if (process == 0)
            witness(traffic, job - DUTY_COUNT);
        if (process == 0)
            _exit(0);
        ck_assert_int_gt(process, 0);
        traffic->processes[job] = process;
    }
    return traffic;
}

static void expect_no_complaint(const struct traffic *traffic)
{
    if (traffic->complaint != MQRC_NONE)
        ck_abort_msg("a program met %s", reason_name(traffic->complaint));
}

unsigned traffic_acknowledged(const struct traffic *traffic, const struct member *member)
{
    expect_no_complaint(traffic);
    return traffic->acknowledged[member->name[0] - 'a'];
}

unsigned traffic_round_trips(const struct traffic *traffic)
{
    expect_no_complaint(traffic);
    return traffic->round_trips;
}

unsigned traffic_followed(const struct traffic *traffic)
{
    expect_no_complaint(traffic);
    return traffic->followed;
}

static bool is_producer(int job)
{
    return job == PRODUCER || job >= DUTY_COUNT;
}

static void await_processes(const struct traffic *traffic, bool producers)
{
    for (int job = 0; job < PROCESS_COUNT; job++)
        if (is_producer(job) == producers)
            ck_assert_int_eq(await_exit(traffic->processes[job]), 0);
    expect_no_complaint(traffic);
}

void traffic_stop_producing(struct traffic *traffic)
{
    traffic->is_producing = false;
    await_processes(traffic, true);
}

struct checker_verdict traffic_finish(struct traffic *traffic, unsigned *reign_count)
{
    traffic->is_consuming = false;
    await_processes(traffic, false);
    *reign_count = traffic->reign_count;
    ck_assert_uint_le(*reign_count, MAX_REIGNS);
    const struct reign *end = traffic->reigns + *reign_count;
    for (const struct reign *one = traffic->reigns; one < end; one++)
        for (const struct reign *other = traffic->reigns; other < one; other++)
            if (one->last_begun_us > other->first_acknowledged_us &&
                other->last_begun_us > one->first_acknowledged_us)
                ck_abort_msg("%c and %c were both acknowledging", one->member, other->member);
    struct checker_verdict verdict = checker_judge(traffic->checker);
    checker_free(traffic->checker);
    munmap(traffic, sizeof *traffic);
    return verdict;
}
