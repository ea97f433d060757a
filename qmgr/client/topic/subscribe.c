#include "qmgr/client/topic/subscribe.h"

#include "base/clock.h"
#include "base/text.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/topic/fan_out.h"
#include "qmgr/client/topic/terms.h"

#include <cmqcfc.h>
#include <stdlib.h>

/* One call of MQSUB. */
struct call {
    struct client *client;
    const struct mqi_subscription *asked;
    struct principal user;
    char *name;
};

static MQLONG check_rights(const struct call *call, const struct object *object, unsigned rights)
{
    struct span stem = topic_stem(subscription_scheme(object), subscription_pattern(object));
    return authority_check_topic(call->client, &call->user, stem, rights);
}

static MQLONG check_draft(const struct call *call, const struct object *draft)
{
    bool sets_identity = call->asked->options & MQSO_SET_IDENTITY_CONTEXT;
    MQLONG reason = check_rights(call, draft, RIGHT_SUB | (sets_identity ? RIGHT_SETID : 0));
    if (reason != MQRC_NONE || subscription_is_managed(draft))
        return reason;
    struct path path;
    reason = resolve_queue(call->client, object_text(draft, ATTR_DESTQMGR),
                           object_text(draft, ATTR_DEST), &path);
    return reason == MQRC_NONE ? authority_check_path(call->client, &call->user, &path, RIGHT_PUT)
                               : reason;
}

static MQLONG create(const struct call *call, struct object **out)
{
    struct client *client = call->client;
    struct object *draft = object_new(KIND_SUBSCRIPTION, call->name);
    struct fault fault;
    object_set_number(draft, ATTR_SUBTYPE, MQSUBTYPE_API);
    subscription_set_owner(draft, &call->user);
    MQLONG reason = terms_apply(client, call->asked, NULL, draft);
    if (reason == MQRC_NONE)
        reason = check_draft(call, draft);
    if (reason == MQRC_NONE &&
        (reason = subscription_admit(client->qmgr, draft, &fault)) != MQRC_NONE)
        client_keep_cause(client, "%s", fault.text);
    if (reason == MQRC_NONE)
        *out = subscription_save(client->qmgr, draft);
    else
        object_free(draft);
    return reason;
}

static bool is_owner(const struct principal *user, const struct object *object)
{
    return user->is_administrator ||
           (object->creator != NULL && text_equal(subscription_owner(object).name, user->name));
}

/* Whoever may subscribe may also take up a subscription of their own. */
static MQLONG check_resumable(const struct call *call, const struct object *object)
{
    struct client *client = call->client;
    bool is_own = is_owner(&call->user, object);
    bool may_subscribe = is_own && (call->user.is_administrator ||
                                    authority_rule_on_topic(client->qmgr, &call->user,
                                                            object->subscription->stem, RIGHT_SUB)
                                            .held &
                                        RIGHT_SUB);
    MQLONG reason = may_subscribe ? MQRC_NONE : check_rights(call, object, RIGHT_RESUME);
    if (reason != MQRC_NONE)
        return reason;
    if (!is_own && object_number(object, ATTR_VARUSER) == MQVU_FIXED_USER)
        return client_refuse(client, MQRC_IDENTITY_MISMATCH,
                             "subscription %s belongs to another user", object->name);
    if (object->open_handles > 0)
        return client_refuse(client, MQRC_SUBSCRIPTION_IN_USE, "subscription %s is open already",
                             object->name);
    return MQRC_NONE;
}

/* Whoever alters it becomes its owner, lest it put where only the former one may. */
static MQLONG alter(const struct call *call, const struct object *old)
{
    struct object *draft = object_copy(old);
    if (!call->user.is_administrator)
        subscription_set_owner(draft, &call->user);
    MQLONG reason = terms_apply(call->client, call->asked, old, draft);
    if (reason == MQRC_NONE)
        reason = check_draft(call, draft);
    if (reason == MQRC_NONE)
        subscription_save(call->client->qmgr, draft);
    else
        object_free(draft);
    return reason;
}

static MQLONG take_up(const struct call *call, const struct object *old)
{
    struct client *client = call->client;
    MQLONG options = call->asked->options;
    if (!(options & (MQSO_RESUME | MQSO_ALTER)) || old->subscription == NULL)
        return client_refuse(client, MQRC_SUB_ALREADY_EXISTS, "subscription %s exists already",
                             old->name);
    MQLONG reason = check_resumable(call, old);
    if (reason == MQRC_NONE && (options & MQSO_ALTER))
        return alter(call, old);
    if (reason == MQRC_NONE && object_number(old, ATTR_EXPIRY) != MQEI_UNLIMITED)
        subscription_save(client->qmgr, object_copy(old)); /* Its time starts again. */
    return reason;
}

static MQLONG open_managed_queue(const struct call *call, const struct object *object,
                                 struct handle **out)
{
    MQLONG asked = call->asked->options;
    struct open_request request = {.object_type = MQOT_Q,
                                   .name = object_text(object, ATTR_DEST),
                                   .qmgr_name = "",
                                   .options = MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE |
                                              (asked & MQSO_READ_AHEAD ? MQOO_READ_AHEAD : 0) |
                                              (asked & MQSO_NO_READ_AHEAD ? MQOO_NO_READ_AHEAD : 0),
                                   .is_managed = true};
    return handle_open(call->client, &request, out);
}

static MQLONG open_handles(const struct call *call, struct object *object, bool is_new,
                           struct subscribed *out)
{
    struct client *client = call->client;
    MQLONG unwanted = MQSO_NEW_PUBLICATIONS_ONLY | MQSO_PUBLICATIONS_ON_REQUEST;
    size_t count = 0;
    MQLONG reason =
        subscription_is_managed(object) ? open_managed_queue(call, object, &out->queue) : MQRC_NONE;
    if (reason == MQRC_NONE)
        reason = handle_check_room(client);
    if (reason == MQRC_NONE && is_new && !(call->asked->options & unwanted))
        reason = fan_out_retained(client, object->subscription, &count);
    if (reason != MQRC_NONE) {
        handle_free(out->queue);
        if (is_new)
            subscription_delete(client->qmgr, object);
        return reason;
    }
    client_commit_call(client); /* Not with the reply, whose handles no later connection has. */
    out->subscription = handle_add(&(struct handle){
        .client = client, .path = {.objects = {object}, .count = 1}, .is_subscription = true});
    object->subscription->holder = client;
    object->subscription->resumed_ms = clock_wall_ms();
    return MQRC_NONE;
}

static MQLONG find_or_create(const struct call *call, struct subscribed *out)
{
    struct client *client = call->client;
    struct object *object = catalog_find(client->qmgr, FAMILY_SUBSCRIPTION, call->name);
    bool is_new = object == NULL;
    if (is_new && !(call->asked->options & MQSO_CREATE))
        return client_refuse(client, MQRC_NO_SUBSCRIPTION, "there is no subscription named %.200s",
                             call->name);
    MQLONG reason = is_new ? create(call, &object) : take_up(call, object);
    if (reason == MQRC_NONE)
        reason = open_handles(call, object, is_new, out);
    if (reason != MQRC_NONE || subscription_is_durable(object))
        client_reveal_after_all(client);
    return reason;
}

static MQLONG find_user(struct call *call)
{
    struct handle acting = {.client = call->client};
    bool is_alternate = call->asked->options & MQSO_ALTERNATE_USER_AUTHORITY;
    if (is_alternate)
        TEXT_FROM_FIELD(acting.alternate_user, call->asked->alternate_user);
    call->user = authority_acting_user(&acting);
    return is_alternate ? authority_check(call->client, OBJTYPE_QMGR, "", RIGHT_ALTUSR) : MQRC_NONE;
}

MQLONG subscribe(struct client *client, const struct mqi_subscription *asked,
                 struct subscribed *out)
{
    struct call call = {.client = client, .asked = asked};
    struct span name = asked->texts[SUBSCRIPTION_NAME];
    struct fault fault;
    *out = (struct subscribed){0};
    if (topics_check_enabled(client->qmgr, &fault) != MQRC_NONE)
        return client_refuse(client, MQRC_PUBSUB_INHIBITED, "%s", fault.text);
    MQLONG reason = terms_check(client, asked);
    if (reason == MQRC_NONE)
        reason = find_user(&call);
    if (reason != MQRC_NONE)
        return reason;
    call.name = memory_copy(name.length == 0 ? (const void *)"" : name.bytes, name.length);
    reason = find_or_create(&call, out);
    free(call.name);
    return reason;
}

MQLONG subscribe_request_retained(struct handle *handle, MQLONG options, size_t *count)
{
    struct client *client = handle->client;
    if (handle->fate == MQRC_Q_DELETED)
        return client_refuse(client, MQRC_NO_SUBSCRIPTION, "the subscription has ended");
    if (!handle->is_subscription)
        return client_refuse(client, MQRC_HOBJ_ERROR, "the handle is not a subscription's");
    if (options & ~MQSRO_FAIL_IF_QUIESCING)
        return client_refuse(client, MQRC_OPTIONS_ERROR, "0x%x are no options of MQSUBRQ",
                             (unsigned)(options & ~MQSRO_FAIL_IF_QUIESCING));
    MQLONG reason = client_check_quiescing(client, options != 0);
    if (reason == MQRC_NONE)
        reason = fan_out_retained(client, path_first(&handle->path)->subscription, count);
    client_end_call(client);
    if (reason == MQRC_NONE && *count == 0)
        return client_refuse(client, MQRC_NO_RETAINED_MSG,
                             "no retained publication suits the subscription");
    return reason;
}

MQLONG subscribe_close(struct handle *handle, MQLONG options)
{
    struct client *client = handle->client;
    struct object *object = handle->fate == MQRC_NONE ? path_first(&handle->path) : NULL;
    bool is_durable = object != NULL && subscription_is_durable(object);
    if (options != MQCO_NONE && options != MQCO_KEEP_SUB && options != MQCO_REMOVE_SUB)
        return client_refuse(client, MQRC_OPTIONS_ERROR,
                             "a subscription is closed with MQCO_KEEP_SUB or MQCO_REMOVE_SUB");
    if (options == MQCO_KEEP_SUB && object != NULL && !is_durable)
        return client_refuse(client, MQRC_OPTION_NOT_VALID_FOR_TYPE,
                             "only a durable subscription can be kept");
    bool removes = is_durable && options == MQCO_REMOVE_SUB;
    if (removes && !is_owner(&client->principal, object) &&
        authority_check_topic(client, &client->principal, object->subscription->stem, RIGHT_SUB) !=
            MQRC_NONE)
        return MQRC_NOT_AUTHORIZED;
    handle_free(handle);
    if (removes) {
        subscription_delete(client->qmgr, object);
        client_reveal_after_all(client);
    }
    return MQRC_NONE;
}

void subscribe_let_go(struct qmgr *qmgr, struct object *subscription)
{
    subscription->subscription->holder = NULL;
    if (!subscription_is_durable(subscription))
        subscription_delete(qmgr, subscription);
}
