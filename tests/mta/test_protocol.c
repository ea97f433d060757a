/* The test plays one end of a channel, and sends what a sound one never would. */
#include "base/text.h"
#include "tests/support/peers/partner.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

struct scene {
    int port;
    struct daemon depot;
    struct partner shop;
};

static struct scene scene_start(void)
{
    struct scene scene = {.port = free_port(), .shop = partner_new("SHOP")};
    scene.depot = pair_start_receiver("DEPOT", scene.port, "");
    partner_be_trusted(&scene.shop, &scene.depot);
    return scene;
}

static void scene_stop(struct scene *scene, const char *stored)
{
    ck_assert_str_eq(output_of("ferry get -m DEPOT ORDERS"), stored);
    partner_free(&scene->shop);
    daemon_stop(&scene->depot);
}

static void deliver(struct partner *shop, uint64_t number, const char *text)
{
    partner_send(shop, partner_batch(shop, number, text));
    struct packet confirm = partner_receive(shop);
    ck_assert_msg(confirm.type == PACKET_CONFIRM, "not confirmed: %s", confirm.farewell.cause);
    ck_assert_uint_eq(confirm.id.number, number);
}

static struct rope encoded_batch(const struct partner *shop, uint64_t number, const char *text)
{
    struct rope bytes = {0};
    struct packet batch = partner_batch(shop, number, text);
    packet_encode(&batch, &shop->seal, &bytes);
    packet_clear(&batch);
    return bytes;
}

TEST(a_batch_with_a_bad_signature_stores_nothing)
{
    enum { OTHER_KEY, OTHER_CHANNEL, OTHER_SENDER, OTHER_RECEIVER, FLAW_COUNT };
    struct scene scene = scene_start();
    struct partner *shop = &scene.shop, forger = partner_new("SHOP");
    for (int flaw = 0; flaw < FLAW_COUNT; flaw++) {
        ck_assert_uint_eq(partner_log_in(shop, scene.port).last.number, 0);
        shop->seal.key = flaw == OTHER_KEY ? forger.identity.key : shop->seal.key;
        TEXT_COPY(shop->seal.channel, flaw == OTHER_CHANNEL ? "OTHER" : PAIR_CHANNEL);
        shop->seal.sender.uuid[0] ^= flaw == OTHER_SENDER;
        shop->seal.receiver.uuid[0] ^= flaw == OTHER_RECEIVER;
        partner_send(shop, partner_batch(shop, 1, "pay 10"));
        ASSERT_CONTAINS(partner_await_close(shop), "bad signature");
    }
    ck_assert_int_eq(depth_of(&scene.depot, "ORDERS"), 0);
    ASSERT_CONTAINS(output_of("grep -i warn DEPOT.log"), "bad signature");

    partner_log_in(shop, scene.port);
    deliver(shop, 1, "pay 10");
    partner_free(&forger);
    scene_stop(&scene, "pay 10\n");
}

TEST(an_altered_batch_stores_nothing)
{
    struct scene scene = scene_start();
    struct partner *shop = &scene.shop;
    const char *targets[] = {"pay 10", "ORDERS"};
    for (size_t i = 0; i < QM_COUNT(targets); i++) {
        partner_log_in(shop, scene.port);
        struct rope bytes = encoded_batch(shop, 1, "pay 10");
        uint8_t *target = memmem(bytes.own.bytes, bytes.own.length, targets[i], 6);
        ck_assert_ptr_nonnull(target);
        target[4] ^= 8;
        partner_send_bytes(shop, &bytes);
        ASSERT_CONTAINS(partner_await_close(shop), "bad signature");
    }

    /* Signed as number 2, or for an earlier epoch, and then relabelled. */
    for (uint64_t number = 1; number <= 2; number++) {
        partner_log_in(shop, scene.port);
        struct rope bytes = encoded_batch(shop, number, "pay 10");
        if (number == 1)
            partner_log_in(shop, scene.port);
        memcpy(bytes.own.bytes + FRAME_HEADER_BYTES, shop->id.epoch, EPOCH_BYTES);
        store_u64(bytes.own.bytes + FRAME_HEADER_BYTES + EPOCH_BYTES, 1);
        partner_send_bytes(shop, &bytes);
        ASSERT_CONTAINS(partner_await_close(shop), "bad signature");
    }
    scene_stop(&scene, "");
}

TEST(only_the_next_number_of_the_present_epoch_is_stored)
{
    struct scene scene = scene_start();
    struct partner *shop = &scene.shop;
    partner_log_in(shop, scene.port);
    deliver(shop, 1, "first");
    struct batch_id first = shop->id;
    struct rope stale = encoded_batch(shop, 2, "stale");
    partner_send(shop, partner_batch(shop, 1, "first"));
    ASSERT_CONTAINS(partner_await_close(shop), "batch 1 is out of turn after 1");

    const uint64_t wrong_numbers[] = {0, 1, 99, UINT64_MAX};
    for (size_t i = 0; i < QM_COUNT(wrong_numbers); i++) {
        partner_log_in(shop, scene.port);
        partner_send(shop, partner_batch(shop, wrong_numbers[i], "out of turn"));
        ASSERT_CONTAINS(partner_await_close(shop), "out of turn");
    }
    partner_log_in(shop, scene.port);
    partner_send_bytes(shop, &stale);
    ASSERT_CONTAINS(partner_await_close(shop), "another epoch");

    struct batch_id last = partner_log_in(shop, scene.port).last;
    ck_assert(last.number == 1 && batch_id_same_epoch(&last, &first));
    deliver(shop, 2, "second");
    scene_stop(&scene, "first\nsecond\n");
}

TEST(a_new_epoch_ends_the_old_one_of_the_same_sender_only)
{
    struct scene scene = scene_start();
    struct partner again = {scene.shop.identity, scene.shop.self, .stream.socket = -1};
    struct partner other = partner_new("KIOSK");
    memcpy(other.self.uuid, scene.shop.self.uuid, UUID_BYTES);
    partner_be_trusted(&other, &scene.depot);
    partner_log_in(&scene.shop, scene.port);
    deliver(&scene.shop, 1, "shop 1");

    ck_assert_uint_eq(partner_log_in(&other, scene.port).last.number, 0);
    deliver(&scene.shop, 2, "shop 2");
    ck_assert_uint_eq(partner_log_in(&again, scene.port).last.number, 2);
    partner_send(&scene.shop, partner_batch(&scene.shop, 3, "too late"));
    ASSERT_CONTAINS(partner_await_close(&scene.shop), "connected again");
    deliver(&again, 3, "shop 3");
    deliver(&other, 1, "kiosk 1");

    again.identity = (struct identity){0};
    partner_free(&again);
    partner_free(&other);
    scene_stop(&scene, "shop 1\nshop 2\nshop 3\nkiosk 1\n");
}

static const struct bad_frame {
    bool is_after_login;
    uint32_t length, type;
    const char *body, *logged;
} bad_frames[] = {
    {false, 16 * KIB + 1, PACKET_HELLO, "", "16385 bytes is past the limit of 16384"},
    {false, UINT32_MAX, PACKET_HELLO, "", "4294967295 bytes is past the limit of 16384"},
    {false, 0, 7, "", "unknown type 7"},
    {false, 10, PACKET_HELLO, "FERRYMQI\1\1", "does not speak ferry's channel protocol"},
    {false, 10, PACKET_HELLO, "FERRYMTA\1\1", "version 257 of the channel protocol is newer"},
    {false, 10, PACKET_HELLO, "FERRYMTA\1", "type 101 is malformed"},
    {false, 1, PACKET_BATCH, "x", "malformed or out of place"},
    {false, 24, PACKET_HEARTBEAT, "an epoch, then a number.", "no greeting"},
    {true, FRAME_MAX_BYTES + 1, PACKET_BATCH, "", "111149057 bytes is past the limit"},
    {true, 50 * MIB, PACKET_BATCH, "", "52428800 bytes is past the limit"}, /* Of MAXMSGL. */
    {true, 0, PACKET_TYPE_LIMIT, "", "unknown type 114"},
    {true, 0, PACKET_BATCH, "", "malformed or out of place"},
    {true, 4, PACKET_BATCH, "long", "malformed or out of place"},
    {true, 3, PACKET_CLOSE, "bye", "type 106 is malformed"},
};

static void send_bad_frame(struct partner *partner, int port, const struct bad_frame *frame)
{
    if (frame->is_after_login)
        partner_log_in(partner, port);
    else
        partner_dial(partner, port);
    struct rope bytes = {0};
    write_u32(&bytes.own, frame->length);
    write_u32(&bytes.own, frame->type);
    if (frame->length <= strlen(frame->body) + 1)
        write_bytes(&bytes.own, frame->body, frame->length);
    partner_send_bytes(partner, &bytes);
}

TEST(a_malformed_or_oversized_frame_closes_only_its_own_connection)
{
    struct scene scene = scene_start();
    struct partner clumsy = partner_new("KIOSK");
    partner_be_trusted(&clumsy, &scene.depot);
    partner_log_in(&scene.shop, scene.port);
    struct queue_handle orders = mq_open(mq_connect(&scene.depot), "ORDERS", MQOO_OUTPUT);
    put_text(orders, "bystander", MQPMO_SYNCPOINT);

    for (size_t i = 0; i < QM_COUNT(bad_frames); i++) {
        size_t logged_bytes = strlen(daemon_log(&scene.depot));
        send_bad_frame(&clumsy, scene.port, &bad_frames[i]);
        partner_await_close(&clumsy);
        AWAIT(strstr(daemon_log(&scene.depot) + logged_bytes, bad_frames[i].logged) != NULL);
    }
    int plain = loopback_connect(scene.port);
    ck_assert_int_eq(send(plain, "GET / HTTP/1.0\r\n\r\n", 18, MSG_NOSIGNAL), 18);
    ck_assert(socket_is_closed_by_peer(plain));
    close(plain);

    mq_disconnect(orders.connection);
    deliver(&scene.shop, 1, "still here");
    partner_free(&clumsy);
    scene_stop(&scene, "bystander\nstill here\n");
}

TEST(silent_callers_cannot_use_up_the_descriptors)
{
    enum { MAX_FILES = 400 };
    struct scene scene = scene_start();
    struct rlimit files = {MAX_FILES, MAX_FILES};
    ck_assert_int_eq(prlimit(scene.depot.process, RLIMIT_NOFILE, &files, NULL), 0);
    int callers[MAX_FILES + 50];
    for (size_t i = 0; i < QM_COUNT(callers); i++) {
        callers[i] = loopback_connect(scene.port);
        ck_assert_int_ge(callers[i], 0);
    }
    ck_assert(socket_is_closed_by_peer(callers[0]));
    partner_log_in(&scene.shop, scene.port);
    deliver(&scene.shop, 1, "let in");
    ASSERT_CONTAINS(daemon_log(&scene.depot), "too many callers");
    scene_stop(&scene, "let in\n");
    for (size_t i = 0; i < QM_COUNT(callers); i++)
        close(callers[i]);
}

/* Answers a real sender, with terms beyond those that it asked for. */
static void accept_sender(struct partner *depot, int listening, uint64_t credit)
{
    partner_answer(depot, listening);
    struct packet hello = partner_receive(depot);
    ck_assert_int_eq(hello.type, PACKET_HELLO);
    depot->id = hello.id;
    depot->seal = (struct seal){PAIR_CHANNEL, hello.from, depot->self, NULL,
                                stream_peer_certificate(&depot->stream)};
    struct packet accept = partner_greeting(depot, PACKET_ACCEPT);
    accept.credit = credit;
    partner_send(depot, accept);
}

TEST(a_sender_keeps_to_its_terms_and_credit_and_doubts_a_false_confirm)
{
    int port = free_port(), listening = loopback_listen(port);
    struct pair pair = {.shop = pair_start_sender(port, "")};
    struct partner depot = partner_new("DEPOT");
    partner_be_trusted(&depot, &pair.shop);
    pair_put_orders(&pair, 35);
    mqsc(&pair.shop, "START CHANNEL(" PAIR_CHANNEL ")");

    accept_sender(&depot, listening, 2);
    for (uint64_t number = 1; number <= 2; number++) {
        struct packet batch = partner_receive(&depot);
        ck_assert_uint_eq(batch.id.number, number);
        ck_assert_uint_eq(batch.messages.count, 10);
        packet_clear(&batch);
    }
    ck_assert_int_eq(depth_of(&pair.shop, "DEPOT"), 15);
    depot.id.number = 3;
    partner_send(&depot, (struct packet){PACKET_CONFIRM, depot.id, .credit = 10});
    ASSERT_CONTAINS(partner_await_close(&depot), "confirmed a batch that was not sent");

    accept_sender(&depot, listening, 0);
    AWAIT(depth_of(&pair.shop, "DEPOT") == 35);
    partner_free(&depot);
    daemon_stop(&pair.shop);
    close(listening);
}

TEST(a_blocked_sender_begins_no_batch_until_it_is_told_to_resume)
{
    int port = free_port(), listening = loopback_listen(port);
    struct pair pair = {.shop = pair_start_sender(port, "")};
    struct partner depot = partner_new("DEPOT");
    partner_be_trusted(&depot, &pair.shop);
    mqsc(&pair.shop, START_CHANNEL);
    accept_sender(&depot, listening, 8);
    pair_await_status(&pair.shop, "STATUS", "RUNNING");
    partner_send(&depot, (struct packet){PACKET_BLOCK, depot.id, .farewell = abruptly("full")});
    pair_await_status(&pair.shop, "STATUS", "PAUSED");
    pair_put_orders(&pair, 3);
    ck_assert_int_eq(depth_of(&pair.shop, "DEPOT"), 3);

    partner_send(&depot, (struct packet){.type = PACKET_RESUME, .id = depot.id});
    struct packet batch = partner_receive(&depot);
    ck_assert_uint_eq(batch.messages.count, 3);
    packet_clear(&batch);
    partner_free(&depot);
    daemon_stop(&pair.shop);
    close(listening);
}

TEST(batches_are_stored_in_the_order_of_their_numbers_whichever_socket_brings_them)
{
    struct scene scene = scene_start();
    struct partner *shop = &scene.shop;
    partner_log_in(shop, scene.port);
    struct partner second = {
        .identity = shop->identity, .self = shop->self, .seal = shop->seal, .stream.socket = -1};
    partner_dial(&second, scene.port);
    partner_send(&second, partner_greeting(&second, PACKET_JOIN));
    ASSERT_CONTAINS(partner_await_close(&second), "epoch that it would join is over");

    partner_dial(&second, scene.port);
    second.id = shop->id;
    partner_send(&second, partner_greeting(&second, PACKET_JOIN));
    ck_assert_int_eq(partner_receive(&second).type, PACKET_JOIN);
    partner_send(&second, partner_batch(&second, 3, "third"));
    partner_send(&second, partner_batch(&second, 2, "second"));
    partner_send(shop, partner_batch(shop, 1, "first"));
    while (partner_receive(shop).id.number < 3)
        ck_assert_int_ge(depth_of(&scene.depot, "ORDERS"), 1);

    partner_send(&second, partner_batch(&second, 5, "early"));
    partner_send(&second, partner_batch(&second, 5, "twice"));
    ASSERT_CONTAINS(partner_await_close(&second), "out of turn");
    ASSERT_CONTAINS(partner_await_close(shop), "out of turn");
    scene_stop(&scene, "first\nsecond\nthird\n");
}

TEST(another_partner_cannot_join_an_epoch)
{
    struct scene scene = scene_start();
    struct partner kiosk = partner_new("KIOSK");
    partner_be_trusted(&kiosk, &scene.depot);
    partner_log_in(&scene.shop, scene.port);
    partner_dial(&kiosk, scene.port);
    kiosk.id = scene.shop.id;
    partner_send(&kiosk, partner_greeting(&kiosk, PACKET_JOIN));
    ASSERT_CONTAINS(partner_await_close(&kiosk), "epoch that it would join");
    deliver(&scene.shop, 1, "undisturbed");
    partner_free(&kiosk);
    scene_stop(&scene, "undisturbed\n");
}

TEST(a_refused_batch_blocks_those_behind_it_until_it_can_be_stored)
{
    struct scene scene = scene_start();
    struct partner *shop = &scene.shop;
    mqsc(&scene.depot, ALTER_RECEIVER "MRTMR(10)\nALTER QLOCAL(SCRAP) PUT(DISABLED)");
    partner_log_in(shop, scene.port);
    deliver(shop, 1, "first");
    struct packet refused = partner_batch(shop, 2, "refused");
    TEXT_COPY(refused.messages.items[0]->route->queue, "SCRAP");
    partner_send(shop, refused);
    partner_send(shop, partner_batch(shop, 3, "third"));
    struct packet reply = partner_receive(shop);
    ck_assert_int_eq(reply.type, PACKET_BLOCK);
    ASSERT_CONTAINS(reply.farewell.cause, "SCRAP has PUT(DISABLED)");
    pair_await_log(&scene.depot, "paused");
    ck_assert_int_eq(depth_of(&scene.depot, "ORDERS"), 1);

    mqsc(&scene.depot, "ALTER QLOCAL(SCRAP) PUT(ENABLED)");
    while (reply.type == PACKET_BLOCK)
        reply = partner_receive(shop);
    ck_assert_int_eq(reply.type, PACKET_RESUME);
    AWAIT(depth_of(&scene.depot, "ORDERS") == 2);
    ck_assert_str_eq(output_of("ferry get -m DEPOT SCRAP"), "refused\n");
    scene_stop(&scene, "first\nthird\n");
}

TEST(credit_shrinks_as_the_destination_fills)
{
    struct scene scene = scene_start();
    struct partner *shop = &scene.shop;
    partner_log_in(shop, scene.port);
    mqsc(&scene.depot, "ALTER QLOCAL(ORDERS) MAXDEPTH(60)");
    for (uint64_t number = 1; number <= 10; number++) {
        partner_send(shop, partner_batch(shop, number, "more"));
        ck_assert_uint_eq(partner_receive(shop).credit, QM_MAX(number + 1, 8));
    }
    mqsc(&scene.depot, "ALTER QLOCAL(ORDERS) MAXDEPTH(999999)\nCLEAR QLOCAL(ORDERS)");
    partner_send(shop, partner_batch(shop, 11, "roomy"));
    ck_assert_uint_eq(partner_receive(shop).credit, 11 + 32);
    scene_stop(&scene, "roomy\n");
}
