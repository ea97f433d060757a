#include "admin/watch/top.h"

#include "admin/status.h"
#include "admin/watch/channel_list.h"
#include "admin/watch/queue_list.h"
#include "qmgr/client/authority.h"

#include <stdlib.h>

#define MAX_REQUEST_BYTES KIB

struct glance {
    struct admin *admin;
    struct client *client;
    struct queue_list *list;
};

static void end_glance(void *context, const struct client *client)
{
    (void)client;
    struct glance *glance = context;
    glance->client->on_close = NULL;
    queue_list_free(glance->list);
    free(glance);
}

static void on_listed(void *context, json_t *queues)
{
    struct glance *glance = context;
    struct admin *admin = glance->admin;
    uint64_t connection_id = glance->client->origin.connection_id;
    json_t *all = status_summarise(admin->qmgr);
    json_t *channels =
        channel_list(admin, glance->client, &(struct paging){.limit = MAX_PAGE_ROWS});
    json_object_set_new(all, "connections", json_count(server_connection_count(admin->server)));
    json_object_update_new(all, queues);
    json_object_set(all, "channels", json_object_get(channels, "channels"));
    json_object_del(all, "offset");
    json_decref(channels);
    end_glance(glance, NULL);
    struct writer answer = {0};
    json_write(all, JSON_COMPACT, &answer);
    server_answer(admin->server, connection_id, OUTCOME_DONE, &answer);
    writer_free(&answer);
}

int32_t top_serve(void *admin, struct client *client, struct span request, struct writer *answer)
{
    if (client->on_close != NULL || request.length > MAX_REQUEST_BYTES) {
        write_format(answer, "the connection is busy, or the request is too long");
        return OUTCOME_FAILED;
    }
    if (authority_check(client, OBJTYPE_QMGR, "", RIGHT_DSP) != MQRC_NONE) {
        write_format(answer, "%s (2035 MQRC_NOT_AUTHORIZED)", client_cause(client));
        return OUTCOME_FAILED;
    }
    struct glance *glance = NEW(struct glance);
    *glance = (struct glance){admin, client, NULL};
    struct fault fault;
    json_t *parameters = json_loadb((const char *)request.bytes, request.length, 0, NULL);
    qm_status status =
        queue_list_start(client, parameters, on_listed, glance, &glance->list, &fault);
    json_decref(parameters);
    if (status != QM_OK) {
        free(glance);
        write_format(answer, "%s", fault.text);
        return OUTCOME_BAD_SYNTAX;
    }
    client->on_close = end_glance;
    client->on_close_context = glance;
    return OUTCOME_LATER;
}
