#include "admin/cluster/overview.h"
#include "base/text.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "cli/output/table.h"

#include <stdio.h>

static const struct table_form tables[] = {
    {"members",
     {{"MEMBER", "name"},
      {"STATE", "state"},
      {"ADDRESS", "address"},
      {"WEIGHT", "weight"},
      {"SENT", "sent"},
      {"WAITING", "waiting"},
      {"IN DOUBT", "in_doubt"}}},
    {"queues",
     {{"QUEUE", "name"}, {"MEMBER", "member"}, {"STATE", "state"}, {"BACKLOG", "backlog"}}},
    {"topics", {{"TOPIC", "name"}, {"MEMBER", "member"}, {"STRING", "string"}}},
};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text == NULL ? "" : text;
}

static json_t *rows_of(const json_t *overview, const char *key, const char *cluster)
{
    json_t *rows = json_array();
    const json_t *all = json_object_get(overview, key);
    for (size_t i = 0; i < json_array_size(all); i++)
        if (text_equal(text_at(json_array_get(all, i), "cluster"), cluster))
            json_array_append(rows, json_array_get(all, i));
    return rows;
}

static void print_remarks(const json_t *members)
{
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        if (json_is_true(json_object_get(member, "is_name_server")) &&
            text_at(member, "name")[0] != '\0')
            printf("%s is a name server.\n", text_at(member, "name"));
        if (text_at(member, "problem")[0] != '\0')
            printf("Channel %s: %s.\n", text_at(member, "channel"), text_at(member, "problem"));
    }
}

static void print_cluster(const json_t *overview, const json_t *cluster)
{
    const char *name = text_at(cluster, "name");
    json_t *members = rows_of(overview, "members", name);
    printf("Cluster %s, as %s sees it%s.\n", name, text_at(overview, "name"),
           json_is_true(json_object_get(cluster, "is_in_touch"))
               ? ""
               : "; no name server is in touch, so this may be out of date");
    print_remarks(members);
    json_decref(members);
    for (size_t i = 0; i < QM_COUNT(tables); i++) {
        json_t *rows = rows_of(overview, tables[i].key, name);
        if (json_array_size(rows) > 0)
            table_print(&tables[i], rows);
        json_decref(rows);
    }
}

static int print_for_people(const char *text)
{
    json_t *overview = json_loads(text, 0, NULL);
    if (overview == NULL)
        return complain("the queue manager's answer is not JSON");
    const json_t *clusters = json_object_get(overview, "clusters");
    if (json_array_size(clusters) == 0)
        printf("%s is in no cluster. A CLUSRCVR and a CLUSSDR channel make it a member.\n",
               text_at(overview, "name"));
    for (size_t i = 0; i < json_array_size(clusters); i++) {
        if (i > 0)
            putchar('\n');
        print_cluster(overview, json_array_get(clusters, i));
    }
    json_decref(overview);
    return EXIT_DONE;
}

static int run(const struct arguments *arguments)
{
    if (!text_equal(arguments->operands[0], "status"))
        return complain_of_usage(arguments->command, "say status; MQSC has the other commands");
    struct attachment attachment;
    struct writer answer = {0};
    int32_t outcome;
    int status = EXIT_FAILED;
    if (attach(&attachment, option_text(arguments, "qmgr", "")) &&
        attachment_call(&attachment, SERVICE_CLUSTER, span_of(NULL, 0), &outcome, &answer)) {
        status = EXIT_DONE;
        if (option_given(arguments, "json"))
            puts(writer_text(&answer));
        else
            status = print_for_people(writer_text(&answer));
    }
    detach(&attachment);
    writer_free(&answer);
    return finish_output(status);
}

const struct subcommand cluster_command = {
    .name = "cluster",
    .summary = "show a cluster's members, queues and topics",
    .operands = "status",
    .min_operands = 1,
    .max_operands = 1,
    .options = {QMGR_OPTION, {"json", 0, NULL, "print JSON, for programs"}},
    .details =
        "Shows each cluster that the queue manager is in: its members and how they fare, the\n"
        "messages that wait for each, and who hosts which queues and topics.",
    .example = "ferry cluster status -m QM1",
    .run = run,
};
