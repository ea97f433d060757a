#include "cli/tune/loopback.h"

#include "admin/certificates.h"
#include "base/file/file.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "wire/home.h"
#include "wire/tcp.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOPBACK_RECEIVER "FAR"

static bool fail(const char *cause)
{
    complain("cannot set up a pair on loopback: %s", cause);
    return false;
}

/* In a process group of its own, so that Ctrl-C leaves the order of stopping to us. */
_Noreturn static void become_daemon(pid_t parent, const char *name, int output,
                                    const char *log_path)
{
    int log = open(log_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
        log >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0)
        execl("/proc/self/exe", "ferry", "run", name, (char *)NULL);
    perror("cannot run ferry");
    _exit(EXIT_FAILED);
}

static bool start_daemon(const struct loopback *loopback, const char *name, pid_t *process)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(strerror(errno));
    char *log_path = memory_format("%s/%s.log", loopback->folder, name), line[256];
    pid_t parent = getpid();
    if ((*process = fork()) == 0)
        become_daemon(parent, name, ends[1], log_path);
    close(ends[1]);
    bool is_ready = read(ends[0], line, sizeof line) > 0;
    close(ends[0]);
    struct writer log = {0};
    struct fault fault;
    if (!is_ready)
        fail(file_read(log_path, MIB, &log, &fault) == QM_OK ? writer_text(&log) : fault.text);
    writer_free(&log);
    free(log_path);
    return is_ready;
}

static bool ask(const char *qmgr, const char *service, struct writer *request)
{
    struct attachment attachment;
    struct writer answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    if (attach(&attachment, qmgr) &&
        attachment_call(&attachment, service, writer_span(request), &outcome, &answer) &&
        outcome != OUTCOME_DONE)
        fail(writer_text(&answer));
    detach(&attachment);
    writer_free(&answer);
    writer_free(request);
    return outcome == OUTCOME_DONE;
}

static bool trust(const struct loopback *loopback, const char *truster, const char *trusted)
{
    char *path = memory_format("%s/%s/" HOME_CERTIFICATE_FILE, loopback->folder, trusted);
    struct writer request = {0};
    struct fault fault;
    write_u8(&request, CERTIFICATE_PIN_PARTNER);
    bool is_trusted = file_read(path, MIB, &request, &fault) == QM_OK
                          ? ask(truster, SERVICE_CERTIFICATES, &request)
                          : fail(fault.text);
    writer_free(&request);
    free(path);
    return is_trusted;
}

/* The kernel gives this port to nobody else while it is held, and yet lets the listener have it. */
static int reserve_port(unsigned *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (holder >= 0 && bind(holder, (struct sockaddr *)&address, sizeof address) == 0 &&
        setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0)
        getsockname(holder, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    *port = ntohs(address.sin_port);
    return holder;
}

static bool define_channel(void)
{
    static const struct {
        const char *qmgr, *text, *after_port;
    } commands[] = {
        {LOOPBACK_RECEIVER, "DEFINE CHANNEL(" LOOPBACK_CHANNEL ") CHLTYPE(RCVR)", NULL},
        {LOOPBACK_RECEIVER, "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(", ")"},
        {LOOPBACK_RECEIVER, "START LISTENER(IN)", NULL},
        {LOOPBACK_SENDER,
         "DEFINE CHANNEL(" LOOPBACK_CHANNEL ") CHLTYPE(SDR) XMITQ(FAR) CONNAME('127.0.0.1(", ")')"},
    };
    unsigned port = 0;
    int holder = reserve_port(&port);
    bool is_defined = port != 0 || fail(strerror(errno));
    for (size_t i = 0; i < QM_COUNT(commands) && is_defined; i++) {
        struct writer request = {0};
        write_format(&request, "%s", commands[i].text);
        if (commands[i].after_port != NULL)
            write_format(&request, "%u%s", port, commands[i].after_port);
        is_defined = ask(commands[i].qmgr, SERVICE_MQSC, &request);
    }
    if (holder >= 0)
        close(holder);
    return is_defined;
}

bool loopback_start(struct loopback *loopback)
{
    /* These are meant for the user's own queue managers. */
    static const char *const foreign[] = {"MQ_CONNECT_TYPE", "FERRY_USER", "FERRY_PASSWORD",
                                          "FERRY_PASSWORD_FILE", "FERRY_LOG_FILE"};
    const char *scratch = getenv("TMPDIR");
    scratch = scratch == NULL || scratch[0] == '\0' ? "/tmp" : scratch;
    snprintf(loopback->folder, sizeof loopback->folder, "%s/ferry-tune.XXXXXX", scratch);
    if (mkdtemp(loopback->folder) == NULL) {
        struct fault fault;
        fault_from_errno(&fault, "cannot make a folder in %s", scratch);
        loopback->folder[0] = '\0';
        return fail(fault.text);
    }
    for (size_t i = 0; i < QM_COUNT(foreign); i++)
        unsetenv(foreign[i]);
    if (setenv("FERRY_HOME", loopback->folder, 1) != 0)
        return fail(strerror(errno));
    return start_daemon(loopback, LOOPBACK_SENDER, &loopback->near) &&
           start_daemon(loopback, LOOPBACK_RECEIVER, &loopback->far) &&
           trust(loopback, LOOPBACK_SENDER, LOOPBACK_RECEIVER) &&
           trust(loopback, LOOPBACK_RECEIVER, LOOPBACK_SENDER) && define_channel();
}

/* It holds nothing that is worth a clean stop. */
static void end_daemon(pid_t process)
{
    if (process > 0 && kill(process, SIGKILL) == 0)
        waitpid(process, NULL, 0);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void loopback_stop(struct loopback *loopback)
{
    end_daemon(loopback->near);
    end_daemon(loopback->far);
    if (loopback->folder[0] != '\0' &&
        nftw(loopback->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0)
        complain("cannot remove %s: %s", loopback->folder, strerror(errno));
    *loopback = (struct loopback){0};
}
