#include "admin/trials.h"

#include "mta/trial/trial.h"

#include <stdlib.h>

struct asker {
    struct admin *admin;
    uint64_t connection_id;
};

static void on_finished(void *context, const struct trial_result *result, const char *cause)
{
    struct asker *asker = context;
    struct writer answer = {0};
    if (result != NULL)
        trial_result_encode(result, &answer);
    else
        write_format(&answer, "%s", cause);
    if (asker->admin->server != NULL)
        server_answer(asker->admin->server, asker->connection_id,
                      result != NULL ? OUTCOME_DONE : OUTCOME_FAILED, &answer);
    writer_free(&answer);
    free(asker);
}

int32_t trials_serve(void *context, struct client *client, struct span request,
                     struct writer *answer)
{
    struct asker *asker = NEW(struct asker);
    *asker = (struct asker){context, client->origin.connection_id};
    struct trial_plan plan;
    struct fault fault;
    if (trial_plan_decode(request, &plan, &fault) == QM_OK &&
        trial_start(asker->admin->mta, &plan, on_finished, asker, &fault) == QM_OK)
        return OUTCOME_LATER;
    free(asker);
    write_format(answer, "%s", fault.text);
    return OUTCOME_FAILED;
}
