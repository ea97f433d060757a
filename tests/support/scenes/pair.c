#include "tests/support/scenes/pair.h"

#include "base/text.h"

struct daemon pair_start_sender(int port, const char *settings)
{
    const char *script =
        format("DEFINE QREMOTE(ORDERS) RNAME(ORDERS) RQMNAME(DEPOT)\n"
               "DEFINE QLOCAL(DEPOT) USAGE(XMITQ) MAXDEPTH(999999)\n"
               "DEFINE QLOCAL(SCRAP)\n"
               "DEFINE CHANNEL(" PAIR_CHANNEL ") CHLTYPE(SDR) XMITQ(DEPOT) +\n"
               "       CONNAME('127.0.0.1(%d)') BATCHSZ(10) SHORTRTY(9999) SHORTTMR(0)\n",
               port);
    return daemon_start_with("SHOP", script, settings);
}

struct daemon pair_start_receiver(const char *name, int port, const char *settings)
{
    const char *script =
        format("DEFINE QLOCAL(ORDERS) MAXDEPTH(999999)\n"
               "DEFINE QLOCAL(SCRAP)\n"
               "DEFINE CHANNEL(" PAIR_CHANNEL ") CHLTYPE(RCVR)\n"
               "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d) CONTROL(QMGR)\n",
               port);
    return daemon_start_with(name, script, settings);
}

struct pair pair_start_as_strangers(const char *settings)
{
    struct pair pair = {.depot_port = free_port()};
    pair.proxy = proxy_start(pair.depot_port);
    pair.depot = pair_start_receiver("DEPOT", pair.depot_port, settings);
    pair.shop = pair_start_sender(proxy_port(pair.proxy), settings);
    return pair;
}

struct pair pair_start(const char *settings)
{
    struct pair pair = pair_start_as_strangers(settings);
    daemon_trust(&pair.shop, &pair.depot);
    daemon_trust(&pair.depot, &pair.shop);
    return pair;
}

void pair_stop(struct pair *pair)
{
    daemon_stop(&pair->shop);
    daemon_stop(&pair->depot);
    proxy_stop(pair->proxy);
}

const char *pair_status(const struct daemon *end, const char *attribute)
{
    return shown(end, "CHSTATUS(" PAIR_CHANNEL ")", attribute);
}

void pair_await_status(const struct daemon *end, const char *attribute, const char *value)
{
    AWAIT(text_equal(pair_status(end, attribute), value));
}

void pair_await_log(const struct daemon *end, const char *text)
{
    AWAIT(strstr(daemon_log(end), text) != NULL);
}

void pair_run(const struct pair *pair)
{
    mqsc(&pair->shop, "START CHANNEL(" PAIR_CHANNEL ")");
    pair_await_status(&pair->shop, "STATUS", "RUNNING");
}

void pair_put_orders(struct pair *pair, int count)
{
    struct queue_handle orders = mq_open(mq_connect(&pair->shop), "ORDERS", MQOO_OUTPUT);
    for (int i = 0; i < count; i++)
        put_text(orders, format("order number %d", ++pair->orders_put), MQPMO_SYNCPOINT);
    mq_disconnect(orders.connection);
}

void pair_take_orders(struct pair *pair, int count)
{
    struct queue_handle orders = mq_open(mq_connect(&pair->depot), "ORDERS", MQOO_INPUT_SHARED);
    for (int i = 0; i < count; i++) {
        const char *expected = format("order number %d", ++pair->orders_taken);
        ck_assert_str_eq(get_text(orders, MQGMO_WAIT | MQGMO_SYNCPOINT), expected);
    }
    mq_disconnect(orders.connection);
}

/* A repeat of any earlier order would arrive ahead of the one that is added here. */
void pair_expect_all(struct pair *pair)
{
    pair_put_orders(pair, 1);
    pair_take_orders(pair, pair->orders_put - pair->orders_taken);
    pair_await_status(&pair->shop, "INDOUBT", "NO");
    AWAIT(depth_of(&pair->shop, "DEPOT") == 0);
    ck_assert_int_eq(depth_of(&pair->depot, "ORDERS"), 0);
}
