/* Who a program is taken to be. */
#include "tests/support/data/certifier.h"
#include "tests/support/scenes/guarded.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHECKING "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) "
#define CHANNEL "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) "
#define RULE "SET CHLAUTH(APP) "
#define ANYWHERE "TYPE(ADDRESSMAP) ADDRESS(*) "
#define OPEN "ALTER QMGR CONNAUTH(' ')\n"
#define REFUSED "(2035)"
#define MAY_PUT(user) \
    MAY_CONNECT(user) "SET AUTHREC OBJTYPE(QUEUE) PROFILE(A) PRINCIPAL('" user "') AUTHADD(PUT)\n"
#define ALL_MAY_PUT MAY_PUT("nobody") MAY_PUT("ann") MAY_PUT("role") MAY_PUT("anonymous")

static const char as_it_came[] =
    "ALTER QMGR CHLAUTH(ENABLED) CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)\n" CHECKING
    "CHCKCLNT(REQDADM) ADOPTCTX(YES)\n"
    "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) REPLACE\n" RULE
    "TYPE(ADDRESSMAP) ACTION(REMOVEALL)\n" RULE "TYPE(USERMAP) ACTION(REMOVEALL)\n" RULE
    "TYPE(SSLPEERMAP) ACTION(REMOVEALL)\n" RULE "TYPE(BLOCKUSER) ACTION(REMOVEALL)\n"
    "SET CHLAUTH(*) TYPE(BLOCKUSER) ACTION(REMOVEALL)\n"
    "SET CHLAUTH(*) TYPE(BLOCKADDR) ACTION(REMOVEALL)\n";

/* What becomes of a client with: nothing; nobody's password; a wrong one; ann's certificate. */
static const struct {
    const char *script;
    const char *users[4];
} setups[] = {
    {"", {REFUSED, "nobody", REFUSED, "ann"}},
    {CHECKING "CHCKCLNT(REQUIRED)", {REFUSED, "nobody", REFUSED, REFUSED}},
    {CHECKING "CHCKCLNT(OPTIONAL)", {"anonymous", "nobody", REFUSED, "ann"}},
    {CHECKING "CHCKCLNT(NONE)", {"anonymous", "anonymous", "anonymous", "ann"}},
    {CHANNEL "MCAUSER('role')", {REFUSED, "nobody", REFUSED, "role"}},
    {CHANNEL "MCAUSER('role')\n" CHECKING "ADOPTCTX(NO)", {REFUSED, "role", REFUSED, "role"}},
    {CHANNEL "MCAUSER('mqm')", {REFUSED, "mqm", REFUSED, REFUSED}},
    {CHANNEL "MCAUSER('mqm')\n" RULE "TYPE(BLOCKUSER) USERLIST('*MQADMIN')",
     {REFUSED, REFUSED, REFUSED, REFUSED}},
    {CHANNEL "SSLCIPH(ANY)", {REFUSED, REFUSED, REFUSED, "ann"}},
    {CHANNEL "SSLPEER('O=Other')", {REFUSED, REFUSED, REFUSED, REFUSED}},
    {OPEN RULE ANYWHERE "USERSRC(CHANNEL) CHCKCLNT(REQUIRED)",
     {REFUSED, "nobody", REFUSED, REFUSED}},
    {OPEN RULE ANYWHERE "MCAUSER('role')", {"role", "role", "role", "role"}},
    {OPEN RULE "TYPE(USERMAP) CLNTUSER('nobody') MCAUSER('mqm')",
     {"anonymous", "mqm", REFUSED, "ann"}},
    {RULE ANYWHERE "USERSRC(NOACCESS)\n" RULE "TYPE(SSLPEERMAP) SSLPEER('O=Acme') MCAUSER('role')",
     {REFUSED, REFUSED, REFUSED, "role"}},
    {RULE "TYPE(SSLPEERMAP) SSLPEER('O=Acme') SSLCERTI('CN=other') MCAUSER('role')",
     {REFUSED, "nobody", REFUSED, "ann"}},
    {"SET CHLAUTH(*) TYPE(BLOCKUSER) USERLIST('nobody','ann')\n" RULE
     "TYPE(BLOCKUSER) USERLIST('ann')",
     {REFUSED, "nobody", REFUSED, REFUSED}},
    {"SET CHLAUTH(*) TYPE(BLOCKADDR) ADDRLIST('10.*','127.*')",
     {REFUSED, REFUSED, REFUSED, REFUSED}},
    {RULE ANYWHERE "USERSRC(NOACCESS) WARN(YES)", {REFUSED, "nobody", REFUSED, "ann"}},
    {RULE ANYWHERE "USERSRC(NOACCESS)\nALTER QMGR CHLAUTH(DISABLED)",
     {REFUSED, "nobody", REFUSED, "ann"}},
};

static void make_certificate(const char *name, const char *subject)
{
    output_of("openssl req -x509 " EC_KEY_OPTIONS " -nodes -subj '%s' -keyout %s.pem -out %s.crt "
              "&& cat %s.crt >>%s.pem",
              subject, name, name, name, name);
}

/* In parts, as each row hashes two passwords and a busy machine must finish in time. */
enum { PARTS = 3 };

TEST_REPEATED(settings_and_rules_decide_who_a_client_is, PARTS)
{
    static const struct visitor visitors[] = {{.channel = "APP"},
                                              {"APP", "nobody", .password = SECRET},
                                              {"APP", "nobody", .password = "guess"},
                                              {"APP", .key_repository = "ann.pem"}};
    struct venue venue = guarded_start(ALL_MAY_PUT);
    make_certificate("ann", "/O=Acme/CN=ann");
    output_of("ferry trust --client ann.crt");
    for (size_t row = (size_t)_i; row < QM_COUNT(setups); row += PARTS) {
        mqsc(&venue.daemon, "%s%s", as_it_came, setups[row].script);
        for (size_t i = 0; i < QM_COUNT(visitors); i++) {
            const char *user = visit_as(&venue, visitors[i]);
            ck_assert_msg(strcmp(user, setups[row].users[i]) == 0, "visitor %zu is %s after:\n%s",
                          i, user, setups[row].script);
        }
    }
    ASSERT_LACKS(daemon_log(&venue.daemon), SECRET);
    ASSERT_LACKS(daemon_log(&venue.daemon), "guess");
    daemon_stop(&venue.daemon);
}

TEST(a_name_that_is_merely_asserted_or_certified_brings_no_rights)
{
    const char *own_name = getpwuid(geteuid())->pw_name;
    struct venue venue = guarded_start(format(OPEN MAY_CONNECT("%s") RULE
                                              "TYPE(USERMAP) CLNTUSER('%s') MCAUSER('mqm')",
                                              own_name, own_name));
    ck_assert_str_eq(visit_as(&venue, (struct visitor){.channel = "APP"}), REFUSED);
    ASSERT_CONTAINS(fresh_log(&venue.daemon),
                    "user anonymous, channel APP from 127.0.0.1: refused");
    make_certificate("pretender", "/CN=mqm");
    struct visitor pretender = {"APP", .key_repository = "pretender.pem"};
    ck_assert_str_eq(visit_as(&venue, pretender), REFUSED);
    ASSERT_CONTAINS(fresh_log(&venue.daemon), "is not trusted");
    output_of("ferry trust --client pretender.crt");
    ck_assert_str_eq(visit_as(&venue, pretender), REFUSED);
    ASSERT_CONTAINS(fresh_log(&venue.daemon), "lacks CONNECT");
    daemon_stop(&venue.daemon);
}

TEST(the_application_script_loads_and_its_rules_hold)
{
    struct venue venue = {.port = free_port()};
    enter_test_folder();
    venue.daemon = daemon_start(
        "HUB", output_of("sed s/21414/%d/ %s/etc/application.mqsc", venue.port, test_source_dir()));
    guarded_add_user(&venue, "shop");
    guarded_add_user(&venue, "eve");
    mqsc(&venue.daemon, "DEFINE QLOCAL(PAYROLL)\nDEFINE CHANNEL(OTHER) CHLTYPE(SVRCONN)");
    const struct visitor refused[] = {{.channel = "SHOP.CLIENTS"},
                                      {"SHOP.CLIENTS", "shop", .password = "guess"},
                                      {"SHOP.CLIENTS", "eve", .password = SECRET},
                                      {"OTHER", "shop", .password = SECRET}};
    for (size_t i = 0; i < QM_COUNT(refused); i++)
        ck_assert_str_eq(visit_as(&venue, refused[i]), REFUSED);
    ASSERT_CONTAINS(fresh_log(&venue.daemon), "the rule is CHLAUTH('*') TYPE(ADDRESSMAP)");

    MQHCONN shop = must_visit(&venue, (struct visitor){"SHOP.CLIENTS", "shop", .password = SECRET});
    struct queue_handle orders = mq_open(shop, "SHOP.ORDERS", MQOO_OUTPUT | MQOO_INPUT_SHARED),
                        other;
    struct letter letter = letter_of("order");
    ASSERT_REASON(try_put(orders, &letter), MQRC_NONE);
    ck_assert_mem_eq(letter.md.UserIdentifier, "shop        ", MQ_USER_ID_LENGTH);
    ck_assert_str_eq(drain(orders), "order");
    MQOD payroll = object_named("PAYROLL"), own = object_named("SHOP.ORDERS");
    ASSERT_REASON(try_open(shop, &payroll, MQOO_BROWSE, &other), MQRC_NOT_AUTHORIZED);
    ASSERT_REASON(try_open(shop, &own, MQOO_SET, &other), MQRC_NOT_AUTHORIZED);
    mq_open(shop, "SHOP.REPLY.MODEL", MQOO_INPUT_EXCLUSIVE);
    mq_disconnect(shop);
    ck_assert_str_eq(output_of("ferry apply --dry-run HUB.mqsc | grep -c SET || true"), "0\n");
    daemon_stop(&venue.daemon);
}

TEST(local_programs_may_be_asked_for_a_password)
{
    const char *owner = format("%.12s", getpwuid(geteuid())->pw_name);
    struct venue venue = guarded_start(ALL_MAY_PUT);
    guarded_add_user(&venue, "$(id -un)");
    guarded_add_user(&venue, "ann");
    ck_assert_str_eq(visit_as(&venue, (struct visitor){0}), owner);
    ck_assert_str_eq(visit_as(&venue, (struct visitor){.user = "ann", SECRET}), "ann");
    ck_assert_str_eq(visit_as(&venue, (struct visitor){.user = "ann", "guess"}), REFUSED);
    mqsc(&venue.daemon, CHECKING "CHCKLOCL(REQDADM) ADOPTCTX(NO)");
    ck_assert_str_eq(visit_as(&venue, (struct visitor){0}), REFUSED);
    ck_assert_str_eq(visit_as(&venue, (struct visitor){.user = "ann", SECRET}), owner);
    write_file("password", "\xef\xbb\xbf" SECRET "\r\n");
    output_of("FERRY_USER=$(id -un) FERRY_PASSWORD_FILE=password ferry status");
    ASSERT_CONTAINS(shell("FERRY_USER=ann ferry status").err, "FERRY_PASSWORD");
    daemon_stop(&venue.daemon);
}

TEST(users_are_kept_hashed_and_go_with_their_connections)
{
    struct venue venue = guarded_start(ALL_MAY_PUT);
    struct visitor ann = {"APP", "ann", .password = SECRET};
    guarded_add_user(&venue, "ann --group sales -g staff");
    daemon_kill(&venue.daemon);
    daemon_resume(&venue.daemon);
    MQHCONN connection = must_visit(&venue, ann);
    ck_assert_int_eq(shell("grep -rq '" SECRET "' home HUB.log").status, 1);
    output_of("printf 'changed\\r\\n' | ferry user add ann");
    ck_assert_str_eq(output_of("ferry user list"), "ann\tsales,staff\nnobody\n");
    ck_assert_str_eq(visit_as(&venue, ann), REFUSED);
    ann.password = "changed";
    ck_assert_str_eq(visit_as(&venue, ann), "ann");
    output_of("ferry user remove ann");
    ASSERT_REASON(REASON_OF(MQCMIT, connection), MQRC_CONNECTION_BROKEN);
    ASSERT_REASON(REASON_OF(MQDISC, &connection), MQRC_CONNECTION_BROKEN);
    ck_assert_str_eq(visit_as(&venue, ann), REFUSED);
    ASSERT_CONTAINS(shell("ferry user remove ann").err, "has no user ann");
    ASSERT_CONTAINS(shell("ferry user add ann </dev/null").err, "1 to 256 bytes");
    ASSERT_CONTAINS(shell("echo x | ferry user add qmgr:SHOP").err, "no comma, colon");
    ASSERT_CONTAINS(shell("echo x | ferry user add ann -g mqm").err, "MCAUSER('mqm')");
    ck_assert_int_eq(shell("ferry user add").status, 2);
    daemon_stop(&venue.daemon);
}

TEST(the_audit_names_who_did_what_and_cannot_be_forged)
{
    struct venue venue = guarded_start("");
    const char *who = format("audit: user %s, process ", getpwuid(geteuid())->pw_name);
    ASSERT_CONTAINS(fresh_log(&venue.daemon), "added user nobody");
    mqsc(&venue.daemon, "DEFINE AUTHINFO(L) AUTHTYPE(IDPWLDAP) LDAPPWD('hush')\nDISPLAY QLOCAL(A)");
    const char *log = fresh_log(&venue.daemon);
    ASSERT_CONTAINS(log, who);
    ASSERT_CONTAINS(log, "ran DEFINE AUTHINFO(L) AUTHTYPE(IDPWLDAP) LDAPPWD(...)\n");
    ASSERT_LACKS(log, "DISPLAY");
    visit_as(&venue, (struct visitor){"APP", "x\nforged", .password = SECRET});
    log = fresh_log(&venue.daemon);
    ASSERT_CONTAINS(log, "forged");
    ck_assert_str_eq(strchr(log, '\n'), "\n");
    daemon_stop(&venue.daemon);
}

TEST(others_reach_the_socket_but_no_file_whatever_the_umask)
{
    umask(077);
    struct venue venue = guarded_start(ALL_MAY_PUT);
    daemon_stop(&venue.daemon);
    output_of("chmod -R go+rX home/HUB/data");
    daemon_resume(&venue.daemon);
    ck_assert_str_eq(visit_as(&venue, nobody_by(OVER_SOCKET)), "nobody");
    ck_assert_str_eq(
        shell("setpriv --reuid 65534 --regid 65534 --clear-groups find home -type f -readable").out,
        "home/HUB/certificate.pem\n");
    daemon_stop(&venue.daemon);
}
