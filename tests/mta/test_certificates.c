/* Authorities, revocation, expiry and rotation, between real queue managers. */
#include "base/text.h"
#include "tests/support/data/certifier.h"
#include "tests/support/scenes/pair.h"

#include <signal.h>
#include <unistd.h>

#define REFRESH "REFRESH SECURITY TYPE(SSL)"

static void await_error(const struct daemon *end, const char *text)
{
    AWAIT(strstr(try_mqsc(end, "DISPLAY CHSTATUS(*) ALL").out, text) != NULL);
}

static void set_tls(const struct daemon *end, const char *settings)
{
    write_file(format("%s.ini", end->name), format("[qmgr]\nquiesce = 0\n[tls]\n%s\n", settings));
    output_of("ferry apply -m %s", end->name);
}

static void expect_peer(const struct daemon *end, const char *type, const char *pattern)
{
    mqsc(end, "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(%s) SSLPEER('%s')", type, pattern);
}

/* Neither has pinned the other. */
static struct pair certified_pair(void)
{
    struct pair pair = pair_start_as_strangers("");
    certifier_new("ca");
    certifier_issue("ca", "shop", "/O=Acme/CN=SHOP", FOR_A_YEAR);
    certifier_issue("ca", "depot", "/O=Acme/CN=DEPOT", FOR_A_YEAR);
    set_tls(&pair.shop, "cert = shop.crt\nkey = shop.key\nca = ca.crt\ncrl = ca.crl");
    set_tls(&pair.depot, "cert = depot.crt\nkey = depot.key\nca = ca.crt\ncrl = ca.crl");
    expect_peer(&pair.shop, "SDR", "CN=DEPOT");
    expect_peer(&pair.depot, "RCVR", "O=Acme,CN=SH*");
    return pair;
}

static const char *refusal_of_ping(const struct pair *pair)
{
    struct ran ran = try_mqsc(&pair->shop, "PING CHANNEL(" PAIR_CHANNEL ")");
    ck_assert_msg(ran.status != 0, "%s", ran.out);
    return ran.out;
}

TEST(an_authority_counts_only_together_with_sslpeer)
{
    struct pair pair = certified_pair();
    expect_peer(&pair.depot, "RCVR", " ");
    ASSERT_CONTAINS(refusal_of_ping(&pair), "SSLPEER('CN=SHOP')");
    expect_peer(&pair.depot, "RCVR", "CN=BANK");
    ASSERT_CONTAINS(refusal_of_ping(&pair), "O=Acme,CN=SHOP does not match the SSLPEER");
    expect_peer(&pair.depot, "RCVR", "CN=SHOP");
    expect_peer(&pair.shop, "SDR", "CN=DEPOT,O=Other");
    ASSERT_CONTAINS(refusal_of_ping(&pair), "O=Acme,CN=DEPOT does not match the SSLPEER");
    daemon_trust(&pair.shop, &pair.depot);
    ASSERT_CONTAINS(refusal_of_ping(&pair), "does not match the SSLPEER");
    ASSERT_CONTAINS(
        try_mqsc(&pair.shop, "ALTER CHANNEL(" PAIR_CHANNEL ") CHLTYPE(SDR) SSLPEER(DEPOT)").out,
        "'DEPOT' is not part of a distinguished name");

    expect_peer(&pair.shop, "SDR", "O=Acme");
    pair_run(&pair);
    pair_put_orders(&pair, 3);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

static const struct {
    const char *issuer, *options, *cause;
} flaws[] = {
    {"ca", LONG_EXPIRED, "it expired on 2021-01-01"},
    {"ca", "-startdate 20900101000000Z -enddate 20910101000000Z", "not valid until 2090-01-01"},
    {"stranger", FOR_A_YEAR, "ca.crt: no trusted authority vouches for it (issuer CN=stranger"},
    {"depot", FOR_A_YEAR, "no trusted authority vouches for it"},
};

TEST_EACH(a_flawed_certificate_is_refused_and_both_ends_say_why, flaws)
{
    struct pair pair = certified_pair();
    certifier_new("stranger");
    certifier_issue(flaws[_i].issuer, "shop", "/O=Acme/CN=SHOP", flaws[_i].options);
    output_of("cat %s.crt >>shop.crt", flaws[_i].issuer);
    mqsc(&pair.shop, REFRESH);
    ASSERT_CONTAINS(refusal_of_ping(&pair), flaws[_i].cause);
    pair_await_log(&pair.depot, flaws[_i].cause);
    ASSERT_CONTAINS(daemon_log(&pair.depot), "from 127.0.0.1");
    pair_stop(&pair);
}

TEST(revocation_ends_a_running_channel_even_if_the_certificate_is_pinned)
{
    struct pair pair = certified_pair();
    daemon_trust(&pair.depot, &pair.shop);
    pair_run(&pair);
    certifier_revoke("ca", "shop");
    output_of("openssl crl -in ca.crl -outform DER -out der && mv der ca.crl");
    kill(pair.depot.process, SIGHUP);
    await_error(&pair.shop, "ca.crl: it has been revoked");
    pair_put_orders(&pair, 3);
    ck_assert_int_eq(depth_of(&pair.depot, "ORDERS"), 0);

    certifier_issue("ca", "shop", "/O=Acme/CN=SHOP", FOR_A_YEAR);
    mqsc(&pair.shop, REFRESH);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(a_stale_or_missing_revocation_list_refuses)
{
    struct pair pair = certified_pair();
    certifier_write_list("ca", "-crl_lastupdate 20200101000000Z -crl_nextupdate 20200201000000Z");
    mqsc(&pair.depot, REFRESH);
    ASSERT_CONTAINS(daemon_log(&pair.depot), "ca.crl expired on 2020-02-01");
    ASSERT_CONTAINS(refusal_of_ping(&pair), "ca.crl: the revocation list is out of date");
    certifier_new("other");
    output_of("cp other.crl ca.crl");
    mqsc(&pair.depot, REFRESH);
    ASSERT_CONTAINS(refusal_of_ping(&pair), "no revocation list from its issuer");
    pair_stop(&pair);
}

TEST(an_intermediate_authority_is_sent_along_and_may_be_revoked)
{
    struct pair pair = certified_pair();
    certifier_issue("ca", "branch", "/CN=branch", AS_AUTHORITY);
    certifier_issue("branch", "shop", "/O=Acme/CN=SHOP", FOR_A_YEAR);
    certifier_write_list("branch", "");
    output_of("cat branch.crt >>shop.crt; cat branch.crl >>ca.crl");
    mqsc(&pair.shop, REFRESH);
    mqsc(&pair.depot, REFRESH);
    mqsc(&pair.shop, "PING CHANNEL(" PAIR_CHANNEL ")");

    set_tls(&pair.depot, "cert = depot.crt\nkey = depot.key\nca = branch.crt\ncrl = branch.crl");
    mqsc(&pair.shop, "PING CHANNEL(" PAIR_CHANNEL ")");

    certifier_revoke("ca", "branch");
    output_of("cat ca.crt branch.crt ca.crl branch.crl >all.pem");
    set_tls(&pair.depot, "cert = depot.crt\nkey = depot.key\nca = all.pem");
    ASSERT_CONTAINS(refusal_of_ping(&pair), "all.pem: it has been revoked");
    pair_stop(&pair);
}

TEST(a_pin_expires_with_its_certificate_after_a_warning)
{
    struct pair pair = certified_pair();
    daemon_trust(&pair.shop, &pair.depot);
    set_tls(&pair.depot, "cert = depot.crt\nkey = depot.key");
    ASSERT_LACKS(daemon_log(&pair.shop), "expire");
    certifier_sign("ca", "shop", "-days 10");
    mqsc(&pair.shop, REFRESH);
    ASSERT_CONTAINS(daemon_log(&pair.shop), "shop.crt expires on");
    daemon_trust(&pair.depot, &pair.shop);
    mqsc(&pair.shop, "PING CHANNEL(" PAIR_CHANNEL ")");
    daemon_stop(&pair.depot);
    daemon_resume(&pair.depot);
    ASSERT_CONTAINS(daemon_log(&pair.depot), "a pinned certificate of SHOP expires on");

    certifier_sign("ca", "shop", LONG_EXPIRED);
    mqsc(&pair.shop, REFRESH);
    ASSERT_CONTAINS(output_of("ferry trust -m DEPOT shop.crt"), "will be refused");
    ASSERT_CONTAINS(refusal_of_ping(&pair), "it expired on 2021-01-01");
    pair_stop(&pair);
}

TEST(bad_files_are_named_and_change_nothing)
{
    static const char *const mistakes[][2] = {
        {"cert = absent.crt", "absent.crt"},
        {"key = hub.key", "needs a cert"},
        {"crl = ca.crl", "needs a ca"},
        {"cert = hub.crt", "hub.crt, with its current key: no certificate there belongs"},
        {"cert = hub.crt\nkey = ca.key", "ca.key: no certificate there belongs"},
        {"cert = ca.crt\nkey = ca.key", "is for CN=ca, and must be for CN=HUB"},
        {"cert = hub.crt\nkey = locked.key", "locked.key: its key has a passphrase"},
        {"cert = short.crt\nkey = hub.key", "short.crt: it is damaged or cut short"},
        {"cert = edwards.pem\nkey = edwards.pem", "the key must be EC"},
        {"ca = hub.csr", "hub.csr: it holds no certificate"},
        {"ca = ca.crt\ncrl = hub.crt", "hub.crt must hold revocation lists"},
    };
    certifier_new("ca");
    certifier_issue("ca", "hub", "/CN=HUB", FOR_A_YEAR);
    output_of("openssl pkey -in hub.key -aes128 -passout pass:secret -out locked.key && "
              "head -n 3 hub.crt >short.crt && "
              "openssl req -x509 -nodes -newkey ed25519 -subj /CN=HUB -keyout - >edwards.pem");
    struct daemon hub = daemon_start("HUB", "");
    const char *own = output_of("ferry cert");
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        write_file("HUB.ini", format("[tls]\n%s\n", mistakes[i][0]));
        ASSERT_CONTAINS(shell("ferry apply").err, mistakes[i][1]);
        ck_assert_str_eq(output_of("ferry cert"), own);
        struct ran checked = shell("ferry check HUB.ini");
        bool needs_qmgr = strstr(mistakes[i][1], "its current key") != NULL ||
                          strstr(mistakes[i][1], "CN=HUB") != NULL;
        ck_assert_int_eq(checked.status, !needs_qmgr);
        ASSERT_CONTAINS(checked.err, needs_qmgr ? "" : mistakes[i][1]);
    }
    output_of("sed 's/$/\\r/' hub.crt | iconv -f UTF-8 -t UTF-16 >saved.crt");
    set_tls(&hub, "cert = saved.crt\nkey = hub.key");
    ck_assert_str_eq(output_of("ferry cert"), read_file("hub.crt"));
    ASSERT_CONTAINS(shell("ferry cert --next").err, "hub.key; replace that");
    daemon_stop(&hub);
    output_of("rm hub.key");
    struct ran ran = shell("ferry run HUB --config HUB.ini");
    ck_assert_int_eq(ran.status, 1);
    ASSERT_CONTAINS(ran.err, "hub.key");
}

static const char *fingerprint_of(const struct daemon *end)
{
    return output_of("ferry cert -m %s | openssl x509 -noout -fingerprint -sha256 | "
                     "cut -d= -f2 | tr -d '\\n'",
                     end->name);
}

static void rotate(struct pair *pair, const struct daemon *end, const struct daemon *partner)
{
    const char *old = fingerprint_of(end);
    pair_put_orders(pair, 500);
    output_of("ferry cert -m %s --next | ferry trust -m %s", end->name, partner->name);
    ck_assert_str_eq(fingerprint_of(end), old);
    pair_put_orders(pair, 500);
    output_of("ferry cert -m %s --activate", end->name);
    ck_assert_str_ne(fingerprint_of(end), old);
    pair_put_orders(pair, 500);
    AWAIT(depth_of(&pair->depot, "ORDERS") == pair->orders_put);
    pair_put_orders(pair, 500);
    output_of("ferry trust -m %s --remove %s", partner->name, old);
}

TEST(certificates_are_rotated_under_load_and_nothing_is_lost)
{
    struct pair pair = pair_start("");
    mqsc(&pair.shop, "DEFINE QREMOTE(NOISE) RNAME(SCRAP) RQMNAME(DEPOT)");
    mqsc(&pair.depot, "ALTER QLOCAL(SCRAP) MAXDEPTH(999999)");
    pair_run(&pair);
    pid_t noise = spawn("n=0; until [ -e enough ]; do seq $((n + 1)) $((n + 50)) | tee -a sent | "
                        "ferry put -m SHOP NOISE || exit; n=$((n + 50)); done");
    rotate(&pair, &pair.shop, &pair.depot);
    rotate(&pair, &pair.depot, &pair.shop);
    write_file("enough", "");
    ck_assert_int_eq(await_exit(noise), 0);
    pair_put_orders(&pair, 1);
    pair_expect_all(&pair);
    output_of("test -s sent && ferry browse -m DEPOT SCRAP | cmp - sent");
    ASSERT_LACKS(daemon_log(&pair.depot), "bad signature");
    ASSERT_LACKS(daemon_log(&pair.depot), "does not trust");
    ASSERT_LACKS(daemon_log(&pair.shop), "does not trust");

    daemon_kill(&pair.shop);
    daemon_resume(&pair.shop);
    ASSERT_CONTAINS(shell("ferry cert -m SHOP --activate").err, "no next certificate");
    pair_put_orders(&pair, 1);
    pair_expect_all(&pair);
    pair_stop(&pair);
}

TEST(an_authority_certifies_and_renews_the_queue_manager_s_own_key)
{
    struct pair pair = certified_pair();
    const char *settings = "cert = shop.crt\nca = ca.crt";
    set_tls(&pair.shop, "");
    ASSERT_CONTAINS(shell("ferry cert -m SHOP --csr --subject CN=X").err, "leave CN out");
    output_of("ferry cert -m SHOP --csr --subject O=Acme >shop.csr");
    certifier_sign("ca", "shop", FOR_A_YEAR);
    set_tls(&pair.shop, settings);
    mqsc(&pair.shop, "PING CHANNEL(" PAIR_CHANNEL ")");

    output_of("ferry cert -m SHOP --next --csr --subject O=Acme >shop.csr");
    ASSERT_CONTAINS(shell("ferry cert -m SHOP --activate").err, "with its next key");
    certifier_revoke("ca", "shop");
    certifier_sign("ca", "shop", FOR_A_YEAR);
    daemon_kill(&pair.shop);
    daemon_resume(&pair.shop);
    output_of("ferry cert -m SHOP --activate");
    ck_assert_str_eq(output_of("ferry cert -m SHOP"), read_file("shop.crt"));
    mqsc(&pair.depot, REFRESH);
    mqsc(&pair.shop, "PING CHANNEL(" PAIR_CHANNEL ")");
    pair_stop(&pair);
}

TEST(pins_are_listed_and_removed_and_a_client_s_is_no_partner_s)
{
    struct pair pair = pair_start("");
    pair_run(&pair);
    output_of("ferry cert -m SHOP --next | ferry trust -m DEPOT");
    ck_assert_str_eq(output_of("ferry trust -m DEPOT --list | grep -c 'partner.*CN=SHOP'"), "2\n");
    ck_assert_int_eq(shell("ferry trust -m DEPOT --remove SHO").status, 1);
    ck_assert_int_eq(shell("ferry trust -m DEPOT --remove ''").status, 1);
    ck_assert_int_eq(shell("ferry trust -m DEPOT --list --remove SHOP").status, 2);
    ASSERT_CONTAINS(output_of("ferry trust -m DEPOT --remove SHOP"), "no longer trusts");
    ASSERT_LACKS(output_of("ferry trust -m DEPOT --list"), "SHOP");
    await_error(&pair.shop, "does not trust");

    output_of("ferry cert -m SHOP | ferry trust -m DEPOT --client");
    ASSERT_CONTAINS(output_of("ferry trust -m DEPOT --list"), "client");
    ASSERT_CONTAINS(refusal_of_ping(&pair), "does not trust");
    pair_stop(&pair);
}

TEST(a_failed_handshake_names_the_peer_and_the_stage)
{
    int port = free_port();
    struct daemon depot = pair_start_receiver("DEPOT", port, "");
    shell("openssl s_client -tls1_2 -connect 127.0.0.1:%d </dev/null", port);
    pair_await_log(&depot, "in the TLS handshake with 127.0.0.1");
    daemon_stop(&depot);
}

/* They all wait together, so that the test takes the time allowed just once. */
TEST(silence_is_blamed_on_a_peer_and_a_stage)
{
    int port = free_port(), silent_port = free_port();
    struct daemon depot = pair_start_receiver("DEPOT", port, "");
    struct daemon shop = pair_start_sender(silent_port, "");
    int listener = loopback_listen(silent_port), caller = loopback_connect(port);
    mqsc(&shop, START_CHANNEL);
    output_of("ferry cert -m DEPOT >depot.pem");
    pid_t mute =
        spawn("openssl s_client -quiet -connect 127.0.0.1:%d </dev/null >mute.log 2>&1", port);
    struct ran client = shell("MQ_CONNECT_TYPE=CLIENT MQSERVER='APP/TCP/127.0.0.1(%d)' "
                              "MQSSLKEYR=depot.pem FERRY_TRACE=1 amqsput A FAR </dev/null",
                              silent_port);
    const char *in_handshake = "in the TLS handshake with 127.0.0.1: no answer within";
    ASSERT_CONTAINS(client.err, in_handshake);
    pair_await_log(&shop, in_handshake);
    pair_await_log(&depot, in_handshake);
    pair_await_log(&depot, "after the TLS handshake with 127.0.0.1: no answer within");
    await_exit(mute);
    close(caller);
    close(listener);
    daemon_stop(&shop);
    daemon_stop(&depot);
}
