/* What a partner queue manager may do, with and without records and rules. */
#include "base/text.h"
#include "tests/support/peers/partner.h"
#include "tests/support/scenes/guarded.h"

#define RECORD(profile, user) \
    "SET AUTHREC OBJTYPE(QUEUE) PROFILE(" profile ") PRINCIPAL('" user "') "
#define MCAUSER(user) "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(RCVR) MCAUSER('" user "')\n"
#define RULE "SET CHLAUTH(SHOP.*) "

struct yard {
    struct daemon depot;
    struct partner shop;
    int port;
    uint64_t stored;
    const char *reply_qmgr;
};

static struct yard yard_start(void)
{
    struct yard yard = {.port = free_port(), .shop = partner_new("SHOP"), .reply_qmgr = "DEPOT"};
    yard.depot = pair_start_receiver("DEPOT", yard.port, "");
    mqsc(&yard.depot, "DEFINE QLOCAL(STARTS)\nDEFINE QLOCAL(WORK) INITQ(STARTS)\n"
                      "DEFINE QALIAS(ALIAS) TARGET(ORDERS)\nDEFINE QLOCAL(BANK) USAGE(XMITQ)\n"
                      "DEFINE QREMOTE(PAYMENTS) RNAME(PAYMENTS) RQMNAME(BANK)");
    partner_be_trusted(&yard.shop, &yard.depot);
    return yard;
}

static bool delivers(struct yard *yard, struct route route, const char *reply_to)
{
    partner_log_in(&yard->shop, yard->port);
    struct packet batch = partner_batch(&yard->shop, yard->stored + 1, "text");
    struct message *message = batch.messages.items[0];
    *message->route = route;
    message->descriptor.Report = reply_to[0] == '\0' ? MQRO_NONE : MQRO_COA_WITH_FULL_DATA;
    TEXT_TO_FIELD(message->descriptor.ReplyToQ, reply_to);
    TEXT_TO_FIELD(message->descriptor.ReplyToQMgr, yard->reply_qmgr);
    partner_send(&yard->shop, batch);
    bool is_confirmed = partner_receive(&yard->shop).type == PACKET_CONFIRM;
    yard->stored += is_confirmed;
    return is_confirmed;
}

static void yard_stop(struct yard *yard)
{
    partner_free(&yard->shop);
    daemon_stop(&yard->depot);
}

/* The script turns the answer round. */
static const struct {
    struct route route;
    bool by_default;
    const char *script;
} deliveries[] = {
    {{"ORDERS", "DEPOT"}, true, RECORD("**", "qmgr:SHOP") "AUTHADD(NONE)"},
    {{"ALIAS", "DEPOT"}, true, RECORD("ORDERS", "qmgr:SHOP") "AUTHRMV(PUT)"},
    {{"PAYMENTS", "DEPOT"}, true, RECORD("PAYMENTS", "qmgr:SHOP") "AUTHADD(GET)"},
    {{"ORDERS", "DEPOT"}, true, MCAUSER("shop") RECORD("ORDERS", "shop") "AUTHADD(NONE)"},
    {{"ORDERS", "DEPOT"},
     true,
     RULE "TYPE(QMGRMAP) QMNAME(SH*) MCAUSER('shop')\n" RECORD("*", "shop") "AUTHADD(NONE)"},
    {{"STARTS", "DEPOT"}, false, RECORD("STARTS", "qmgr:SHOP") "AUTHADD(PUT)"},
    {{"SYSTEM.DEAD.LETTER.QUEUE", ""}, false, RECORD("SYSTEM.**", "qmgr:SHOP") "AUTHADD(PUT)"},
    {{"SYSTEM.DEAD.LETTER.QUEUE", ""}, false, MCAUSER("mqm")},
    {{"ANY", "BANK"}, false, RECORD("BANK", "qmgr:SHOP") "AUTHADD(PUT)"},
    {{"ANY", "BANK"},
     false,
     "SET AUTHREC OBJTYPE(RQMNAME) PROFILE(BANK) PRINCIPAL('qmgr:SHOP') AUTHADD(PUT)"},
};

TEST(a_record_overrides_what_a_partner_may_do_by_default)
{
    struct yard yard = yard_start();
    for (size_t i = 0; i < QM_COUNT(deliveries); i++) {
        ck_assert_msg(delivers(&yard, deliveries[i].route, "") == deliveries[i].by_default,
                      "row %zu", i);
        mqsc(&yard.depot, "%s", deliveries[i].script);
        ck_assert_msg(delivers(&yard, deliveries[i].route, "") != deliveries[i].by_default,
                      "row %zu", i);
        const char *erasures =
            output_of("dmpmqcfg -x authrec | sed 's/^SET/DELETE/; s/ AUTHADD.*//'");
        mqsc(&yard.depot, MCAUSER(" ") RULE "TYPE(QMGRMAP) ACTION(REMOVEALL)\n%s", erasures);
    }
    ASSERT_CONTAINS(daemon_log(&yard.depot),
                    "channel " PAIR_CHANNEL " from SHOP: refused: lacks PUT");
    yard_stop(&yard);
}

TEST(a_partner_cannot_forge_a_trigger_message)
{
    struct yard yard = yard_start();
    mqsc(&yard.depot, MCAUSER("shop") RECORD("**", "shop") "AUTHADD(ALL)");
    ck_assert(!delivers(&yard, (struct route){"STARTS", "DEPOT"}, ""));
    ck_assert(delivers(&yard, (struct route){"ORDERS", "DEPOT"}, "STARTS"));
    ck_assert(delivers(&yard, (struct route){"ORDERS", "DEPOT"}, "SYSTEM.DEFAULT.LOCAL.QUEUE"));
    ck_assert_int_eq(depth_of(&yard.depot, "STARTS"), 0);
    ck_assert_int_eq(depth_of(&yard.depot, "SYSTEM.DEFAULT.LOCAL.QUEUE"), 1);
    yard_stop(&yard);
}

TEST(a_report_that_only_seems_to_go_back_has_just_the_partner_s_rights)
{
    struct yard yard = yard_start();
    yard.reply_qmgr = "SHOP";
    mqsc(&yard.depot, "DEFINE QREMOTE(SHOP) RQMNAME(DEPOT)");
    ck_assert(delivers(&yard, (struct route){"ORDERS", "DEPOT"}, "STARTS"));
    ck_assert_int_eq(depth_of(&yard.depot, "STARTS"), 0);
    ASSERT_CONTAINS(daemon_log(&yard.depot), "lacks PUT on QUEUE STARTS");
    mqsc(&yard.depot, "ALTER QREMOTE(SHOP) RQMNAME(SHOP) XMITQ(BANK)");
    ck_assert(delivers(&yard, (struct route){"ORDERS", "DEPOT"}, "STARTS"));
    ck_assert_int_eq(depth_of(&yard.depot, "BANK"), 1);
    yard_stop(&yard);
}

TEST(channel_rules_can_turn_a_trusted_partner_away)
{
    struct yard yard = yard_start();
    mqsc(&yard.depot, RULE "TYPE(ADDRESSMAP) ADDRESS(*) USERSRC(NOACCESS)");
    partner_dial(&yard.shop, yard.port);
    partner_send(&yard.shop, partner_greeting(&yard.shop, PACKET_HELLO));
    const char *cause = partner_await_close(&yard.shop);
    ASSERT_CONTAINS(cause, "2035");
    ASSERT_LACKS(cause, "CHLAUTH");
    ASSERT_CONTAINS(daemon_log(&yard.depot), "the rule is CHLAUTH('SHOP.*') TYPE(ADDRESSMAP)");
    mqsc(&yard.depot, RULE "TYPE(QMGRMAP) QMNAME(SHOP) USERSRC(CHANNEL)");
    ck_assert(delivers(&yard, (struct route){"ORDERS", "DEPOT"}, ""));
    yard_stop(&yard);
}
