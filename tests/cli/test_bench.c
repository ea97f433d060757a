/* ferry bench. */
#include "tests/support/failure.h"

#include <jansson.h>
#include <signal.h>

static bool has_bench_queues(void)
{
    return strstr(output_of("ferry status"), "FERRY.BENCH.") != NULL;
}

static pid_t start_long_bench(void)
{
    write_file("out", "");
    pid_t bench = spawn("exec ferry bench rpc --seconds 600 >out 2>err");
    AWAIT(strstr(read_file("out"), "WORKLOAD") != NULL);
    ck_assert(has_bench_queues());
    return bench;
}

TEST(every_workload_runs_and_leaves_nothing_behind)
{
    static const char *const rows[] = {"single", "many", "stream", "transient",
                                       "rpc",    "fill", "drain"};
    struct daemon daemon = daemon_start("QM", "");
    json_t *report = json_loads(output_of("ferry bench --json --seconds 0.01 --size 100"), 0, NULL);
    json_t *results = json_object_get(report, "results");
    ck_assert_int_eq(json_integer_value(json_object_get(report, "message_bytes")), 100);
    ck_assert_uint_eq(json_array_size(results), QM_COUNT(rows));
    for (size_t i = 0; i < QM_COUNT(rows); i++) {
        json_t *result = json_array_get(results, i);
        ck_assert_str_eq(json_string_value(json_object_get(result, "workload")), rows[i]);
        ck_assert_int_gt(json_integer_value(json_object_get(result, "messages")), 0);
        ck_assert(json_is_real(json_object_get(result, "qmgr_cpu_us")));
        ck_assert_int_eq(json_is_null(json_object_get(result, "p99_us")), i >= 5);
    }
    json_decref(report);

    const char *table = output_of("ferry bench -m QM rpc --seconds 0.01");
    ASSERT_CONTAINS(table, "CLIENT CPU\nrpc ");
    ASSERT_LACKS(table, "single");
    ck_assert(!has_bench_queues());
    daemon_stop(&daemon);
}

TEST(a_run_that_cannot_finish_says_why_and_tidies_up)
{
    struct daemon daemon = daemon_start("QM", "ALTER QMGR MAXUMSGS(1) MAXMSGL(32768)\n");
    ASSERT_FAILS(shell("ferry bench stream --seconds 600"), 1, "MQRC_SYNCPOINT_LIMIT_REACHED");
    ASSERT_FAILS(shell("ferry bench single --size 40000"), 1, "MQRC_MSG_TOO_BIG_FOR_Q_MGR");
    pid_t bench = start_long_bench();
    kill(bench, SIGINT);
    ck_assert_int_eq(await_exit(bench), 1);
    ck_assert_str_eq(read_file("err"), "ferry: rpc: interrupted\n");
    ck_assert(!has_bench_queues());

    bench = start_long_bench();
    daemon_kill(&daemon);
    ck_assert_int_eq(await_exit(bench), 1);
    ASSERT_FAILS(shell("ferry bench"), 1, "Start it: ferry run QM");
    daemon_resume(&daemon);
    output_of("sed -n 's/.*remove it: //p' err | sh -e");
    ck_assert(!has_bench_queues());
    daemon_stop(&daemon);
}

TEST(wrong_usage_is_refused)
{
    ASSERT_FAILS(shell("ferry bench steam"), 2, "no workload 'steam'; choose from single, ");
    ASSERT_FAILS(shell("ferry bench --size 15"), 2, "--size");
    ASSERT_FAILS(shell("ferry bench --seconds 0"), 2, "--seconds must be above 0");
    ASSERT_FAILS(shell("ferry bench --seconds 2s"), 2, "not '2s'");
}
