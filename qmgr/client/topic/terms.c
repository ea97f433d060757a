#include "qmgr/client/topic/terms.h"

#include "base/text.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/topic/subscription.h"

#include <stdlib.h>
#include <string.h>

#define ACTIONS (MQSO_CREATE | MQSO_RESUME | MQSO_ALTER)
#define KNOWN_OPTIONS                                                                         \
    (ACTIONS | MQSO_DURABLE | MQSO_GROUP_SUB | MQSO_MANAGED | MQSO_SET_IDENTITY_CONTEXT |     \
     MQSO_NO_MULTICAST | MQSO_FIXED_USERID | MQSO_ANY_USERID | MQSO_PUBLICATIONS_ON_REQUEST | \
     MQSO_NEW_PUBLICATIONS_ONLY | MQSO_FAIL_IF_QUIESCING | MQSO_ALTERNATE_USER_AUTHORITY |    \
     MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC | MQSO_SET_CORREL_ID | MQSO_SCOPE_QMGR |        \
     MQSO_NO_READ_AHEAD | MQSO_READ_AHEAD)

/* The attributes that an option decides. */
static const struct {
    MQLONG option;
    enum attribute_id id;
    MQLONG with, without;
} switches[] = {
    {MQSO_DURABLE, ATTR_DURABLE, MQSUB_DURABLE_YES, MQSUB_DURABLE_NO},
    {MQSO_MANAGED, ATTR_DESTCLAS, MQDC_MANAGED, MQDC_PROVIDED},
    {MQSO_ANY_USERID, ATTR_VARUSER, MQVU_ANY_USER, MQVU_FIXED_USER},
    {MQSO_PUBLICATIONS_ON_REQUEST, ATTR_REQONLY, MQRU_PUBLISH_ON_REQUEST, MQRU_PUBLISH_ALL},
    {MQSO_WILDCARD_CHAR, ATTR_WSCHEMA, MQWS_CHAR, MQWS_TOPIC},
    {MQSO_SCOPE_QMGR, ATTR_SUBSCRIPTION_SUBSCOPE, MQTSCOPE_QMGR, MQTSCOPE_ALL},
};

static MQLONG check_options(struct client *client, MQLONG options)
{
    static const MQLONG opposites[] = {
        MQSO_FIXED_USERID | MQSO_ANY_USERID, MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC,
        MQSO_READ_AHEAD | MQSO_NO_READ_AHEAD, MQSO_MANAGED | MQSO_SET_CORREL_ID,
        MQSO_NEW_PUBLICATIONS_ONLY | MQSO_PUBLICATIONS_ON_REQUEST};
    if (options & ~KNOWN_OPTIONS)
        return client_refuse(client, MQRC_OPTIONS_ERROR, "0x%x are no options of MQSUB",
                             (unsigned)(options & ~KNOWN_OPTIONS));
    if (!(options & ACTIONS))
        return client_refuse(client, MQRC_OPTIONS_ERROR,
                             "MQSUB needs MQSO_CREATE, MQSO_RESUME or MQSO_ALTER");
    for (size_t i = 0; i < QM_COUNT(opposites); i++)
        if (options_clash(options, opposites[i]))
            return client_refuse(client, MQRC_OPTIONS_ERROR,
                                 "the options 0x%x of MQSUB contradict each other",
                                 (unsigned)opposites[i]);
    return client_check_quiescing(client, options & MQSO_FAIL_IF_QUIESCING);
}

static MQLONG check_texts(struct client *client, const struct mqi_subscription *asked)
{
    for (enum subscription_text text = 0; text < SUBSCRIPTION_TEXT_COUNT; text++) {
        struct span span = asked->texts[text];
        if (span.length > SUBSCRIPTION_TEXT_MAX_BYTES ||
            (span.length > 0 && memchr(span.bytes, '\0', span.length) != NULL))
            return client_refuse(client, subscription_text_defs[text].reason,
                                 "the MQSD's %s may have %d bytes, and no NUL among them",
                                 subscription_text_defs[text].name, SUBSCRIPTION_TEXT_MAX_BYTES);
    }
    return MQRC_NONE;
}

MQLONG terms_check(struct client *client, const struct mqi_subscription *asked)
{
    MQLONG options = asked->options;
    const struct {
        bool is_wrong;
        MQLONG reason;
        const char *why;
    } checks[] = {
        {options & MQSO_GROUP_SUB, MQRC_FUNCTION_NOT_SUPPORTED, "MQSO_GROUP_SUB is not supported"},
        {asked->level != 1, MQRC_FUNCTION_NOT_SUPPORTED,
         "subscribers that intercept are not supported, so SubLevel must be 1"},
        {asked->expiry != MQEI_UNLIMITED &&
             (asked->expiry <= 0 || !attribute_allows(ATTR_EXPIRY, asked->expiry)),
         MQRC_EXPIRY_ERROR, "SubExpiry must be from 1 to 999999999, or MQEI_UNLIMITED"},
        {!attribute_allows(ATTR_PUBPRTY, asked->priority), MQRC_PRIORITY_ERROR,
         "PubPriority is out of range"},
        {asked->texts[SUBSCRIPTION_NAME].length == 0 &&
             ((options & MQSO_DURABLE) || !(options & MQSO_CREATE)),
         MQRC_SUB_NAME_ERROR, "a subscription needs a SubName to be durable, resumed or altered"},
    };
    MQLONG reason = check_options(client, options);
    for (size_t i = 0; reason == MQRC_NONE && i < QM_COUNT(checks); i++)
        if (checks[i].is_wrong)
            reason = client_refuse(client, checks[i].reason, "%s", checks[i].why);
    return reason == MQRC_NONE ? check_texts(client, asked) : reason;
}

static void set_span(struct object *draft, enum attribute_id id, struct span span)
{
    char *text = memory_copy(span.length == 0 ? (const void *)"" : span.bytes, span.length);
    object_set_text(draft, id, text);
    free(text);
}

static void set_field(struct object *draft, enum attribute_id id, const char *field, size_t bytes)
{
    set_span(draft, id, span_of(field, text_field_length(field, bytes)));
}

static void set_digits(struct object *draft, enum attribute_id id, const MQBYTE *bytes,
                       size_t count)
{
    char digits[2 * MQ_ACCOUNTING_TOKEN_LENGTH + 1];
    text_from_bytes(digits, bytes, count);
    object_set_text(draft, id, digits);
}

/* An alteration that names no topic, or no selector, keeps the one that there is. */
static void apply_fields(const struct mqi_subscription *asked, bool is_new, struct object *draft)
{
    for (size_t i = 0; i < QM_COUNT(switches); i++)
        object_set_number(draft, switches[i].id,
                          asked->options & switches[i].option ? switches[i].with
                                                              : switches[i].without);
    if (is_new || asked->texts[SUBSCRIPTION_TOPIC].length > 0 ||
        text_field_length(asked->topic_name, sizeof asked->topic_name) > 0) {
        set_field(draft, ATTR_TOPICOBJ, asked->topic_name, sizeof asked->topic_name);
        set_span(draft, ATTR_TOPICSTR, asked->texts[SUBSCRIPTION_TOPIC]);
    }
    if (asked->texts[SUBSCRIPTION_SELECTOR].length > 0)
        set_span(draft, ATTR_SELECTOR, asked->texts[SUBSCRIPTION_SELECTOR]);
    set_span(draft, ATTR_SUBSCRIPTION_USERDATA, asked->texts[SUBSCRIPTION_USER_DATA]);
    object_set_number(draft, ATTR_EXPIRY, asked->expiry);
    object_set_number(draft, ATTR_PUBPRTY, asked->priority);
    if (asked->options & MQSO_SET_CORREL_ID)
        set_digits(draft, ATTR_DESTCORL, asked->correlation_id, sizeof asked->correlation_id);
    if (asked->options & MQSO_SET_IDENTITY_CONTEXT) {
        set_digits(draft, ATTR_PUBACCT, asked->accounting_token, sizeof asked->accounting_token);
        set_field(draft, ATTR_PUBAPPID, asked->identity_data, sizeof asked->identity_data);
    }
}

/* The names are those that the queue was opened by, so that each publication follows them anew. */
static void name_destination(const struct path *path, struct object *draft)
{
    const struct object *first = path_first(path);
    bool is_qmgr_alias = first->kind == KIND_QREMOTE && object_text(first, ATTR_RNAME)[0] == '\0';
    bool is_bare_route = path->is_remote && path->count == 1U + is_qmgr_alias;
    const char *far_name = is_qmgr_alias ? first->name : path->route.qmgr;
    object_set_text(draft, ATTR_DEST,
                    is_bare_route ? path->route.queue : path->objects[is_qmgr_alias]->name);
    object_set_text(draft, ATTR_DESTQMGR, is_bare_route ? far_name : "");
}

static MQLONG apply_destination(struct client *client, MQHOBJ number, struct object *draft)
{
    struct handle *handle = NULL;
    if (handle_find(client, number, &handle) != MQRC_NONE || handle->queue == NULL ||
        handle->is_managed || !(handle->options & (OPEN_FOR_INPUT | MQOO_BROWSE | MQOO_OUTPUT)))
        return client_refuse(client, MQRC_HOBJ_ERROR,
                             "without MQSO_MANAGED, Hobj must be a queue that the program has "
                             "opened to put, get or browse");
    if (subscription_is_durable(draft) && dynamic_is_temporary(handle->queue->object))
        return client_refuse(client, MQRC_Q_TYPE_ERROR,
                             "a durable subscription cannot use a temporary queue");
    name_destination(&handle->path, draft);
    return MQRC_NONE;
}

static MQLONG check_unaltered(struct client *client, const struct object *old,
                              const struct object *draft)
{
    static const struct {
        enum attribute_id id;
        MQLONG reason;
        const char *what;
    } fixed[] = {
        {ATTR_DURABLE, MQRC_DURABILITY_NOT_ALTERABLE, "durability"},
        {ATTR_DESTCLAS, MQRC_DEST_CLASS_NOT_ALTERABLE, "use of MQSO_MANAGED"},
        {ATTR_TOPICOBJ, MQRC_TOPIC_NOT_ALTERABLE, "topic"},
        {ATTR_TOPICSTR, MQRC_TOPIC_NOT_ALTERABLE, "topic"},
        {ATTR_WSCHEMA, MQRC_TOPIC_NOT_ALTERABLE, "kind of wildcards"},
        {ATTR_SELECTOR, MQRC_SELECTOR_NOT_ALTERABLE, "selector"},
    };
    for (size_t i = 0; i < QM_COUNT(fixed); i++)
        if (!object_agrees(old, draft, fixed[i].id))
            return client_refuse(client, fixed[i].reason,
                                 "subscription %s exists, and its %s cannot change", old->name,
                                 fixed[i].what);
    return MQRC_NONE;
}

MQLONG terms_apply(struct client *client, const struct mqi_subscription *asked,
                   const struct object *old, struct object *draft)
{
    apply_fields(asked, old == NULL, draft);
    MQLONG reason = old == NULL ? MQRC_NONE : check_unaltered(client, old, draft);
    bool keeps_queue = old != NULL && asked->queue == MQHO_NONE;
    if (reason == MQRC_NONE && !subscription_is_managed(draft) && !keeps_queue)
        reason = apply_destination(client, asked->queue, draft);
    if (reason != MQRC_NONE)
        return reason;
    const struct object *topic =
        catalog_find(client->qmgr, FAMILY_TOPIC, object_text(draft, ATTR_TOPICOBJ));
    struct fault fault;
    reason = subscription_complete(draft, old, topic, &fault);
    return reason == MQRC_NONE ? reason : client_refuse(client, reason, "%s", fault.text);
}

struct mqi_subscription terms_of(const struct object *subscription)
{
    struct mqi_subscription terms = {
        .expiry = object_number(subscription, ATTR_EXPIRY),
        .priority = object_number(subscription, ATTR_PUBPRTY),
        .level = 1,
        .texts = {
            [SUBSCRIPTION_TOPIC] = span_of_text(object_text(subscription, ATTR_TOPICSTR)),
            [SUBSCRIPTION_NAME] = span_of_text(object_full_name(subscription)),
            [SUBSCRIPTION_USER_DATA] =
                span_of_text(object_text(subscription, ATTR_SUBSCRIPTION_USERDATA)),
            [SUBSCRIPTION_SELECTOR] = span_of_text(object_text(subscription, ATTR_SELECTOR)),
        }};
    for (size_t i = 0; i < QM_COUNT(switches); i++)
        if (object_number(subscription, switches[i].id) == switches[i].with)
            terms.options |= switches[i].option;
    TEXT_TO_FIELD(terms.topic_name, object_text(subscription, ATTR_TOPICOBJ));
    TEXT_TO_FIELD(terms.identity_data, object_text(subscription, ATTR_PUBAPPID));
    text_to_bytes(object_text(subscription, ATTR_DESTCORL), terms.correlation_id,
                  sizeof terms.correlation_id);
    text_to_bytes(object_text(subscription, ATTR_PUBACCT), terms.accounting_token,
                  sizeof terms.accounting_token);
    return terms;
}
