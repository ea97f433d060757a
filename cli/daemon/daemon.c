#include "cli/daemon/daemon.h"

#include "admin/programs/programs.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread/spin.h"
#include "base/version.h"
#include "cli/daemon/member.h"
#include "cli/daemon/presence.h"
#include "cli/daemon/stages.h"
#include "cli/daemon/supervisor.h"
#include "cluster/cluster.h"
#include "mta/channel.h"
#include "mta/trust/trust.h"

#include <event2/event.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static const int stop_signals[STOP_SIGNAL_COUNT] = {SIGTERM, SIGINT, DAEMON_END_PATIENTLY,
                                                    DAEMON_END_IMMEDIATELY, DAEMON_LET_RECONNECT};

static void tune_process(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
#ifdef M_TRIM_THRESHOLD
    /* Buffers come and go with every burst, and should not go back to the kernel each time. */
    mallopt(M_MMAP_THRESHOLD, 4 * MIB);
    mallopt(M_TRIM_THRESHOLD, 8 * MIB);
#endif
}

static void on_stop_signal(evutil_socket_t number, short what, void *context)
{
    (void)what;
    struct daemon *daemon = context;
    daemon->lets_reconnect |= number == DAEMON_LET_RECONNECT;
    if (number == DAEMON_LET_RECONNECT ||
        (number == DAEMON_END_PATIENTLY && daemon->stop_requests > 0))
        return;
    daemon->is_patient = number == DAEMON_END_PATIENTLY;
    daemon->is_hurried |= number == DAEMON_END_IMMEDIATELY;
    daemon->stop_requests += daemon->is_hurried ? 2 : 1;
}

static void mask_signals(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < QM_COUNT(stop_signals); i++)
        sigaddset(&signals, stop_signals[i]);
    pthread_sigmask(how, &signals, NULL);
}

void daemon_watch_signals(struct daemon *daemon)
{
    for (size_t i = 0; i < QM_COUNT(stop_signals); i++) {
        daemon->signal_events[i] = evsignal_new(loop_events(daemon->parts.qmgr->loop),
                                                stop_signals[i], on_stop_signal, daemon);
        if (daemon->signal_events[i] == NULL || event_add(daemon->signal_events[i], NULL) != 0)
            qm_fatal("cannot watch for signals");
    }
    mask_signals(SIG_UNBLOCK);
}

/* A late request to stop must neither kill a daemon that is about to end cleanly, nor be lost on
 * one that is about to open its queue manager again. */
static void unwatch_signals(struct daemon *daemon)
{
    if (daemon->signal_events[0] == NULL)
        return;
    mask_signals(SIG_BLOCK);
    event_base_loop(loop_events(daemon->parts.qmgr->loop), EVLOOP_ONCE | EVLOOP_NONBLOCK);
    for (size_t i = 0; i < QM_COUNT(stop_signals); i++)
        event_free(daemon->signal_events[i]);
}

/* The loop has not run yet, so nothing of this has reached the journal. */
static qm_status prepare(struct admin *parts, struct config *config, struct fault *fault)
{
    qmgr_activate(parts->qmgr);
    parts->server = server_new(parts->qmgr);
    admin_offer_services(parts);
    parts->programs = programs_new(parts, &config->trigger);
    qm_status status = mta_new(parts->qmgr, parts->server, &parts->mta, fault);
    if (status == QM_OK) {
        parts->cluster = cluster_new(parts->mta);
        channels_tune(parts->mta, &config->socket);
        status = trust_load(parts->mta, &config->tls, fault);
    }
    if (status == QM_OK)
        status = start_up_apply(&config->start_up, parts, fault);
    if (status == QM_OK && config->sources != NULL)
        user_file_apply(&config->sources->users, parts->qmgr);
    start_up_free(&config->start_up);
    return status;
}

static void on_grace_over(struct timer *timer)
{
    QM_OWNER(timer, struct daemon, grace)->stop_requests++;
}

void daemon_quiesce(struct daemon *daemon)
{
    struct qmgr *qmgr = daemon->parts.qmgr;
    log_info(qmgr->name, "stopping");
    supervisor_tell("STOPPING=1\nSTATUS=Stopping");
    programs_stop(daemon->parts.programs);
    server_quiesce(daemon->parts.server,
                   daemon->lets_reconnect || !(daemon->is_patient || daemon->is_hurried));
    presence_announce(qmgr->folder, PHASE_QUIESCING);
    if (!daemon->is_patient)
        timer_set(&daemon->grace, qmgr->loop, (int64_t)qmgr->settings.quiesce_us / 1000,
                  on_grace_over);
    while (daemon->stop_requests < 2 && server_connection_count(daemon->parts.server) > 0 &&
           !appender_is_renounced(qmgr->appender))
        loop_turn(qmgr->loop);
    timer_cancel(&daemon->grace);
}

qm_status daemon_prepare(struct daemon *daemon, struct config *config, struct fault *fault)
{
    qm_status status = prepare(&daemon->parts, config, fault);
    daemon->reloader = reloader_new(&daemon->parts, config);
    if (status != QM_OK)
        qmgr_renounce(daemon->parts.qmgr);
    return status;
}

qm_status daemon_open_doors(struct daemon *daemon, const struct config *config, struct fault *fault)
{
    struct admin *parts = &daemon->parts;
    mta_resume(parts->mta);
    qmgr_await_journal(parts->qmgr);
    if (appender_is_renounced(parts->qmgr->appender))
        return QM_OK;
    qm_status status = credentials_publish(parts->mta->credentials, fault);
    if (status == QM_OK)
        status = amqp_start(parts->qmgr, &config->amqp, credentials_tls(parts->mta->credentials),
                            &daemon->amqp, fault);
    if (status == QM_OK && !config->replica.is_given) /* A member's is open already. */
        status = console_open(parts->qmgr, &config->console, &config->tls,
                              (struct console_group){0}, &parts->console, fault);
    if (status == QM_OK)
        status = server_listen(parts->server, fault);
    if (status != QM_OK)
        return status;
    log_info(parts->qmgr->name, "started as process %d (ferry " FERRY_VERSION ")", (int)getpid());
    presence_announce(parts->qmgr->folder, PHASE_RUNNING);
    console_serve(parts->console, parts);
    programs_start(parts->programs);
    supervisor_tell_ready(parts->qmgr->name, false);
    return QM_OK;
}

static qm_status serve(struct daemon *daemon, const struct config *config, struct fault *fault)
{
    daemon_watch_signals(daemon);
    qm_status status = daemon_open_doors(daemon, config, fault);
    if (status != QM_OK)
        return status;
    while (daemon->stop_requests == 0)
        loop_turn(daemon->parts.qmgr->loop);
    daemon_quiesce(daemon);
    return QM_OK;
}

void daemon_close_console(struct daemon *daemon)
{
    console_close(daemon->parts.console);
    daemon->parts.console = NULL;
}

void daemon_close_doors(struct daemon *daemon)
{
    struct admin *parts = &daemon->parts;
    daemon_close_console(daemon);
    reloader_free(daemon->reloader);
    amqp_stop(daemon->amqp);
    server_free(parts->server);
    parts->server = NULL;
    programs_free(parts->programs);
    if (parts->mta != NULL) {
        mta_stop(parts->mta);
        cluster_free(parts->cluster);
        parts->cluster = NULL;
        mta_drain(parts->mta);
    }
}

void daemon_close(struct daemon *daemon)
{
    struct admin *parts = &daemon->parts;
    unwatch_signals(daemon);
    qmgr_settle(parts->qmgr);
    mta_free(parts->mta);
    qmgr_free(parts->qmgr);
}

qm_status daemon_create(const struct abode *abode, struct config *config, struct fault *fault)
{
    struct daemon daemon = {0};
    char *log_path = memory_format("%s/" DAEMON_LOG_FILE, abode->folder);
    TEXT_COPY(config->log.path, log_path);
    free(log_path);
    qm_status status = disk_make_folder(abode->folder, 0755, fault);
    if (status == QM_OK)
        status = log_configure(&config->log, fault);
    if (status == QM_OK)
        status = qmgr_open(abode->name, abode->folder, &config->qmgr, &daemon.parts.qmgr, fault);
    if (status != QM_OK)
        return status;
    status = prepare(&daemon.parts, config, fault);
    if (status == QM_OK) {
        qmgr_await_journal(daemon.parts.qmgr);
        status = credentials_publish(daemon.parts.mta->credentials, fault);
    } else {
        qmgr_renounce(daemon.parts.qmgr);
    }
    daemon_close_doors(&daemon);
    daemon_close(&daemon);
    return status;
}

static qm_status run_alone(struct daemon *daemon, const struct abode *abode, struct config *config,
                           struct fault *fault)
{
    qm_status status =
        qmgr_open(abode->name, abode->folder, &config->qmgr, &daemon->parts.qmgr, fault);
    if (status != QM_OK)
        return status;
    status = daemon_prepare(daemon, config, fault);
    if (status == QM_OK)
        status = serve(daemon, config, fault);
    daemon_close_doors(daemon);
    daemon_close(daemon);
    return status;
}

qm_status daemon_run(const struct abode *abode, struct config *config, struct fault *fault)
{
    tune_process();
    supervisor_find();
    spin_set_limit((int64_t)config->qmgr.spin_us);
    struct daemon daemon = {0};
    qm_status status = log_configure(&config->log, fault);
    if (status == QM_OK)
        status = (config->replica.is_given ? member_run : run_alone)(&daemon, abode, config, fault);
    if (status == QM_OK)
        presence_announce(abode->folder,
                          daemon.is_hurried ? PHASE_ENDED_IMMEDIATELY : PHASE_ENDED_NORMALLY);
    return status;
}
