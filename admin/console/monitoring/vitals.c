#include "admin/console/monitoring/vitals.h"

#include "admin/console/monitoring/exposition.h"
#include "admin/status.h"
#include "admin/watch/channel_list.h"
#include "base/text.h"
#include "base/version.h"
#include "qmgr/object/catalog.h"

#include <sys/resource.h>

#define METRIC(...) (&(const struct metric){.name = __VA_ARGS__})

/* A number from the JSON of a status or a listing. With `word`, it is whether the member is that
 * text, or after a ! whether it is not. */
struct reading_of_json {
    struct metric metric;
    const char *key, *word;
};

static uint64_t value_of(const struct reading_of_json *reading, const json_t *object)
{
    if (reading->word == NULL)
        return (uint64_t)json_number_at(object, reading->key);
    bool is_negated = reading->word[0] == '!';
    return text_equal(json_text_at(object, reading->key), reading->word + is_negated) != is_negated;
}

#define NUMBER(name, help, key)        \
    {                                  \
        {name, help, false}, key, NULL \
    }
#define WHETHER(name, help, key, word) \
    {                                  \
        {name, help, false}, key, word \
    }

static const struct {
    const char *part;
    struct reading_of_json reading;
} resources[] = {
    {"memory", NUMBER("memory_used_bytes", "Memory that messages hold.", "used_bytes")},
    {"memory", NUMBER("memory_budget_bytes", "The memory setting.", "budget_bytes")},
    {"memory", NUMBER("runs_read_total", "Reads of paged-out runs of messages.", "runs_read")},
    {"disk", NUMBER("disk_free_bytes", "Free space at the last look.", "free_bytes")},
    {"disk", WHETHER("disk_short", "1 while puts are refused for want of space.", "shortage", "!")},
    {"journal", NUMBER("journal_appended_index", "The last journal entry made.", "appended")},
    {"journal", NUMBER("journal_committed_index", "The last that is safe.", "committed")},
    {"journal", NUMBER("journal_checkpointed_index", "The last in the store.", "checkpointed")},
};

static const struct reading_of_json channel_readings[] = {
    WHETHER("channel_running", "1 while the channel is running.", "state", "RUNNING"),
    WHETHER("channel_troubled", "1 while it has a last error, or is paused.", "last_error", "!"),
    NUMBER("channel_instances", "Its connections, made or being made.", "instances"),
    NUMBER("channel_messages", "Messages that its present instances carried.", "messages"),
    NUMBER("channel_batches_in_doubt", "Batches that are not confirmed.", "batches_in_doubt"),
};

static const struct reading_of_json member_readings[] = {
    WHETHER("replica_member_reachable", "1 if this member hears that one.", "role", "!unreachable"),
    NUMBER("replica_member_lag_entries", "Committed entries that it has not applied.", "lag"),
};

static void expose_rows(const struct reading_of_json *reading, const char *label,
                        const json_t *rows, struct writer *out)
{
    expose_heading(&reading->metric, out);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        expose_sample(&reading->metric, LABELS(label, json_text_at(row, "name")),
                      value_of(reading, row), out);
    }
}

static void expose_process(const struct console *console, struct writer *out)
{
    const struct qmgr *qmgr = console->qmgr;
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    int64_t busy_ms = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
                      (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
    expose(METRIC("info", "Names the queue manager and ferry's version."),
           LABELS("qmgr", qmgr->name, "version", FERRY_VERSION), 1, out);
    expose(METRIC("active", "1 if this process serves programs, and 0 on a standby."), NULL,
           console->admin != NULL, out);
    expose(METRIC("cpu_seconds_total", "Processor time of the daemon.", true), NULL,
           (uint64_t)busy_ms, out);
    json_t *status = status_summarise(qmgr);
    for (size_t i = 0; i < QM_COUNT(resources); i++)
        expose(&resources[i].reading.metric, NULL,
               value_of(&resources[i].reading, json_object_get(status, resources[i].part)), out);
    json_decref(status);
}

static void expose_group(const json_t *group, struct writer *out)
{
    expose(METRIC("replica_info", "Names this member and its role."),
           LABELS("member", json_text_at(group, "node"), "role", json_text_at(group, "role")), 1,
           out);
    expose(METRIC("replica_has_active", "1 if this member knows of an active one."), NULL,
           json_text_at(group, "active")[0] != '\0', out);
    expose(METRIC("replica_term", "Rises with each election."), NULL,
           (uint64_t)json_number_at(group, "term"), out);
    for (size_t i = 0; i < QM_COUNT(member_readings); i++)
        expose_rows(&member_readings[i], "member", json_object_get(group, "members"), out);
}

static void expose_channels(const struct admin *admin, const struct client *viewer,
                            struct writer *out)
{
    const struct metric *info = METRIC("channel_info", "Names the channel's type and state.");
    json_t *list = channel_list(admin, viewer, &(struct paging){.limit = SIZE_MAX});
    const json_t *rows = json_object_get(list, "channels");
    expose_heading(info, out);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        expose_sample(info,
                      LABELS("channel", json_text_at(row, "name"), "type",
                             json_text_at(row, "type"), "state", json_text_at(row, "state")),
                      1, out);
    }
    for (size_t i = 0; i < QM_COUNT(channel_readings); i++)
        expose_rows(&channel_readings[i], "channel", rows, out);
    json_decref(list);
}

static void expose_service(const struct admin *admin, struct writer *out)
{
    const struct qmgr *qmgr = admin->qmgr;
    const struct object *dead =
        catalog_find(qmgr, FAMILY_QUEUE, object_text(catalog_qmgr(qmgr), ATTR_DEADQ));
    const X509 *certificate = credentials_identity(admin->mta->credentials)->certificate;
    expose(METRIC("start_time_seconds", "When it became active.", true), NULL,
           (uint64_t)qmgr->started_ms, out);
    expose(METRIC("certificate_end_time_seconds", "When its certificate expires.", true), NULL,
           (uint64_t)certificate_end_ms(certificate), out);
    expose(METRIC("connections", "Programs that are connected through the MQI."), NULL,
           server_connection_count(admin->server), out);
    expose(METRIC("queues", "Queues of every type."), NULL, catalog_count(qmgr, FAMILY_QUEUE), out);
    if (dead != NULL && dead->queue != NULL)
        expose(METRIC("dead_letters", "Messages on the queue that DEADQ names."), NULL,
               dead->queue->depth, out);
}

void vitals_expose(const struct console *console, const struct client *viewer, struct writer *out)
{
    json_t *group = console_describe_group(console);
    expose_process(console, out);
    if (group != NULL)
        expose_group(group, out);
    json_decref(group);
    if (console->admin == NULL)
        return;
    expose_service(console->admin, out);
    expose_channels(console->admin, viewer, out);
}
