#include "admin/status.h"

#include "base/text.h"
#include "base/version.h"
#include "mta/channel.h"
#include "mta/listener.h"
#include "qmgr/object/catalog.h"
#include "qmgr/queue/pager.h"
#include "qmgr/queue/queue.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/space.h"

#include <stdlib.h>
#include <unistd.h>

/* The SYSTEM queues are of interest only when they are in use. */
static void add_queue(const struct admin *admin, const struct object *object, json_t *list)
{
    (void)admin;
    const struct queue *queue = object->queue;
    if (queue == NULL || (text_starts_with(object->name, "SYSTEM.") && queue->depth == 0 &&
                          object->open_handles == 0))
        return;
    json_array_append_new(list, json_pack("{ss sI si sI sI sI}", "name", object->name, "depth",
                                          (json_int_t)queue->depth, "max_depth",
                                          object_number(object, ATTR_MAXDEPTH), "uncommitted",
                                          (json_int_t)queue->uncommitted, "readers",
                                          (json_int_t)queue->input_handles, "writers",
                                          (json_int_t)queue->output_handles));
}

static void add_instance(void *list, const struct channel_status *status)
{
    json_array_append_new(
        list, json_pack("{ss ss ss ss so sI sI so}", "name", status->definition->name, "type",
                        kind_defs[status->definition->kind].word, "state",
                        channel_state_name(status->state), "partner", status->partner, "address",
                        json_text(status->address), "messages", (json_int_t)status->messages,
                        "batches_in_doubt", (json_int_t)status->batches_in_doubt, "last_error",
                        json_text(status->last_error)));
}

static void add_channel(const struct admin *admin, const struct object *channel, json_t *list)
{
    if (channel_each_status(admin->mta, channel, add_instance, list) == 0 &&
        !text_starts_with(channel->name, "SYSTEM."))
        add_instance(list, &(struct channel_status){.definition = channel,
                                                    .state = CHANNEL_INACTIVE,
                                                    .partner = "",
                                                    .address = "",
                                                    .last_error = ""});
}

static void add_listener(const struct admin *admin, const struct object *listener, json_t *list)
{
    const char *address = listener_address(admin->mta, listener->name);
    if (address != NULL || !text_starts_with(listener->name, "SYSTEM."))
        json_array_append_new(list, json_pack("{ss ss so}", "name", listener->name, "state",
                                              address == NULL ? "STOPPED" : "RUNNING", "address",
                                              json_text(address == NULL ? "" : address)));
}

static json_t *list_family(const struct admin *admin, enum family family,
                           void (*add)(const struct admin *, const struct object *, json_t *))
{
    json_t *list = json_array();
    struct object_list objects = catalog_list(admin->qmgr, family, "*");
    for (size_t i = 0; i < objects.count; i++)
        add(admin, objects.items[i], list);
    free(objects.items);
    return list;
}

static json_t *describe_disk(struct space *space)
{
    struct space_report report = space_report(space);
    space_review(space);
    return json_pack("{sI sI so}", "free_bytes", (json_int_t)report.free_bytes, "reserve_bytes",
                     (json_int_t)report.reserve_bytes, "shortage", json_text(report.shortage));
}

json_t *status_summarise(const struct qmgr *qmgr)
{
    const struct journal_progress *progress = appender_progress(qmgr->appender);
    json_t *journal = json_pack("{sI sI sI}", "appended", (json_int_t)progress->appended_index,
                                "committed", (json_int_t)progress->committed_index, "checkpointed",
                                (json_int_t)checkpoint_index(qmgr));
    json_t *memory =
        json_pack("{sI sI sI sI}", "used_bytes", (json_int_t)pager_resident_bytes(qmgr->pager),
                  "filter_bytes", (json_int_t)pager_filter_bytes(qmgr->pager), "runs_read",
                  (json_int_t)pager_runs_read(qmgr->pager), "budget_bytes",
                  (json_int_t)qmgr->settings.memory_bytes);
    return json_pack("{ss ss si so so so}", "name", qmgr->name, "version", FERRY_VERSION, "process",
                     (int)getpid(), "memory", memory, "disk", describe_disk(qmgr->space), "journal",
                     journal);
}

void status_write_json(const struct admin *admin, struct writer *out)
{
    json_t *status = status_summarise(admin->qmgr);
    json_object_set_new(status, "connections", json_count(server_connection_count(admin->server)));
    json_object_set_new(status, "queues", list_family(admin, FAMILY_QUEUE, add_queue));
    json_object_set_new(status, "channels", list_family(admin, FAMILY_CHANNEL, add_channel));
    json_object_set_new(status, "listeners", list_family(admin, FAMILY_LISTENER, add_listener));
    json_write(status, JSON_INDENT(2), out);
}
