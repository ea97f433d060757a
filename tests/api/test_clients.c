/* How a remote client finds its queue manager, trusts it, and is admitted. */
#include "base/text.h"
#include "tests/support/peers/proxy.h"
#include "tests/support/scenes/venue.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Disconnects again if it got in. */
static MQLONG visit_with(const char *qmgr_name, MQCD *channel, MQSCO *security)
{
    MQHCONN connection;
    MQLONG reason = try_client(qmgr_name, channel, security, &connection);
    if (reason == MQRC_NONE)
        mq_disconnect(connection);
    else
        ck_assert_int_eq(connection, MQHC_UNUSABLE_HCONN);
    return reason;
}

static MQLONG visit(const char *qmgr_name, const char *channel, const char *addresses)
{
    MQCD definition = channel_to(channel, addresses);
    return visit_with(qmgr_name, &definition, NULL);
}

static int running_clients(const struct venue *venue)
{
    int count = 0;
    const char *text = try_mqsc(&venue->daemon, "DISPLAY CHSTATUS(APP)").out;
    for (; (text = strstr(text, "STATUS(RUNNING)")) != NULL; text++)
        count++;
    return count;
}

TEST(a_client_without_a_password_is_admitted_only_while_connauth_is_off)
{
    struct venue venue = venue_start("");
    const char *address = address_of(venue.port);
    ASSERT_REASON(visit("HUB", "APP", address), MQRC_NONE);
    ASSERT_CONTAINS(daemon_log(&venue.daemon), "remote clients need no password or certificate");
    mqsc(&venue.daemon, "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
    ASSERT_REASON(visit("HUB", "APP", address), MQRC_NOT_AUTHORIZED);
    ASSERT_REASON(visit("HUB", "NONE", address), MQRC_NOT_AUTHORIZED);
    mqsc(&venue.daemon, "ALTER QMGR CONNAUTH(NOT.YET.DEFINED)");
    ASSERT_REASON(visit("HUB", "APP", address), MQRC_NOT_AUTHORIZED);
    daemon_stop(&venue.daemon);
}

TEST(a_new_queue_manager_admits_no_client)
{
    int port = free_port();
    struct daemon daemon = daemon_start(
        "HUB", format("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
                      "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d) CONTROL(QMGR)",
                      port));
    ASSERT_REASON(visit("HUB", "APP", address_of(port)), MQRC_NOT_AUTHORIZED);
    daemon_stop(&daemon);
}

TEST(names_and_addresses_get_their_reasons)
{
    struct venue venue = venue_start("DEFINE CHANNEL(INBOUND) CHLTYPE(RCVR)");
    const char *address = address_of(venue.port), *dead = address_of(free_port());
    ASSERT_REASON(visit("", "APP", address), MQRC_NONE);
    ASSERT_REASON(visit("*ANY", "APP", address), MQRC_NONE);
    ASSERT_REASON(visit("OTHER", "APP", address), MQRC_Q_MGR_NAME_ERROR);
    ASSERT_REASON(visit("HUB", "NONE", address), MQRC_UNKNOWN_CHANNEL_NAME);
    ASSERT_REASON(visit("HUB", "INBOUND", address), MQRC_UNKNOWN_CHANNEL_NAME);
    ASSERT_REASON(visit("HUB", "APP", dead), MQRC_HOST_NOT_AVAILABLE);
    ASSERT_REASON(visit("HUB", "APP", format("%s,%s", dead, address)), MQRC_NONE);
    ASSERT_REASON(visit("HUB", "APP", format("%s, %s", dead, address)), MQRC_NONE);
    ASSERT_REASON(visit("HUB", "APP", format("%s,%s", address, dead)), MQRC_NONE);
    ASSERT_REASON(visit("HUB", "APP", "127.0.0.1(port)"), MQRC_CD_ERROR);
    ASSERT_REASON(visit_with("HUB", NULL, NULL), MQRC_Q_MGR_NAME_ERROR);
    daemon_stop(&venue.daemon);
}

static void write_table(const char *path, int dead_port, int port)
{
    const char *entry = "{\"name\": \"%s\", \"type\": \"clientConnection\", \"clientConnection\": "
                        "{\"queueManager\": \"%s\", \"connection\": [%s]}}";
    const char *addresses =
        format("{\"host\": \"127.0.0.1\", \"port\": %d}, {\"host\": \"127.0.0.1\", \"port\": %d}",
               dead_port, port);
    output_of("printf '{\"channel\": [%s, %s]}' APP HUB '%s' APP GROUP '%s' >%s", entry, entry,
              addresses, addresses, path);
}

TEST(an_mqcd_comes_before_mqserver_and_that_before_the_table)
{
    struct venue venue = venue_start("");
    write_table("table.json", free_port(), venue.port);
    setenv("MQCHLLIB", test_dir(), 1);
    setenv("MQCHLTAB", "table.json", 1);
    ASSERT_REASON(visit_with("HUB", NULL, NULL), MQRC_NONE);
    setenv("MQCCDTURL", "absent.json", 1);
    ASSERT_REASON(visit_with("HUB", NULL, NULL), MQRC_CCDT_URL_ERROR);
    setenv("MQCCDTURL", format("file://%s/table.json", test_dir()), 1);
    ASSERT_REASON(visit_with("", NULL, NULL), MQRC_NONE);
    ASSERT_REASON(visit_with("*GROUP", NULL, NULL), MQRC_NONE);
    ASSERT_REASON(visit_with("GROUP", NULL, NULL), MQRC_Q_MGR_NAME_ERROR);
    ASSERT_REASON(visit_with("*UNLISTED", NULL, NULL), MQRC_Q_MGR_NAME_ERROR);

    ASSERT_CONTAINS(shell("ferry ccdt").err, "has no client channel");
    mqsc(&venue.daemon, "DEFINE CHANNEL(APP) CHLTYPE(CLNTCONN) QMNAME(LISTED) CONNAME('%s,%s')",
         address_of(free_port()), address_of(venue.port));
    output_of("ferry ccdt >table.json");
    ASSERT_REASON(visit_with("*LISTED", NULL, NULL), MQRC_NONE);
    mqsc(&venue.daemon, "ALTER CHANNEL(APP) CHLTYPE(CLNTCONN) SCYEXIT('guard(check)')");
    ASSERT_CONTAINS(shell("ferry ccdt").err, "channel APP: clients run no exits, so SCYEXIT");

    setenv("MQSERVER", format("NONE/TCP/%s", address_of(venue.port)), 1);
    ASSERT_REASON(visit_with("HUB", NULL, NULL), MQRC_UNKNOWN_CHANNEL_NAME);
    ASSERT_REASON(visit("HUB", "APP", address_of(venue.port)), MQRC_NONE);
    setenv("MQSERVER", format("APP/TCP/%s,%s", address_of(free_port()), address_of(venue.port)), 1);
    ASSERT_REASON(visit_with("HUB", NULL, NULL), MQRC_NONE);
    setenv("MQSERVER", "APP", 1);
    ASSERT_REASON(visit_with("HUB", NULL, NULL), MQRC_Q_MGR_NAME_ERROR);
    daemon_stop(&venue.daemon);
}

TEST(libmqm_prefers_the_socket_and_libmqic_the_channel)
{
    struct venue venue = venue_start("");
    void *library = dlopen(format("%s/lib/libmqic.so", test_build_dir()), RTLD_NOW);
    ck_assert_ptr_nonnull(library);
    PMQ_CONN_CALL client_connect = (PMQ_CONN_CALL)dlsym(library, "MQCONN");
    PMQ_DISC_CALL client_disconnect = (PMQ_DISC_CALL)dlsym(library, "MQDISC");
    setenv("MQSERVER", format("APP/TCP/%s", address_of(venue.port)), 1);
    MQHCONN local = mq_connect(&venue.daemon), remote;
    ck_assert_int_eq(running_clients(&venue), 0);
    ASSERT_REASON(REASON_OF(client_connect, "HUB", &remote), MQRC_NONE);
    ck_assert_int_eq(running_clients(&venue), 1);
    setenv("MQ_CONNECT_TYPE", "CLIENT", 1);
    MQHCONN told = mq_connect(&venue.daemon);
    unsetenv("MQ_CONNECT_TYPE");
    ck_assert_int_eq(running_clients(&venue), 2);
    ASSERT_REASON(REASON_OF(client_disconnect, &remote), MQRC_NONE);
    mq_disconnect(told);
    venue_stop(&venue, local);
}

TEST(another_machine_needs_the_certificate)
{
    struct venue venue = venue_start("");
    output_of("ferry cert -m HUB >hub.pem");
    setenv("FERRY_HOME", format("%s/elsewhere", test_dir()), 1);
    MQCD channel = channel_to("APP", address_of(venue.port));
    ASSERT_REASON(visit_with("HUB", &channel, NULL), MQRC_KEY_REPOSITORY_ERROR);
    struct daemon namesake = daemon_start("HUB", "");
    output_of("ferry cert -m HUB >namesake.pem");
    daemon_stop(&namesake);
    ASSERT_REASON(visit_with("HUB", &channel, NULL), MQRC_KEY_REPOSITORY_ERROR);

    static const struct {
        const char *name;
        MQLONG reason;
    } repositories[] = {{"hub.pem", MQRC_NONE},
                        {"hub", MQRC_NONE},
                        {"absent", MQRC_KEY_REPOSITORY_ERROR},
                        {"namesake", MQRC_SSL_INITIALIZATION_ERROR}};
    for (size_t i = 0; i < QM_COUNT(repositories); i++) {
        MQSCO security = {MQSCO_DEFAULT};
        TEXT_TO_FIELD(security.KeyRepository, repositories[i].name);
        ASSERT_REASON(visit_with("HUB", &channel, &security), repositories[i].reason);
        setenv("MQSSLKEYR", repositories[i].name, 1);
        ASSERT_REASON(visit_with("HUB", &channel, NULL), repositories[i].reason);
    }
    daemon_stop(&venue.daemon);
}

TEST(nothing_crosses_in_the_clear)
{
    struct venue venue = venue_start("");
    struct proxy *proxy = proxy_start(venue.port);
    MQHCONN connection = venue_connect(&(struct venue){.port = proxy_port(proxy)}, OVER_TLS);
    struct queue_handle queue = mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "a private matter", 0);
    ck_assert_str_eq(get_text(queue, 0), "a private matter");
    ck_assert(proxy_recorded_bytes(proxy, PROXY_HOMEWARD) > 0);
    ck_assert(!proxy_has_recorded(proxy, "a private matter"));
    venue_stop(&venue, connection);
    proxy_stop(proxy);
}

TEST(a_message_longer_than_the_channel_carries_gives_2010_and_stays)
{
    struct venue venue = venue_start("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MAXMSGL(100)");
    MQHCONN local = mq_connect(&venue.daemon), remote = venue_connect(&venue, OVER_TLS);
    struct queue_handle queue = mq_open(remote, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    struct letter letter = letter_of(format("%0101d", 0));
    ASSERT_REASON(try_put(queue, &letter), MQRC_DATA_LENGTH_ERROR);
    put_text(queue, format("%0100d", 0), 0);
    ck_assert_str_eq(get_text(queue, 0), format("%0100d", 0));
    put_text(mq_open(local, "A", MQOO_OUTPUT), letter.body, 0);
    ck_assert_str_eq(get_text(queue, 0), "(2010)");
    ck_assert_str_eq(get_text(queue, MQGMO_ACCEPT_TRUNCATED_MSG), "(2010)");
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 1);
    mq_disconnect(remote);
    venue_stop(&venue, local);
}

TEST(a_complete_message_longer_than_the_channel_carries_gives_2010_and_comes_in_segments)
{
    struct venue hub = venue_start("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MAXMSGL(5)");
    struct queue_handle queue =
        mq_open(venue_connect(&hub, OVER_TLS), "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    static const MQLONG flags[] = {MQMF_SEGMENT, MQMF_LAST_SEGMENT};
    for (size_t i = 0; i < QM_COUNT(flags); i++) {
        struct letter letter = letter_of("half");
        letter.md.MsgFlags = flags[i];
        letter.pmo.Options = MQPMO_LOGICAL_ORDER;
        ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    }
    ck_assert_str_eq(get_text(queue, MQGMO_COMPLETE_MSG | MQGMO_ACCEPT_TRUNCATED_MSG), "(2010)");
    ck_assert_str_eq(drain(queue), "half,half");
    venue_stop(&hub, queue.connection);
}

TEST(a_full_or_stopped_channel_gives_2537_and_stopping_backs_out)
{
    struct venue venue = venue_start("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MAXINST(1)");
    MQHCONN connection = venue_connect(&venue, OVER_TLS);
    ASSERT_REASON(visit("HUB", "APP", address_of(venue.port)), MQRC_CHANNEL_NOT_AVAILABLE);
    put_text(mq_open(connection, "A", MQOO_OUTPUT), "unfinished", MQPMO_SYNCPOINT);
    mqsc(&venue.daemon, "STOP CHANNEL(APP)");
    ASSERT_REASON(REASON_OF(MQCMIT, connection), MQRC_CONNECTION_BROKEN);
    ASSERT_REASON(REASON_OF(MQDISC, &connection), MQRC_CONNECTION_BROKEN);
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 0);
    ASSERT_REASON(visit("HUB", "APP", address_of(venue.port)), MQRC_CHANNEL_NOT_AVAILABLE);
    mqsc(&venue.daemon, "START CHANNEL(APP)");
    ASSERT_REASON(visit("HUB", "APP", address_of(venue.port)), MQRC_NONE);
    daemon_stop(&venue.daemon);
}

TEST(only_mcauser_mqm_administers_and_may_stop_its_own_channel)
{
    struct venue venue = venue_start("");
    const char *command = format("echo 'STOP CHANNEL(APP)' | MQ_CONNECT_TYPE=CLIENT "
                                 "MQSERVER='APP/TCP/%s' ferry mqsc -m HUB 2>&1",
                                 address_of(venue.port));
    ASSERT_CONTAINS(shell("%s", command).out, "2035");
    mqsc(&venue.daemon, "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('mqm')");
    ASSERT_CONTAINS(shell("%s", command).out, "2009");
    ASSERT_REASON(visit("HUB", "APP", address_of(venue.port)), MQRC_CHANNEL_NOT_AVAILABLE);
    daemon_stop(&venue.daemon);
}
