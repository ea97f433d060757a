#include "cli/daemon/first_process.h"

#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A terminal signals the whole group, and a second request to stop would hurry the daemon. */
static bool has_reached_daemon(const siginfo_t *signal)
{
    return signal->si_signo == SIGINT && signal->si_code == SI_KERNEL;
}

static int look_after(pid_t daemon, const sigset_t *signals)
{
    for (;;) {
        siginfo_t signal;
        if (sigwaitinfo(signals, &signal) < 0)
            continue;
        if (signal.si_signo != SIGCHLD && !has_reached_daemon(&signal))
            kill(daemon, signal.si_signo);
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == daemon)
                return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
}

bool first_process_serve(int *exit_status)
{
    if (getpid() != 1)
        return false;
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    signal(SIGCHLD, SIG_DFL); /* If it was left ignored, no exit status is kept. */
    pid_t daemon = fork();
    if (daemon == 0) {
        sigprocmask(SIG_SETMASK, &usual, NULL);
        return false;
    }
    *exit_status = daemon < 0 ? complain("cannot make a process: %s", strerror(errno))
                              : look_after(daemon, &all);
    return true;
}
