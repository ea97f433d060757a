/* What a policy hides, and whom it turns away. */
#include "base/text.h"
#include "tests/support/data/certifier.h"
#include "tests/support/data/vault.h"
#include "tests/support/scenes/pair.h"

#include <stdlib.h>

#define SECRET "the combination is 4711"
#define BOTH SIGNED " " ENCRYPTED

TEST(no_queue_manager_holds_clear_text_and_openssl_opens_the_message)
{
    vault_make_keys();
    struct pair pair = pair_start("");
    mqsc(&pair.shop, "SET POLICY(ORDERS) " BOTH);
    mqsc(&pair.depot, "SET POLICY(ORDERS) " BOTH "\nDEFINE QALIAS(RAW) TARGET(ORDERS)\n"
                      "SET POLICY(RAW)");
    output_of("FERRY_KEYS=ann ferry put -m SHOP ORDERS '" SECRET "'");
    output_of("ferry put -m SHOP SCRAP findable && ferry put -m DEPOT SCRAP findable");
    daemon_stop(&pair.shop);
    daemon_resume(&pair.shop);
    pair_run(&pair);
    AWAIT(depth_of(&pair.depot, "ORDERS") == 1);

    ck_assert_str_eq(output_of("ferry browse -m DEPOT RAW | "
                               "openssl cms -decrypt -inform DER -inkey bob/bob.key "
                               "-recip bob/bob.crt | "
                               "openssl cms -verify -inform DER -CAfile bob/ann.crt | tail -c +25"),
                     SECRET);
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry browse -m DEPOT ORDERS"), SECRET "\n");
    daemon_stop(&pair.depot);
    daemon_resume(&pair.depot);
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry get -m DEPOT ORDERS"), SECRET "\n");
    pair_stop(&pair);
    output_of("grep -rq findable home/SHOP && grep -rq findable home/DEPOT");
    ck_assert_int_eq(shell("grep -r combination home *.log").status, 1);
}

static const char *const policies[] = {
    SIGNED,
    ENCRYPTED,
    BOTH,
    "SIGNALG(SHA512) ENCALG(AES128) RECIP('CN=ann') RECIP('O=Acme,CN=b*')",
};

TEST_EACH(a_message_comes_out_as_it_went_in_unless_it_was_altered, policies)
{
    struct venue venue = vault_start(policies[_i]);
    MQHCONN connection = mq_connect(&venue.daemon);
    struct queue_handle in = vault_open(connection, "ann", "A", MQOO_OUTPUT);
    struct queue_handle out = vault_open(connection, "bob", "A", MQOO_INPUT_SHARED);
    struct queue_handle raw = mq_open(connection, "RAW", MQOO_INPUT_SHARED | MQOO_OUTPUT);
    put_text(in, "", 0);
    put_text(in, SECRET, 0);
    ck_assert_str_eq(get_text(out, 0), "");
    ck_assert_str_eq(get_text(out, 0), SECRET);

    put_text(in, SECRET, 0);
    struct letter stored = letter_of("");
    ASSERT_REASON(try_get(raw, &stored), MQRC_NONE);
    char *text = memmem(stored.body, (size_t)stored.length, SECRET, strlen(SECRET));
    ck_assert((text == NULL) == (strstr(policies[_i], "ENCALG") != NULL));
    *(text == NULL ? &stored.body[stored.length - 30] : text) ^= 1;
    ASSERT_REASON(try_put(raw, &stored), MQRC_NONE);
    stored.length /= 2;
    ASSERT_REASON(try_put(raw, &stored), MQRC_NONE);
    put_text(in, "genuine", 0);
    ck_assert_str_eq(get_text(out, 0), "(2063)");
    ck_assert_str_eq(get_text(out, 0), "(2063)");
    ck_assert_str_eq(get_text(out, 0), "genuine");
    ck_assert_int_eq(depth_of(&venue.daemon, ERROR_QUEUE), 2);
    ASSERT_CONTAINS(daemon_log(&venue.daemon), "has been altered");
    venue_stop(&venue, connection);
}

static void expect_rejected(const struct venue *venue, const char *getter, const char *cause)
{
    long before = depth_of(&venue->daemon, ERROR_QUEUE);
    struct ran ran = shell("FERRY_KEYS=%s ferry get A", getter);
    ck_assert_int_eq(ran.status, 1);
    ck_assert_str_eq(ran.out, "");
    ASSERT_CONTAINS(ran.err, "2063");
    ASSERT_CONTAINS(ran.err, cause);
    ck_assert_int_eq(depth_of(&venue->daemon, "A"), 0);
    ck_assert_int_eq(depth_of(&venue->daemon, ERROR_QUEUE), before + 1);
}

static void put_under(const struct venue *venue, const char *policy)
{
    mqsc(&venue->daemon, "SET POLICY(RAW) %s", policy);
    output_of("FERRY_KEYS=ann ferry put RAW hello");
}

TEST(the_wrong_signer_key_or_protection_sends_a_message_to_the_error_queue)
{
    struct venue venue = vault_start(BOTH);
    output_of("FERRY_KEYS=eve ferry put A hello");
    expect_rejected(&venue, "bob", "CN=eve is not trusted");
    output_of("cp eve/eve.crt bob && FERRY_KEYS=eve ferry put A hello");
    expect_rejected(&venue, "bob", "signed by O=Acme,CN=eve, who is no SIGNER");
    output_of("FERRY_KEYS=ann ferry put A hello");
    expect_rejected(&venue, "eve", "not encrypted for any key");
    put_under(&venue, "");
    expect_rejected(&venue, "bob", "it is not protected");
    put_under(&venue, ENCRYPTED);
    expect_rejected(&venue, "bob", "it is not signed");
    put_under(&venue, SIGNED);
    expect_rejected(&venue, "bob", "it is not encrypted");
    mqsc(&venue.daemon, "SET POLICY(A) SIGNALG(SHA512) TOLERATE");
    put_under(&venue, SIGNED);
    expect_rejected(&venue, "bob", "weaker than SIGNALG(SHA512)");
    put_under(&venue, "");
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry get A"), "hello\n");
    daemon_stop(&venue.daemon);
}

TEST(only_a_ca_file_vouches_for_others)
{
    struct venue venue = vault_start(SIGNED);
    output_of("cp eve/eve.* . && cp eve.crt bob && mkdir other");
    certifier_issue("eve", "other/own", "/CN=ann", FOR_A_YEAR);
    output_of("FERRY_KEYS=other ferry put A hello");
    expect_rejected(&venue, "bob", "CN=ann is not trusted");

    certifier_new("ca");
    certifier_sign("ca", "other/own", FOR_A_YEAR);
    output_of("cp ca.crt ca.crl bob && FERRY_KEYS=other ferry put A one two");
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry get A -n 1"), "one\n");
    certifier_revoke("ca", "other/own");
    output_of("cp ca.crl bob");
    expect_rejected(&venue, "bob", "it has been revoked");
    certifier_sign("ca", "other/own", LONG_EXPIRED);
    ASSERT_CONTAINS(shell("FERRY_KEYS=other ferry put A late").err, "it expired on");
    daemon_stop(&venue.daemon);
}

TEST(missing_keys_are_explained_and_nothing_moves)
{
    static const char *const mistakes[][2] = {
        {"ferry put A hello", "set FERRY_KEYS"},
        {"ferry get A", "set FERRY_KEYS"},
        {"FERRY_KEYS=absent ferry get A", "absent"},
        {"FERRY_KEYS=home ferry get A", "holds a certificate"},
        {"FERRY_KEYS=public ferry get A", "no private key to decrypt with"},
        {"FERRY_KEYS=public ferry put A hello", "no private key to sign with"},
        {"FERRY_KEYS=alone ferry put A hello", "no certificate for RECIP('CN=bob')"},
    };
    struct venue venue = vault_start(BOTH);
    output_of("mkdir public alone && cp eve/*.crt public && cp ann/ann.* alone && "
              "FERRY_KEYS=ann ferry put A first");
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        const char *complaint = shell("%s", mistakes[i][0]).err;
        ASSERT_CONTAINS(complaint, mistakes[i][1]);
        ASSERT_CONTAINS(complaint, "2063");
    }
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry get A"), "first\n");
    daemon_stop(&venue.daemon);
}

TEST(a_recipient_changes_to_an_rsa_key_while_messages_wait)
{
    struct venue venue = vault_start(BOTH);
    output_of(
        "FERRY_KEYS=ann ferry put A old && openssl req -x509 -nodes -newkey rsa:2048 "
        "-days 99 -subj /CN=bob -keyout bob/new.key -out bob/new.crt && cp bob/new.crt ann && "
        "FERRY_KEYS=ann ferry put A both && rm ann/bob.crt && FERRY_KEYS=ann ferry put A new");
    mqsc(&venue.daemon, "SET POLICY(B) SIGNALG(SHA384)");
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry put B signed && FERRY_KEYS=ann ferry get B"),
                     "signed\n");
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry get A -n 1"), "old\n");
    ck_assert_str_eq(output_of("rm bob/bob.*; FERRY_KEYS=bob ferry get A"), "both\nnew\n");
    daemon_stop(&venue.daemon);
}

TEST(a_rejected_message_is_never_lost_and_can_be_sent_back)
{
    struct venue venue = vault_start(BOTH);
    MQHCONN connection = mq_connect(&venue.daemon);
    output_of("FERRY_KEYS=eve ferry put A first && FERRY_KEYS=ann ferry put A second");
    struct ran browsed = shell("FERRY_KEYS=bob ferry browse A");
    ck_assert(browsed.status == 1 && text_equal(browsed.out, "second\n"));
    struct queue_handle out = vault_open(connection, "bob", "A", MQOO_INPUT_SHARED);
    mqsc(&venue.daemon, "ALTER QLOCAL(" ERROR_QUEUE ") PUT(DISABLED)");
    ck_assert_str_eq(get_text(out, 0), "(2063)");
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 2);
    mqsc(&venue.daemon, "ALTER QLOCAL(" ERROR_QUEUE ") PUT(ENABLED)");
    ck_assert_str_eq(get_text(out, MQGMO_SYNCPOINT), "(2063)");
    daemon_kill(&venue.daemon);
    daemon_resume(&venue.daemon);
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 1);

    mqsc(&venue.daemon, "SET POLICY(A) SIGNER('CN=eve') ACTION(ADD)");
    output_of("cp eve/eve.crt bob && printf 'WAIT(NO)\\nREASON(2063) ACTION(RETRY)\\n' | "
              "FERRY_KEYS= runmqdlq " ERROR_QUEUE " HUB");
    ck_assert_str_eq(output_of("FERRY_KEYS=bob ferry get A"), "second\nfirst\n");
    daemon_stop(&venue.daemon);
}
