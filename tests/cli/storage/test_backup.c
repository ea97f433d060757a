/* journal, verify, backup, restore and salvage. */
#include "tests/support/failure.h"
#include "tests/support/mqi.h"

#include <stdlib.h>

#define SEGMENT "home/QM/data/1/journal/0000000000000001.segment"
#define CONTENTS "home/QM/data/1/store/contents-1.db"

static struct daemon start(const char *settings)
{
    setenv("TMPDIR", test_dir(), 1);
    return daemon_start_with("QM", "DEFINE QLOCAL(A) MAXDEPTH(999999)\nDEFINE QLOCAL(B)\n",
                             settings);
}

/* Changes a byte of the first place where the file has that text. */
static void spoil(const char *path, const char *text)
{
    output_of("printf '#' | dd of=%s bs=1 conv=notrunc status=none "
              "seek=$(grep -abo -m 1 %s %s | head -n 1 | cut -d: -f1)",
              path, text, path);
}

static const char *fingerprint(void)
{
    return output_of("find home -type f | sort | xargs cksum; ls -d ferry-* *.partial-* || true");
}

static void replace_with(struct daemon *daemon, const char *folder)
{
    output_of("rm -r home/QM/data && ferry restore %s", folder);
    daemon_resume(daemon);
}

TEST(the_journal_is_listed_by_queue_name_and_without_secrets)
{
    struct daemon daemon = start("");
    output_of("ferry put A -p 3 secret && ferry get A && head -c 600000 /dev/zero | ferry put B");
    const char *records = output_of("ferry journal");
    ASSERT_CONTAINS(records, ": put A, priority 3, number 1, 6 bytes, MsgId ");
    ASSERT_CONTAINS(records, ": get A, priority 3, number 1\n");
    ASSERT_CONTAINS(records, ": put B, priority 0, number 1, 600000 bytes");
    ASSERT_CONTAINS(records, ": commit\n");
    ASSERT_LACKS(records, "secret");
    ck_assert_str_eq(shell("ferry journal | true").err, "");
    ck_assert_str_eq(output_of("ferry journal --from 1000"), "");
    daemon_stop(&daemon);
}

TEST(a_backup_under_load_holds_one_moment)
{
    struct daemon daemon = start("checkpoint = 64K");
    MQHCONN connection = mq_connect(&daemon);
    put_text(mq_open(connection, "B", MQOO_OUTPUT), "uncommitted", MQPMO_SYNCPOINT);
    pid_t putter = spawn("n=0; until [ -e stop ]; do seq -f %%0200.0f $((n + 1)) $((n + 100)); "
                         "n=$((n + 100)); sleep 0.005; done | ferry put A");
    AWAIT(status_number(&daemon, "journal", "checkpointed") > 0 && depth_of(&daemon, "A") > 500);
    long acknowledged = strtol(output_of("ferry browse A | wc -l"), NULL, 10);
    output_of("ferry backup first && ferry backup second/ && ferry verify && touch stop");
    ck_assert_int_eq(await_exit(putter), 0);
    mq_disconnect(connection);
    const char *certificate = output_of("ferry cert");
    ASSERT_FAILS(shell("ferry backup first"), 1, "first exists");
    ASSERT_FAILS(shell("ferry restore first"), 1, "QM exists");
    daemon_stop(&daemon);

    replace_with(&daemon, "second");
    long depth = depth_of(&daemon, "A");
    ck_assert_int_ge(depth, acknowledged);
    output_of("seq -f %%0200.0f %ld >expected && ferry browse A | cmp - expected", depth);
    ck_assert_int_eq(depth_of(&daemon, "B"), 0);
    ck_assert_str_eq(output_of("ferry cert"), certificate);
    daemon_stop(&daemon);
}

/* Each volume gets a message of A and a longer one of B, which soon goes and leaves it sparse. */
TEST(backups_are_whole_while_volumes_are_rewritten_and_removed)
{
    struct daemon daemon = start("checkpoint = 64K");
    pid_t churner = spawn("n=0; until [ -e stop ]; do n=$((n + 1)); ferry put A $n && "
                          "head -c 300000 /dev/zero | ferry put B && "
                          "if [ $n -gt 1 ]; then ferry get B -n 1 >/dev/null; fi || exit; done");
    AWAIT(depth_of(&daemon, "A") > 2 && shell("test -e " CONTENTS).status != 0);
    long acknowledged = strtol(output_of("ferry browse A | wc -l"), NULL, 10);
    output_of("ferry backup first && ferry backup second && touch stop");
    ck_assert_int_eq(await_exit(churner), 0);
    daemon_stop(&daemon);

    replace_with(&daemon, "first");
    long depth = depth_of(&daemon, "A");
    ck_assert_int_ge(depth, acknowledged);
    output_of("seq %ld >expected && ferry get A | cmp - expected", depth);
    daemon_stop(&daemon);
}

TEST(a_checkpoint_waits_for_a_copy_but_commits_do_not)
{
    struct daemon daemon = start("checkpoint = 64K");
    pid_t copier =
        spawn("exec flock home/QM/data sh -c 'touch held; until [ -e done ]; do sleep 0.01; done'");
    AWAIT(shell("test -e held").status == 0);
    const char *store = output_of("cksum home/QM/data/1/store/*");
    output_of("head -c 70000 /dev/zero | ferry put A && ferry put A more");
    long long committed = status_number(&daemon, "journal", "committed");
    ck_assert_str_eq(output_of("cksum home/QM/data/1/store/*; touch done"), store);
    await_exit(copier);
    AWAIT(status_number(&daemon, "journal", "checkpointed") >= committed - 2);
    daemon_stop(&daemon);
}

TEST(a_damaged_page_costs_only_its_own_messages)
{
    struct daemon daemon = start("");
    output_of("ferry put A $(seq -f doomed%%02000.0f 9) && ferry put B $(seq -f kept%%02000.0f 9)");
    daemon_stop(&daemon);
    ASSERT_CONTAINS(output_of("ferry verify"), "QM is intact. Messages: 18.");
    spoil(CONTENTS, "doomed");
    const char *before = fingerprint();
    struct ran ran = shell("ferry verify");
    ASSERT_FAILS(ran, 1, "is damaged");
    ASSERT_CONTAINS(ran.out, "queue A: unreadable messages: 9,");
    ASSERT_CONTAINS(ran.out, "home/QM/data/1/store");
    ASSERT_LACKS(ran.out, "queue B");
    ASSERT_FAILS(shell("ferry backup copy"), 1, "no backup was made");
    ASSERT_CONTAINS(output_of("test ! -e copy && ferry salvage rescued"), "queue A: unreadable");
    ck_assert_str_eq(fingerprint(), before);

    replace_with(&daemon, "rescued");
    ck_assert_int_eq(depth_of(&daemon, "A"), 0);
    ck_assert_str_eq(output_of("ferry get B | grep -c kept"), "9\n");
    daemon_stop(&daemon);
}

TEST(a_volume_that_is_missing_or_cut_short_costs_only_its_own_messages)
{
    struct daemon daemon = start("");
    for (const char *put = "AAB"; *put != '\0'; put++) {
        output_of("ferry put %c only", *put);
        daemon_stop(&daemon);
        if (put[1] != '\0')
            daemon_resume(&daemon);
    }
    output_of("cd home/QM/data/1/store && rm contents-1.db && truncate -s 16K contents-2.db");
    ASSERT_CONTAINS(shell("ferry verify").out, "contents-1.db");
    const char *losses =
        output_of("ferry salvage rescued | grep 'queue A: unreadable messages: 1,'");
    ASSERT_CONTAINS(losses, "contents-1.db");
    ASSERT_CONTAINS(losses, "contents-2.db");

    replace_with(&daemon, "rescued");
    ck_assert_int_eq(depth_of(&daemon, "A"), 0);
    ck_assert_str_eq(output_of("ferry get B"), "only\n");
    daemon_stop(&daemon);
}

TEST(what_follows_damage_in_the_journal_is_salvaged)
{
    struct daemon daemon = start("");
    output_of("ferry put A taken && ferry put A doomed && ferry put A after && ferry get A -n 2");
    output_of("{ head -c 300000 /dev/zero; echo middle; } | ferry put B && ferry put B last");
    daemon_kill(&daemon);
    spoil(SEGMENT, "doomed");
    spoil(SEGMENT, "middle");
    const char *before = fingerprint();
    struct ran ran = shell("ferry verify");
    ASSERT_FAILS(ran, 1, "is damaged");
    ASSERT_CONTAINS(ran.out, SEGMENT " is damaged after offset ");
    ran = shell("ferry journal");
    ASSERT_FAILS(ran, 1, "it is damaged");
    ASSERT_CONTAINS(ran.out, "put B, priority 0, number 2, 4 bytes");
    ASSERT_CONTAINS(output_of("ferry salvage rescued"), " are lost");
    ck_assert_str_eq(fingerprint(), before);

    replace_with(&daemon, "rescued");
    ck_assert_str_eq(output_of("ferry get A && ferry get B"), "after\nlast\n");
    daemon_stop(&daemon);
}

/* Which of three segments is lost, and the short messages that are then saved. */
static const char *const lost_segments[][2] = {{"2", "first\nlast\n"}, {"3", "first\nmiddle\n"}};

TEST(what_surrounds_a_missing_segment_is_salvaged)
{
    struct daemon daemon = start("");
    output_of("fill() { for i in $(seq $1); do head -c 3000000 /dev/zero | ferry put B; done; } && "
              "ferry put A first && fill 1 && ferry put A middle && fill 6 && ferry put A last");
    daemon_kill(&daemon);
    output_of("mv home/QM/data whole && rm -rf whole/reserve");
    for (size_t i = 0; i < QM_COUNT(lost_segments); i++) {
        const char *name = output_of("ls whole/1/journal | grep segment | sed -n %sp | tr -d '\\n'",
                                     lost_segments[i][0]);
        output_of("rm -rf home/QM/data rescued && cp -r whole home/QM/data && "
                  "rm home/QM/data/1/journal/%s",
                  name);
        ASSERT_CONTAINS(output_of("ferry salvage rescued"), format("%s is missing", name));
        replace_with(&daemon, "rescued");
        ck_assert_str_eq(output_of("ferry get A"), lost_segments[i][1]);
        daemon_kill(&daemon);
    }
}

TEST(a_queue_made_anew_is_salvaged_though_its_deletion_is_lost)
{
    struct daemon daemon = start("");
    mqsc(&daemon, "DEFINE QLOCAL(AGAIN)");
    output_of("ferry put AGAIN old");
    mqsc(&daemon, "DELETE QLOCAL(AGAIN) PURGE");
    mqsc(&daemon, "DEFINE QLOCAL(AGAIN)");
    output_of("ferry put AGAIN new");
    daemon_kill(&daemon);
    output_of("printf '#' | dd of=" SEGMENT " bs=1 conv=notrunc status=none "
              "seek=$(grep -abo AGAIN " SEGMENT " | sed -n 3p | cut -d: -f1)");
    ASSERT_LACKS(shell("ferry journal").out, ": erase ");
    output_of("ferry salvage rescued");
    replace_with(&daemon, "rescued");
    ck_assert_str_eq(output_of("ferry get AGAIN"), "new\n");
    daemon_stop(&daemon);
}

TEST(a_torn_tail_is_no_damage_but_a_missing_file_is)
{
    struct daemon daemon = start("");
    output_of("ferry put A kept && ferry put A torn_off");
    daemon_kill(&daemon);
    spoil(SEGMENT, "torn_off");
    ASSERT_CONTAINS(output_of("ferry backup copy"), "last write is unfinished");
    output_of("rm -r home/QM copy/data/1/journal");
    ASSERT_FAILS(shell("ferry restore copy"), 1, "nothing was restored");
    ASSERT_CONTAINS(shell("ferry verify copy").out, "copy/data/1/journal holds no segment");
    ck_assert_str_eq(output_of("ls home/QM"), "");
    ASSERT_FAILS(shell("ferry restore nowhere"), 1, "nowhere/data/manifest");
}
