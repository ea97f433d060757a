/* Queues: the list, one queue, and why its messages are not moving. */
#include "admin/console/api/commands.h"
#include "admin/console/api/handlers.h"
#include "admin/watch/queue_list.h"
#include "admin/why/why.h"
#include "qmgr/client/authority.h"
#include "qmgr/object/catalog.h"

static void on_listed(void *request, json_t *answer)
{
    web_answer(request, answer);
}

static void free_list(void *list)
{
    queue_list_free(list);
}

void api_queues(struct web_request *request)
{
    struct queue_list *list = NULL;
    struct fault fault;
    if (queue_list_start(request->client, request->parameters, on_listed, request, &list, &fault) !=
        QM_OK)
        web_refuse(request, STATUS_BAD_REQUEST, "%s", fault.text);
    request->work = list;
    request->free_work = free_list;
}

void api_queue(struct web_request *request)
{
    const char *name = web_name(request, "queue");
    json_t *shown = name == NULL ? NULL : command_run_for(request, "DISPLAY QUEUE", name);
    if (shown == NULL)
        return;
    json_t *queue = queue_list_describe(catalog_find(request->console->qmgr, FAMILY_QUEUE, name));
    json_object_set(queue, "attributes", json_array_get(json_object_get(shown, "objects"), 0));
    json_decref(shown);
    web_answer(request, queue);
}

void api_why(struct web_request *request)
{
    const char *name = web_name(request, "queue");
    if (name == NULL)
        return;
    if (authority_check_full(request->client, SERVICE_WHY) != MQRC_NONE) {
        web_refuse_reason(request, MQRC_NOT_AUTHORIZED);
        return;
    }
    struct writer text = {0};
    int32_t outcome =
        why_serve(request->console->admin, request->client, span_of_text(name), &text);
    web_answer(request, json_pack("{sb so}", "is_queue", outcome == OUTCOME_DONE, "text",
                                  json_lines(writer_text(&text))));
    writer_free(&text);
}
