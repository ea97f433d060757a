#include "admin/programs/programs.h"

#include "admin/programs/dispatcher.h"
#include "admin/programs/services.h"
#include "base/text.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

struct process_definition programs_read_process(const struct object *process)
{
    struct process_definition definition = {.type = object_number(process, ATTR_APPLTYPE)};
    TEXT_COPY(definition.program, object_text(process, ATTR_APPLICID));
    TEXT_COPY(definition.ending, object_text(process, ATTR_ENVRDATA));
    return definition;
}

/* Only for queues that exist, so that hand-made trigger messages cannot fill the memory. */
void programs_note_run(struct programs *programs, const struct program_run *run)
{
    struct span key = span_of_text(run->queue);
    free(map_remove(&programs->last_runs, key));
    if (catalog_find(programs->qmgr, FAMILY_QUEUE, run->queue) != NULL)
        map_add(&programs->last_runs, key, memory_copy(run, sizeof *run));
}

const struct program_run *programs_last_run(const struct programs *programs, const char *queue)
{
    return map_get(&programs->last_runs, span_of_text(queue));
}

static int32_t serve_run(void *programs, struct client *client, struct span request,
                         struct writer *answer)
{
    (void)client, (void)answer;
    struct program_run run;
    if (!program_run_decode(request, &run))
        return OUTCOME_BAD_SYNTAX;
    programs_note_run(programs, &run);
    return OUTCOME_DONE;
}

struct programs *programs_new(struct admin *admin, const struct trigger_settings *settings)
{
    struct programs *programs = NEW(struct programs);
    programs->qmgr = admin->qmgr;
    programs->settings = settings;
    programs->services = services_new(admin->qmgr);
    server_add_service(admin->server, SERVICE_RUN, serve_run, programs);
    return programs;
}

void programs_start(struct programs *programs)
{
    programs->dispatcher = dispatcher_start(programs);
    services_begin(programs->services);
}

void programs_configure(struct programs *programs, struct trigger_settings *settings)
{
    trigger_settings_free(&programs->reloaded);
    programs->reloaded = *settings;
    programs->settings = &programs->reloaded;
    *settings = trigger_default_settings();
    if (programs->dispatcher != NULL)
        dispatcher_review(programs->dispatcher);
}

void programs_stop(struct programs *programs)
{
    dispatcher_free(programs->dispatcher);
    programs->dispatcher = NULL;
    services_end(programs->services);
}

void programs_free(struct programs *programs)
{
    dispatcher_free(programs->dispatcher);
    services_free(programs->services);
    struct map_cursor cursor = {0};
    for (struct program_run *run; (run = map_next(&programs->last_runs, &cursor)) != NULL;)
        free(run);
    map_free(&programs->last_runs);
    trigger_settings_free(&programs->reloaded);
    free(programs);
}
