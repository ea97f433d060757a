#include "cli/daemon/reload.h"

#include "base/file/file.h"
#include "base/file/saved_text.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread/spin.h"
#include "mta/channel.h"
#include "mta/trust/trust.h"
#include "qmgr/client/audit.h"
#include "qmgr/state/checkpoint.h"

#include <event2/event.h>
#include <signal.h>
#include <stdlib.h>

struct reloader {
    struct admin *admin;
    const struct config *running;
    struct event *hangup;
};

qm_status sources_read(const struct sources *sources, struct config *config, struct fault *fault)
{
    char *usual_path = memory_format("%s/qm.ini", sources->abode->folder);
    const char *path =
        sources->config_path == NULL && file_exists(usual_path) ? usual_path : sources->config_path;
    qm_status status = path == NULL ? QM_OK : config_read(config, path, fault);
    free(usual_path);
    for (size_t i = 0; status == QM_OK && i < sources->scripts.count; i++)
        status = start_up_add(&config->start_up, sources->scripts.items[i], fault);
    if (sources->certificate_copy != NULL)
        TEXT_COPY(config->tls.copy, sources->certificate_copy);
    config->sources = sources;
    return status;
}

void reload_settings(struct qmgr *qmgr, const struct config *running, const struct config *fresh)
{
    struct fault fault;
    if (log_configure(&fresh->log, &fault) != QM_OK)
        log_error(qmgr->name, "keeps its log as it was: %s", fault.text);
    if (!replica_settings_equal(&running->replica, &fresh->replica))
        log_warning(qmgr->name, "[replica] has changed, which takes effect at the next start");
    qmgr->settings = fresh->qmgr;
    spin_set_limit((int64_t)fresh->qmgr.spin_us);
}

static qm_status reload(const struct reloader *reloader, bool is_dry_run,
                        struct writer *differences, struct fault *fault)
{
    struct qmgr *qmgr = reloader->admin->qmgr;
    struct config config = config_default();
    const struct sources *sources = reloader->running->sources;
    qm_status status = sources == NULL ? QM_OK : sources_read(sources, &config, fault);
    if (status == QM_OK && !is_dry_run)
        status = trust_load(reloader->admin->mta, &config.tls, fault);
    if (status == QM_OK)
        status =
            start_up_apply_live(&config.start_up, reloader->admin, is_dry_run, differences, fault);
    if (status == QM_OK && !is_dry_run) {
        reload_settings(qmgr, reloader->running, &config);
        programs_configure(reloader->admin->programs, &config.trigger);
        channels_tune(reloader->admin->mta, &config.socket);
        console_reload(reloader->admin->console, &config.console);
        checkpoint_review(qmgr->checkpointer);
    }
    config_free(&config);
    return status;
}

static void log_differences(const struct qmgr *qmgr, struct span differences)
{
    struct span line;
    for (struct reader in = reader_of(differences); saved_text_next_line(&in, &line);)
        log_info(qmgr->name, "%.*s", (int)line.length, (const char *)line.bytes);
}

static void on_hangup(evutil_socket_t number, short what, void *context)
{
    (void)number, (void)what;
    const struct reloader *reloader = context;
    const struct qmgr *qmgr = reloader->admin->qmgr;
    struct writer differences = {0};
    struct fault fault;
    if (reload(reloader, false, &differences, &fault) == QM_OK) {
        log_differences(qmgr, writer_span(&differences));
        log_info(qmgr->name, "reloaded its configuration");
    } else {
        log_error(qmgr->name, "cannot reload: %s", fault.text);
    }
    writer_free(&differences);
}

static int32_t serve_apply(void *context, struct client *client, struct span request,
                           struct writer *answer)
{
    const struct reloader *reloader = context;
    struct reader in = reader_of(request);
    bool is_dry_run = read_u8(&in);
    struct start_up given = {.is_insistent = true};
    struct fault fault;
    qm_status status = start_up_decode(&given, &in, &fault);
    if (status == QM_OK)
        status = given.scripts.count == 0
                     ? reload(reloader, is_dry_run, answer, &fault)
                     : start_up_apply_live(&given, reloader->admin, is_dry_run, answer, &fault);
    if (!is_dry_run)
        audit(client, "%s %s%s", status == QM_OK ? "applied" : "failed to apply",
              given.scripts.count == 0 ? "the configuration" : given.scripts.items[0].path,
              given.scripts.count > 1 ? " and more scripts" : "");
    if (status == QM_OK && !is_dry_run)
        log_differences(client->qmgr, writer_span(answer));
    start_up_free(&given);
    if (status == QM_OK)
        return OUTCOME_DONE;
    answer->length = 0;
    write_format(answer, "%s", fault.text);
    return OUTCOME_FAILED;
}

static void mask_hangup(int how)
{
    sigset_t hangup;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    pthread_sigmask(how, &hangup, NULL);
}

void reloader_expect(void)
{
    signal(SIGHUP, SIG_IGN);
    mask_hangup(SIG_BLOCK);
}

struct reloader *reloader_new(struct admin *admin, const struct config *running)
{
    struct reloader *reloader = NEW(struct reloader);
    *reloader = (struct reloader){
        admin, running, evsignal_new(loop_events(admin->qmgr->loop), SIGHUP, on_hangup, reloader)};
    if (reloader->hangup == NULL || event_add(reloader->hangup, NULL) != 0)
        qm_fatal("cannot watch for signals");
    mask_hangup(SIG_UNBLOCK);
    server_add_service(admin->server, SERVICE_APPLY, serve_apply, reloader);
    return reloader;
}

void reloader_free(struct reloader *reloader)
{
    if (reloader != NULL)
        event_free(reloader->hangup);
    free(reloader);
}
