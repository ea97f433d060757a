#include "admin/console/api/commands.h"

#include "admin/console/api/handlers.h"
#include "admin/mqsc/execute.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static enum http_status status_of_failure(const char *text)
{
    static const struct {
        const char *message;
        enum http_status status;
    } statuses[] = {{"AMQ8135", STATUS_FORBIDDEN},
                    {"AMQ8147", STATUS_NOT_FOUND},
                    {"AMQ8227", STATUS_NOT_FOUND},
                    {"AMQ8461", STATUS_NOT_FOUND},
                    {"AMQ8405", STATUS_BAD_REQUEST}};
    for (size_t i = 0; i < QM_COUNT(statuses); i++)
        if (text_starts_with(text, statuses[i].message))
            return statuses[i].status;
    return STATUS_CONFLICT;
}

json_t *command_run_for(struct web_request *request, const char *verb, const char *name)
{
    enum outcome outcome;
    char *command = memory_format("%s('%s')", verb, name);
    json_t *answer = mqsc_execute_as_json(request->console->admin, request->client,
                                          span_of_text(command), &outcome);
    free(command);
    if (outcome == OUTCOME_DONE && answer != NULL)
        return answer;
    const char *text = json_text_at(answer, "text");
    web_refuse(request, status_of_failure(text), "%.*s", (int)strcspn(text, "\n"), text);
    json_decref(answer);
    return NULL;
}

static void act_on(struct web_request *request, const char *verb, const char *parameter)
{
    const char *name = web_name(request, parameter);
    json_t *answer = name == NULL ? NULL : command_run_for(request, verb, name);
    if (answer == NULL)
        return;
    json_object_del(answer, "objects");
    web_answer(request, answer);
}

void api_start_channel(struct web_request *request)
{
    act_on(request, "START CHANNEL", "channel");
}

void api_stop_channel(struct web_request *request)
{
    act_on(request, "STOP CHANNEL", "channel");
}

void api_stop_connection(struct web_request *request)
{
    act_on(request, "STOP CONN", "connection");
}
