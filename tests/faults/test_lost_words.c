/* A request, an answer or a trigger is lost, or a queue manager goes back to a backup. */
#include "tests/faults/rig/sabotage.h"
#include "tests/faults/rig/works.h"
#include "tests/support/scenes/venue.h"
#include "tests/support/scenes/workshop.h"

#include <pthread.h>

struct cut {
    struct proxy *proxy;
    enum proxy_way way;
    size_t swallowed_bytes;
};

static void *cut_once_swallowed(void *argument)
{
    struct cut *cut = argument;
    AWAIT(proxy_swallowed_bytes(cut->proxy, cut->way) > cut->swallowed_bytes);
    proxy_break(cut->proxy);
    return NULL;
}

enum step { GET, PUT, COMMIT, STEP_COUNT };

static MQLONG take_step(enum step step, struct queue_handle from, struct queue_handle to)
{
    struct letter letter = letter_of("moved");
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.gmo.Options = MQGMO_SYNCPOINT;
    letter.pmo.Options = MQPMO_SYNCPOINT;
    return step == GET   ? try_get(from, &letter)
           : step == PUT ? try_put(to, &letter)
                         : REASON_OF(MQCMIT, from.connection);
}

static void move_until_cut(struct proxy *proxy, enum step last, enum proxy_way way)
{
    MQHCONN remote = venue_connect(&(struct venue){.port = proxy_port(proxy)}, OVER_TLS);
    struct queue_handle from = mq_open(remote, "A", MQOO_INPUT_SHARED);
    struct queue_handle to = mq_open(remote, "B", MQOO_OUTPUT);
    for (enum step step = GET; step < last; step++)
        ASSERT_REASON(take_step(step, from, to), MQRC_NONE);
    struct cut cut = {proxy, way, proxy_swallowed_bytes(proxy, way)};
    proxy_swallow(proxy, way);
    pthread_t cutter;
    ck_assert_int_eq(pthread_create(&cutter, NULL, cut_once_swallowed, &cut), 0);
    ASSERT_REASON(take_step(last, from, to), MQRC_CONNECTION_BROKEN);
    pthread_join(cutter, NULL);
    proxy_mend(proxy);
    REASON_OF(MQDISC, &remote);
}

TEST(a_client_cut_off_at_any_frame_hears_2009_and_its_unit_is_whole_or_absent)
{
    struct venue venue = venue_start("");
    struct proxy *proxy = proxy_start(venue.port);
    for (enum step step = GET; step < STEP_COUNT; step++)
        for (enum proxy_way way = PROXY_OUTWARD; way <= PROXY_HOMEWARD; way++) {
            output_of("ferry put -m HUB A original");
            move_until_cut(proxy, step, way);
            AWAIT(strcmp(shown(&venue.daemon, "QLOCAL(A)", "IPPROCS"), "0") == 0);
            ck_assert_str_eq(output_of("ferry get -m HUB A && ferry get -m HUB B"),
                             step == COMMIT && way == PROXY_HOMEWARD ? "moved\n" : "original\n");
        }
    proxy_stop(proxy);
    daemon_stop(&venue.daemon);
}

TEST_MONITORS(a_crash_between_a_put_and_its_trigger_strands_nothing)
{
    struct sabotage *orders = sabotage_prepare("QM");
    struct workshop workshop = workshop_start(_i, "TRIGTYPE(FIRST)", "");
    struct queue_handle work = mq_open(mq_connect(&workshop.daemon), "WORK", MQOO_OUTPUT);
    put_text(work, "job", MQPMO_SYNCPOINT);
    orders->point = (struct death_point){AFTER, CALL_WRITE, ".segment"};
    orders->passes_to_death = 1;
    ASSERT_REASON(REASON_OF(MQCMIT, work.connection), MQRC_CONNECTION_BROKEN);
    workshop_crash(&workshop, TAKE_ALL);
    workshop_await_served("job\n");
    workshop_stop(&workshop);
}

/* The backup is of a running queue manager, whose channel has batches in doubt that did arrive. */
TEST(a_sender_restored_from_a_backup_resumes_its_channel_and_drops_nothing_new)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    pair_expect_all(&pair);
    proxy_swallow(pair.proxy, PROXY_HOMEWARD);
    pair_put_orders(&pair, 5);
    pair_take_orders(&pair, 5);
    ck_assert_str_eq(pair_status(&pair.shop, "INDOUBT"), "YES");
    output_of("ferry backup -m SHOP copy");

    daemon_kill(&pair.shop);
    output_of("rm -r home/SHOP && ferry restore copy");
    daemon_resume(&pair.shop);
    pair_put_orders(&pair, 25);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(a_receiver_restored_from_a_backup_is_recognised_and_drops_nothing_new)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    pair_put_orders(&pair, 5);
    AWAIT(depth_of(&pair.depot, "ORDERS") == 5);
    output_of("ferry backup -m DEPOT copy");
    pair_put_orders(&pair, 25);
    pair_expect_all(&pair);

    daemon_kill(&pair.depot);
    output_of("rm -r home/DEPOT && ferry restore copy");
    daemon_resume(&pair.depot);
    pair.orders_taken = 0;
    pair_take_orders(&pair, 5);
    pair.orders_taken = pair.orders_put;
    pair_put_orders(&pair, 25);
    pair_expect_all(&pair);
    ASSERT_CONTAINS(daemon_log(&pair.shop), "restored or rebuilt");
    pair_stop(&pair);
}
