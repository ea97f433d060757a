/* When a TRIGTYPE(FIRST) queue makes a trigger message. The test holds the initiation queue. */
#include "base/text.h"
#include "tests/support/mqi.h"

struct scene {
    struct daemon daemon;
    struct queue_handle work, starts;
};

static struct scene scene_start(void)
{
    const char *script = "DEFINE QLOCAL(STARTS) DEFPRTY(3) DEFPSIST(YES)\n"
                         "DEFINE PROCESS(SERVE) APPLICID('serve')\n"
                         "DEFINE QLOCAL(WORK) TRIGGER PROCESS(SERVE) INITQ(STARTS)\n";
    struct scene scene = {.daemon = daemon_start("QM", script)};
    scene.work = mq_open(mq_connect(&scene.daemon), "WORK", MQOO_OUTPUT);
    scene.starts = mq_open(mq_connect(&scene.daemon), "STARTS", MQOO_INPUT_SHARED);
    return scene;
}

static void scene_stop(struct scene *scene)
{
    mq_disconnect(scene->work.connection);
    mq_disconnect(scene->starts.connection);
    daemon_stop(&scene->daemon);
}

/* A trigger is made in the turn that causes it, so none can still be on its way. */
static int take_triggers(const struct scene *scene)
{
    int count = 0;
    while (text_starts_with(get_text(scene->starts, MQGMO_NO_WAIT), MQTM_STRUC_ID))
        count++;
    return count;
}

TEST(many_puts_make_one_trigger_message)
{
    struct scene scene = scene_start();
    for (int i = 0; i < 20; i++)
        put_text(scene.work, "job", MQPMO_NO_SYNCPOINT);
    struct letter trigger = letter_of("");
    ASSERT_REASON(try_get(scene.starts, &trigger), MQRC_NONE);
    ck_assert_int_eq(trigger.length, 684);
    ck_assert_int_eq(trigger.md.Persistence, MQPER_NOT_PERSISTENT);
    ck_assert_int_eq(trigger.md.Priority, 3);
    ck_assert_mem_eq(trigger.md.Format, MQFMT_TRIGGER, MQ_FORMAT_LENGTH);
    ck_assert_mem_eq(trigger.body + offsetof(MQTM, QName), "WORK ", 5);
    ck_assert_mem_eq(trigger.body + offsetof(MQTM, ApplId), "serve ", 6);
    ck_assert_int_eq(take_triggers(&scene), 0);

    mqsc(&scene.daemon, "ALTER QMGR TRIGINT(0)");
    put_text(scene.work, "job", MQPMO_NO_SYNCPOINT);
    ck_assert_int_eq(take_triggers(&scene), 1);
    scene_stop(&scene);
}

static void (*const endings[])(MQHCONN) = {mq_commit, mq_back_out};

TEST_EACH(the_trigger_appears_when_the_unit_ends_however_it_ends, endings)
{
    struct scene scene = scene_start();
    put_text(scene.work, "job", MQPMO_SYNCPOINT);
    put_text(scene.work, "not the first, as uncommitted ones count", MQPMO_NO_SYNCPOINT);
    ck_assert_int_eq(take_triggers(&scene), 0);
    endings[_i](scene.work.connection);
    ck_assert_int_eq(take_triggers(&scene), 1);
    scene_stop(&scene);
}

TEST(the_last_getter_to_leave_messages_behind_triggers)
{
    struct scene scene = scene_start();
    MQHCONN connection = scene.work.connection;
    struct queue_handle first = mq_open(connection, "WORK", MQOO_INPUT_SHARED);
    struct queue_handle second = mq_open(connection, "WORK", MQOO_INPUT_SHARED);
    put_text(scene.work, "job", MQPMO_NO_SYNCPOINT);
    ASSERT_REASON(try_close(first, MQCO_NONE), MQRC_NONE);
    ck_assert_int_eq(take_triggers(&scene), 0);
    ASSERT_REASON(try_close(second, MQCO_NONE), MQRC_NONE);
    ASSERT_CONTAINS(get_text(scene.starts, MQGMO_WAIT), MQTM_STRUC_ID);

    /* The queue seems empty when it is closed, and then the get is backed out. */
    first = mq_open(connection, "WORK", MQOO_INPUT_SHARED);
    ck_assert_str_eq(get_text(first, MQGMO_SYNCPOINT), "job");
    ASSERT_REASON(try_close(first, MQCO_NONE), MQRC_NONE);
    ck_assert_int_eq(take_triggers(&scene), 0);
    mq_back_out(connection);
    ASSERT_CONTAINS(get_text(scene.starts, MQGMO_WAIT), MQTM_STRUC_ID);
    scene_stop(&scene);
}

TEST(lifting_an_obstacle_triggers_for_messages_that_wait)
{
    static const char *const obstacles[][2] = {
        {"QLOCAL(WORK) NOTRIGGER", "QLOCAL(WORK) TRIGGER"},
        {"QLOCAL(WORK) TRIGTYPE(NONE)", "QLOCAL(WORK) TRIGTYPE(FIRST)"},
        {"QLOCAL(WORK) TRIGMPRI(1)", "QLOCAL(WORK) TRIGMPRI(0)"},
        {"QLOCAL(WORK) GET(DISABLED)", "QLOCAL(WORK) GET(ENABLED)"},
        {"QLOCAL(WORK) PROCESS(UNDEFINED)", "QLOCAL(WORK) PROCESS(SERVE)"},
        {"QLOCAL(STARTS) PUT(DISABLED)", "QLOCAL(STARTS) PUT(ENABLED)"},
    };
    struct scene scene = scene_start();
    for (size_t i = 0; i < QM_COUNT(obstacles); i++) {
        mqsc(&scene.daemon, "ALTER %s", obstacles[i][0]);
        put_text(scene.work, "job", MQPMO_NO_SYNCPOINT);
        ck_assert_msg(take_triggers(&scene) == 0, "%s triggered", obstacles[i][0]);
        mqsc(&scene.daemon, "ALTER %s", obstacles[i][1]);
        ck_assert_msg(take_triggers(&scene) == 1, "%s did not trigger once", obstacles[i][1]);
        output_of("ferry get -m QM WORK");
    }
    scene_stop(&scene);
}

TEST(a_trigger_that_finds_no_room_is_made_again_by_the_next_put)
{
    struct scene scene = scene_start();
    put_text(scene.work, "job", MQPMO_NO_SYNCPOINT);
    ck_assert_int_eq(take_triggers(&scene), 1);
    output_of("ferry get -m QM WORK");

    mqsc(&scene.daemon, "ALTER QLOCAL(STARTS) MAXDEPTH(0)");
    put_text(scene.work, "job", MQPMO_NO_SYNCPOINT);
    ASSERT_CONTAINS(daemon_log(&scene.daemon), "dropped a trigger: STARTS has no room");
    mqsc(&scene.daemon, "ALTER QLOCAL(STARTS) MAXDEPTH(9)");
    put_text(scene.work, "job", MQPMO_NO_SYNCPOINT);
    ck_assert_int_eq(take_triggers(&scene), 1);
    ck_assert_int_eq(depth_of(&scene.daemon, "WORK"), 2);
    scene_stop(&scene);
}
