#include "qmgr/client/authority.h"

#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/access/access.h"
#include "qmgr/access/users.h"
#include "qmgr/client/audit.h"
#include "qmgr/client/router.h"
#include "qmgr/exchange/queue/warden.h"
#include "qmgr/topic/topics.h"

#include <string.h>

#define PUTTING_OPTIONS                                                 \
    (MQOO_OUTPUT | MQOO_PASS_IDENTITY_CONTEXT | MQOO_PASS_ALL_CONTEXT | \
     MQOO_SET_IDENTITY_CONTEXT | MQOO_SET_ALL_CONTEXT)

enum object_type authority_type_of(enum family family)
{
    enum object_type type =
        family == FAMILY_COUNT ? OBJTYPE_COUNT : object_type_named(family_defs[family].word);
    return type == OBJTYPE_COUNT ? OBJTYPE_QMGR : type;
}

/* A monitor may be reading one of the supplied ones before any queue names it. */
static bool is_initiation_queue(const struct qmgr *qmgr, const char *name)
{
    return catalog_is_initiation_queue(qmgr, name) ||
           text_equal(name, "SYSTEM.DEFAULT.INITIATION.QUEUE") ||
           text_equal(name, "SYSTEM.CHANNEL.INITQ");
}

static const char *bar_to_partners(const struct qmgr *qmgr, const struct object *queue)
{
    if (queue == NULL || queue->kind == KIND_QREMOTE)
        return NULL;
    if (queue->kind == KIND_QMODEL)
        return "a partner may not put to a model queue";
    if (object_number(queue, ATTR_USAGE) == MQUS_TRANSMISSION)
        return "a partner may use only routes that a QREMOTE defines, and may not put straight to "
               "a transmission queue";
    if (text_starts_with(queue->name, "SYSTEM."))
        return "a partner may not put to a SYSTEM queue";
    return is_initiation_queue(qmgr, queue->name) ? "a partner may not put to an initiation queue"
                                                  : NULL;
}

struct ruling authority_rule(const struct qmgr *qmgr, const struct principal *principal,
                             enum object_type type, const char *name)
{
    struct user user;
    users_find(qmgr, principal->name, &user);
    struct question question = {.principal = principal,
                                .more_groups = user.groups,
                                .type = type,
                                .name = type == OBJTYPE_QMGR ? qmgr->name : name};
    if (type == OBJTYPE_QUEUE) {
        char short_name[NAME_BYTES];
        long_name_shorten(span_of_text(name), short_name);
        const struct object *queue = catalog_find(qmgr, FAMILY_QUEUE, short_name);
        question.name = queue == NULL ? name : queue_long_name(queue);
        question.is_creator =
            queue != NULL && queue->creator != NULL && text_equal(queue->creator, principal->name);
        question.is_initiation_queue = is_initiation_queue(qmgr, name);
        question.bar_to_partners = bar_to_partners(qmgr, queue);
    }
    return ruling_make(&qmgr->access->grants, &question);
}

static bool stands_for_qmgr(const struct object *object)
{
    return object->kind == KIND_QREMOTE && object_text(object, ATTR_RNAME)[0] == '\0';
}

/* A program is judged on the queue that it named, and a partner on the one that this comes to. */
static const struct object *subject_of(const struct qmgr *qmgr, const struct principal *principal,
                                       const struct path *path, unsigned wanted)
{
    const struct object *last = path_last(path);
    if (principal->partner[0] != '\0')
        return path->is_remote && path->count > 1 ? path->objects[path->count - 2] : last;
    if ((wanted & RIGHT_PUT) && is_initiation_queue(qmgr, last->name))
        return last;
    bool names_queue = path->count > 1 && !(path->is_remote && path->count == 2);
    return path->objects[stands_for_qmgr(path_first(path)) && names_queue];
}

struct ruling authority_rule_on_path(const struct qmgr *qmgr, const struct principal *principal,
                                     const struct path *path, unsigned wanted)
{
    const struct object *subject = subject_of(qmgr, principal, path, wanted);
    bool is_way_to_member = path->hosts != NULL && path->count == 1;
    struct ruling ruling =
        authority_rule(qmgr, principal, authority_type_of(object_family(subject)),
                       is_way_to_member ? CLUSTER_TRANSMIT_QUEUE : subject->name);
    bool is_route = path->is_remote && (path->count == 1 || stands_for_qmgr(subject));
    if (!is_route || (wanted & ~ruling.held) == 0)
        return ruling;
    struct ruling on_route = authority_rule(qmgr, principal, OBJTYPE_RQMNAME, path->route.qmgr);
    bool explains_better = ruling.record_count == 0 && ruling.ground == NULL;
    return (wanted & ~on_route.held) == 0 || explains_better ? on_route : ruling;
}

/* Where no topic grants enough, the nearest explains the refusal. */
struct ruling authority_rule_on_topic(const struct qmgr *qmgr, const struct principal *principal,
                                      struct span topic, unsigned wanted)
{
    const struct object *object = topic_nearest(qmgr, topic);
    struct ruling nearest = authority_rule(qmgr, principal, OBJTYPE_TOPIC, object->name);
    while ((wanted & ~nearest.held) != 0 && (object = topic_parent(qmgr, object)) != NULL)
        nearest.held |= authority_rule(qmgr, principal, OBJTYPE_TOPIC, object->name).held;
    return nearest;
}

static MQLONG enforce(struct client *client, const struct ruling *ruling, unsigned wanted)
{
    const struct question *question = &ruling->question;
    unsigned missing = wanted & ~ruling->held;
    if (missing == 0)
        return MQRC_NONE;
    struct writer line = {0};
    if (!text_equal(question->principal->name, client->principal.name))
        write_format(&line, "alternate user %s ", question->principal->name);
    write_format(&line, "lacks ");
    rights_format(missing, &line);
    write_format(&line, " on %s %s: ", object_type_defs[question->type].word, question->name);
    ruling_format_grounds(ruling, &line);
    if (text_equal(question->principal->name, ANONYMOUS_NAME))
        write_format(&line, "; a client that proves nothing has only its channel's MCAUSER");
    write_format(&line, ". To grant it: ");
    ruling_format_remedy(ruling, missing, &line);
    audit_event(LOG_LEVEL_WARNING, client, "refused: %s", writer_text(&line));
    writer_free(&line);
    return client_refuse(client, MQRC_NOT_AUTHORIZED, NOT_AUTHORIZED_CAUSE);
}

bool authority_allows(const struct client *client, enum object_type type, const char *name,
                      unsigned rights)
{
    return client->principal.is_administrator ||
           (rights & ~authority_rule(client->qmgr, &client->principal, type, name).held) == 0;
}

MQLONG authority_check(struct client *client, enum object_type type, const char *name,
                       unsigned rights)
{
    if (client->principal.is_administrator)
        return MQRC_NONE;
    struct ruling ruling = authority_rule(client->qmgr, &client->principal, type, name);
    return enforce(client, &ruling, rights);
}

MQLONG authority_check_topic(struct client *client, const struct principal *user, struct span topic,
                             unsigned rights)
{
    if (user->is_administrator)
        return MQRC_NONE;
    struct ruling ruling = authority_rule_on_topic(client->qmgr, user, topic, rights);
    return enforce(client, &ruling, rights);
}

MQLONG authority_check_path(struct client *client, const struct principal *user,
                            const struct path *path, unsigned rights)
{
    if (user->is_administrator)
        return MQRC_NONE;
    struct ruling ruling = authority_rule_on_path(client->qmgr, user, path, rights);
    return enforce(client, &ruling, rights);
}

MQLONG authority_check_full(struct client *client, const char *action)
{
    if (client->principal.is_administrator)
        return MQRC_NONE;
    audit_event(LOG_LEVEL_WARNING, client,
                "refused: %s is for administrators: the owner and the group mqm, locally, and "
                "channels with MCAUSER('mqm')",
                action);
    return client_refuse(client, MQRC_NOT_AUTHORIZED, NOT_AUTHORIZED_CAUSE);
}

/* Partners and reports pass a message on as it is, and so need no right to its context. An
 * AMQP client's is made for it. */
static unsigned rights_for(const struct client *client, MQLONG options)
{
    static const struct {
        MQLONG options;
        unsigned right;
    } needs[] = {{OPEN_FOR_INPUT, RIGHT_GET},
                 {MQOO_BROWSE, RIGHT_BROWSE},
                 {MQOO_OUTPUT, RIGHT_PUT},
                 {MQOO_INQUIRE, RIGHT_INQ},
                 {MQOO_SET, RIGHT_SET},
                 {MQOO_PASS_IDENTITY_CONTEXT, RIGHT_PASSID},
                 {MQOO_PASS_ALL_CONTEXT, RIGHT_PASSALL},
                 {MQOO_SET_IDENTITY_CONTEXT, RIGHT_SETID},
                 {MQOO_SET_ALL_CONTEXT, RIGHT_SETALL}};
    unsigned rights = 0;
    if (client->is_agent || client->speaks_amqp || client->principal.partner[0] != '\0')
        options &= ~MQOO_SET_ALL_CONTEXT;
    for (size_t i = 0; i < QM_COUNT(needs); i++)
        if (options & needs[i].options)
            rights |= needs[i].right;
    return rights;
}

/* The MQI has room for only the start of a long name. */
struct principal authority_acting_user(const struct handle *handle)
{
    const struct principal *own = &handle->client->principal;
    const char *name = handle->alternate_user;
    if (name[0] == '\0' || strncmp(name, own->name, MQ_USER_ID_LENGTH) == 0)
        return *own;
    struct principal alternate = {.is_administrator = own->is_administrator &&
                                                      text_equal(name, ADMINISTRATOR_NAME)};
    TEXT_COPY(alternate.name, name);
    return alternate;
}

/* Through an alias, a publisher needs the rights of a put to that as well. */
static MQLONG judge_publisher(struct handle *handle, const struct principal *user, unsigned wanted)
{
    struct path to_alias = handle->path;
    MQLONG reason = --to_alias.count == 0
                        ? MQRC_NONE
                        : authority_check_path(handle->client, user, &to_alias, wanted);
    if (reason != MQRC_NONE || !(wanted & RIGHT_PUT))
        return reason;
    return authority_check_topic(handle->client, user, span_of_text(handle->topic),
                                 RIGHT_PUB | (wanted & object_type_defs[OBJTYPE_TOPIC].rights));
}

static MQLONG judge_handle(struct handle *handle, MQLONG options)
{
    struct client *client = handle->client;
    struct principal user = authority_acting_user(handle);
    if ((handle->options & MQOO_ALTERNATE_USER_AUTHORITY) &&
        authority_check(client, OBJTYPE_QMGR, "", RIGHT_ALTUSR) != MQRC_NONE)
        return MQRC_NOT_AUTHORIZED;
    if (user.is_administrator || handle->is_managed || handle->is_vouched_for)
        return MQRC_NONE;
    unsigned wanted = rights_for(client, options);
    return handle->topic == NULL ? authority_check_path(client, &user, &handle->path, wanted)
                                 : judge_publisher(handle, &user, wanted);
}

MQLONG authority_check_handle(struct handle *handle, MQLONG options)
{
    uint64_t generation = handle->client->qmgr->authority_generation;
    options = handle->options & (options & MQOO_OUTPUT ? options | PUTTING_OPTIONS : options);
    if (handle->allowed_generation != generation) {
        handle->allowed_generation = generation;
        handle->allowed_options = 0;
    }
    MQLONG reason = options & ~handle->allowed_options ? judge_handle(handle, options) : MQRC_NONE;
    if (reason == MQRC_NONE)
        handle->allowed_options |= options;
    return reason;
}
