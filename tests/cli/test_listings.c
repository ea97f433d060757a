/* --json, ferry top, and commands that manage a queue manager on another machine. */
#include "base/json.h"
#include "tests/support/failure.h"
#include "tests/support/scenes/guarded.h"

#include <pty.h>
#include <stdlib.h>
#include <unistd.h>

/* Each line must be JSON, or else the whole. Gives it compact. */
static const char *compact(const char *text)
{
    json_t *json = json_loads(text, 0, NULL);
    ck_assert_msg(json != NULL, "this is not JSON: %.500s", text);
    struct writer out = {0};
    json_write(json, JSON_COMPACT, &out);
    const char *kept = format("%s", writer_text(&out));
    writer_free(&out);
    return kept;
}

static void check_mqsc(void)
{
    write_file("script", "DISPLAY QLOCAL(A) CURDEPTH DESCR\nDISPLAY QLOCAL(NONE)\nDISPLY QMGR\n");
    ck_assert_int_eq(shell("ferry mqsc --json script >lines").status, 1);
    ck_assert_str_eq(compact(output_of("sed -n 1p lines")),
                     "{\"line\":1,\"ok\":true,\"text\":\"\",\"objects\":[{\"QUEUE\":\"A\","
                     "\"TYPE\":\"QLOCAL\",\"DESCR\":\"a \\\"b\\\" (c)\",\"CURDEPTH\":\"2\"}]}");
    ASSERT_CONTAINS(compact(output_of("sed -n 2p lines")), "\"ok\":false,\"text\":\"AMQ8147E");
    ASSERT_CONTAINS(compact(output_of("sed -n '3,$p' lines")), "\"line\":3,\"ok\":false");
}

TEST(every_listing_can_be_json)
{
    struct venue venue = guarded_start("ALTER QLOCAL(A) DESCR('a \"b\" (c)')");
    guarded_add_user(&venue, "zed -g x -g y");
    output_of("ferry put A one two && ferry cert | ferry trust --client");
    check_mqsc();
    ck_assert_str_eq(compact(output_of("ferry user list --json")),
                     "[{\"name\":\"nobody\",\"groups\":[]},"
                     "{\"name\":\"zed\",\"groups\":[\"x\",\"y\"]}]");
    ASSERT_CONTAINS(compact(output_of("ferry trust --list --json")), "\"as\":\"client\"");
    ASSERT_CONTAINS(compact(output_of("ferry browse A --json -n 1")), "\"body\":\"one\"}");
    ASSERT_CONTAINS(compact(output_of("ferry dlq --from A --json")), "\"length\":3},{");
    ASSERT_CONTAINS(compact(output_of("ferry journal --json | grep '\"put\"' | tail -n 1")),
                    "\"type\":\"put\",\"queue\":\"A\"");
    ASSERT_CONTAINS(compact(output_of("ferry dspmq --json")),
                    "[{\"name\":\"HUB\",\"status\":\"Running\",\"is_default\":true,");
    ck_assert_str_eq(
        output_of("setmqaut -t q -n A -g x +put +get >&2 && dspmqaut -t q -n A -p zed --json"),
        "{\"entity\":\"zed\",\"is_group\":false,\"object\":\"A\",\"rights\":[\"get\",\"put\"]}\n");
    ASSERT_FAILS(shell("dspmq --json -x"), 36, "-x is not for -json");
    ASSERT_FAILS(shell("ferry user remove zed --json"), 2, "only with list");
    ASSERT_FAILS(shell("ferry trust --json"), 2, "only with --list");
    ASSERT_FAILS(shell("ferry dlq --retry --json"), 2, "not for --retry");
    daemon_stop(&venue.daemon);
}

static void await_on_terminal(int terminal, struct writer *seen, const char *text)
{
    for (seen->length = 0; strstr(writer_text(seen), text) == NULL;) {
        ssize_t count = read(terminal, write_room(seen, KIB), KIB);
        ck_assert_msg(count > 0, "'%s' never came:\n%s", text, writer_text(seen));
        seen->length += (size_t)count;
    }
}

static void check_top_on_a_terminal(void)
{
    int terminal, far_end;
    struct writer seen = {0};
    ck_assert_int_eq(openpty(&terminal, &far_end, NULL, NULL, NULL), 0);
    pid_t top = spawn("TERM=xterm exec ferry top <&%d >&%d", far_end, far_end);
    close(far_end);
    await_on_terminal(terminal, &seen, "by load");
    ck_assert_int_eq(write(terminal, "a", 1), 1);
    await_on_terminal(terminal, &seen, "by age");
    ck_assert_int_eq(write(terminal, "q", 1), 1);
    await_on_terminal(terminal, &seen, "\033[?1049l");
    ck_assert_int_eq(await_exit(top), 0);
    writer_free(&seen);
}

TEST(top_shows_depths_and_rates)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)");
    output_of("ferry put B 1 2 3");
    ASSERT_CONTAINS(output_of("ferry top --rows 1 | tr -s ' '"), "READERS WRITERS\nB 3 ");
    pid_t top = spawn("exec ferry top --json -n 99 -i 1 --sort rate >reports 2>&-");
    AWAIT(output_of("ferry put B more") != NULL &&
          shell("grep -q '\"queues\":.{\"name\":\"B\",[^}]*\"put_rate\":[0.]*[1-9]' reports")
                  .status == 0);
    check_top_on_a_terminal();
    ASSERT_FAILS(shell("ferry top --sort size"), 2, "--sort must be");
    daemon_stop(&daemon);
    ck_assert_int_eq(await_exit(top), 1);
}

TEST(commands_reach_another_queue_manager_by_a_client_channel)
{
    struct venue venue =
        guarded_start("SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('nobody') MCAUSER('mqm')");
    output_of("ferry cert >hub.pem && mkdir elsewhere");
    setenv("FERRY_HOME", format("%s/elsewhere", test_dir()), 1);
    struct daemon own = daemon_start("OWN", "");
    setenv("MQSERVER", format("APP/TCP/%s", address_of(venue.port)), 1);
    setenv("FERRY_USER", "nobody", 1);
    setenv("FERRY_PASSWORD", SECRET, 1);
    ASSERT_FAILS(shell("ferry status -m HUB"), 1, "name it in MQSSLKEYR");
    setenv("MQSSLKEYR", "hub.pem", 1);
    ASSERT_CONTAINS(output_of("echo 'ALTER QLOCAL(A) PUT(DISABLED)' | ferry mqsc -m HUB"),
                    "AMQ8008");
    ASSERT_CONTAINS(output_of("ferry why -m HUB A"), "A has PUT(DISABLED)");
    ASSERT_CONTAINS(output_of("MQ_CONNECT_TYPE=CLIENT ferry status"), "HUB is running");
    ASSERT_CONTAINS(output_of("env -u FERRY_USER -u FERRY_PASSWORD ferry status"),
                    "OWN is running");
    daemon_stop(&own);
    daemon_stop(&venue.daemon);
}
