#include "tests/simulation/rig/history.h"

#include "base/log.h"
#include "base/memory.h"
#include "tests/simulation/rig/machine.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECKER_CAPACITY = 1 << 20, REFUSED_STATUS = 98, LIFE_LIMIT_SECONDS = 10 };

struct history *history_new(uint64_t seed)
{
    static const size_t checkpoint_bytes[] = {64 * KIB, 64 * KIB, 200 * KIB, MIB};
    static const size_t memory_bytes[] = {128 * KIB, MIB};
    struct history *history =
        mmap(NULL, sizeof *history, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    QM_ASSERT(history != MAP_FAILED);
    char *root = memory_format("%s/disk", test_dir());
    history->seed = history->dice.state = seed;
    history->folder = memory_format("%s/QM", root);
    history->settings = qmgr_default_settings();
    history->settings.checkpoint_bytes = DICE_PICK(&history->dice, checkpoint_bytes);
    history->settings.memory_bytes = DICE_PICK(&history->dice, memory_bytes);
    history->drive.platter = platter_new(root);
    history->drive.refuses_direct = dice_chance(&history->dice, 30);
    history->drive.traces = getenv("TRACE") != NULL;
    history->workload.checker = checker_new(CHECKER_CAPACITY);
    history->workload.dice.state = dice_throw(&history->dice);
    free(root);
    return history;
}

void history_free(struct history *history)
{
    platter_free(history->drive.platter);
    checker_free(history->workload.checker);
    free(history->folder);
    munmap(history, sizeof *history);
}

void history_fail(struct history *history, const char *format, ...)
{
    if (history->failure[0] != '\0')
        return;
    char cause[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    snprintf(history->failure, sizeof history->failure, "life %u: %s\n%s", history->lives, cause,
             history->last_words);
}

/* With no steps, it drains. */
static _Noreturn void live(struct history *history, unsigned steps, int log)
{
    struct qmgr *qmgr = NULL;
    struct fault fault;
    setrlimit(RLIMIT_CPU, &(struct rlimit){LIFE_LIMIT_SECONDS, LIFE_LIMIT_SECONDS});
    if (!history->drive.traces)
        dup2(log, STDERR_FILENO);
    machine_start(dice_throw(&history->dice));
    drive_attach(&history->drive);
    if (qmgr_open("QM", history->folder, &history->settings, &qmgr, &fault) != QM_OK) {
        log_error("QM", "%s", fault.text);
        _exit(REFUSED_STATUS);
    }
    qmgr_activate(qmgr);
    history->drive.has_started = true;
    if (steps > 0)
        workload_run(&history->workload, qmgr, steps);
    else
        workload_drain(&history->workload, qmgr);
    qmgr_settle(qmgr);
    qmgr_free(qmgr);
    _exit(EXIT_SUCCESS);
}

static enum ending ending_of(int status)
{
    static const int statuses[] = {[ENDED_CLEANLY] = EXIT_SUCCESS,
                                   [ENDED_HALTED] = DRIVE_HALTED_STATUS,
                                   [ENDED_REFUSING] = REFUSED_STATUS,
                                   [ENDED_STOPPING] = EXIT_FAILURE};
    enum ending ending = ENDED_CLEANLY;
    while (ending < ENDED_CRASHING &&
           !(WIFEXITED(status) && WEXITSTATUS(status) == statuses[ending]))
        ending++;
    return ending;
}

static void keep_last_words(struct history *history, int log)
{
    off_t most = sizeof history->last_words - 1, size = lseek(log, 0, SEEK_END);
    memset(history->last_words, 0, sizeof history->last_words);
    QM_ASSERT(pread(log, history->last_words, (size_t)most, QM_MAX(size - most, 0)) >= 0);
    close(log);
}

/* A queue manager may give up only for a cause, and must name the place. */
static void check_ending(struct history *history, enum ending ending, int status)
{
    const struct drive *drive = &history->drive;
    bool has_cause = history->is_damaged || (drive->has_struck && drive->mishap.harm == HARM_ERROR);
    if (ending == ENDED_CRASHING)
        history_fail(history, "it crashed, with wait status %d", status);
    else if (ending >= ENDED_REFUSING && !has_cause)
        history_fail(history, "it gave up, though the disk was sound");
    else if (ending >= ENDED_REFUSING && !history->is_damaged && !drive->traces &&
             strstr(history->last_words, test_dir()) == NULL)
        history_fail(history, "it gave up without naming a file");
    else if (strcasestr(history->last_words, "run database recovery") != NULL ||
             strcasestr(history->last_words, "run recovery") != NULL)
        history_fail(history, "it passed on Berkeley DB's advice");
}

enum ending history_live(struct history *history, struct mishap mishap, unsigned steps)
{
    if (history->failure[0] != '\0')
        return ENDED_CRASHING;
    history->lives++;
    history->drive.mishap = mishap;
    history->drive.has_started = history->drive.has_struck = false;
    history->workload.expects_refusals = mishap.harm == HARM_ERROR;
    if (history->drive.traces)
        fprintf(stderr, "---- life %u\n", history->lives);
    int log = memfd_create("log", MFD_CLOEXEC), status = 0;
    pid_t process = fork();
    if (process == 0)
        live(history, steps, log);
    QM_ASSERT(log >= 0 && process > 0 && waitpid(process, &status, 0) == process);
    keep_last_words(history, log);
    check_ending(history, ending_of(status), status);
    return ending_of(status);
}

void history_cut_power(struct history *history)
{
    if (history->drive.traces)
        fprintf(stderr, "---- power cut\n");
    platter_cut_power(history->drive.platter, &history->dice);
}

enum ending history_judge(struct history *history)
{
    history->is_judged = true;
    enum ending ending = history_live(history, (struct mishap){0}, 0);
    if (ending != ENDED_CLEANLY)
        return ending;
    history->verdict = checker_judge(history->workload.checker);
    if (history->verdict.finding != CHECKER_SOUND)
        history_fail(history, "%s", history->verdict.text);
    return ending;
}
