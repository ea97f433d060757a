/* The link is cut, or an end is killed, at every step of the protocol. */
#include "tests/support/peers/partner.h"

#include <sys/socket.h>
#include <unistd.h>

/* It ends TLS in both directions, with certificates that the two ends have been made to trust, and
 * so can pass frames on one at a time. */
struct relay {
    struct partner as_depot, as_shop;
};

/* Three batches of one order each, and then a stop that finds the third unconfirmed. */
static const enum packet_type exchange[] = {PACKET_HELLO,   PACKET_ACCEPT, PACKET_BATCH,
                                            PACKET_CONFIRM, PACKET_BATCH,  PACKET_CONFIRM,
                                            PACKET_BATCH,   PACKET_FINISH, PACKET_CLOSE};

static bool is_outward(enum packet_type type)
{
    return type == PACKET_HELLO || type == PACKET_BATCH || type == PACKET_FINISH;
}

static struct packet intercept(struct relay *relay, const struct pair *pair, enum packet_type type)
{
    if (type == PACKET_FINISH)
        mqsc(&pair->shop, "RESET CHANNEL(" PAIR_CHANNEL ")");
    struct packet packet;
    do
        packet = partner_receive(is_outward(type) ? &relay->as_depot : &relay->as_shop);
    while (type == PACKET_CLOSE && packet.type == PACKET_CONFIRM);
    ck_assert_int_eq(packet.type, type);
    struct seal *seal = &relay->as_depot.seal;
    if (type == PACKET_HELLO)
        *seal = (struct seal){PAIR_CHANNEL, packet.from,
                              .signer = stream_peer_certificate(&relay->as_depot.stream)};
    if (type == PACKET_ACCEPT) {
        seal->receiver = packet.from;
        relay->as_shop.seal = (struct seal){PAIR_CHANNEL, seal->sender, packet.from,
                                            relay->as_shop.identity.key, NULL};
    }
    return packet;
}

/* Each frame makes two steps: it is sent, and it arrives. */
static void play(struct relay *relay, struct pair *pair, size_t steps)
{
    int port = free_port(), listening = loopback_listen(port);
    mqsc(&pair->shop, STOP_CHANNEL "\n" ALTER_SENDER "CONNAME('127.0.0.1(%d)')", port);
    pair_put_orders(pair, 3);
    mqsc(&pair->shop, START_CHANNEL);
    partner_answer(&relay->as_depot, listening);
    close(listening);
    partner_dial(&relay->as_shop, pair->depot_port);
    for (size_t step = 0; step < steps; step += 2) {
        enum packet_type type = exchange[step / 2];
        struct packet packet = intercept(relay, pair, type);
        if (step + 1 < steps)
            partner_send(is_outward(type) ? &relay->as_shop : &relay->as_depot, packet);
        else
            packet_clear(&packet);
    }
}

enum harm { CUT_LINK, KILL_SENDER, KILL_RECEIVER, HARM_COUNT };

static void kill_and_resume(struct pair *pair, enum harm harm)
{
    struct daemon *victim = harm == KILL_SENDER ? &pair->shop : &pair->depot;
    if (harm == CUT_LINK)
        return;
    daemon_kill(victim);
    daemon_resume(victim);
}

TEST_REPEATED(harm_at_any_step_neither_loses_nor_repeats, 2 * HARM_COUNT)
{
    struct pair pair = pair_start("");
    struct relay relay = {partner_new("DEPOT"), partner_new("SHOP")};
    partner_be_trusted(&relay.as_depot, &pair.shop);
    partner_be_trusted(&relay.as_shop, &pair.depot);
    mqsc(&pair.shop, ALTER_SENDER "BATCHSZ(1)");
    for (size_t steps = _i % 2; steps <= 2 * QM_COUNT(exchange); steps += 2) {
        play(&relay, &pair, steps);
        kill_and_resume(&pair, (enum harm)(_i / 2));
        shutdown(relay.as_depot.stream.socket, SHUT_RDWR);
        shutdown(relay.as_shop.stream.socket, SHUT_RDWR);
        mqsc(&pair.shop, ALTER_SENDER "CONNAME('127.0.0.1(%d)')", pair.depot_port);
        pair_expect_all(&pair);
    }
    ASSERT_LACKS(daemon_log(&pair.shop), "restored or rebuilt");
    partner_free(&relay.as_depot);
    partner_free(&relay.as_shop);
    pair_stop(&pair);
}
