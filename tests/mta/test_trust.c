/* Who is let in, at either end, and what an onlooker sees. */
#include "base/text.h"
#include "tests/support/peers/partner.h"

#include <unistd.h>

static const bool shop_is_wary[] = {true, false};

TEST_EACH(an_untrusted_partner_is_refused_until_it_is_trusted, shop_is_wary)
{
    struct pair pair = pair_start_as_strangers("");
    const struct daemon *wary = shop_is_wary[_i] ? &pair.shop : &pair.depot;
    const struct daemon *stranger = shop_is_wary[_i] ? &pair.depot : &pair.shop;
    daemon_trust(stranger, wary);
    pair_put_orders(&pair, 3);
    mqsc(&pair.shop, "START CHANNEL(" PAIR_CHANNEL ")");

    const char *advice =
        format("'ferry cert -m %s' to 'ferry trust -m %s'", stranger->name, wary->name);
    pair_await_log(wary, advice);
    pair_await_log(stranger, advice);
    ASSERT_CONTAINS(pair_status(&pair.shop, "LASTERR"), "does not trust");
    ck_assert_int_eq(depth_of(&pair.shop, "DEPOT"), 3);
    ck_assert_int_eq(depth_of(&pair.depot, "ORDERS"), 0);

    daemon_trust(wary, stranger);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

static const char *refusal_of(struct partner *partner, int port, const char *channel)
{
    partner_dial(partner, port);
    struct packet hello = partner_greeting(partner, PACKET_HELLO);
    TEXT_COPY(hello.channel, channel);
    partner_send(partner, hello);
    return partner_await_close(partner);
}

TEST(a_caller_needs_a_pinned_certificate_in_its_own_name)
{
    int port = free_port();
    struct daemon depot = pair_start_receiver("DEPOT", port, "");
    struct partner shop = partner_new("SHOP"), namesake = partner_new("SHOP");
    partner_be_trusted(&shop, &depot);

    ASSERT_CONTAINS(refusal_of(&namesake, port, PAIR_CHANNEL), "does not trust this certificate");
    ASSERT_LACKS(refusal_of(&namesake, port, "UNDEFINED"), "UNDEFINED");
    ASSERT_CONTAINS(refusal_of(&shop, port, "UNDEFINED"), "has no channel UNDEFINED");

    shop.hides_certificate = true;
    ASSERT_CONTAINS(refusal_of(&shop, port, PAIR_CHANNEL), "showed no certificate");
    shop.hides_certificate = false;

    TEXT_COPY(shop.self.name, "BANK");
    ASSERT_CONTAINS(refusal_of(&shop, port, PAIR_CHANNEL), "BANK showed the certificate of SHOP");
    TEXT_COPY(shop.self.name, "SHOP");
    ASSERT_LACKS(daemon_log(&depot), "running");

    /* A name may have several certificates. */
    partner_be_trusted(&namesake, &depot);
    partner_log_in(&shop, port);
    partner_log_in(&namesake, port);
    partner_free(&shop);
    partner_free(&namesake);
    daemon_stop(&depot);
}

TEST(a_listener_needs_a_pinned_certificate_in_its_own_name)
{
    int port = free_port(), listening = loopback_listen(port);
    struct daemon shop = pair_start_sender(port, "");
    struct partner depot = partner_new("DEPOT");
    output_of("ferry put -m SHOP ORDERS secret");
    mqsc(&shop, "START CHANNEL(" PAIR_CHANNEL ")");

    partner_answer(&depot, listening);
    ASSERT_CONTAINS(partner_await_close(&depot), "does not trust this certificate");
    ASSERT_LACKS(pair_status(&shop, "RQMNAME"), "DEPOT");

    partner_be_trusted(&depot, &shop);
    partner_answer(&depot, listening);
    depot.id = partner_receive(&depot).id;
    struct packet accept = partner_greeting(&depot, PACKET_ACCEPT);
    accept.credit = 10;
    TEXT_COPY(accept.from.name, "BANK");
    partner_send(&depot, accept);
    ASSERT_CONTAINS(partner_await_close(&depot), "not the one in its certificate");
    ck_assert_int_eq(depth_of(&shop, "DEPOT"), 1);
    partner_free(&depot);
    daemon_stop(&shop);
    close(listening);
}

TEST(a_recorded_link_holds_no_clear_text)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    pair_put_orders(&pair, 200);
    pair_expect_all(&pair);

    ck_assert_uint_gt(proxy_recorded_bytes(pair.proxy, PROXY_OUTWARD),
                      200 * strlen("order number"));
    ck_assert_uint_gt(proxy_recorded_bytes(pair.proxy, PROXY_HOMEWARD), 0);
    ck_assert(proxy_has_recorded(pair.proxy, "\x17\x03\x03")); /* How a TLS record starts. */
    const char *secrets[] = {"order number", "ORDERS", PAIR_CHANNEL, "DEPOT", "FERRYMTA"};
    for (size_t i = 0; i < QM_COUNT(secrets); i++)
        ck_assert_msg(!proxy_has_recorded(pair.proxy, secrets[i]), "%s is in clear", secrets[i]);
    pair_stop(&pair);
}

TEST(a_partner_may_put_only_to_application_queues_and_defined_routes)
{
    static const struct route forbidden[] = {
        {"SYSTEM.DEFAULT.LOCAL.QUEUE", "DEPOT"},
        {"SYSTEM.DEFAULT.INITIATION.QUEUE", ""},
        {"DISGUISE", "DEPOT"},
        {"STARTS", "DEPOT"},
        {"BANK", "DEPOT"},
        {"ACCOUNTS", "BANK"},
    };
    int port = free_port();
    struct daemon depot = pair_start_receiver("DEPOT", port, "");
    mqsc(&depot, "DEFINE QLOCAL(STARTS)\nDEFINE QLOCAL(WORK) INITQ(STARTS)\n"
                 "DEFINE QALIAS(DISGUISE) TARGET(SYSTEM.DEFAULT.LOCAL.QUEUE)\n"
                 "DEFINE QLOCAL(BANK) USAGE(XMITQ)\n"
                 "DEFINE QREMOTE(PAYMENTS) RNAME(PAYMENTS) RQMNAME(BANK)");
    struct partner shop = partner_new("SHOP");
    partner_be_trusted(&shop, &depot);
    for (size_t i = 0; i < QM_COUNT(forbidden); i++) {
        partner_log_in(&shop, port);
        struct packet batch = partner_batch(&shop, 1, "forbidden");
        *batch.messages.items[0]->route = forbidden[i];
        partner_send(&shop, batch);
        struct packet block = partner_receive(&shop);
        ck_assert_int_eq(block.type, PACKET_BLOCK);
        ASSERT_CONTAINS(block.farewell.cause, "2035");
    }
    ASSERT_LACKS(mqsc(&depot, "DISPLAY QLOCAL(*) CURDEPTH"), "CURDEPTH(1)");

    partner_log_in(&shop, port);
    struct packet batch = partner_batch(&shop, 1, "allowed");
    *batch.messages.items[0]->route = (struct route){"PAYMENTS", "DEPOT"};
    partner_send(&shop, batch);
    ck_assert_int_eq(partner_receive(&shop).type, PACKET_CONFIRM);
    ck_assert_int_eq(depth_of(&depot, "BANK"), 1);
    partner_free(&shop);
    daemon_stop(&depot);
}
