#include "base/file/file.h"
#include "cli/daemon/daemon.h"
#include "cli/daemon/presence.h"
#include "cli/familiar/familiar.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its paths are absolute, as the daemon works in the queue manager's folder. */
struct launch {
    struct abode abode;
    char program[PATH_MAX], home[PATH_MAX], folder[PATH_MAX], scripts[PATH_MAX];
    int output; /* For what the daemon, and the programs that it starts, print. */
    off_t output_start;
};

static qm_status resolve(const char *path, char resolved[PATH_MAX], struct fault *fault)
{
    return realpath(path, resolved) == NULL ? fault_from_errno(fault, "cannot find %s", path)
                                            : QM_OK;
}

static qm_status prepare(struct launch *launch, const char *scripts, struct fault *fault)
{
    qm_status status = resolve("/proc/self/exe", launch->program, fault);
    if (status == QM_OK)
        status = resolve(launch->abode.home, launch->home, fault);
    if (status == QM_OK)
        status = resolve(launch->abode.folder, launch->folder, fault);
    if (status == QM_OK && scripts != NULL)
        status = resolve(scripts, launch->scripts, fault);
    if (status != QM_OK)
        return status;
    char *path = memory_format("%s/output.log", launch->folder);
    launch->output = open(path, O_RDWR | O_CREAT | O_APPEND, 0640);
    if (launch->output < 0)
        status = fault_from_errno(fault, "cannot open %s", path);
    else
        launch->output_start = lseek(launch->output, 0, SEEK_END);
    free(path);
    return status;
}

/* It keeps nothing of the caller's, which may be waiting for a pipe to close or a lock to go. */
static _Noreturn void become_daemon(struct launch *launch)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int nothing = open("/dev/null", O_RDONLY);
    char *log_path = memory_format("%s/" DAEMON_LOG_FILE, launch->folder);
    if (dup2(launch->output, STDERR_FILENO) >= 0 && dup2(launch->output, STDOUT_FILENO) >= 0 &&
        nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && setsid() >= 0 &&
        chdir(launch->folder) == 0 && setenv("FERRY_HOME", launch->home, true) == 0 &&
        setenv("FERRY_LOG_FILE", log_path, true) == 0) {
        closefrom(STDERR_FILENO + 1);
        execv(launch->program,
              (char *[]){"ferry", "run", launch->abode.name,
                         launch->scripts[0] == '\0' ? NULL : "--mqsc", launch->scripts, NULL});
    }
    perror("cannot run ferry");
    _exit(EXIT_FAILED);
}

static int explain_failure(const struct launch *launch)
{
    struct writer said = {0};
    struct fault fault;
    if (lseek(launch->output, launch->output_start, SEEK_SET) >= 0 &&
        file_read_stream(launch->output, "output.log", MIB, &said, &fault) == QM_OK)
        fputs(writer_text(&said), stderr);
    writer_free(&said);
    if (phase_is_live(presence_of(&launch->abode).phase))
        return familiar_fail(EXIT_RUNNING, "queue manager %s is running", launch->abode.name);
    return familiar_fail(EXIT_UNEXPECTED, "queue manager %s did not start; its log is in %s",
                         launch->abode.name, launch->folder);
}

static int start(struct launch *launch)
{
    struct fault fault;
    pid_t daemon = fork();
    if (daemon < 0)
        return familiar_fail_with(fault_from_errno(&fault, "cannot make a process"), &fault);
    if (daemon == 0)
        become_daemon(launch);
    while (waitpid(daemon, NULL, WNOHANG) == 0) {
        struct presence presence = presence_of(&launch->abode);
        if (presence.process == daemon && presence.phase != PHASE_STARTING)
            return EXIT_DONE;
        familiar_pause();
    }
    return explain_failure(launch);
}

static int run(const struct arguments *arguments)
{
    struct launch launch = {0};
    int status =
        familiar_find(arguments->operand_count == 0 ? "" : arguments->operands[0], &launch.abode);
    if (status == EXIT_DONE)
        status = familiar_check_ended(&launch.abode);
    if (status != EXIT_DONE)
        return status;
    struct fault fault;
    qm_status prepared = prepare(&launch, option_text(arguments, "ic", NULL), &fault);
    if (prepared != QM_OK)
        return familiar_fail_with(prepared, &fault);
    familiar_say(arguments, "ferry queue manager '%s' starting.", launch.abode.name);
    status = start(&launch);
    close(launch.output);
    if (status == EXIT_DONE)
        familiar_say(arguments, "ferry queue manager '%s' started.", launch.abode.name);
    return status;
}

const struct subcommand strmqm_command = {
    .name = "strmqm",
    .summary = "start a queue manager in the background",
    .operands = "[NAME]",
    .max_operands = 1,
    .options = {{"ic", 0, "PATH", "a further start-up script, or a folder of them, for this run"},
                QUIET_OPTION},
    .refused =
        {{"x", NO_STANDBY},
         {"a", "ferry has no backup queue managers"},
         {"r", "ferry has no backup queue managers"},
         {"c", "every start supplies the SYSTEM objects that are missing, and none resets them"},
         {"ns", "listeners, channels and services start as they are defined to"},
         {"ii",
          "ferry's settings are its own; write them in qm.ini, in the queue manager's folder"}},
    .details = "Starts NAME, or the default queue manager, and returns once it accepts "
               "connections. It logs\n"
               "to " DAEMON_LOG_FILE
               " in its folder. The exit status is 5 if it is running already, and 16 if it\n"
               "does not exist.",
    .example = "strmqm QM1",
    .run = run,
    .usage_status = EXIT_BAD_PARAMETER,
    .uses_one_dash = true,
};
