#include "admin/mqsc/actions/programs.h"

#include "admin/mqsc/permission.h"
#include "admin/mqsc/show/showing.h"
#include "admin/programs/programs.h"
#include "admin/programs/services.h"
#include "mta/initiator.h"
#include "qmgr/client/trigger/triggering.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>
#include <string.h>

const char *const service_status_columns[] = {
    "CONTROL", "DESCR",  "PID",    "SERVTYPE", "STARTARG", "STARTCMD", "STARTDA",
    "STARTTI", "STATUS", "STDERR", "STDOUT",   "STOPARG",  "STOPCMD",  NULL};

static struct services *services_of(const struct execution *execution)
{
    return execution->admin->programs->services;
}

enum outcome run_start_service(struct execution *execution, const struct command *command)
{
    const struct object *service = command_object(execution, command);
    if (service == NULL)
        return report_not_found(execution, command);
    struct fault fault;
    qm_status status = service_start(services_of(execution), service, &fault);
    if (status == QM_OK || (status == QM_IN_USE && command_ignores_state(execution, command)))
        return report_done(execution, 8733, "request to start the service accepted");
    return report_failure(execution, status == QM_IN_USE ? 8737 : 8734, "%s", fault.text);
}

enum outcome run_stop_service(struct execution *execution, const struct command *command)
{
    const struct object *service = command_object(execution, command);
    if (service == NULL)
        return report_not_found(execution, command);
    struct fault fault;
    qm_status status = service_stop(services_of(execution), service, &fault);
    if (status == QM_OK || (status == QM_IN_USE && command_ignores_state(execution, command)))
        return report_done(execution, 8732, "request to stop the service accepted");
    return report_failure(execution, status == QM_IN_USE ? 8738 : 8734, "%s", fault.text);
}

static const char *control_word(const struct object *service)
{
    MQLONG control = object_number(service, ATTR_CONTROL);
    if (control == MQSVC_CONTROL_MANUAL)
        return "MANUAL";
    return control == MQSVC_CONTROL_Q_MGR ? "QMGR" : "STARTONLY";
}

static void show_service(struct showing *showing, const struct object *service,
                         const struct service_status *status)
{
    static const enum attribute_id texts[] = {ATTR_DESCR,  ATTR_STARTARG, ATTR_STARTCMD,
                                              ATTR_STDERR, ATTR_STDOUT,   ATTR_STOPARG,
                                              ATTR_STOPCMD};
    show_text(showing, "SERVICE", ITEM_HEADING, service->name);
    show_text(showing, "STATUS", ITEM_HEADING, status->is_stopping ? "STOPPING" : "RUNNING");
    show_count(showing, "PID", ITEM_USUAL, (uint64_t)status->process);
    show_text(showing, "CONTROL", ITEM_ON_REQUEST, control_word(service));
    show_text(showing, "SERVTYPE", ITEM_ON_REQUEST, "SERVER");
    show_moment(showing, "STARTDA", "STARTTI", status->started_ms);
    for (size_t i = 0; i < QM_COUNT(texts); i++)
        show_text(showing, attributes[texts[i]].name, ITEM_ON_REQUEST,
                  object_text(service, texts[i]));
    showing_next(showing);
}

enum outcome run_display_service_status(struct execution *execution, const struct command *command)
{
    struct command detailed = *command;
    if (command->shown.count == 0 && strchr(command->name, '*') == NULL)
        detailed.keywords[KEYWORD_ALL] = "";
    struct showing showing = {
        .execution = execution, .command = &detailed, .number = 8632, .title = "service status"};
    struct object_list all = execution_list(execution, FAMILY_SERVICE, command->name);
    for (size_t i = 0; i < all.count; i++) {
        const struct service_status *status =
            service_status(services_of(execution), all.items[i]->name);
        if (status != NULL)
            show_service(&showing, all.items[i], status);
    }
    free(all.items);
    return showing.count > 0 ? OUTCOME_DONE
                             : report_failure(execution, 8147, "no such service is running");
}

enum outcome check_service_unused(struct execution *execution, const struct object *object)
{
    if (object->kind != KIND_SERVICE || execution->rehearsal != NULL)
        return OUTCOME_DONE;
    const struct service_status *status = service_status(services_of(execution), object->name);
    if (status == NULL || status->is_stopping)
        return OUTCOME_DONE;
    return report_failure(execution, 8148, "service %s is running; stop it first", object->name);
}

enum outcome run_start_initiator(struct execution *execution, const struct command *command)
{
    const char *name = command_word(command, "INITQ");
    if (name == NULL || name[0] == '\0')
        name = CHANNEL_INITIATION_QUEUE;
    const struct object *queue = execution_find(execution, FAMILY_QUEUE, name);
    if (queue == NULL || queue->kind != KIND_QLOCAL)
        return report_failure(execution, 8147, "INITQ(%.48s) must name a local queue", name);
    initiator_add(execution->admin->mta->initiator, queue);
    return report_done(execution, 8024, "channel initiator started");
}
