#include "tests/faults/rig/crew.h"

#include "base/memory.h"
#include "message/reason.h"
#include "tests/support/shell.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_BACKLOG = 1500, NAP_US = 3000, LIVES_APART = 15 };

struct member {
    struct duty duty;
    pid_t keeper;
    _Atomic pid_t process; /* 0 while it is being replaced. */
    atomic_bool rests, is_dismissed, has_ended;
    _Atomic MQLONG complaint;
};

/* In shared memory. */
struct crew {
    struct checker *checker;
    atomic_uint units;
    atomic_int backlog;
    atomic_bool expects_shortage;
    size_t count;
    struct member members[CREW_MAX_MEMBERS];
};

static bool is_passing(const struct crew *crew, MQLONG reason)
{
    static const MQLONG passing[] = {MQRC_CONNECTION_BROKEN, MQRC_Q_MGR_NOT_AVAILABLE,
                                     MQRC_Q_MGR_QUIESCING, MQRC_OBJECT_IN_USE};
    for (size_t i = 0; i < QM_COUNT(passing); i++)
        if (passing[i] == reason)
            return true;
    return crew->expects_shortage && (reason == MQRC_STORAGE_NOT_AVAILABLE ||
                                      reason == MQRC_BACKED_OUT || reason == MQRC_OBJECT_DAMAGED);
}

/* Returns MQRC_NONE once its work is over. */
static MQLONG work_while_connected(struct crew *crew, struct member *member, struct worker *worker)
{
    for (;;) {
        bool is_dismissed = member->is_dismissed, produces = member->duty.from == NULL;
        if (is_dismissed && produces)
            return MQRC_NONE;
        if (!is_dismissed && (member->rests || (produces && crew->backlog > MAX_BACKLOG))) {
            usleep(NAP_US);
            continue;
        }
        int growth;
        MQLONG reason = worker_work(worker, &growth);
        crew->backlog += growth;
        crew->units += reason == MQRC_NONE;
        if (reason == MQRC_NO_MSG_AVAILABLE && is_dismissed)
            return MQRC_NONE;
        if (reason != MQRC_NONE && reason != MQRC_NO_MSG_AVAILABLE)
            return reason;
    }
}

/* A dead member's last commit may yet overtake its successor's first, so their streams differ. */
static void live(struct crew *crew, size_t index, unsigned seed, unsigned life)
{
    struct member *member = &crew->members[index];
    struct worker worker = {.checker = crew->checker,
                            .duty = member->duty,
                            .seed = seed + life,
                            .first_stream =
                                1 + (index * LIVES_APART + life % LIVES_APART) * WORKER_PRIORITIES};
    MQLONG reason;
    do {
        do
            usleep(NAP_US);
        while (member->rests && !member->is_dismissed);
        reason = worker_join(&worker);
        if (reason == MQRC_NONE)
            reason = work_while_connected(crew, member, &worker);
        worker_leave(&worker);
    } while (is_passing(crew, reason));
    member->complaint = reason;
}

/* The test has threads by the time that a member is killed, so it cannot fork the next itself. */
static void keep(struct crew *crew, size_t index, unsigned seed)
{
    struct member *member = &crew->members[index];
    int status = 0;
    for (unsigned life = 0; life == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
         life++) {
        pid_t process = fork();
        if (process == 0) {
            live(crew, index, seed, life);
            _exit(0);
        }
        member->process = process;
        waitpid(process, &status, 0);
    }
    member->process = 0;
    if (status != 0)
        member->complaint = MQRC_UNEXPECTED_ERROR;
    member->has_ended = true;
}

struct crew *crew_start(struct checker *checker, const struct duty *duties, size_t count,
                        unsigned seed)
{
    struct crew *crew =
        mmap(NULL, sizeof *crew, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(crew != MAP_FAILED && count <= CREW_MAX_MEMBERS);
    enter_test_folder();
    crew->checker = checker;
    crew->count = count;
    for (size_t i = 0; i < count; i++) {
        crew->members[i].duty = duties[i];
        crew->members[i].rests = true;
        pid_t keeper = fork();
        if (keeper == 0) {
            keep(crew, i, (seed * CREW_MAX_MEMBERS + (unsigned)i) * 100003);
            _exit(0);
        }
        ck_assert_int_gt(keeper, 0);
        crew->members[i].keeper = keeper;
    }
    return crew;
}

void crew_free(struct crew *crew)
{
    munmap(crew, sizeof *crew);
}

unsigned crew_units(const struct crew *crew)
{
    for (size_t i = 0; i < crew->count; i++)
        if (crew->members[i].complaint != MQRC_NONE)
            ck_abort_msg("member %zu of the crew gave up with %s", i,
                         reason_name(crew->members[i].complaint));
    return crew->units;
}

void crew_expect_shortage(struct crew *crew)
{
    crew->expects_shortage = true;
}

void crew_kill(struct crew *crew, size_t member)
{
    pid_t process = atomic_exchange(&crew->members[member].process, 0);
    if (process > 0)
        kill(process, SIGKILL);
}

void crew_rest(struct crew *crew, size_t member, bool rests)
{
    crew->members[member].rests = rests;
}

void crew_dismiss(struct crew *crew, size_t member)
{
    crew->members[member].is_dismissed = true;
    AWAIT(crew->members[member].has_ended);
    ck_assert_int_eq(await_exit(crew->members[member].keeper), 0);
    crew_units(crew);
}
