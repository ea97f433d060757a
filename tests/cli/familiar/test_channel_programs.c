/* runmqlsr, runmqchl and runmqchi. */
#include "tests/support/failure.h"
#include "tests/support/scenes/pair.h"

#include <signal.h>

static pid_t start_listening(const char *qmgr, int port)
{
    write_file("listener.out", "");
    pid_t listener =
        spawn("exec runmqlsr -m %s -t TCP -i 127.0.0.1 -p %d -b 5 >listener.out", qmgr, port);
    AWAIT(strstr(read_file("listener.out"), format("listening on 127.0.0.1(%d)", port)) != NULL);
    return listener;
}

static pid_t run_channel(void)
{
    write_file("channel.out", "");
    pid_t channel = spawn("exec runmqchl -m SHOP -c " PAIR_CHANNEL " >channel.out 2>&1");
    AWAIT(strstr(read_file("channel.out"), "AMQ9002I") != NULL);
    return channel;
}

TEST(the_three_carry_messages_and_end_with_their_queue_managers)
{
    struct pair pair = pair_start("");
    int port = free_port();
    mqsc(&pair.shop, "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(SDR) CONNAME('127.0.0.1(%d)')", port);
    pid_t initiator = spawn("exec runmqchi -m SHOP -q SYSTEM.CHANNEL.INITQ >initiator.out");
    pid_t listener = start_listening("DEPOT", port), channel = run_channel();
    AWAIT(strstr(read_file("initiator.out"), "Waiting") != NULL);
    output_of("ferry put -m SHOP ORDERS hello");
    ck_assert_str_eq(output_of("ferry get -m DEPOT ORDERS --wait 30 --count 1"), "hello\n");
    output_of("endmqm -w SHOP && endmqm -i DEPOT");
    ck_assert_int_eq(await_exit(channel), 0);
    ck_assert_int_eq(await_exit(initiator), 0);
    ck_assert_int_eq(await_exit(listener), 0);
}

TEST(a_killed_listener_leaves_no_port_open_and_no_definition)
{
    struct daemon daemon = daemon_start("QM", "");
    int port = free_port();
    const char *before = output_of("dmpmqcfg");
    pid_t listener = start_listening("QM", port);
    ASSERT_FAILS(shell("runmqlsr -i 127.0.0.1 -p %d", port), 20, "in use");
    kill(listener, SIGKILL);
    await_exit(listener);
    AWAIT(strstr(daemon_log(&daemon), "no longer listening") != NULL);
    start_listening("QM", port);
    ck_assert_str_eq(output_of("dmpmqcfg"), before);
}

TEST(runmqchl_ends_well_when_its_channel_is_stopped)
{
    struct pair pair = pair_start("");
    pid_t channel = run_channel();
    pair_await_status(&pair.shop, "STATUS", "RUNNING");
    ASSERT_FAILS(shell("runmqchl -m SHOP -c " PAIR_CHANNEL), 20, "AMQ9514E");
    ASSERT_FAILS(shell("runmqchl -m DEPOT -c " PAIR_CHANNEL), 20, "at its sending end");
    mqsc(&pair.shop, "STOP CHANNEL(" PAIR_CHANNEL ")");
    ck_assert_int_eq(await_exit(channel), 0);
    ASSERT_CONTAINS(read_file("channel.out"), "AMQ9001I");
}

TEST(runmqchl_says_why_its_channel_failed)
{
    pair_start_sender(free_port(), "");
    ck_assert_int_eq(await_exit(run_channel()), 10);
    ASSERT_CONTAINS(read_file("channel.out"), "AMQ9999E");
    ASSERT_CONTAINS(read_file("channel.out"), "refused");
}

TEST(what_cannot_begin_gives_20)
{
    static const char *const mistakes[][2] = {
        {"runmqlsr -i 127.0.0.1 -t lu62", "-t must be tcp"},
        {"runmqlsr -i 127.0.0.1 -p 0", "-p must be a whole number from 1 to 65535"},
        {"runmqlsr -i 127.0.0.1 -m OTHER", "AMQ8118E"},
        {"runmqchl", "-c must name a channel"},
        {"runmqchl -c \"A') X\"", "-c must name a channel"},
        {"runmqchl -c MISSING", "AMQ8227E"},
        {"runmqchl -c A -m OTHER", "AMQ8118E"},
        {"runmqchi -q MY.INITQ", "INITQ(MY.INITQ) must name a local queue"},
        {"runmqchi -q \"A') X\"", "-q must name a queue"},
        {"runmqchi -m OTHER", "AMQ8118E"},
    };
    daemon_start("QM", "");
    for (size_t i = 0; i < QM_COUNT(mistakes); i++)
        ASSERT_FAILS(shell("%s", mistakes[i][0]), 20, mistakes[i][1]);
}
