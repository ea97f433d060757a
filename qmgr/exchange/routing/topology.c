#include "qmgr/exchange/routing/topology.h"

#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/client/authority.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/queue/declaration.h"
#include "qmgr/exchange/routing/junction.h"
#include "qmgr/exchange/routing/matcher.h"

#include <stdlib.h>

enum { BINDINGS_A_QUEUE = 10 };

MQLONG topology_find(struct client *client, struct span name, struct exchange **out)
{
    *out = exchange_find(client->qmgr, name);
    if (*out != NULL)
        return MQRC_NONE;
    return client_refuse(client, REFUSED_NOT_FOUND, "no exchange '%.*s' in vhost '/'",
                         SPAN_FORMAT(name));
}

static MQLONG refuse_default(struct client *client)
{
    return client_refuse(client, REFUSED_ACCESS, "operation not permitted on the default exchange");
}

static MQLONG read_alternate(struct client *client, const json_t *arguments, const char **out)
{
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)arguments, name, value)
    {
        if (text_starts_with(name, "x-"))
            return client_refuse(client, REFUSED_PRECONDITION,
                                 "ferry has no exchange argument '%s'", name);
    }
    value = json_object_get(arguments, "alternate-exchange");
    *out = json_string_value(value);
    if (value != NULL && (*out == NULL || !long_name_is_valid(span_of_text(*out))))
        return client_refuse(client, REFUSED_PRECONDITION,
                             "invalid arg 'alternate-exchange': it must name an exchange");
    return MQRC_NONE;
}

static const char *difference(const struct exchange_spec *first, const struct exchange_spec *second)
{
    if (first->type != second->type)
        return "type";
    if (first->is_durable != second->is_durable)
        return "durable";
    if (first->is_auto_delete != second->is_auto_delete)
        return "auto_delete";
    if (first->is_internal != second->is_internal)
        return "internal";
    bool agrees = first->alternate == NULL || second->alternate == NULL
                      ? first->alternate == second->alternate
                      : text_equal(first->alternate, second->alternate);
    return agrees ? NULL : "alternate-exchange";
}

static MQLONG create(struct client *client, const char *name, const struct exchange_spec *spec)
{
    struct qmgr *qmgr = client->qmgr;
    if (exchange_name_is_reserved(name))
        return client_refuse(client, REFUSED_ACCESS,
                             "exchange name '%s' contains reserved prefix 'amq.*'", name);
    MQLONG reason = authority_check(client, OBJTYPE_EXCHANGE, name, RIGHT_CRT);
    if (reason == MQRC_NONE && spec->alternate != NULL && spec->alternate[0] != '\0')
        reason = authority_check(client, OBJTYPE_EXCHANGE, spec->alternate, RIGHT_PUB);
    if (reason != MQRC_NONE)
        return reason;
    if (qmgr->broker->exchanges->by_name.count >= qmgr->settings.max_queues)
        return client_refuse(client, REFUSED_PRECONDITION,
                             "%s has as many exchanges as max_queues, which is %zu", qmgr->name,
                             qmgr->settings.max_queues);
    exchange_save(qmgr, name, spec);
    return MQRC_NONE;
}

MQLONG topology_declare(struct session *session, const char *name, const struct exchange_spec *spec,
                        const json_t *arguments)
{
    struct client *client = session->client;
    struct exchange *exchange = exchange_find(client->qmgr, span_of_text(name));
    if (name[0] == '\0')
        return refuse_default(client);
    MQLONG reason =
        exchange == NULL ? MQRC_NONE : authority_check(client, OBJTYPE_EXCHANGE, name, RIGHT_DSP);
    if (reason != MQRC_NONE || spec == NULL)
        return reason == MQRC_NONE ? topology_find(client, span_of_text(name), &exchange) : reason;
    struct exchange_spec wanted = *spec;
    reason = read_alternate(client, arguments, &wanted.alternate);
    if (reason != MQRC_NONE || exchange == NULL)
        return reason == MQRC_NONE ? create(client, name, &wanted) : reason;
    const char *differing = difference(&exchange->spec, &wanted);
    if (differing == NULL)
        return MQRC_NONE;
    return client_refuse(client, REFUSED_PRECONDITION,
                         "inequivalent arg '%s' for exchange '%s' in vhost '/'", differing, name);
}

MQLONG topology_delete(struct session *session, const char *name, bool if_unused)
{
    struct client *client = session->client;
    struct exchange *exchange = exchange_find(client->qmgr, span_of_text(name));
    if (name[0] == '\0')
        return refuse_default(client);
    if (exchange_name_is_reserved(name))
        return client_refuse(client, REFUSED_ACCESS,
                             "deletion of system exchange '%s' in vhost '/' not allowed", name);
    MQLONG reason = authority_check(client, OBJTYPE_EXCHANGE, name, RIGHT_DLT);
    if (reason != MQRC_NONE || exchange == NULL)
        return reason;
    if (if_unused && exchange->bindings.count > 0)
        return client_refuse(client, REFUSED_PRECONDITION, "exchange '%s' in vhost '/' in use",
                             name);
    exchange_delete(client->qmgr, exchange);
    return MQRC_NONE;
}

/* What a binding routes is put with the rights that are checked here. */
static MQLONG check_ends(struct session *session, const struct binding_spec *spec,
                         struct exchange **source)
{
    struct client *client = session->client;
    struct exchange *onward = NULL;
    if (spec->source[0] == '\0' || (spec->is_to_exchange && spec->destination[0] == '\0'))
        return refuse_default(client);
    MQLONG reason = authority_check(client, OBJTYPE_EXCHANGE, spec->source, RIGHT_SUB);
    if (reason == MQRC_NONE)
        reason = spec->is_to_exchange
                     ? authority_check(client, OBJTYPE_EXCHANGE, spec->destination, RIGHT_PUB)
                     : declaration_check_bindable(session, spec->destination);
    if (reason == MQRC_NONE && spec->is_to_exchange)
        reason = topology_find(client, span_of_text(spec->destination), &onward);
    return reason == MQRC_NONE ? topology_find(client, span_of_text(spec->source), source) : reason;
}

MQLONG topology_bind(struct session *session, struct binding_spec spec, const json_t *arguments)
{
    struct client *client = session->client;
    struct qmgr *qmgr = client->qmgr;
    struct exchange *source = NULL;
    MQLONG reason = check_ends(session, &spec, &source);
    if (reason == MQRC_NONE && source == qmgr->broker->exchanges->tree)
        reason = junction_check_binding(client, spec.key);
    if (reason != MQRC_NONE)
        return reason;
    const char *objection = matcher_objection(source->spec.type, arguments);
    if (objection != NULL)
        return client_refuse(client, REFUSED_PRECONDITION, "%s", objection);
    size_t limit = BINDINGS_A_QUEUE * qmgr->settings.max_queues;
    spec.arguments = arguments_text(arguments);
    bool is_new = binding_find(qmgr, &spec) == NULL;
    if (is_new && qmgr->broker->exchanges->bindings_by_record.count >= limit)
        reason = client_refuse(client, REFUSED_PRECONDITION,
                               "%s has %zu bindings, which is %d times max_queues", qmgr->name,
                               limit, BINDINGS_A_QUEUE);
    else if (is_new)
        binding_save(qmgr, &spec);
    free((char *)spec.arguments);
    return reason;
}

MQLONG topology_unbind(struct session *session, struct binding_spec spec, const json_t *arguments)
{
    struct qmgr *qmgr = session->client->qmgr;
    struct exchange *source = NULL;
    MQLONG reason = check_ends(session, &spec, &source);
    if (reason != MQRC_NONE)
        return reason == REFUSED_NOT_FOUND ? MQRC_NONE : reason;
    spec.arguments = arguments_text(arguments);
    struct binding *binding = binding_find(qmgr, &spec);
    if (binding != NULL)
        binding_delete(qmgr, binding);
    free((char *)spec.arguments);
    return MQRC_NONE;
}
