/* Listings, /metrics and /healthz. */
#include "tests/console/rig/site.h"
#include "tests/support/scenes/league.h"

#include <signal.h>
#include <stdlib.h>

enum { MANY = 2500 }; /* More than a slice. */

static const char *names(const struct site *site, const char *query)
{
    return answer_column(site_get(site, format("/api/queues?%s", query)), "queues", "name");
}

static void check_queue_list(const struct site *site)
{
    ck_assert_str_eq(names(site, "limit=4"), "A,B,DEAD,Q.0001");
    ck_assert_str_eq(names(site, "limit=2&sort=-name"), "Q.2500,Q.2499");
    ck_assert_str_eq(names(site, "limit=3&sort=-depth"), "Q.2000,Q.0007,A");
    ck_assert_str_eq(names(site, "limit=1&sort=-age"), "Q.0007");
    ck_assert_str_eq(names(site, "filter=Q.*&offset=2498"), "Q.2499,Q.2500");
    ck_assert_str_eq(names(site, "filter=dead&system=true"), "DEAD,SYSTEM.DEAD.LETTER.QUEUE");
    struct answer all = site_get(site, "/api/queues?offset=9999");
    ASSERT_AT(all, "total", format("%d", MANY + 3));
    ASSERT_AT(all, "depth", "3");
    ASSERT_AT(all, "queues", "[]");
    ASSERT_ANSWER(site_get(site, "/api/queues?limit=501"), 400, "from 0 to 500");
    ASSERT_ANSWER(site_get(site, "/api/queues?sort=colour"), 400, "sort must be");
    ASSERT_AT(site_get(site, "/api/queue?queue=Q.2000"), "attributes.CURDEPTH", "2");
    ASSERT_ANSWER(site_get(site, "/api/queue?queue=NONE"), 404, "not found");
}

static void check_metrics(const struct site *site)
{
    MQHCONN connection = mq_connect(&site->daemon);
    struct queue_handle queue = mq_open(connection, "Q.2000", MQOO_INPUT_SHARED | MQOO_OUTPUT);
    get_text(queue, MQGMO_SYNCPOINT);
    put_text(queue, "undone", MQPMO_SYNCPOINT);
    mq_back_out(connection);
    get_text(queue, MQGMO_NO_SYNCPOINT);
    const char *metrics = site_get(site, "/metrics").body;
    mq_disconnect(connection);
    ASSERT_CONTAINS(metrics, "\nferry_queue_depth{queue=\"Q.2000\"} 1\n");
    ASSERT_CONTAINS(metrics, "\nferry_queue_puts_total{queue=\"Q.2000\"} 2\n");
    ASSERT_CONTAINS(metrics, "\nferry_queue_gets_total{queue=\"Q.2000\"} 1\n");
    ASSERT_CONTAINS(metrics, "\nferry_queue_readers{queue=\"Q.2000\"} 1\n");
    ck_assert_str_eq(output_of("grep -o '^ferry_queue_.*\"Q.*}' body | sort | uniq -u | wc -l"),
                     format("%d\n", 8 * MANY));
    ASSERT_LACKS(site_get(site, "/metrics?filter=DEAD").body, "queue=\"A\"");
}

TEST(many_queues_are_filtered_sorted_paged_and_exposed)
{
    struct site site = site_start(output_of("seq -f 'DEFINE QLOCAL(Q.%%04g)' %d", MANY), "");
    output_of("ferry put Q.0007 old && ferry put Q.2000 a b");
    check_queue_list(&site);
    check_metrics(&site);
    daemon_stop(&site.daemon);
}

TEST(channels_and_connections_are_listed_and_stopped)
{
    struct site site =
        site_start(format("DEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                          "DEFINE CHANNEL(OUT) CHLTYPE(SDR) XMITQ(FAR) CONNAME('127.0.0.1(%d)')",
                          free_port()),
                   "");
    ASSERT_AT(site_get(&site, "/api/channels"), "channels.0.state", "INACTIVE");
    output_of("ferry put A waiting");
    ASSERT_CONTAINS(answer_at(site_get(&site, "/api/why?queue=A"), "text"),
                    "A is a local queue with 1 message.\n");
    ASSERT_ANSWER(site_post(&site, "/api/channel/start", "{'channel': 'OUT'}"), 200, "AMQ8018I");
    AWAIT(strstr(site_get(&site, "/metrics").body, "troubled{channel=\"OUT\"} 1") != NULL);
    ASSERT_CONTAINS(answer_at(site_get(&site, "/api/channels"), "channels.0.last_error"),
                    "refused");
    ASSERT_ANSWER(site_post(&site, "/api/channel/stop", "{'channel': 'OUT'}"), 200, "AMQ8019I");
    ck_assert_str_eq(shown(&site.daemon, "CHSTATUS(OUT)", "STATUS"), "STOPPED");
    ASSERT_ANSWER(site_post(&site, "/api/channel/stop", "{'channel': 'OUT'}"), 409, "already");
    ASSERT_ANSWER(site_post(&site, "/api/channel/stop", "{'channel': 'A\\u0027)'}"), 400, "a name");

    setenv("MQAPPLNAME", "<i>till</i>", 1);
    struct queue_handle queue = mq_open(mq_connect(&site.daemon), "A", MQOO_INPUT_SHARED);
    get_text(queue, MQGMO_SYNCPOINT);
    unsetenv("MQAPPLNAME");
    struct answer listed = site_get(&site, "/api/connections?filter=TILL");
    ASSERT_AT(listed, "connections.0.application", "<i>till</i>");
    ASSERT_AT(listed, "connections.0.objects", "[\"A\"]");
    ASSERT_AT(listed, "connections.0.uncommitted", "1");
    site_post(&site, "/api/connection/stop",
              format("{'connection': '%s'}", answer_at(listed, "connections.0.id")));
    ck_assert_str_eq(output_of("ferry get A"), "waiting\n");
    ASSERT_ANSWER(site_get(&site, "/api/replicas"), 404, "has no replicas");
    daemon_stop(&site.daemon);
}

TEST(health_says_when_it_waits_for_programs_to_go)
{
    int port = free_port();
    struct site site = {.url = format("http://127.0.0.1:%d", port), .options = ""};
    site.daemon = daemon_start_with(
        "HUB", "", format("quiesce = 10min\n[console]\nlisten = 127.0.0.1:%d", port));
    MQHCONN connection = mq_connect(&site.daemon);
    ASSERT_AT(site_get(&site, "/healthz"), "status", "ok");
    kill(site.daemon.process, SIGTERM);
    AWAIT(site_get(&site, "/healthz").status != 200);
    ASSERT_ANSWER(site_get(&site, "/healthz"), 503, "\"status\":\"stopping\"");
    mq_disconnect(connection);
    ck_assert_int_eq(await_exit(site.daemon.process), 0);
}

TEST(a_clusters_queues_are_paged_and_can_be_moved_to)
{
    int port = free_port();
    struct site site =
        site_start(format("ALTER QMGR REPOS(C)\n%s", league_receiver("HUB", port, "")), "");
    struct node hub = {site.daemon, port};
    struct node east = league_join(&hub, "EAST", "", SHARED_ORDERS "DEFINE QLOCAL(Z) CLUSTER(C)");
    AWAIT_QUEUE(hub, "EAST", "Z", "UP");
    ASSERT_AT(site_get(&site, "/api/status"), "is_clustered", "true");
    struct answer cluster = site_get(&site, "/api/cluster?offset=1");
    ck_assert_str_eq(answer_column(cluster, "members", "name"), "EAST,HUB");
    ck_assert_str_eq(answer_column(cluster, "queues", "name"), "Z");
    ASSERT_AT(site_get(&site, "/api/cluster?filter=ord"), "total", "1");
    output_of("ferry put -m HUB A 1 2");
    ASSERT_AT(site_post(&site, "/api/move", "{'queue': 'A', 'to': 'ORDERS'}"), "done", "2");
    ck_assert_str_eq(output_of("ferry get -m EAST ORDERS -n 2 --wait 30"), "1\n2\n");
    daemon_stop(&east.daemon);
    daemon_stop(&site.daemon);
}

TEST(each_member_of_a_group_says_how_it_stands)
{
    struct trio trio;
    struct site sites[TRIO];
    struct member *active = site_start_trio(&trio, sites), *standby = trio_other(&trio, active, 1);
    const struct site *first = &sites[active - trio.members];
    const struct site *second = &sites[standby - trio.members];
    ASSERT_AT(site_get(first, "/healthz?role=active"), "role", "active");
    ASSERT_AT(site_get(second, "/healthz"), "active", active->name);
    ASSERT_ANSWER(site_get(second, "/healthz?role=active"), 503, "not active");
    const char *metrics = site_get(second, "/metrics").body;
    ASSERT_CONTAINS(metrics, "\nferry_active 0\n");
    ASSERT_CONTAINS(metrics, format("reachable{member=\"%s\"} 1\n", active->name));
    ASSERT_LACKS(metrics, "ferry_queue_depth");
    AWAIT(site_get(second, "/api/replicas").status == 200);
    ASSERT_ANSWER(site_get(second, "/api/queues"), 503, "is not active");

    ASSERT_ANSWER(site_post(first, "/api/put", "{'queue': 'A', 'message': {'body': 'x'}}"), 200,
                  "");
    output_of("ferry replica handover %s", standby->name);
    AWAIT(site_get(second, "/healthz?role=active").status == 200);
    ASSERT_AT(site_get(second, "/api/queue?queue=A"), "depth", "1");

    member_kill(standby);
    member_kill(trio_other(&trio, active, 2));
    AWAIT(strstr(shell("curl -q -s --noproxy '*' %s/healthz", first->url).out, "\"unavailable\""));
    member_stop(active);
}
