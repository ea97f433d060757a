#include "qmgr/exchange/queue/declaration.h"

#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/client/authority.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/object/catalog.h"

#include <stdio.h>
#include <stdlib.h>

enum { SLICE_REMOVALS = 16384 };

void declaration_make_name(const char *prefix, char name[NAME_BYTES])
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    uint8_t suffix[22];
    random_fill(suffix, sizeof suffix);
    for (size_t i = 0; i < sizeof suffix; i++)
        suffix[i] = (uint8_t)digits[suffix[i] % (sizeof digits - 1)];
    snprintf(name, NAME_BYTES, "%s%.*s", prefix, (int)sizeof suffix, (const char *)suffix);
}

/* For an alias, that of the queue which it stands for. NULL unless that is a local one. */
static struct queue *queue_behind(const struct qmgr *qmgr, const struct object *object)
{
    if (object->kind == KIND_QALIAS)
        object = catalog_find(qmgr, FAMILY_QUEUE, object_text(object, ATTR_TARGET));
    return object == NULL ? NULL : object->queue;
}

static MQLONG find(struct session *session, const char *name, struct object **out)
{
    struct client *client = session->client;
    char short_name[NAME_BYTES];
    long_name_shorten(span_of_text(name), short_name);
    *out = catalog_find(client->qmgr, FAMILY_QUEUE, short_name);
    if (*out == NULL)
        return client_refuse(client, REFUSED_NOT_FOUND, "no queue '%s' in vhost '/'", name);
    if ((*out)->kind == KIND_QMODEL)
        return client_refuse(client, REFUSED_PRECONDITION, "'%s' is a model queue", name);
    struct queue *queue = queue_behind(client->qmgr, *out);
    if (queue == NULL)
        return MQRC_NONE;
    if (object_number(queue->object, ATTR_AMQPLIFE) == AMQP_LIFE_EXCLUSIVE &&
        warden_of(queue)->owner != session)
        return client_refuse(client, REFUSED_LOCKED,
                             "cannot obtain exclusive access to locked queue '%s' in vhost '/'",
                             name);
    if (queue->warden != NULL)
        warden_tend(queue->warden);
    return MQRC_NONE;
}

static MQLONG find_with_right(struct session *session, const char *name, unsigned right,
                              struct object **out)
{
    MQLONG reason = find(session, name, out);
    return reason == MQRC_NONE ? authority_check(session->client, OBJTYPE_QUEUE, name, right)
                               : reason;
}

static MQLONG life_of(const struct declaration *declaration)
{
    if (declaration->is_exclusive)
        return AMQP_LIFE_EXCLUSIVE;
    return declaration->is_durable ? AMQP_LIFE_DURABLE : AMQP_LIFE_TRANSIENT;
}

/* A queue that an administrator defined counts as durable. */
static const char *difference(const struct object *object, const struct declaration *declaration,
                              const struct queue_terms *wanted)
{
    MQLONG life = object_number(object, ATTR_AMQPLIFE);
    if (life_of(declaration) != (life == AMQP_LIFE_NONE ? AMQP_LIFE_DURABLE : life))
        return "durable";
    if (declaration->is_auto_delete != object_number(object, ATTR_AUTODEL))
        return "auto_delete";
    if (life == AMQP_LIFE_NONE && json_object_size(wanted->arguments) == 0)
        return NULL;
    return queue_terms_difference(wanted, object->queue == NULL ? &(struct queue_terms){0}
                                                                : &warden_of(object->queue)->terms);
}

static MQLONG compare(struct client *client, const struct object *object,
                      const struct declaration *declaration, const struct queue_terms *wanted)
{
    if (declaration->is_exclusive != (object_number(object, ATTR_AMQPLIFE) == AMQP_LIFE_EXCLUSIVE))
        return client_refuse(client, REFUSED_LOCKED,
                             "cannot obtain exclusive access to locked queue '%s' in vhost '/': "
                             "exclusive is not as it was first declared",
                             declaration->name);
    const char *differing = difference(object, declaration, wanted);
    if (differing == NULL)
        return MQRC_NONE;
    return client_refuse(client, REFUSED_PRECONDITION,
                         "inequivalent arg '%s' for queue '%s' in vhost '/'", differing,
                         declaration->name);
}

static MQLONG check_creation(struct client *client, const struct declaration *declaration,
                             const struct queue_terms *terms)
{
    const struct qmgr *qmgr = client->qmgr;
    const char *name = declaration->name, *onward = terms->dead_letter_exchange;
    if ((text_starts_with(name, "amq.") && !declaration->is_server_named) || name_is_alias(name) ||
        text_starts_with(name, "SYSTEM."))
        return client_refuse(client, REFUSED_ACCESS, "queue name '%s' contains a reserved prefix",
                             name);
    MQLONG reason = authority_check(client, OBJTYPE_QUEUE, name, RIGHT_CRT);
    if (reason == MQRC_NONE && onward != NULL && onward[0] != '\0')
        reason = authority_check(client, OBJTYPE_EXCHANGE, onward, RIGHT_PUB);
    if (reason == MQRC_NONE && catalog_count(qmgr, FAMILY_QUEUE) >= qmgr->settings.max_queues)
        return client_refuse(client, REFUSED_PRECONDITION,
                             "%s has reached max_queues, which is %zu", qmgr->name,
                             qmgr->settings.max_queues);
    return reason;
}

static struct object *create(struct session *session, const struct declaration *declaration,
                             const struct queue_terms *terms)
{
    const struct principal *principal = &session->client->principal;
    struct object *draft = object_new(KIND_QLOCAL, "");
    char *arguments = arguments_text(terms->arguments);
    long_name_shorten(span_of_text(declaration->name), draft->name);
    draft->creator = principal->is_administrator ? NULL : memory_text(principal->name);
    if (!text_equal(draft->name, declaration->name))
        object_set_text(draft, ATTR_AMQPNAME, declaration->name);
    object_set_text(draft, ATTR_AMQPARGS, arguments);
    object_set_number(draft, ATTR_AMQPLIFE, life_of(declaration));
    object_set_number(draft, ATTR_AUTODEL, declaration->is_auto_delete);
    object_set_number(draft, ATTR_MAXDEPTH, attributes[ATTR_MAXDEPTH].maximum);
    object_set_number(draft, ATTR_MAXMSGL, attributes[ATTR_MAXMSGL].maximum);
    object_set_number(draft, ATTR_PROPCTL, MQPROP_NONE);
    object_set_number(draft, ATTR_MSGDLVSQ, terms->max_priority < 0 ? MQMDS_FIFO : MQMDS_PRIORITY);
    free(arguments);
    struct object *object = catalog_save(session->client->qmgr, draft);
    warden_give(object->queue, declaration->is_exclusive ? session : NULL);
    return object;
}

static MQLONG find_or_create(struct session *session, const struct declaration *declaration,
                             struct object **out)
{
    struct client *client = session->client;
    MQLONG reason = find_with_right(session, declaration->name, RIGHT_INQ, out);
    if (declaration->is_passive || (reason != MQRC_NONE && reason != REFUSED_NOT_FOUND))
        return reason;
    struct queue_terms terms;
    struct fault fault;
    if (queue_terms_read(declaration->arguments, &terms, &fault) != QM_OK)
        reason = client_refuse(client, REFUSED_PRECONDITION, "%s, for queue '%s'", fault.text,
                               declaration->name);
    else if (*out != NULL)
        reason = compare(client, *out, declaration, &terms);
    else if ((reason = check_creation(client, declaration, &terms)) == MQRC_NONE)
        *out = create(session, declaration, &terms);
    queue_terms_free(&terms);
    return reason;
}

MQLONG declaration_apply(struct session *session, const struct declaration *declaration,
                         struct queue_counts *out)
{
    struct object *object = NULL;
    MQLONG reason = find_or_create(session, declaration, &object);
    struct queue *queue = reason == MQRC_NONE ? queue_behind(session->client->qmgr, object) : NULL;
    *out = queue == NULL ? (struct queue_counts){0}
                         : (struct queue_counts){queue->available, queue->input_handles};
    if (queue != NULL && queue->warden != NULL)
        warden_touch(queue->warden);
    return reason;
}

MQLONG declaration_delete(struct session *session, const char *name, bool if_unused, bool if_empty,
                          size_t *messages)
{
    struct object *object = NULL;
    MQLONG reason = find_with_right(session, name, RIGHT_DLT, &object);
    *messages = 0;
    if (reason != MQRC_NONE)
        return reason == REFUSED_NOT_FOUND ? MQRC_NONE : reason;
    struct queue *queue = object->queue;
    const char *obstacle = NULL;
    if (object_number(object, ATTR_AMQPLIFE) == AMQP_LIFE_NONE)
        obstacle = "was defined in MQSC, and only MQSC can delete it";
    else if (if_unused && queue->input_handles > 0)
        obstacle = "in use";
    else if (if_empty && queue->available > 0)
        obstacle = "not empty";
    else if (queue->uncommitted > 0)
        obstacle = "has an MQI program's uncommitted messages";
    if (obstacle != NULL)
        return client_refuse(session->client, REFUSED_PRECONDITION, "queue '%s' in vhost '/' %s",
                             name, obstacle);
    *messages = queue->available;
    warden_doom(warden_of(queue));
    return MQRC_NONE;
}

MQLONG declaration_purge(struct session *session, const char *name, struct purge *purge)
{
    struct client *client = session->client;
    struct object *object = NULL;
    MQLONG reason = find_with_right(session, name, RIGHT_CLR, &object);
    if (reason != MQRC_NONE)
        return reason;
    struct queue *queue = object->queue;
    if (queue == NULL)
        return client_refuse(client, REFUSED_PRECONDITION, "'%s' is not a local queue", name);
    purge->left = purge->removed == 0 ? queue->available : QM_MIN(purge->left, queue->available);
    size_t goal = purge->removed + QM_MIN(purge->left, SLICE_REMOVALS);
    for (unsigned priority = 0; priority < LANE_COUNT; priority++) {
        struct place place;
        for (uint64_t from = 0; queue->lanes[priority] != NULL && purge->removed < goal &&
                                lane_next_available(queue->lanes[priority], from, &place);
             from = place_number(place), purge->removed++, purge->left--)
            unit_get(client->syncpoint, place);
    }
    return MQRC_NONE;
}

MQLONG declaration_check_bindable(struct session *session, const char *name)
{
    struct object *object = NULL;
    struct handle *handle = NULL;
    MQLONG reason = find(session, name, &object);
    if (reason == MQRC_NONE)
        reason = session_open(session, span_of_text(name), MQOO_OUTPUT, &handle);
    if (reason == MQRC_NONE)
        handle_free(handle);
    return reason;
}

MQLONG declaration_open_input(struct session *session, const char *name, MQLONG options,
                              struct handle **out)
{
    struct object *object = NULL;
    MQLONG reason = find(session, name, &object);
    if (reason != MQRC_NONE)
        return reason;
    reason = session_open(session, span_of_text(name), options, out);
    if (reason == MQRC_OBJECT_IN_USE)
        return client_refuse(session->client, REFUSED_ACCESS,
                             "queue '%s' in vhost '/' in exclusive use", name);
    if (reason == MQRC_NONE && (*out)->queue->warden != NULL)
        warden_touch((*out)->queue->warden);
    return reason;
}

const char *declaration_objection(const struct object *draft)
{
    static struct fault fault;
    if (draft->kind != KIND_QLOCAL)
        return NULL;
    struct span name = span_of_text(queue_long_name(draft));
    char short_name[NAME_BYTES];
    long_name_shorten(name, short_name);
    if (!long_name_is_valid(name))
        return "AMQPNAME must be printable UTF-8";
    if (!text_equal(short_name, draft->name)) {
        fault_set(&fault, QM_INVALID, "the queue with that AMQPNAME must be named '%s'",
                  short_name);
        return fault.text;
    }
    struct queue_terms terms;
    qm_status status = queue_terms_parse(object_text(draft, ATTR_AMQPARGS), &terms, &fault);
    queue_terms_free(&terms);
    if (status == QM_OK)
        return NULL;
    fault_prefix(&fault, "AMQPARGS");
    return fault.text;
}
