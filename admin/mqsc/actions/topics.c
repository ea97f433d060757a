#include "admin/mqsc/actions/topics.h"

#include "admin/mqsc/rehearsal.h"
#include "base/text.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/topic/fan_out.h"
#include "qmgr/object/defaults.h"
#include "qmgr/topic/managed.h"
#include "qmgr/topic/retained.h"

#include <stdlib.h>
#include <string.h>

static enum outcome check_topic(struct execution *execution, const struct object *old,
                                const struct object *draft)
{
    const char *string = object_text(draft, ATTR_TOPICSTR);
    if (old != NULL && !object_agrees(old, draft, ATTR_TOPICSTR))
        return report_failure(
            execution, 8242, "the TOPICSTR of %s cannot change; delete the topic first", old->name);
    if (string[0] == '\0')
        return text_starts_with(draft->name, "SYSTEM.")
                   ? OUTCOME_DONE
                   : report_failure(execution, 8242, "a topic needs a TOPICSTR");
    if (topic_stem(SCHEME_TOPIC, string).length < strlen(string))
        return report_failure(execution, 8242, "the TOPICSTR of a topic may have no wildcard");
    const struct object *other =
        rehearsal_topic_at(execution->rehearsal, execution->admin->qmgr, string);
    if (other != NULL && !text_equal(other->name, draft->name))
        return report_failure(execution, 8242, "topic %s has that TOPICSTR already", other->name);
    return OUTCOME_DONE;
}

/* Who is no administrator takes over what they change, or they could borrow another's rights. */
static void choose_owner(const struct execution *execution, const struct object *old,
                         struct object *draft)
{
    const struct client *client = execution->client;
    struct principal owner = {0};
    TEXT_COPY(owner.name, object_text(draft, ATTR_SUBUSER));
    owner.is_administrator = owner.name[0] == '\0' || text_equal(owner.name, ADMINISTRATOR_NAME);
    if (client != NULL && !client->principal.is_administrator)
        owner = client->principal;
    else if (old != NULL && object_agrees(old, draft, ATTR_SUBUSER))
        owner = subscription_owner(old);
    subscription_set_owner(draft, &owner);
}

static bool may_subscribe(struct client *client, const struct object *old,
                          const struct object *draft)
{
    const char *user = object_text(draft, ATTR_SUBUSER);
    bool names_another = user[0] != '\0' && !text_equal(user, client->principal.name) &&
                         (old == NULL || !object_agrees(old, draft, ATTR_SUBUSER));
    bool sets_identity =
        object_text(draft, ATTR_PUBACCT)[0] != '\0' || object_text(draft, ATTR_PUBAPPID)[0] != '\0';
    struct span stem = topic_stem(subscription_scheme(draft), subscription_pattern(draft));
    return (!names_another ||
            authority_check_full(client, "naming another SUBUSER") == MQRC_NONE) &&
           authority_check_topic(client, &client->principal, stem,
                                 RIGHT_SUB | (sets_identity ? RIGHT_SETID : 0)) == MQRC_NONE;
}

static enum outcome check_subscription(struct execution *execution, const struct object *old,
                                       struct object *draft)
{
    MQLONG longest = attributes[ATTR_SUBSCRIPTION_NAME].maximum;
    const struct object *topic =
        execution_find(execution, FAMILY_TOPIC, object_text(draft, ATTR_TOPICOBJ));
    const char *user = object_text(draft, ATTR_SUBUSER);
    struct fault fault;
    if (draft->name[0] == '\0' || strlen(object_full_name(draft)) > (size_t)longest)
        return report_failure(execution, 8242, "a subscription's name has 1 to %d bytes", longest);
    if (user[0] != '\0' && !principal_name_is_valid(user))
        return report_failure(execution, 8242, "SUBUSER must be " PRINCIPAL_RULE);
    if (subscription_complete(draft, old, topic, &fault) != MQRC_NONE)
        return report_failure(execution, 8242, "%s", fault.text);
    if (execution->client != NULL && !may_subscribe(execution->client, old, draft))
        return report_not_authorized(execution);
    if (old == NULL && execution->rehearsal == NULL &&
        subscription_admit(execution->admin->qmgr, draft, &fault) != MQRC_NONE)
        return report_failure(execution, 8101, "%s", fault.text);
    choose_owner(execution, old, draft);
    return OUTCOME_DONE;
}

enum outcome check_topic_draft(struct execution *execution, const struct object *old,
                               struct object *draft)
{
    if (object_is_template(draft))
        return OUTCOME_DONE;
    if (draft->kind == KIND_TOPIC)
        return check_topic(execution, old, draft);
    return draft->kind == KIND_SUBSCRIPTION ? check_subscription(execution, old, draft)
                                            : OUTCOME_DONE;
}

enum outcome check_topic_unused(struct execution *execution, const struct object *object)
{
    const struct qmgr *qmgr = execution->admin->qmgr;
    const struct object *holder = managed_queue_holder(qmgr, object);
    if (holder != NULL)
        return report_failure(execution, 8148, "queue %s belongs to subscription %s; delete that",
                              object->name, holder->name);
    if (object == topic_root(qmgr))
        return report_failure(execution, 8148, "%s is the root of the topic tree", ROOT_TOPIC);
    if (!execution->is_start_up || object->subscription == NULL || !subscription_is_managed(object))
        return OUTCOME_DONE;
    const struct object *queue = catalog_find(qmgr, FAMILY_QUEUE, object_text(object, ATTR_DEST));
    if (queue != NULL && queue->queue != NULL && queue->queue->depth > 0)
        return report_failure(
            execution, 8143,
            "subscription %s has messages, which a start-up script may not discard", object->name);
    return OUTCOME_DONE;
}

void store_subscription(struct execution *execution, const struct object *old, struct object *draft)
{
    struct qmgr *qmgr = execution->admin->qmgr;
    struct object *saved = subscription_save(qmgr, draft);
    if (old != NULL || object_number(saved, ATTR_REQONLY) != MQRU_PUBLISH_ALL)
        return;
    struct client *agent = client_open(qmgr, &queue_manager_itself, qmgr->name);
    size_t count = 0;
    if (fan_out_retained(agent, saved->subscription, &count) != MQRC_NONE)
        write_format(execution->out, "Note: %s.\n", client_cause(agent));
    client_commit_call(agent);
    client_close(agent);
}

/* A star at the end stands for any text, and one elsewhere for itself. */
static struct topic_list list_to_clear(struct qmgr *qmgr, const char *name)
{
    struct topic_list topics = {0};
    size_t length = strlen(name);
    if (name[length - 1] != '*') {
        *ARRAY_ADD(&topics) = memory_text(name);
        return topics;
    }
    struct writer pattern = {0};
    for (size_t i = 0; i < length; i++)
        write_format(&pattern, "%s%c", i + 1 < length && strchr("*?%", name[i]) ? "%" : "",
                     name[i]);
    topics = retained_list(qmgr, SCHEME_CHARACTER, writer_text(&pattern));
    writer_free(&pattern);
    return topics;
}

enum outcome run_clear_topic(struct execution *execution, const struct command *command)
{
    struct client *client = execution->client;
    if (command->name[0] == '\0')
        return report_failure(execution, 8242, "CLEAR TOPICSTR needs a topic string");
    struct topic_list topics = list_to_clear(execution->admin->qmgr, command->name);
    bool is_allowed = true;
    for (size_t i = 0; is_allowed && client != NULL && i < topics.count; i++)
        is_allowed = authority_check_topic(client, &client->principal,
                                           span_of_text(topics.items[i]), RIGHT_CLR) == MQRC_NONE;
    for (size_t i = 0; is_allowed && i < topics.count; i++)
        retained_clear(execution->admin->qmgr, topics.items[i]);
    topic_list_free(&topics);
    return is_allowed ? report_done(execution, 8757, "topic string cleared")
                      : report_not_authorized(execution);
}
