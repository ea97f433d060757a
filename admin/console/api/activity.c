/* The queue manager at large: its status, replicas, clusters, channels and connections. */
#include "admin/cluster/overview.h"
#include "admin/console/api/handlers.h"
#include "admin/status.h"
#include "admin/watch/channel_list.h"
#include "cluster/survey.h"
#include "qmgr/client/authority.h"
#include "qmgr/object/catalog.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_NAMED_HANDLES = 8 };

void api_status(struct web_request *request)
{
    const struct console *console = request->console;
    const struct qmgr *qmgr = console->qmgr;
    const struct client *client = request->client;
    bool may_display = authority_allows(client, OBJTYPE_QMGR, "", RIGHT_DSP);
    json_t *status = may_display ? status_summarise(qmgr) : json_pack("{ss}", "name", qmgr->name);
    json_object_update_new(
        status,
        json_pack("{so sb sb sb sb sb so}", "user", json_text(client->proved_user),
                  "is_administrator", client->principal.is_administrator, "may_display",
                  may_display, "is_active", console->admin != NULL, "is_replicated",
                  console->group.replica != NULL, "is_clustered",
                  console->admin != NULL && cluster_is_in_any(console->admin->cluster),
                  "dead_letter_queue", json_text(object_text(catalog_qmgr(qmgr), ATTR_DEADQ))));
    web_answer(request, status);
}

void api_replicas(struct web_request *request)
{
    if (!web_may_display_qmgr(request))
        return;
    json_t *group = console_describe_group(request->console);
    request->is_prompt = true; /* It matters most when nothing can commit. */
    if (group == NULL)
        web_refuse(request, STATUS_NOT_FOUND, "%s has no replicas", request->console->qmgr->name);
    else
        web_answer(request, group);
}

static bool read_paging(struct web_request *request, struct paging *out)
{
    struct fault fault;
    if (paging_read(request->parameters, out, &fault) == QM_OK)
        return true;
    web_refuse(request, STATUS_BAD_REQUEST, "%s", fault.text);
    return false;
}

void api_channels(struct web_request *request)
{
    struct paging paging;
    if (read_paging(request, &paging))
        web_answer(request, channel_list(request->console->admin, request->client, &paging));
}

void api_cluster(struct web_request *request)
{
    struct paging paging;
    if (web_may_display_qmgr(request) && read_paging(request, &paging))
        web_answer(request, cluster_overview(request->console->admin, &paging));
}

static json_t *name_some_handles(const struct client *client)
{
    json_t *names = json_array();
    struct map_cursor cursor = {0};
    for (const struct handle *handle; json_array_size(names) < MAX_NAMED_HANDLES &&
                                      (handle = map_next(&client->handles, &cursor)) != NULL;)
        if (handle->path.count > 0)
            json_array_append_new(names, json_text(path_first(&handle->path)->name));
    return names;
}

static json_t *describe_connection(const struct client *client)
{
    char id[24];
    snprintf(id, sizeof id, "%016" PRIX64, client->origin.connection_id);
    return json_pack("{ss so so so so so si sb so so so}", "id", id, "application",
                     json_text(client->application), "user", json_text(client->principal.name),
                     "proved_user", json_text(client->proved_user), "channel",
                     json_text(client->channel), "address", json_text(client->address), "process",
                     client->process, "is_internal", client->evict == NULL, "uncommitted",
                     json_count(unit_message_count(client->syncpoint)), "handles",
                     json_count(client->handles.count), "objects", name_some_handles(client));
}

static bool is_wanted(const struct paging *paging, const struct client *client)
{
    return paging_admits(paging, client->application) ||
           paging_admits(paging, client->principal.name) ||
           paging_admits(paging, client->proved_user) || paging_admits(paging, client->channel) ||
           paging_admits(paging, client->address);
}

void api_connections(struct web_request *request)
{
    struct paging paging;
    if (!web_may_display_qmgr(request) || !read_paging(request, &paging))
        return;
    json_t *rows = json_array();
    size_t total = 0;
    LIST_EACH (client, &request->console->qmgr->clients, struct client, node)
        if (!web_client_is_a_requests(client) && is_wanted(&paging, client) &&
            paging_includes(&paging, total++))
            json_array_append_new(rows, describe_connection(client));
    web_answer(request, paging_answer(&paging, total, "connections", rows));
}
