/* Subscribers and publishers inside the daemon. */
#include "qmgr/client/topic/publish.h"
#include "qmgr/object/catalog.h"
#include "tests/support/mqi.h"

static const char *heard = "";

static size_t hear(struct topic_tap *tap, struct client *publisher, struct unit *unit,
                   const char *topic, const struct message *message)
{
    (void)tap;
    struct message *copy = message_copy(message);
    unit_put(unit, catalog_find(publisher->qmgr, FAMILY_QUEUE, "TAPPED")->queue, 0, copy);
    message_release(copy);
    heard = format("%s%s ", heard, topic);
    return 1;
}

static size_t publish(struct client *client, const char *topic, const struct topic_tap *source)
{
    MQMD descriptor = {MQMD_DEFAULT};
    descriptor.Persistence = MQPER_PERSISTENT;
    descriptor.Priority = 0;
    struct message *message = message_new(&descriptor, span_of_text(topic), NULL);
    size_t matched = 0;
    ASSERT_REASON(publish_in_unit(client, client->syncpoint,
                                  &(struct publish_request){topic, message, 0, source}, &matched),
                  MQRC_NONE);
    message_release(message);
    return matched;
}

TEST(a_tap_puts_in_the_publishers_unit_and_does_not_hear_itself)
{
    struct daemon daemon =
        daemon_start("QM", "DEFINE QL(TAPPED)\nDEFINE QL(Q)\nDEFINE SUB(S) TOPICSTR('#') DEST(Q)");
    daemon_stop(&daemon);
    struct qmgr *qmgr = NULL;
    struct fault fault;
    struct qmgr_settings settings = qmgr_default_settings();
    ck_assert(qmgr_open("QM", format("%s/home/QM", test_dir()), &settings, &qmgr, &fault) == QM_OK);
    qmgr_activate(qmgr);
    struct client *client = client_open(qmgr, &queue_manager_itself, "test");
    struct topic_tap tap = {.hear = hear};
    topic_tap_add(qmgr, &tap, "a/+");
    ck_assert_uint_eq(publish(client, "a/undone", NULL), 2);
    client_back_out(client);
    ck_assert_uint_eq(publish(client, "a/both", NULL), 2);
    ck_assert_uint_eq(publish(client, "a/own", &tap), 1);
    ck_assert_uint_eq(publish(client, "b", NULL), 1);
    topic_tap_remove(&tap);
    ck_assert_uint_eq(publish(client, "a/late", NULL), 1);
    client_commit(client);
    client_close(client);
    qmgr_settle(qmgr);
    qmgr_free(qmgr);

    ck_assert_str_eq(heard, "a/undone a/both ");
    daemon_resume(&daemon);
    ck_assert_str_eq(output_of("{ ferry get TAPPED; ferry get Q; } | xargs"),
                     "a/both a/both a/own b a/late\n");
    daemon_stop(&daemon);
}
