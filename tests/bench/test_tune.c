/* ferry tune, with real queue managers. Its choices depend on speed, so none is expected. */
#include "base/text.h"
#include "mta/trial/plan.h"
#include "tests/support/peers/partner.h"

#include <signal.h>
#include <stdlib.h>

#define BRIEFLY " --seconds 1 --repeats 2"
#define TUNE "ferry tune -m SHOP " PAIR_CHANNEL

static const char *state_of(const struct daemon *end)
{
    return format("%s %s %s %s %ld %lld %s", pair_status(end, "STATUS"), pair_status(end, "MSGS"),
                  pair_status(end, "BATCHES"), pair_status(end, "INDOUBT"), depth_of(end, "SCRAP"),
                  status_number(end, "journal", "appended"),
                  output_of("grep -c 'running, ' %s.log", end->name));
}

static void expect_reports(const char *stem)
{
    ck_assert_str_eq(output_of("grep -c '<svg' %s.html", stem), "5\n");
    ck_assert_str_eq(output_of("awk -F, '{ print NF }' %s.csv | uniq", stem), "21\n");
    ck_assert_str_eq(output_of("cut -d, -f3 %s.csv | uniq | head -n 8 | xargs", stem),
                     "stage bare_tcp block_size count receive_buffer send_buffer delay before\n");
}

TEST(tuning_leaves_a_running_channel_and_its_queues_alone)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    pair_put_orders(&pair, 3);
    pair_await_status(&pair.shop, "MSGS", "3");
    const char *shop = state_of(&pair.shop), *depot = state_of(&pair.depot);

    output_of(TUNE " --for latency --size 2000" BRIEFLY " >advice");
    ck_assert_str_eq(state_of(&pair.shop), shop);
    ck_assert_str_eq(state_of(&pair.depot), depot);
    ck_assert_int_eq(depth_of(&pair.depot, "ORDERS"), 3);
    ASSERT_CONTAINS(read_file("advice"), "from SHOP to DEPOT at 127.0.0.1, tuned for latency");
    ASSERT_CONTAINS(daemon_log(&pair.depot), "takes test traffic from SHOP");
    expect_reports("ferry-tune");

    output_of("sed -n '/^\\[socket/,/^$/p' advice >qm.ini && ferry check qm.ini");
    output_of("sed -n '/On SHOP/,/On DEPOT/p' advice | ferry mqsc -m SHOP");
    output_of("sed -n '/On DEPOT/,/^$/p' advice | ferry mqsc -m DEPOT");
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(the_pair_on_loopback_is_cleared_away_even_after_an_interruption)
{
    output_of("mkdir scratch");
    const char *text = output_of("TMPDIR=$PWD/scratch ferry tune -o out" BRIEFLY);
    ASSERT_CONTAINS(text, "Bare TCP");
    ASSERT_CONTAINS(text, "messages a second");
    expect_reports("out");
    /* No batch outgrew its trial's BATCHSZ, and some outgrew the channel's. */
    output_of("awk -F, 'NR > 1 { over += $19 > $12; large += $19 > 50 } "
              "END { exit over || !large }' out.csv");
    ck_assert_str_eq(output_of("ls scratch"), "");

    pid_t tuner = spawn("TMPDIR=$PWD/scratch exec ferry tune --seconds 20");
    AWAIT(shell("grep -q 'test traffic' scratch/*/FAR.log").status == 0);
    const char *daemons = output_of("cat /proc/%d/task/%d/children", tuner, tuner);
    kill(tuner, SIGTERM);
    ck_assert_int_eq(await_exit(tuner), 128 + SIGTERM);
    ck_assert_str_eq(output_of("ls scratch; find . -name 'ferry-tune*'"), "");
    ck_assert_str_eq(
        output_of("for each in %s; do test -e /proc/$each || echo gone; done", daemons),
        "gone\ngone\n");
}

static void expect_refusal(const char *command, int status, const char *cause)
{
    struct ran ran = shell("%s", command);
    ASSERT_CONTAINS(ran.err, cause);
    ck_assert_int_eq(ran.status, status);
    ck_assert_str_eq(ran.out, "");
}

TEST(it_is_refused_as_the_channel_would_be)
{
    struct pair pair = pair_start_as_strangers("");
    expect_refusal("ferry tune --for speed", 2, "throughput or latency");
    expect_refusal("ferry tune --rate 100", 2, "--for latency");
    expect_refusal("ferry tune --repeats 1", 2, "from 2 to 20");
    expect_refusal("ferry tune -m SHOP", 2, "name the channel");
    expect_refusal("ferry tune 'A B'", 2, "a channel's name");
    expect_refusal("ferry tune -o absent/report", 1, "cannot write absent/report.csv");
    expect_refusal("ferry tune -m SHOP ABSENT", 1, "SHOP has no channel ABSENT");
    expect_refusal("ferry tune -m DEPOT " PAIR_CHANNEL, 1, "not a sender");
    expect_refusal(TUNE, 1, "trust");
    daemon_trust(&pair.shop, &pair.depot);
    expect_refusal(TUNE, 1, "the partner said");
    daemon_trust(&pair.depot, &pair.shop);
    mqsc(&pair.depot, ALTER_RECEIVER "MAXMSGL(40000)");
    expect_refusal(TUNE " --size 50000", 1, "MAXMSGL of 40000");
    mqsc(&pair.depot, STOP_CHANNEL);
    expect_refusal(TUNE, 1, "is stopped at DEPOT");
    ck_assert_str_eq(output_of("find . -name 'ferry-tune*'"), "");
    pair_stop(&pair);
}

TEST(only_an_administrator_may_tune)
{
    int port = free_port();
    struct daemon depot = pair_start_receiver("DEPOT", port, "");
    mqsc(&depot, "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
                 "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(CONNECT,INQ)");
    output_of("echo correct-horse | ferry user add ann");
    expect_refusal(format("FERRY_USER=ann FERRY_PASSWORD=correct-horse MQ_CONNECT_TYPE=CLIENT "
                          "MQSERVER='APP/TCP/127.0.0.1(%d)' ferry tune -m DEPOT " PAIR_CHANNEL,
                          port),
                   1, "the request failed");
    ASSERT_CONTAINS(daemon_log(&depot), "ann");
    daemon_stop(&depot);
}

TEST(either_end_may_stop_in_the_middle_of_a_trial)
{
    struct pair pair = pair_start("");
    struct daemon *ends[] = {&pair.depot, &pair.shop};
    for (size_t i = 0; i < QM_COUNT(ends); i++) {
        size_t logged = strlen(daemon_log(&pair.depot));
        pid_t tuner = spawn("exec " TUNE " --seconds 3600 2>errors");
        AWAIT(strstr(daemon_log(&pair.depot) + logged, "test traffic") != NULL);
        daemon_stop(ends[i]);
        ck_assert_int_eq(await_exit(tuner), 1);
        ASSERT_CONTAINS(read_file("errors"), "ferry");
        daemon_resume(ends[i]);
    }
    pair_stop(&pair);
}

static void ask_for_trial(struct partner *partner, int port, uint32_t life_ms)
{
    partner_dial(partner, port);
    struct packet greeting = partner_greeting(partner, PACKET_TRIAL);
    greeting.trial.life_ms = life_ms;
    partner_send(partner, greeting);
}

TEST(a_partner_bounds_a_trial_and_stores_none_of_it)
{
    int port = free_port();
    struct daemon depot = pair_start_receiver("DEPOT", port, "");
    struct partner shop = partner_new("SHOP");
    partner_be_trusted(&shop, &depot);
    partner_log_in(&shop, port); /* For the seal. */

    ask_for_trial(&shop, port, TRIAL_MAX_LIFE_MS + 1);
    ASSERT_CONTAINS(partner_await_close(&shop), "may last 20 seconds");
    ask_for_trial(&shop, port, 1);
    ck_assert_int_eq(partner_receive(&shop).type, PACKET_TRIAL);
    ASSERT_CONTAINS(partner_await_close(&shop), "time of the trial is up");

    ask_for_trial(&shop, port, TRIAL_MAX_LIFE_MS);
    ck_assert_int_eq(partner_receive(&shop).type, PACKET_TRIAL);
    partner_send(&shop, partner_batch(&shop, 1, "bound for a real queue"));
    struct packet confirm = partner_receive(&shop);
    ck_assert(confirm.type == PACKET_CONFIRM && confirm.id.number == 1);
    partner_send(&shop, partner_batch(&shop, confirm.credit + 1, "past the credit"));
    ASSERT_CONTAINS(partner_await_close(&shop), "out of turn");

    ck_assert_int_eq(depth_of(&depot, "ORDERS"), 0);
    ck_assert_uint_eq(partner_log_in(&shop, port).last.number, 0);
    partner_free(&shop);
    daemon_stop(&depot);
}
