/* DISPLAY CLUSQMGR, QCLUSTER and TCLUSTER. */
#include "admin/cluster/commands.h"
#include "admin/mqsc/show/showing.h"
#include "cluster/survey.h"

#include <stdlib.h>
#include <string.h>

const char *const member_columns[] = {
    "BATCHINT", "BATCHLIM",  "BATCHSZ",  "BLOCKSIZE", "CHANNEL",  "CHANNEL()", "CLUSQMGR",
    "CLUSTER",  "CLUSTER()", "CLWLPRTY", "CLWLRANK",  "CLWLWGHT", "CONNAME",   "DEFTYPE",
    "DESCR",    "DISCINT",   "HBINT",    "LASTERR",   "LONGRTY",  "LONGTMR",   "MAXMSGL",
    "MAXRATE",  "NETPRTY",   "NPMSPEED", "QMID",      "QMTYPE",   "RCVBUF",    "SENDDELAY",
    "SHORTRTY", "SHORTTMR",  "SNDBUF",   "SOCKETS",   "STATE",    "STATUS",    "SUSPEND",
    "USEDLQ",   "XMITQ",     NULL};

const char *const cluster_queue_columns[] = {
    "BACKLOG",  "CLUSQMGR", "CLUSQT",   "CLUSTER", "CLUSTER()",      "CLWLPRTY",
    "CLWLRANK", "DEFBIND",  "DEFPRESP", "DEFPRTY", "DEFPSIST",       "DESCR",
    "PUT",      "QMID",     "QUEUE",    "TYPE",    "TYPE(QCLUSTER)", NULL};

const char *const cluster_topic_columns[] = {
    "CAPEXPRY", "CLROUTE",  "CLSTATE", "CLUSQMGR", "CLUSTER", "CLUSTER()", "DEFPRESP", "DEFPRTY",
    "DEFPSIST", "DESCR",    "DURSUB",  "NPMSGDLV", "PMSGDLV", "PUB",       "PUBSCOPE", "QMID",
    "SUB",      "SUBSCOPE", "TOPIC",   "TOPICSTR", "TYPE",    "USEDLQ",    "WILDCARD", NULL};

typedef void view_shower(struct showing *showing, const struct member_view *member);

static bool is_named(const struct command *command, const char *name)
{
    return command->name[0] == '\0' || name_matches(command->name, name);
}

static bool is_chosen(const struct command *command, const char *word, const char *value)
{
    const struct term *term = command_term(command, word);
    return term == NULL || term->values.count == 0 || name_matches(term->values.items[0], value);
}

/* As with objects, one that is named exactly is shown whole. */
static enum prominence detail_of(const struct command *command)
{
    return command->shown.count == 0 && strchr(command->name, '*') == NULL ? ITEM_USUAL
                                                                           : ITEM_ON_REQUEST;
}

static void show_shared(struct showing *showing, enum listing_kind kind,
                        const struct object *object)
{
    struct writer item = {0};
    for (const enum attribute_id *id = listing_attributes(kind); *id != ATTRIBUTE_COUNT; id++) {
        if (*id == ATTR_RNAME)
            continue;
        item.length = 0;
        attribute_format(*id, object_value(object, *id), &item);
        const char *value = strchr(writer_text(&item), '(');
        char *plain = memory_copy(value + 1, strcmp(value, "( )") == 0 ? 0 : strlen(value) - 2);
        show_text(showing, attributes[*id].name, detail_of(showing->command), plain);
        free(plain);
    }
    writer_free(&item);
}

static const char *definition_type(const struct member_view *member)
{
    if (member->is_self)
        return "CLUSRCVR";
    if (member->name[0] == '\0')
        return "CLUSSDR";
    return member->sender == NULL || object_is_automatic(member->sender) ? "CLUSSDRA" : "CLUSSDRB";
}

/* Scripts know a name server that has not answered by the name that stands in for its own. */
static void show_member(struct showing *showing, const struct member_view *member)
{
    const struct command *command = showing->command;
    enum prominence detail = detail_of(command);
    if (member->channel == NULL)
        return;
    char *name = member->name[0] == '\0' ? memory_format("SYSTEM.TEMPQMGR.%s",
                                                         object_text(member->channel, ATTR_CONNAME))
                                         : memory_text(member->name);
    if (is_named(command, name) && is_chosen(command, "CHANNEL", member->channel->name)) {
        show_text(showing, "CLUSQMGR", ITEM_HEADING, name);
        show_text(showing, "CHANNEL", ITEM_USUAL, member->channel->name);
        show_text(showing, "CLUSTER", ITEM_USUAL, member->cluster);
        show_text(showing, "DEFTYPE", detail, definition_type(member));
        show_text(showing, "QMID", detail, member->id);
        show_text(showing, "QMTYPE", detail, member->is_name_server ? "REPOS" : "NORMAL");
        show_text(showing, "STATE", detail, member->state);
        show_text(showing, "STATUS", detail, channel_state_name(member->status.state));
        show_text(showing, "SUSPEND", detail, member->is_suspended ? "YES" : "NO");
        show_text(showing, "LASTERR", member->problem[0] == '\0' ? ITEM_ON_REQUEST : ITEM_USUAL,
                  member->problem);
        show_text(showing, "XMITQ", detail,
                  member->sender == NULL ? "" : channel_queue_name(member->sender).text);
        show_shared(showing, LISTING_RECEIVER, member->channel);
        showing_next(showing);
    }
    free(name);
}

static void show_host(struct showing *showing, const struct member_view *member)
{
    show_text(showing, "CLUSQMGR", ITEM_USUAL, member->name);
    show_text(showing, "CLUSTER", ITEM_USUAL, member->cluster);
    show_text(showing, "QMID", detail_of(showing->command), member->id);
}

static bool is_asked_for(const void *command, const char *name)
{
    return is_named(command, name);
}

/* DISPLAY QUEUE is judged for each queue, and DISPLAY QCLUSTER on the queue manager. */
static void show_queues(struct showing *showing, const struct member_view *member)
{
    const struct command *command = showing->command;
    enum prominence detail = detail_of(command);
    struct queue_views queues = survey_queues(member, is_asked_for, command, SIZE_MAX);
    for (size_t i = 0; i < queues.first.count; i++) {
        const struct object *queue = queues.first.items[i].definition;
        bool is_qmgr_alias =
            queue->kind == KIND_QREMOTE && object_text(queue, ATTR_RNAME)[0] == '\0';
        if (command->family == FAMILY_QUEUE && !execution_may_display(showing->execution, queue))
            continue;
        show_text(showing, "QUEUE", ITEM_HEADING, queue->name);
        show_text(showing, "TYPE", ITEM_HEADING, "QCLUSTER");
        show_text(showing, "CLUSQT", detail, is_qmgr_alias ? "QMGR" : kind_defs[queue->kind].word);
        show_count(showing, "BACKLOG", detail, queues.first.items[i].backlog);
        show_host(showing, member);
        show_shared(showing, LISTING_QUEUE, queue);
        showing_next(showing);
    }
    free(queues.first.items);
}

static void show_topics(struct showing *showing, const struct member_view *member)
{
    enum prominence detail = detail_of(showing->command);
    for (size_t i = 0; i < member->topics.count; i++) {
        if (!is_named(showing->command, member->topics.items[i]->name))
            continue;
        show_text(showing, "TOPIC", ITEM_HEADING, member->topics.items[i]->name);
        show_text(showing, "TYPE", ITEM_HEADING, "CLUSTER");
        show_text(showing, "CLROUTE", detail, "DIRECT");
        show_text(showing, "CLSTATE", detail, "ACTIVE");
        show_host(showing, member);
        show_shared(showing, LISTING_TOPIC, member->topics.items[i]);
        showing_next(showing);
    }
}

static void show_each(struct showing *showing, view_shower *show)
{
    struct survey survey = cluster_survey(showing->execution->admin->cluster);
    for (size_t i = 0; i < survey.members.count; i++)
        if (is_chosen(showing->command, "CLUSTER", survey.members.items[i].cluster))
            show(showing, &survey.members.items[i]);
    survey_free(&survey);
}

void show_cluster_queues(struct showing *showing)
{
    show_each(showing, show_queues);
}

static enum outcome display(struct showing showing, view_shower *show, const char *noun)
{
    show_each(&showing, show);
    if (showing.count > 0)
        return OUTCOME_DONE;
    return report_failure(showing.execution, 8147, "cluster %s %s not found", noun,
                          showing.command->name);
}

enum outcome run_display_members(struct execution *execution, const struct command *command)
{
    return display((struct showing){execution, command, 8441, .title = "Cluster Queue Manager"},
                   show_member, "queue manager");
}

enum outcome run_display_cluster_queues(struct execution *execution, const struct command *command)
{
    return display((struct showing){execution, command, 8409, .title = "Queue"}, show_queues,
                   "queue");
}

enum outcome run_display_cluster_topics(struct execution *execution, const struct command *command)
{
    return display((struct showing){execution, command, 8633, .title = "Topic"}, show_topics,
                   "topic");
}
