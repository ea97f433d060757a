/* The programs that hold a queue's messages, or ought to be taking them. */
#include "admin/why/diagnosis.h"
#include "base/clock.h"
#include "qmgr/client/get/get.h"

enum { MOST_NAMED = 10, LATELY_MS = 5000 };

static bool examine_unit(struct diagnosis *diagnosis, const struct client *client)
{
    size_t puts = unit_count_on(client->syncpoint, diagnosis->queue, false);
    size_t gets = unit_count_on(client->syncpoint, diagnosis->queue, true);
    if (puts + gets == 0)
        return false;
    diagnosis_cause(diagnosis,
                    "%s has an open unit of work with %s and %s here. Nobody sees those messages "
                    "until it ends; stopping the connection backs it out.",
                    client_words(client).text, count_words(puts, "put").text,
                    count_words(gets, "get").text);
    diagnosis_stop(diagnosis, client);
    return true;
}

/* A channel's own units are its examination's business. */
void examine_units(struct diagnosis *diagnosis)
{
    size_t named = 0;
    LIST_EACH (client, &diagnosis->admin->qmgr->clients, struct client, node)
        if (diagnosis->queue->uncommitted > 0 && client->evict != NULL && named < MOST_NAMED)
            named += examine_unit(diagnosis, client);
}

static bool reads(const struct client *client, const struct queue *queue)
{
    struct map_cursor cursor = {0};
    for (const struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
        if (handle->queue == queue && (handle->options & OPEN_FOR_INPUT))
            return true;
    return false;
}

static bool waits_for_others(const struct client *client, const struct queue *queue)
{
    LIST_EACH (get, &queue->particular_gets, struct get, parked)
        if (get->handle->client == client)
            return true;
    return false;
}

static void examine_reader(struct diagnosis *diagnosis, const struct client *client)
{
    const struct queue *queue = diagnosis->queue;
    struct client_words who = client_words(client);
    if (waits_for_others(client, queue)) {
        diagnosis_cause(diagnosis,
                        "%s waits only for certain messages, by id, group or selector, and none "
                        "of these matches.",
                        who.text);
        diagnosis_shell(diagnosis, "ferry browse -m %s %s", queue->qmgr->name,
                        shell_word(queue->object->name).text);
    } else if (clock_wall_ms() - queue->last_get_ms < LATELY_MS) {
        diagnosis_cause(diagnosis, "%s has it open for input, and messages are being taken.",
                        who.text);
    } else {
        diagnosis_cause(diagnosis, "%s has it open for input, but is not getting.%s", who.text,
                        object_number(queue->object, ATTR_TRIGGER) &&
                                object_number(queue->object, ATTR_TRIGTYPE) != MQTT_EVERY
                            ? " No trigger is made meanwhile."
                            : "");
        diagnosis_stop(diagnosis, client);
    }
}

void examine_readers(struct diagnosis *diagnosis)
{
    const struct queue *queue = diagnosis->queue;
    bool is_transmission = object_number(queue->object, ATTR_USAGE) == MQUS_TRANSMISSION;
    if (queue->available == 0)
        return;
    if (queue->input_handles == 0 && !is_transmission) {
        diagnosis_cause(diagnosis, "No program has %s open for input.", queue->object->name);
        if (!diagnosis_expects_trigger(diagnosis))
            diagnosis_shell(diagnosis, "ferry get -m %s %s   # or start the program that reads it",
                            queue->qmgr->name, shell_word(queue->object->name).text);
    }
    size_t named = 0;
    LIST_EACH (client, &queue->qmgr->clients, struct client, node) {
        if (named == MOST_NAMED || (is_transmission && client->evict == NULL) ||
            !reads(client, queue))
            continue;
        examine_reader(diagnosis, client);
        named++;
    }
}
