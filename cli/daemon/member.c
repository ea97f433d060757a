#include "cli/daemon/member.h"

#ifdef HAVE_LIBRAFT

#include "cli/daemon/presence.h"
#include "cli/daemon/supervisor.h"
#include "replica/control/overview.h"

/* Returns whether this member is to serve. */
static bool stand_by(struct daemon *daemon, struct replica *replica, const struct config *config)
{
    struct qmgr *qmgr = daemon->parts.qmgr;
    uint64_t key_label = 0;
    bool is_announced = false;
    for (; daemon->stop_requests == 0; loop_turn(qmgr->loop)) {
        enum replica_cue cue = replica_cue(replica);
        if (cue == CUE_SERVE || cue == CUE_REOPEN)
            return cue == CUE_SERVE;
        if (qmgr->is_replicated)
            credentials_follow(qmgr, &config->tls, &key_label);
        if (cue == CUE_STAND_BY && key_label != 0 && !is_announced) {
            supervisor_tell_ready(qmgr->name, true);
            is_announced = true;
        }
    }
    return false;
}

static qm_status take_over(struct daemon *daemon, struct replica *replica,
                           const struct config *first, struct config *config, struct fault *fault)
{
    reload_settings(daemon->parts.qmgr, first, config);
    config->replica = first->replica;
    replica_take_over(replica);
    qm_status status = daemon_prepare(daemon, config, fault);
    return status == QM_OK ? daemon_open_doors(daemon, config, fault) : status;
}

/* Settings and scripts are read now, as they may have changed since the process began. */
static qm_status serve(struct daemon *daemon, struct replica *replica, const struct config *first,
                       struct fault *fault)
{
    struct config config = config_default();
    qm_status status = sources_read(first->sources, &config, fault);
    if (status == QM_OK)
        status = take_over(daemon, replica, first, &config, fault);
    while (status == QM_OK && daemon->stop_requests == 0 && replica_cue(replica) == CUE_SERVE)
        loop_turn(daemon->parts.qmgr->loop);
    if (status == QM_OK && daemon->stop_requests > 0)
        daemon_quiesce(daemon);
    else if (status == QM_OK)
        programs_stop(daemon->parts.programs);
    daemon_close_doors(daemon);
    config_free(&config);
    if (status == QM_OK)
        replica_hand_over(replica);
    return status;
}

static qm_status live_once(struct daemon *daemon, const struct abode *abode,
                           const struct config *config, struct fault *fault)
{
    struct replica *replica = NULL;
    *daemon = (struct daemon){0};
    qm_status status =
        qmgr_open(abode->name, abode->folder, &config->qmgr, &daemon->parts.qmgr, fault);
    if (status != QM_OK)
        return status;
    status = replica_start(daemon->parts.qmgr, &config->replica, &replica, fault);
    if (status == QM_OK)
        status = console_open(daemon->parts.qmgr, &config->console, &config->tls,
                              (struct console_group){overview_json, replica},
                              &daemon->parts.console, fault);
    if (status == QM_OK) {
        daemon_watch_signals(daemon);
        presence_announce(abode->folder, PHASE_REPLICA);
        supervisor_tell("STATUS=Waiting for its group");
        if (stand_by(daemon, replica, config))
            status = serve(daemon, replica, config, fault);
    }
    daemon_close_console(daemon);
    replica_stop(replica);
    daemon_close(daemon);
    replica_free(replica);
    memory_give_back(); /* The next life's threads may not reuse what this one's freed. */
    return status;
}

qm_status member_run(struct daemon *daemon, const struct abode *abode, struct config *config,
                     struct fault *fault)
{
    start_up_free(&config->start_up);
    qm_status status = QM_OK;
    while (status == QM_OK && daemon->stop_requests == 0)
        status = live_once(daemon, abode, config, fault);
    return status;
}

#else

/* Such a build refuses the settings. */
qm_status member_run(struct daemon *daemon, const struct abode *abode, struct config *config,
                     struct fault *fault)
{
    (void)daemon, (void)abode;
    return replica_settings_check(&config->replica, fault);
}

#endif
