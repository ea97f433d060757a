#include "trigger/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* Without O_NONBLOCK, a pipe that nobody reads would hold up the caller. */
static int redirect(posix_spawn_file_actions_t *actions, int stream, const char *path)
{
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_NOCTTY;
    return path == NULL ? 0 : posix_spawn_file_actions_addopen(actions, stream, path, flags, 0640);
}

static int arrange_files(posix_spawn_file_actions_t *actions, const struct spawn_plan *plan)
{
    int error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (error == 0)
        error = redirect(actions, STDOUT_FILENO, plan->output_path);
    if (error == 0)
        error = redirect(actions, STDERR_FILENO, plan->error_path);
    return error != 0 ? error
                      : posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
}

static void arrange_signals(posix_spawnattr_t *attributes)
{
    sigset_t all, none;
    memset(&all, 0xff, sizeof all); /* sigfillset() omits two, which glibc would leave ignored. */
    sigemptyset(&none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
}

static bool is_file(const char *path)
{
    return path != NULL && strcmp(path, "/dev/null") != 0;
}

/* The error does not say whether the program was at fault, or one of its files. */
static qm_status explain_failure(const struct spawn_plan *plan, struct fault *fault)
{
    if (!is_file(plan->output_path) && !is_file(plan->error_path))
        return fault_from_errno(fault, "cannot start %s", plan->arguments[0]);
    return fault_from_errno(fault, "cannot start %s with its output to %s and its errors to %s",
                            plan->arguments[0], plan->output_path, plan->error_path);
}

qm_status spawn_program(const struct spawn_plan *plan, pid_t *out, struct fault *fault)
{
    signal(SIGCHLD, SIG_DFL); /* If our own parent left it ignored, no exit status is kept. */
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_init(&actions);
    arrange_signals(&attributes);
    int error = arrange_files(&actions, plan);
    if (error == 0)
        error =
            posix_spawnp(out, plan->arguments[0], &actions, &attributes, plan->arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = error;
    return error == 0 ? QM_OK : explain_failure(plan, fault);
}
