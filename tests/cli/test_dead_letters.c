/* runmqdlq and ferry dlq. */
#include "base/text.h"
#include "tests/support/data/specimen.h"
#include "tests/support/failure.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/pair.h"
#include "tests/support/scenes/venue.h"

#include <signal.h>
#include <stdlib.h>

#define QUEUES                                                                       \
    "DEFINE QLOCAL(DEAD) MAXDEPTH(9999)\nALTER QMGR DEADQ(DEAD)\nDEFINE QLOCAL(A)\n" \
    "DEFINE QLOCAL(B)\nDEFINE QLOCAL(FULL) MAXDEPTH(0)\n"

static struct desk desk;

static struct queue_handle queue_named(const char *name)
{
    return mq_open(desk.connection, name,
                   MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT);
}

static struct letter dead_letter_of(const char *text, const char *destination, MQLONG reason)
{
    MQDLH header = {MQDLH_DEFAULT};
    header.Reason = reason;
    header.Encoding = MQENC_NATIVE;
    header.CodedCharSetId = 819;
    TEXT_TO_FIELD(header.DestQName, destination);
    TEXT_TO_FIELD(header.DestQMgrName, desk.qmgr.name);
    TEXT_TO_FIELD(header.Format, MQFMT_STRING);
    TEXT_TO_FIELD(header.PutDate, "20260302");
    TEXT_TO_FIELD(header.PutTime, "09150400");
    struct letter letter = letter_of("");
    memcpy(letter.body, &header, sizeof header);
    text_copy(letter.body + sizeof header, sizeof letter.body - sizeof header, text);
    letter.length = (MQLONG)(sizeof header + strlen(text));
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.pmo.Options |= MQPMO_SET_ALL_CONTEXT;
    TEXT_TO_FIELD(letter.md.Format, MQFMT_DEAD_LETTER_HEADER);
    return letter;
}

static void bury_letter(struct letter *letter)
{
    ASSERT_REASON(try_put1(desk.connection, (MQOD[]){object_named("DEAD")}, letter), MQRC_NONE);
}

static void bury(const char *text, const char *destination, MQLONG reason)
{
    bury_letter((struct letter[]){dead_letter_of(text, destination, reason)});
}

static struct ran handle(const char *rules)
{
    write_file("rules", format("WAIT(NO) RETRYINT(0)\n%s\n", rules));
    struct ran ran = shell("runmqdlq <rules");
    ck_assert_msg(ran.status == 0, "%s", ran.err);
    return ran;
}

TEST(each_action_does_its_work_and_the_first_matching_rule_wins)
{
    desk = desk_start(QUEUES);
    bury("retried", "A", MQRC_Q_FULL);
    bury("ignored", "A", MQRC_PUT_INHIBITED);
    bury("discarded", "OLD.1", MQRC_Q_FULL);
    bury("forwarded", "FULL", MQRC_Q_FULL);
    bury("unmatched", "A", MQRC_UNKNOWN_OBJECT_NAME);
    put_text(queue_named("DEAD"), "no header", MQPMO_NONE);
    struct ran ran = handle("* A comment\n"
                            "destq(old.*), action(discard)\n"
                            "REASON(MQRC_PUT_INHIBITED) ACTION(IGNORE)\n"
                            "REASON (MQRC_Q_FULL) +\n  ACTION (RETRY) RETRY (3)\n"
                            "REASON(2053) ACTION(FWD) FWDQ(B)\n"
                            "REASON(2051) ACTION(DISCARD)");
    ASSERT_CONTAINS(ran.out, "started to process INPUTQ(DEAD)");
    ASSERT_CONTAINS(ran.out, "Seen 6, moved 2, discarded 1.");
    ASSERT_CONTAINS(ran.err, "the rule on line 5 failed for message");
    ASSERT_CONTAINS(ran.err, "has no dead-letter header");
    ck_assert_str_eq(drain(queue_named("A")), "retried");
    struct letter kept = take_letter(queue_named("B"));
    ASSERT_PADDED(kept.md.Format, "MQDEAD");
    ck_assert_str_eq(kept.body + sizeof(MQDLH), "forwarded");
    ck_assert_int_eq(depth_of(&desk.qmgr, "DEAD"), 3);
    desk_stop(&desk);
}

static struct letter full_letter(void)
{
    struct letter letter = dead_letter_of("body", "A", MQRC_Q_FULL);
    letter.md.MsgType = MQMT_REPORT;
    letter.md.Feedback = MQFB_COA;
    letter.md.PutApplType = MQAT_UNIX;
    letter.md.Priority = 6;
    TEXT_TO_FIELD(letter.md.ApplIdentityData, "till 7");
    TEXT_TO_FIELD(letter.md.PutApplName, "orders");
    TEXT_TO_FIELD(letter.md.ReplyToQ, "B");
    TEXT_TO_FIELD(letter.md.UserIdentifier, "ann");
    return letter;
}

TEST(each_pattern_tells_a_match_from_a_miss)
{
    static const char *const patterns[][3] = {
        {"APPLIDAT", "'till ?'", "'till'"},
        {"APPLNAME", "'*d*s'", "orders"},
        {"APPLTYPE", "MQAT_UNIX", "MQAT_JAVA"},
        {"DESTQ", "'A   '", "A?"},
        {"DESTQM", "Q*", "' '"},
        {"FEEDBACK", "MQFB_COA", "MQFB_NONE"},
        {"FORMAT", "MQSTR", "MQDEAD"},
        {"MSGTYPE", "MQMT_REPORT", "8"},
        {"PERSIST", "MQPER_PERSISTENT", "MQPER_NOT_PERSISTENT"},
        {"REASON", "*", "MQFB_XMIT_Q_MSG_ERROR"},
        {"REPLYQ", "B*", "A*"},
        {"REPLYQM", "QM", "QM?"},
        {"USERID", "'ann'", "'anne'"},
    };
    desk = desk_start(QUEUES);
    const char *misses = "", *matches = "";
    for (size_t i = 0; i < QM_COUNT(patterns); i++) {
        matches = format("%s %s(%s)", matches, patterns[i][0], patterns[i][1]);
        misses = format("%s%s(%s) ACTION(DISCARD)\n", misses, patterns[i][0], patterns[i][2]);
    }
    bury_letter((struct letter[]){full_letter()});
    handle(format("%s%s ACTION(FWD) FWDQ(&REPLYQ) FWDQM(&REPLYQM) HEADER(NO)", misses, matches));
    ck_assert_str_eq(drain(queue_named("B")), "body");
    desk_stop(&desk);
}

static const char *const ways_back[] = {
    "ferry dlq --retry",
    "echo 'WAIT(NO);ACTION(RETRY)' | runmqdlq ' ' QM",
    "echo 'INPUTQ(A) WAIT(NO);ACTION(FWD) FWDQ(&DESTQ) FWDQM(&DESTQM) HEADER(NO)' | runmqdlq DEAD",
};

TEST_EACH(a_message_goes_back_as_it_was_sent, ways_back)
{
    desk = desk_start(QUEUES);
    struct letter sent = full_letter();
    MQHMSG *properties = &sent.pmo.OriginalMsgHandle;
    ASSERT_REASON(REASON_OF(MQCRTMH, desk.connection, &(MQCMHO){MQCMHO_DEFAULT}, properties), 0);
    MQCHARV name = {.VSPtr = "colour", .VSLength = 6, .VSCCSID = MQCCSI_APPL};
    ASSERT_REASON(REASON_OF(MQSETMP, desk.connection, *properties, &(MQSMPO){MQSMPO_DEFAULT}, &name,
                            &(MQPD){MQPD_DEFAULT}, MQTYPE_STRING, 3, "red"),
                  MQRC_NONE);
    bury_letter(&sent);
    bury("plain", "A", MQRC_Q_FULL);
    output_of("%s", ways_back[_i]);

    struct letter got = letter_of("");
    got.gmo.Options = MQGMO_BROWSE_FIRST | MQGMO_PROPERTIES_FORCE_MQRFH2;
    ASSERT_REASON(try_get(queue_named("A"), &got), MQRC_NONE);
    ck_assert_ptr_nonnull(memmem(got.body, (size_t)got.length, "<colour>red<", 12));
    got = letter_of("");
    got.gmo.Options = MQGMO_NO_PROPERTIES;
    ASSERT_REASON(try_get(queue_named("A"), &got), MQRC_NONE);
    ck_assert_str_eq(got.body, "body");
    ASSERT_PADDED(got.md.Format, "MQSTR");
    ASSERT_PADDED(got.md.UserIdentifier, "ann");
    ASSERT_PADDED(got.md.PutApplName, "orders");
    ck_assert_mem_eq(got.md.MsgId, sent.md.MsgId, sizeof sent.md.MsgId);
    ck_assert(got.md.CodedCharSetId == 819 && got.md.Priority == 6 && got.md.Persistence == 1);
    ck_assert_str_eq(get_text(queue_named("A"), MQGMO_PROPERTIES_FORCE_MQRFH2), "plain");
    ck_assert_int_eq(depth_of(&desk.qmgr, "DEAD"), 0);
    desk_stop(&desk);
}

TEST(a_header_from_a_mainframe_is_understood)
{
    desk = desk_start(QUEUES);
    struct specimen specimen = {.form = {MQENC_S390, 500}};
    specimen_text(&specimen, "DLH", 4);
    SPECIMEN_LONGS(&specimen, MQDLH_VERSION_1, MQRC_Q_FULL);
    specimen_text(&specimen, "A", 96);
    SPECIMEN_LONGS(&specimen, MQENC_S390, 500);
    specimen_text(&specimen, "MQSTR", 8 + 4 + 28 + 16);
    specimen_text(&specimen, "HELLO", 0);
    struct letter letter = dead_letter_of("HELLO", "", 0);
    letter.md.Encoding = MQENC_S390;
    letter.md.CodedCharSetId = 500;
    memcpy(letter.body, specimen.data.bytes, specimen.data.length);
    writer_free(&specimen.data);
    bury_letter(&letter);
    handle("REASON(MQRC_Q_FULL) ACTION(RETRY)");
    ck_assert_str_eq(get_text(queue_named("A"), MQGMO_CONVERT), "HELLO");
    desk_stop(&desk);
}

TEST(a_waiting_handler_retries_until_there_is_room_and_ends_with_the_queue_manager)
{
    desk = desk_start(QUEUES);
    write_file("clean", "INPUTQ(' ') INPUTQM(QM) RETRYINT(1)\nACTION(RETRY) RETRY(999)\n");
    output_of("sed 's/$/\\r/' clean | iconv -f UTF-8 -t UTF-16 >rules");
    pid_t handler = spawn("exec runmqdlq <rules >out 2>&1");
    AWAIT(strstr(read_file("out"), "started") != NULL);
    bury("patient", "FULL", MQRC_Q_FULL);
    bury("next", "A", MQRC_Q_FULL);
    ck_assert_str_eq(take_letter(queue_named("A")).body, "next");
    mqsc(&desk.qmgr, "ALTER QLOCAL(FULL) MAXDEPTH(1)");
    ck_assert_str_eq(take_letter(queue_named("FULL")).body, "patient");
    desk_stop(&desk);
    ck_assert_int_eq(await_exit(handler), 0);
    ASSERT_CONTAINS(read_file("out"), "as the queue manager has ended");
}

TEST(the_handler_can_be_a_client)
{
    struct venue venue = venue_start("DEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)");
    desk = (struct desk){venue.daemon, mq_connect(&venue.daemon)};
    bury("remote", "A", MQRC_Q_FULL);
    write_file("rules", "WAIT(NO)\nACTION(FWD) FWDQ(DEAD)\nACTION(RETRY)\n");
    ASSERT_FAILS(shell("runmqdlq -c -f rules"), 1, "a client needs an MQCD, MQSERVER");
    output_of("MQSERVER='APP/TCP/%s' runmqdlq -c -f rules DEAD HUB", address_of(venue.port));
    ck_assert_str_eq(drain(queue_named("A")), "remote");
    desk_stop(&desk);
}

TEST(putaut_ctx_puts_with_the_rights_of_the_messages_user)
{
    desk =
        desk_start(QUEUES "SET AUTHREC PROFILE(A) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(ALLMQI)\n"
                          "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(SETALL)");
    const char *const users[] = {"bob", "ann", ""};
    for (size_t i = 0; i < QM_COUNT(users); i++) {
        struct letter letter = dead_letter_of(format("<%s>", users[i]), "A", MQRC_Q_FULL);
        TEXT_TO_FIELD(letter.md.UserIdentifier, users[i]);
        bury_letter(&letter);
    }
    handle("ACTION(RETRY) PUTAUT(CTX)\nACTION(FWD) FWDQ(B) HEADER(NO) PUTAUT(DEF)");
    ck_assert_str_eq(drain(queue_named("A")), "<ann>");
    ck_assert_str_eq(drain(queue_named("B")), "<bob>,<>");
    desk_stop(&desk);
}

TEST(a_rule_cannot_send_a_message_round_for_ever)
{
    desk = desk_start(QUEUES "DEFINE QALIAS(GRAVE) TARGET(DEAD)\nALTER QMGR DEADQ(GRAVE)");
    bury("once", "A", MQRC_Q_FULL);
    ASSERT_CONTAINS(handle("ACTION(FWD) FWDQ(DEAD)").err, "it would come back to GRAVE");
    ck_assert_int_eq(take_letter(queue_named("DEAD")).md.BackoutCount, 0);
    ck_assert_int_eq(depth_of(&desk.qmgr, "DEAD"), 0);
    desk_stop(&desk);
}

TEST(rival_handlers_and_kills_lose_and_repeat_nothing)
{
    enum { COUNT = 300 };
    desk = desk_start(QUEUES);
    for (int number = 1; number <= COUNT; number++) {
        struct letter letter = dead_letter_of(format("%d", number), "A", MQRC_Q_FULL);
        letter.pmo.Options |= MQPMO_SYNCPOINT;
        bury_letter(&letter);
    }
    mq_commit(desk.connection);
    write_file("rules", "WAIT(NO)\nACTION(RETRY)\n");
    for (int round = 0; round < 4; round++) {
        long before = depth_of(&desk.qmgr, "A");
        pid_t handlers[] = {spawn("exec runmqdlq <rules >out 2>&1"),
                            spawn("exec runmqdlq <rules >out 2>&1")};
        AWAIT(depth_of(&desk.qmgr, "A") >= QM_MIN(before + 10, COUNT));
        kill(handlers[0], SIGKILL);
        desk_restart(&desk, daemon_kill);
        for (size_t i = 0; i < QM_COUNT(handlers); i++)
            await_exit(handlers[i]);
    }
    output_of("ferry dlq --retry");
    ck_assert_str_eq(output_of("ferry get A | sort -n"), output_of("seq %d", COUNT));
    ck_assert_int_eq(depth_of(&desk.qmgr, "DEAD"), 0);
    desk_stop(&desk);
}

TEST(a_wrong_table_is_explained_and_nothing_is_done)
{
    static const char *const mistakes[][2] = {
        {"* Nothing", "stdin has no rule"},
        {"ACTON(RETRY)", "stdin:1:1: ACTON is not a keyword; did you mean ACTION?"},
        {"ACTION(RETRY) +\n  REASON(MQRC_QFULL)", "stdin:2:3: MQRC_QFULL is not a number"},
        {"ACTION(RETRY) REASON(MQRC_QFULL)", "did you mean MQRC_Q_FULL?"},
        {"ACTION(BURN)", "must be DISCARD, IGNORE, RETRY or FWD"},
        {"DESTQ(A)\nACTION(DISCARD)", "stdin:1:1: the rule has no ACTION"},
        {"ACTION(FWD)", "needs FWDQ"},
        {"ACTION(FWD) FWDQ(&DEST)", "FWDQ must be a queue's name, &DESTQ or &REPLYQ"},
        {"ACTION(RETRY) HEADER(NO)", "stdin:1:15: HEADER needs ACTION(FWD)"},
        {"ACTION(RETRY) RETRY(0)", "RETRY must be a number from 1"},
        {"ACTION(RETRY) ACTION(IGNORE)", "ACTION is given twice"},
        {"ACTION(DISCARD) DESTQ()", "DESTQ needs one value"},
        {"ACTION(DISCARD) FORMAT(ABCDEFGHI)", "FORMAT has at most 8 characters"},
        {"ACTION(DISCARD)\nWAIT(NO)", "stdin:2:1: WAIT belongs in the control entry"},
        {"WAIT(SOON)\nACTION(DISCARD) DESTQ('A", "stdin:2:"},
    };
    desk = desk_start(QUEUES);
    bury("kept", "A", MQRC_Q_FULL);
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        write_file("rules", mistakes[i][0]);
        ASSERT_FAILS(shell("timeout 30 runmqdlq <rules"), 1, mistakes[i][1]);
    }
    ASSERT_FAILS(shell("yes 'ACTION(DISCARD)' | runmqdlq"), 1, "longer than 1 MiB");
    ASSERT_FAILS(shell("echo 'ACTION(RETRY)' | runmqdlq NONE"), 1, "2085");
    ASSERT_FAILS(shell("runmqdlq A QM more"), 2, "more");
    ck_assert_int_eq(depth_of(&desk.qmgr, "DEAD"), 1);
    mqsc(&desk.qmgr, "ALTER QMGR DEADQ(' ')");
    ASSERT_FAILS(shell("ferry dlq"), 1, "QM has no dead-letter queue. To give it one");
    ASSERT_CONTAINS(output_of("ferry dlq --from DEAD"), "DEAD holds 1 message.");
    desk_stop(&desk);
}

TEST(dlq_explains_each_message_and_retries_only_what_it_should)
{
    desk = desk_start(QUEUES);
    bury("stuck", "FULL", MQRC_Q_FULL);
    bury("barred", "B", MQRC_NOT_AUTHORIZED);
    bury("fine", "A", 70000);
    bury("odd", "X\n\x1b[2J", MQRC_UNKNOWN_OBJECT_NAME);
    put_text(queue_named("DEAD"), "no header", MQPMO_NONE);
    const char *listing = output_of("ferry dlq");
    ASSERT_CONTAINS(listing, "2026-03-02 09:15:04 UTC, going to FULL at QM\n");
    ASSERT_CONTAINS(listing, "The queue holds MAXDEPTH messages. (2053 MQRC_Q_FULL)");
    ASSERT_CONTAINS(listing, "going to X??[2J at");
    ASSERT_CONTAINS(listing, "with no dead-letter header");
    ASSERT_CONTAINS(listing, "DEAD holds 5 messages.");
    ASSERT_CONTAINS(output_of("ferry dlq A"), "DEAD holds 1 message for A.");

    struct ran ran = shell("ferry dlq --retry");
    ck_assert_int_eq(ran.status, 1);
    ASSERT_CONTAINS(ran.out, "Still fails: FULL has reached MAXDEPTH(0)");
    ASSERT_CONTAINS(ran.out, "Put back 1; 4 still on DEAD.");
    ck_assert_str_eq(drain(queue_named("A")), "fine");
    ck_assert_int_eq(depth_of(&desk.qmgr, "B"), 0);
    output_of("ferry dlq --retry B");
    ck_assert_str_eq(drain(queue_named("B")), "barred");
    desk_stop(&desk);
}

TEST(what_a_channel_could_not_deliver_arrives_after_a_retry)
{
    struct pair pair = pair_start("");
    mqsc(&pair.depot, "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\nDELETE QLOCAL(ORDERS)");
    pair_run(&pair);
    pair_put_orders(&pair, 3);
    AWAIT(depth_of(&pair.depot, "SYSTEM.DEAD.LETTER.QUEUE") == 3);
    ASSERT_CONTAINS(output_of("ferry dlq -m DEPOT"), "going to ORDERS at DEPOT");
    mqsc(&pair.depot, "DEFINE QLOCAL(ORDERS)");
    ASSERT_CONTAINS(output_of("ferry dlq -m DEPOT --retry"), "Put back 3; 0 still on");
    pair_expect_all(&pair);
    pair_stop(&pair);
}
