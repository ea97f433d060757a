/* DISPLAY TPSTATUS, SBSTATUS and PUBSUB. */
#include "admin/mqsc/actions/topics.h"

#include "admin/mqsc/show/showing.h"
#include "base/text.h"
#include "qmgr/client/handle.h"
#include "qmgr/topic/retained.h"
#include "qmgr/topic/subscription.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SUBSCRIPTION_COLUMNS                                                                  \
    "ACTCONN", "DURABLE", "LMSGDATE", "LMSGTIME", "NUMMSGS", "RESMDATE", "RESMTIME", "SUBID", \
        "SUBTYPE", "SUBUSER", "TOPICSTR"

/* clang-format off */
const char *const topic_status_columns[] = {
    "TYPE(TOPIC SUB PUB)", "ADMIN", "CAPEXPRY", "DEFPRESP", "DEFPRTY", "DEFPSIST", "DURSUB",
    "MDURMDL", "MNDURMDL", "NPMSGDLV", "PMSGDLV", "PUB", "PUBCOUNT", "PUBSCOPE", "RETAINED", "SUB",
    "SUBCOUNT", "SUBSCOPE", "USEDLQ", "LPUBDATE", "LPUBTIME", "NUMPUBS", SUBSCRIPTION_COLUMNS, NULL};
/* clang-format on */
const char *const subscription_status_columns[] = {"SUB", SUBSCRIPTION_COLUMNS, NULL};
const char *const pubsub_columns[] = {"TYPE(LOCAL ALL)", "QMNAME", "STATUS", "SUBCOUNT",
                                      "TPCOUNT",         "TYPE",   NULL};

struct publishers {
    const struct handle **items;
    size_t count, capacity;
};

static void show_value(struct showing *showing, enum attribute_id id, enum prominence prominence,
                       struct value value)
{
    struct writer item = {0};
    attribute_format(id, value, &item);
    const char *opening = strchr(writer_text(&item), '(');
    char *plain = attribute_is_text(id) || opening == NULL
                      ? memory_text(value.text)
                      : memory_copy(opening + 1, strlen(opening) - 2);
    show_text(showing, attributes[id].name, prominence, plain);
    free(plain);
    writer_free(&item);
}

static void show_connection(struct showing *showing, const struct client *client)
{
    char id[17] = "";
    if (client != NULL)
        snprintf(id, sizeof id, "%016" PRIX64, client->origin.connection_id);
    show_text(showing, "ACTCONN", ITEM_USUAL, id);
}

static void show_subscription(struct showing *showing, const struct subscription *subscription)
{
    static const enum attribute_id ids[] = {ATTR_DURABLE, ATTR_SUBTYPE, ATTR_SUBUSER};
    const struct object *object = subscription->object;
    show_text(showing, "SUB", ITEM_HEADING, object_full_name(object));
    show_text(showing, "SUBID", ITEM_HEADING, object_text(object, ATTR_SUBID));
    for (size_t i = 0; i < QM_COUNT(ids); i++)
        show_value(showing, ids[i], ITEM_ON_REQUEST, object_value(object, ids[i]));
    show_connection(showing, subscription->holder);
    show_count(showing, "NUMMSGS", ITEM_USUAL, subscription->message_count);
    show_moment(showing, "LMSGDATE", "LMSGTIME", subscription->last_message_ms);
    show_moment(showing, "RESMDATE", "RESMTIME", subscription->resumed_ms);
}

enum outcome run_display_subscription_status(struct execution *execution,
                                             const struct command *command)
{
    struct showing showing = {execution, command, 8099, .title = "Subscription Status"};
    struct object_list objects = execution_list(execution, FAMILY_SUBSCRIPTION, command->name);
    for (size_t i = 0; i < objects.count; i++) {
        if (objects.items[i]->subscription == NULL)
            continue;
        show_subscription(&showing, objects.items[i]->subscription);
        show_text(&showing, "TOPICSTR", ITEM_USUAL, subscription_pattern(objects.items[i]));
        showing_next(&showing);
    }
    free(objects.items);
    return showing.count > 0 ? OUTCOME_DONE : report_not_found(execution, command);
}

static int by_topic(const void *first, const void *second)
{
    return strcmp((*(const struct handle *const *)first)->topic,
                  (*(const struct handle *const *)second)->topic);
}

static struct publishers list_publishers(const struct qmgr *qmgr)
{
    struct publishers publishers = {0};
    LIST_EACH (client, &qmgr->clients, struct client, node) {
        struct map_cursor cursor = {0};
        for (const struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
            if (handle->topic != NULL && (handle->options & MQOO_OUTPUT))
                *ARRAY_ADD(&publishers) = handle;
    }
    if (publishers.count > 1)
        qsort(publishers.items, publishers.count, sizeof(struct handle *), by_topic);
    return publishers;
}

static void add_if_matching(struct topic_list *list, struct topic_tree *tree, struct span topic)
{
    if (topic.length > 0 && topic_tree_has_match(tree, topic))
        *ARRAY_ADD(list) = memory_copy(topic.bytes, topic.length);
}

/* Those that an object, a subscription, a publisher or a retained publication names. A string with
 * no wildcard is shown in any case. */
static struct topic_list list_topics(struct qmgr *qmgr, const struct publishers *publishers,
                                     const char *pattern)
{
    struct topic_list list = retained_list(qmgr, SCHEME_TOPIC, pattern);
    struct topic_tree *tree = topic_tree_new(topic_syntaxes[SCHEME_TOPIC]);
    topic_tree_add(tree, span_of_text(pattern), tree);
    if (topic_stem(SCHEME_TOPIC, pattern).length == strlen(pattern))
        *ARRAY_ADD(&list) = memory_text(pattern);
    for (struct map_cursor cursor = {0}; map_next(&qmgr->topics->by_string, &cursor) != NULL;)
        add_if_matching(&list, tree, cursor.key);
    struct map_cursor cursor = {0};
    for (struct object *object;
         (object = catalog_next(qmgr, FAMILY_SUBSCRIPTION, &cursor)) != NULL;)
        if (object->subscription != NULL)
            add_if_matching(&list, tree, object->subscription->stem);
    for (size_t i = 0; i < publishers->count; i++)
        add_if_matching(&list, tree, span_of_text(publishers->items[i]->topic));
    topic_tree_free(tree);
    topic_list_sort(&list);
    return list;
}

static void show_topic(struct showing *showing, const char *topic, size_t publisher_count,
                       size_t subscriber_count)
{
    static const enum attribute_id inherited[] = {ATTR_TOPIC_CAPEXPRY, ATTR_TOPIC_DEFPRESP,
                                                  ATTR_TOPIC_DEFPRTY,  ATTR_TOPIC_DEFPSIST,
                                                  ATTR_DURSUB,         ATTR_MDURMDL,
                                                  ATTR_MNDURMDL,       ATTR_NPMSGDLV,
                                                  ATTR_PMSGDLV,        ATTR_PUB,
                                                  ATTR_PUBSCOPE,       ATTR_SUB,
                                                  ATTR_SUBSCOPE,       ATTR_TOPIC_USEDLQ};
    struct qmgr *qmgr = showing->execution->admin->qmgr;
    const struct command *command = showing->command;
    enum prominence prominence =
        command->shown.count == (command->filter.attribute != NULL) ? ITEM_USUAL : ITEM_ON_REQUEST;
    const struct object *nearest = topic_nearest(qmgr, span_of_text(topic));
    show_text(showing, "TOPICSTR", ITEM_HEADING, topic);
    show_text(showing, "ADMIN", prominence,
              nearest == topic_defined_at(qmgr, topic) ? nearest->name : "");
    for (size_t i = 0; i < QM_COUNT(inherited); i++)
        show_value(showing, inherited[i], prominence, topic_inherited(qmgr, nearest, inherited[i]));
    show_text(showing, "RETAINED", prominence, retained_exists(qmgr, topic) ? "YES" : "NO");
    show_count(showing, "PUBCOUNT", prominence, publisher_count);
    show_count(showing, "SUBCOUNT", prominence, subscriber_count);
    showing_next(showing);
}

static void show_publisher(struct showing *showing, const struct handle *handle)
{
    show_text(showing, "TOPICSTR", ITEM_HEADING, handle->topic);
    show_connection(showing, handle->client);
    show_count(showing, "NUMPUBS", ITEM_USUAL, handle->publication_count);
    show_moment(showing, "LPUBDATE", "LPUBTIME", handle->last_publication_ms);
    showing_next(showing);
}

static bool has_type(const struct command *command, const char *type)
{
    const char *asked = command_word(command, "TYPE");
    return strcasecmp(asked == NULL ? "TOPIC" : asked, type) == 0;
}

/* Topics come in order, as publishers are, so `next` only ever moves on. */
static void show_status(struct showing *showing, const char *topic,
                        const struct publishers *publishers, size_t *next)
{
    size_t publisher_count = 0;
    for (; *next < publishers->count && strcmp(publishers->items[*next]->topic, topic) <= 0;
         ++*next) {
        if (!text_equal(publishers->items[*next]->topic, topic))
            continue;
        publisher_count++;
        if (has_type(showing->command, "PUB"))
            show_publisher(showing, publishers->items[*next]);
    }
    struct topic_matches matches = {0};
    subscriptions_match(showing->execution->admin->qmgr, span_of_text(topic), &matches);
    for (size_t i = 0; has_type(showing->command, "SUB") && i < matches.count; i++) {
        show_text(showing, "TOPICSTR", ITEM_HEADING, topic);
        show_subscription(showing, matches.items[i]);
        showing_next(showing);
    }
    if (has_type(showing->command, "TOPIC"))
        show_topic(showing, topic, publisher_count, matches.count);
    free(matches.items);
}

enum outcome run_display_topic_status(struct execution *execution, const struct command *command)
{
    struct qmgr *qmgr = execution->admin->qmgr;
    struct showing showing = {execution, command, 8754, .title = "Topic Status"};
    if (command->name[0] == '\0')
        return report_failure(execution, 8242,
                              "DISPLAY TPSTATUS needs a topic string, such as '#'");
    struct publishers publishers = list_publishers(qmgr);
    struct topic_list topics = list_topics(qmgr, &publishers, command->name);
    for (size_t i = 0, next = 0; i < topics.count; i++)
        show_status(&showing, topics.items[i], &publishers, &next);
    topic_list_free(&topics);
    free((void *)publishers.items);
    return showing.count > 0 ? OUTCOME_DONE
                             : report_failure(execution, 8472, "topic status not found");
}

enum outcome run_display_pubsub(struct execution *execution, const struct command *command)
{
    struct qmgr *qmgr = execution->admin->qmgr;
    struct showing showing = {execution, command, 8723, .title = "Publish/Subscribe Status"};
    struct publishers publishers = list_publishers(qmgr);
    struct topic_list topics = list_topics(qmgr, &publishers, "#");
    struct fault fault;
    bool has_template =
        catalog_find(qmgr, FAMILY_SUBSCRIPTION, kind_defs[KIND_SUBSCRIPTION].template_name) != NULL;
    show_text(&showing, "QMNAME", ITEM_HEADING, qmgr->name);
    show_text(&showing, "TYPE", ITEM_HEADING, "LOCAL");
    show_text(&showing, "STATUS", ITEM_USUAL,
              topics_check_enabled(qmgr, &fault) == MQRC_NONE ? "ACTIVE" : "INACTIVE");
    show_count(&showing, "SUBCOUNT", ITEM_USUAL,
               catalog_count(qmgr, FAMILY_SUBSCRIPTION) - has_template);
    show_count(&showing, "TPCOUNT", ITEM_USUAL, topics.count);
    showing_next(&showing);
    topic_list_free(&topics);
    free((void *)publishers.items);
    return OUTCOME_DONE;
}
