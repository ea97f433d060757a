#include "admin/programs/services.h"

#include "admin/programs/child.h"
#include "admin/programs/command_line.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/object/catalog.h"
#include "trigger/run.h"
#include "trigger/spawn.h"

#include <signal.h>
#include <stdlib.h>

/* A running STARTCMD or STOPCMD. */
struct errand {
    struct list_node node;
    struct child child;
    struct services *services;
    char service[NAME_BYTES];
    enum attribute_id command;
    bool is_server;
    bool starts_again;
    struct service_status status;
};

struct services {
    struct qmgr *qmgr;
    bool has_begun, has_ended;
    struct map waiting; /* The set of names that start-up scripts have started. */
    struct list errands;
};

static bool is_server(const struct object *service)
{
    return object_number(service, ATTR_SERVTYPE) == MQSVC_TYPE_SERVER;
}

static struct errand *find_server(const struct services *services, const char *name)
{
    LIST_EACH (errand, &services->errands, struct errand, node)
        if (errand->is_server && text_equal(errand->service, name))
            return errand;
    return NULL;
}

static void start_or_log(struct services *services, const struct object *service)
{
    struct fault fault;
    if (service != NULL && service_start(services, service, &fault) != QM_OK)
        log_error(service->name, "%s", fault.text);
}

static void on_ended(struct child *child, int wait_status)
{
    struct errand *errand = QM_OWNER(child, struct errand, child);
    struct services *services = errand->services;
    struct program_run run = {0};
    program_run_end(&run, wait_status);
    bool is_amiss = program_run_has_failed(&run) && !errand->status.is_stopping;
    log_event(is_amiss ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, errand->service, "its %s %s",
              attributes[errand->command].name, program_run_words(&run).text);
    list_remove(&errand->node);
    if (errand->starts_again && !services->has_ended)
        start_or_log(services, catalog_find(services->qmgr, FAMILY_SERVICE, errand->service));
    free(errand);
}

static char *stream_path(const struct object *service, enum attribute_id stream,
                         const struct inserts *inserts)
{
    const char *path = object_text(service, stream);
    return command_line_expand(path[0] == '\0' ? "/dev/null" : path, inserts);
}

static qm_status spawn_command(const struct object *service, enum attribute_id command,
                               const struct inserts *inserts, pid_t *process, struct fault *fault)
{
    struct command_line line = {0};
    char *output = stream_path(service, ATTR_STDOUT, inserts);
    char *error = stream_path(service, ATTR_STDERR, inserts);
    const char *arguments =
        object_text(service, command == ATTR_STARTCMD ? ATTR_STARTARG : ATTR_STOPARG);
    qm_status status =
        command_line_build(&line, object_text(service, command), arguments, inserts, fault);
    if (status == QM_OK)
        status =
            spawn_program(&(struct spawn_plan){line.words.items, output, error}, process, fault);
    command_line_free(&line);
    free(output);
    free(error);
    return status == QM_OK ? QM_OK : QM_INVALID;
}

static qm_status run_command(struct services *services, const struct object *service,
                             enum attribute_id command, pid_t server, struct fault *fault)
{
    pid_t process = 0;
    qm_status status = spawn_command(
        service, command, &(struct inserts){services->qmgr->name, server}, &process, fault);
    if (status != QM_OK)
        return status;
    struct errand *errand = NEW(struct errand);
    *errand = (struct errand){.services = services,
                              .command = command,
                              .is_server = command == ATTR_STARTCMD && is_server(service),
                              .status = {process, clock_wall_ms(), false}};
    TEXT_COPY(errand->service, service->name);
    list_append(&services->errands, &errand->node);
    child_watch(&errand->child, services->qmgr->loop, process, on_ended);
    log_info(service->name, "started its %s as process %d", attributes[command].name, (int)process);
    return QM_OK;
}

qm_status service_start(struct services *services, const struct object *service,
                        struct fault *fault)
{
    struct errand *server = find_server(services, service->name);
    struct span name = span_of_text(service->name);
    if (server != NULL && !server->status.is_stopping)
        return fault_set(fault, QM_IN_USE, "service %s is already running", service->name);
    if (object_text(service, ATTR_STARTCMD)[0] == '\0')
        return fault_set(fault, QM_INVALID, "service %s has no STARTCMD", service->name);
    if (server != NULL)
        server->starts_again = true;
    else if (services->has_begun)
        return run_command(services, service, ATTR_STARTCMD, 0, fault);
    else if (map_get(&services->waiting, name) == NULL)
        map_add(&services->waiting, name, services);
    return QM_OK;
}

qm_status service_stop(struct services *services, const struct object *service, struct fault *fault)
{
    if (!services->has_begun) {
        map_remove(&services->waiting, span_of_text(service->name));
        return QM_OK;
    }
    struct errand *server = find_server(services, service->name);
    bool has_command = object_text(service, ATTR_STOPCMD)[0] != '\0';
    if (server == NULL && is_server(service))
        return fault_set(fault, QM_IN_USE, "service %s is not running", service->name);
    if (server == NULL && !has_command)
        return fault_set(fault, QM_NOT_FOUND, "service %s has no STOPCMD", service->name);
    if (server == NULL)
        return run_command(services, service, ATTR_STOPCMD, 0, fault);
    qm_status status = QM_OK;
    if (has_command)
        status = run_command(services, service, ATTR_STOPCMD, server->status.process, fault);
    else
        kill(server->status.process, SIGTERM);
    server->status.is_stopping |= status == QM_OK;
    server->starts_again = false;
    return status;
}

const struct service_status *service_status(const struct services *services, const char *name)
{
    const struct errand *server = find_server(services, name);
    return server == NULL ? NULL : &server->status;
}

struct services *services_new(struct qmgr *qmgr)
{
    struct services *services = NEW(struct services);
    services->qmgr = qmgr;
    return services;
}

/* The template may have been given a CONTROL, for new services to take after. */
static MQLONG control_of(const struct object *service)
{
    bool is_template = text_equal(service->name, kind_defs[KIND_SERVICE].template_name);
    return is_template ? MQSVC_CONTROL_MANUAL : object_number(service, ATTR_CONTROL);
}

void services_begin(struct services *services)
{
    services->has_begun = true;
    struct object_list all = catalog_list(services->qmgr, FAMILY_SERVICE, "*");
    for (size_t i = 0; i < all.count; i++)
        if (control_of(all.items[i]) != MQSVC_CONTROL_MANUAL ||
            map_get(&services->waiting, span_of_text(all.items[i]->name)) != NULL)
            start_or_log(services, all.items[i]);
    free(all.items);
}

void services_end(struct services *services)
{
    services->has_ended = true;
    struct object_list all = catalog_list(services->qmgr, FAMILY_SERVICE, "*");
    for (size_t i = 0; i < all.count; i++) {
        struct fault fault;
        if (control_of(all.items[i]) == MQSVC_CONTROL_Q_MGR &&
            service_stop(services, all.items[i], &fault) == QM_INVALID)
            log_error(all.items[i]->name, "%s", fault.text);
    }
    free(all.items);
}

void services_free(struct services *services)
{
    for (struct errand *errand;
         (errand = LIST_POP(&services->errands, struct errand, node)) != NULL; free(errand))
        child_abandon(&errand->child);
    map_free(&services->waiting);
    free(services);
}
