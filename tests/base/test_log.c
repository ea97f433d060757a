/* The log: its lines, its files and its folding; alone, and in a daemon. */
#include "base/logging/repeats.h"
#include "base/text.h"
#include "tests/support/failure.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define TIME "[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}\\.[0-9]{3}Z"

static void log_to(const char *path, bool is_json, size_t keep)
{
    enter_test_folder();
    struct log_settings settings = {.is_json = is_json, .max_bytes = 4 * KIB, .keep = keep};
    struct fault fault;
    TEXT_COPY(settings.path, path);
    ck_assert_int_eq(log_configure(&settings, &fault), QM_OK);
}

static const char awkward[] = "a\r\n\x1b[2J\"\\ \xff \xc2\x85\xe2\x80\xa8 \xc3\xa9";
static const char tamed[] = "a???[2J\"\\ ? ?? \xc3\xa9";

TEST(text_cannot_forge_a_line)
{
    log_to("log", false, 1);
    log_warning(awkward, "%s", awkward);
    output_of("grep -Eq '^" TIME " warning ' log");
    ck_assert_str_eq(strchr(read_file("log"), ' '), format(" warning %s: %s\n", tamed, tamed));
}

static const char *field_of(const char *line, const char *key)
{
    json_t *event = json_loads(line, 0, NULL);
    ck_assert_msg(json_is_string(json_object_get(event, key)), "no %s in %.300s", key, line);
    const char *value = format("%s", json_string_value(json_object_get(event, key)));
    json_decref(event);
    return value;
}

TEST(a_json_line_parses_whatever_it_holds)
{
    log_to("log", true, 1);
    log_error(awkward, "%s", awkward);
    ck_assert_str_eq(field_of(read_file("log"), "level"), "error");
    ck_assert_str_eq(field_of(read_file("log"), "object"), tamed);
    ck_assert_str_eq(field_of(read_file("log"), "cause"), tamed);

    char quotes[5000] = "";
    memset(quotes, '"', sizeof quotes - 1);
    log_to("long", true, 1);
    log_info(quotes, "%s", quotes);
    ck_assert_uint_eq(strlen(field_of(read_file("long"), "cause")), 1799);
}

TEST(rotation_keeps_the_newest_lines_whole_and_in_order)
{
    log_to("log", false, 2);
    for (int i = 1; i <= 1000; i++)
        log_info("Q", "%d", i);
    ck_assert_str_eq(output_of("ls log*; find log* -size +4096c"), "log\nlog.1\nlog.2\n");
    const char *numbers = output_of("cat log.2 log.1 log | cut -d' ' -f4");
    ck_assert_str_eq(numbers, output_of("seq %ld 1000", strtol(numbers, NULL, 10)));
    ck_assert_uint_gt(strlen(read_file("log.2")), 4000);
}

TEST(a_file_that_is_moved_away_is_made_again_and_a_link_is_left_alone)
{
    log_to("log", false, 0);
    log_info("Q", "before");
    output_of("mv log moved; ln -s target link");
    log_info("Q", "after");
    ASSERT_LACKS(read_file("moved"), "after");
    ASSERT_CONTAINS(read_file("log"), "after");

    log_to("link", false, 1);
    for (int i = 0; i < 200; i++)
        log_info("Q", "%d", i);
    ck_assert_str_eq(output_of("test -L link && wc -l <target"), "200\n");
}

TEST(a_flood_is_counted_without_another_event)
{
    log_to("log", false, 1);
    for (int i = 0; i < 100; i++)
        log_error("Q", "is full");
    AWAIT(strstr(read_file("log"), "error Q: is full (repeated 95 more times)\n") != NULL);
    ck_assert_str_eq(output_of("wc -l <log"), "6\n");
}

static uint64_t lines, events;

static void tally(const struct log_entry *entry, uint64_t folded)
{
    if (text_equal(entry->object, "FLOOD"))
        lines++;
    events += QM_MAX(folded, 1);
}

TEST(a_flood_among_other_events_is_folded_and_nothing_goes_uncounted)
{
    static struct repeats repeats = {.write = tally};
    int64_t now_ms = 0;
    for (; now_ms < 70000; now_ms += 10) {
        struct log_entry other = {.object = "OTHER"};
        snprintf(other.cause, sizeof other.cause, "%d", (int)now_ms);
        repeats_add(&repeats, &(struct log_entry){.object = "FLOOD"}, now_ms);
        repeats_add(&repeats, &other, now_ms);
    }
    ck_assert_uint_eq(lines, REPEATS_WRITTEN + 2);
    ck_assert(!repeats_report(&repeats, now_ms + REPEATS_QUIET_MS));
    ck_assert_uint_eq(events, 2 * 7000);
    ck_assert(!repeats_add(&repeats, &(struct log_entry){.object = "FLOOD"}, now_ms + 3000));
}

TEST(a_daemon_logs_where_it_is_told_and_changes_on_sighup)
{
    setenv("FERRY_LOG_FILE", "from-variable", 1);
    struct daemon daemon = daemon_start("QM", "");
    ASSERT_CONTAINS(read_file("from-variable"),
                    format("info QM: started as process %d", (int)daemon.process));
    write_file("QM.ini", "[LOG]\nFile = from-setting\nFormat = JSON\n");
    kill(daemon.process, SIGHUP);
    AWAIT(strstr(read_file("from-setting"), "reloaded") != NULL);
    write_file("QM.ini", "[log]\nfile = no/folder\n");
    kill(daemon.process, SIGHUP);
    AWAIT(strstr(read_file("from-setting"), "keeps its log as it was: cannot open") != NULL);
    daemon_stop(&daemon);
    ck_assert_str_eq(field_of(output_of("tail -1 from-setting"), "cause"), "stopping");
    ck_assert_str_eq(daemon_log(&daemon), "");
    ASSERT_FAILS(shell("timeout 30 ferry run QM --config QM.ini"), 1,
                 "cannot open the log ./no/folder");
}
