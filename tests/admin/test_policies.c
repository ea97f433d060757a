/* SET, DISPLAY and DELETE POLICY. */
#include "tests/support/daemon.h"

#define SECRETS                                                                        \
    "SET POLICY(PAY) SIGNALG(SHA256) SIGNER('CN=ann,O=Acme') SIGNER('CN=O''Neil') +\n" \
    "    ENCALG(AES256) RECIP('CN=bob')\n"

TEST(lists_are_replaced_added_to_and_removed_from)
{
    struct daemon daemon = daemon_start("QM", SECRETS);
    const char *text = mqsc(&daemon, "DISPLAY POLICY(PAY)");
    ASSERT_CONTAINS(text, "SIGNER(CN=ann,O=Acme) SIGNER(CN=O'Neil)");
    ASSERT_CONTAINS(text, "ENFORCE");
    mqsc(&daemon, "SET POLICY(PAY) RECIP('CN=eve') RECIP('CN=BOB') TOLERATE ACTION(ADD)\n"
                  "SET POLICY(PAY) SIGNER('CN=ann,O=Acme') ACTION(REMOVE)");
    daemon_kill(&daemon);
    daemon_resume(&daemon);
    text = mqsc(&daemon, "DISPLAY POLICY(P*) ALL");
    ASSERT_CONTAINS(text, "RECIP(CN=bob) RECIP(CN=eve)");
    ASSERT_CONTAINS(text, "TOLERATE");
    ASSERT_LACKS(text, "CN=ann");
    ASSERT_LACKS(text, "BOB");

    ASSERT_CONTAINS(mqsc(&daemon, "SET POLICY(PAY) SIGNALG(SHA512) KEYREUSE(5)"), "KEYREUSE.");
    ck_assert_str_eq(shown(&daemon, "POLICY(PAY)", "ENCALG"), "NONE");
    ck_assert_str_eq(shown(&daemon, "POLICY(PAY)", "SIGNALG"), "SHA512");
    mqsc(&daemon, "DELETE POLICY(PAY)\nDELETE POLICY(PAY) IGNSTATE(YES)");
    ck_assert_int_ne(try_mqsc(&daemon, "DISPLAY POLICY(*)").status, 0);
    daemon_stop(&daemon);
}

TEST(a_policy_that_would_not_do_what_it_says_is_refused)
{
    static const char *const mistakes[][2] = {
        {"(PAY) SIGNALG(SHA1)", "too weak"},
        {"(PAY) ENCALG(3DES) RECIP('CN=bob')", "too weak"},
        {"(PAY) ENCALG(AES256)", "needs at least one RECIP"},
        {"(PAY) RECIP('CN=bob')", "needs an ENCALG"},
        {"(PAY) SIGNER('CN=ann')", "needs a SIGNALG"},
        {"(PAY) SIGNALG(SHA256) SIGNER(ann)", "'ANN' is not part of a distinguished name"},
        {"(PAY) ENCALG(AES256) RECIP(' ')", "must be a distinguished name"},
        {"(PAY) ENFORCE TOLERATE", "given twice"},
        {"(PAY) TOLERAT", "did you mean TOLERATE?"},
        {"(PAY) RECIP('CN=eve') ACTION(REMOVE)", "has no RECIP"},
        {"(PAY) SIGNER('CN=ann,O=Acme') SIGNER('CN=O''Neil') ACTION(REMOVE)", "anyone could sign"},
        {"(NONE) ACTION(REMOVE)", "NONE"},
        {"(PAY*) SIGNALG(SHA256)", "cannot name a policy"},
        {"(SYSTEM.DEFAULT.MODEL.QUEUE) SIGNALG(SHA256)", "made from a model"},
    };
    struct daemon daemon = daemon_start("QM", SECRETS);
    const char *before = mqsc(&daemon, "DISPLAY POLICY(*) ALL");
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        struct ran ran = try_mqsc(&daemon, format("SET POLICY%s", mistakes[i][0]));
        ck_assert_int_ne(ran.status, 0);
        ASSERT_CONTAINS(format("%s%s", ran.out, ran.err), mistakes[i][1]);
    }
    ck_assert_str_eq(mqsc(&daemon, "DISPLAY POLICY(*) ALL"), before);
    daemon_stop(&daemon);
}

TEST(a_script_is_rehearsed_and_may_be_repeated)
{
    struct daemon daemon = daemon_start("QM", SECRETS);
    write_file("more.mqsc", "SET POLICY(PAY) RECIP('CN=eve') ACTION(ADD)\n"
                            "SET POLICY(PAY) RECIP('CN=bob') ACTION(REMOVE)\n"
                            "SET POLICY(NEW) SIGNALG(SHA384)\nDELETE POLICY(OLD)\n");
    const char *plan = output_of("ferry apply --dry-run more.mqsc");
    ASSERT_CONTAINS(plan, "~ POLICY(PAY) RECIP(CN=bob) -> RECIP(CN=eve)");
    ASSERT_CONTAINS(plan, "+ POLICY(NEW) SIGNALG(SHA384)");
    ck_assert_int_ne(shell("cat more.mqsc - >bad.mqsc <<E\nSET POLICY(X) ENCALG(AES128)\nE\n"
                           "ferry apply bad.mqsc")
                         .status,
                     0);
    ck_assert_str_eq(shown(&daemon, "POLICY(PAY)", "RECIP"), "CN=bob");
    output_of("ferry apply more.mqsc");
    ASSERT_LACKS(output_of("ferry apply more.mqsc"), "POLICY");
    ck_assert_str_eq(shown(&daemon, "POLICY(PAY)", "RECIP"), "CN=eve");
    daemon_stop(&daemon);
}

TEST(a_dump_makes_the_policies_again)
{
    struct daemon daemon = daemon_start("QM", SECRETS "SET POLICY(LOG) SIGNALG(SHA512) TOLERATE\n");
    struct daemon copy = daemon_start("COPY", "");
    ASSERT_CONTAINS(output_of("dmpmqcfg -m QM"), "SET POLICY('PAY')");
    output_of("dmpmqcfg -m QM -x policy -a | ferry mqsc -m COPY");
    const char *command = "DISPLAY POLICY(*) SIGNALG SIGNER ENCALG RECIP ENFORCE";
    ck_assert_str_eq(mqsc(&copy, "%s", command), mqsc(&daemon, "%s", command));
    daemon_stop(&copy);
    daemon_stop(&daemon);
}
