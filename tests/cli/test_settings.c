/* qm.ini: its forms, its units and its errors. */
#include "tests/support/failure.h"

#include "cli/daemon/settings/values.h"

#include <unistd.h>

static struct daemon run_with(const char *path)
{
    struct daemon daemon = {"QM", spawn("exec ferry run QM --config %s >out 2>QM.log", path)};
    AWAIT(strstr(read_file("out"), "ready") != NULL);
    return daemon;
}

static const char *const ini_forms[] = {
    "; Comment\n# Comment\n\n[qmgr] ; Comment\nmemory = 1536K ; Comment\nmqsc = a.mqsc, b c.mqsc",
    "\xef\xbb\xbf[ QMGR ]\r\n\tMemory=1.5 MiB # Comment\r\n\tMQSC: a.mqsc\r\n\tmqsc = b c.mqsc\r\n",
    ("[qmgr]\nmemory = \"1572864\"\nmax_queues = '200'\nmqsc = \"\"\n"
     "mqsc = \"a.mqsc\", 'b c.mqsc'\n"),
};

TEST_EACH(settings_may_be_written_in_the_usual_ways, ini_forms)
{
    output_of("mkdir etc");
    write_file("etc/qm.ini", format(";%04000d\n%s", 0, ini_forms[_i]));
    write_file("etc/a.mqsc", "DEFINE QLOCAL(A)\n");
    write_file("etc/b c.mqsc", "DEFINE QLOCAL(B) LIKE(A)\n");
    write_file("etc/unnamed.mqsc", "not MQSC\n");
    struct daemon daemon = run_with("etc/qm.ini");
    ck_assert_int_eq(status_number(&daemon, "memory", "budget_bytes"), 1536 * KIB);
    ck_assert_int_eq(depth_of(&daemon, "B"), 0);
    daemon_stop(&daemon);
}

TEST(a_bad_setting_names_its_line_and_creates_nothing)
{
    const char *const mistakes[][2] = {
        {"memory = 1M", "qm.ini:1:1: memory must come after a section"},
        {"[qmrg]\nmemory = 1M", "qm.ini:1:1: this ferry has no section [qmrg]; did you mean qmgr?"},
        {"[qmgr]\n\nmemroy = 1M", "qm.ini:3:1: [qmgr] has no setting memroy; did you mean memory?"},
        {"[qmgr]\nmemory\nmqsc =", "qm.ini:2:1: expected [section] or name = value"},
        {"[qmgr]\nmemory = 128", "qm.ini:2:10: memory must be a size"},
        {"[qmgr]\nmemory = 1,5G", "such as 128M, not '1,5G'"},
        {"[qmgr]\nmax_queues = many", "max_queues must be a number from 100"},
        {"[qmgr]\nmemory = 1M\nmemory = 2M", "qm.ini:3:1: memory is set twice"},
        {"[qmgr]\nmqsc = missing", "qm.ini:2:8: cannot open ./missing"},
        {"[qmgr]\nmqsc = \"open", "qm.ini:2:8: the quote in \"open is never closed"},
        {format("[qmgr]\nmqsc = %09000d", 0), "qm.ini:2:8191: a line may be"},
        {"[qmgr] memory = 1M", "qm.ini:1:8: a [section] needs a line of its own"},
        {"[log]\n  memory = 1M",
         "qm.ini:2:3: [log] has no setting memory; memory belongs in [qmgr]"},
        {"[log]\nfile = 'a #1.log'", "qm.ini:2:8: the quote in 'a is never closed"},
        {"keep = 1", "such as [log]"},
        {"[log]\nformat=xml", "qm.ini:2:8: format must be text or json, not 'xml'"},
        {"[qmgr]\nquiesce = 2 days", "quiesce must be a time from 0 to 24h, such as 30s"},
        {"#* Module Name: qm.ini *#\nExitPath:\n   ExitsDefaultPath=/var/mqm/exits\n",
         "qm.ini:2:1: 'ExitPath:' looks like a stanza of IBM MQ's qm.ini"},
        {"[qmgr]\nmemory = 1M\nChannels:\r\n  MaxChannels=200\r\n", "Move this file aside"},
    };
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        write_file("qm.ini", mistakes[i][0]);
        ASSERT_FAILS(shell("timeout 30 ferry run QM --config qm.ini"), 1, mistakes[i][1]);
    }
    ASSERT_FAILS(shell("timeout 30 ferry run QM --config none.ini"), 1, "cannot open none.ini");
    ck_assert_int_ne(access("home/QM", F_OK), 0);
}

static const char *const savers[] = {
    "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16",
    "iconv -f UTF-8 -t UTF-16BE",
    "iconv -f UTF-8 -t LATIN1",
    "tr '\\n' '\\r'",
    "sed 's/ /\xc2\xa0/g'",
    "(cat; printf '\\032')",
    "head -c -1",
    "awk '{printf \"%-80s\\n\", $0}'",
};

TEST_EACH(settings_and_their_errors_are_the_same_however_saved, savers)
{
    write_file("clean", "; caf\xc3\xa9\n[qmgr]\nmemory = 3 MB\n");
    output_of("(%s) <clean >good.ini", savers[_i]);
    output_of("sed 's/MB/MX/' clean | (%s) >bad.ini", savers[_i]);
    ASSERT_FAILS(shell("ferry check bad.ini"), 1,
                 "bad.ini:3:10: memory must be a size from 1M to 1T, such as 128M, not '3 MX'");
    struct daemon daemon = run_with("good.ini");
    ck_assert_int_eq(status_number(&daemon, "memory", "budget_bytes"), 3 * MIB);
    daemon_stop(&daemon);
}

#define REFUSED SIZE_MAX

static const struct {
    setting_parser *parse;
    size_t maximum;
    const char *text;
    size_t expected;
} amounts[] = {
    {parse_size, MIB, "64K", 64 * KIB},
    {parse_size, MIB, "64 kb", 64 * KIB},
    {parse_size, MIB, ".5MiB", 512 * KIB},
    {parse_size, MIB, "100 bytes", 100},
    {parse_size, MIB, "0", 0},
    {parse_size, MIB, "1025K", REFUSED},
    {parse_size, MIB, "K", REFUSED},
    {parse_size, MIB, "", REFUSED},
    {parse_size, MIB, "-1", REFUSED},
    {parse_size, MIB, "nan", REFUSED},
    {parse_size, MIB, "1,000", REFUSED},
    {parse_size, MIB, "5ms", REFUSED},
    {parse_duration, SECOND_US, "5ms", 5000},
    {parse_duration, SECOND_US, "0us", 0},
    {parse_duration, SECOND_US, "0", 0},
    {parse_duration, SECOND_US, "250 \xc2\xb5s", 250},
    {parse_duration, SECOND_US, "0.29 S", 290000},
    {parse_duration, SECOND_US, "1", REFUSED},
    {parse_duration, SECOND_US, "1min", REFUSED},
    {parse_duration, 3600 * SECOND_US, "30", 30 * SECOND_US},
    {parse_duration, 3600 * SECOND_US, "2 min", 120 * SECOND_US},
    {parse_count, 100, "100", 100},
    {parse_count, 100, "1.5", REFUSED},
};

TEST(amounts_are_read_with_their_units)
{
    for (size_t i = 0; i < QM_COUNT(amounts); i++) {
        size_t stored = REFUSED;
        struct fault fault;
        struct reading reading = {(struct config *)&stored, "qm.ini", &fault};
        struct setting_def def = {.name = "it", .maximum = amounts[i].maximum};
        qm_status status = amounts[i].parse(&reading, &def, amounts[i].text);
        ck_assert_msg(stored == amounts[i].expected && (status == QM_OK) == (stored != REFUSED),
                      "'%s' gave %zu", amounts[i].text, stored);
    }
}

TEST(a_switch_takes_the_usual_words)
{
    const char *const words[] = {"OFF", "On", "no", "YES", "false", "true", "0", "1"};
    bool is_on = true;
    struct fault fault;
    struct reading reading = {(struct config *)&is_on, "qm.ini", &fault};
    struct setting_def def = {.name = "it"};
    for (size_t i = 0; i < QM_COUNT(words); i++) {
        ck_assert_int_eq(parse_switch(&reading, &def, words[i]), QM_OK);
        ck_assert_int_eq(is_on, i % 2);
    }
    ck_assert_int_eq(parse_switch(&reading, &def, "maybe"), QM_INVALID);
    ck_assert_str_eq(fault.text, "it must be off or on, not 'maybe'");
}
