/* A remote program that trusts an authority, and shows a certificate of its own. */
#include "base/text.h"
#include "tests/support/data/certifier.h"
#include "tests/support/scenes/venue.h"

#include <stdlib.h>

#define WITH_CERTIFICATES "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH(ANY) SSLCAUTH(REQUIRED)"

static struct venue certified_venue(void)
{
    struct venue venue = venue_start("");
    certifier_new("ca");
    certifier_issue("ca", "hub", "/O=Acme/CN=HUB", FOR_A_YEAR);
    write_file(
        "HUB.ini",
        "[qmgr]\nquiesce = 0\n[tls]\ncert = hub.crt\nkey = hub.key\nca = ca.crt\ncrl = ca.crl");
    output_of("ferry apply");
    return venue;
}

/* As from another machine, with these files joined as the key repository. */
static MQLONG visit(const struct venue *venue, const char *files, const char *peer_name)
{
    const char *home = format("%s", getenv("FERRY_HOME"));
    output_of("cat %s >client.pem", files);
    setenv("FERRY_HOME", format("%s/elsewhere", test_dir()), 1);
    MQCD channel = channel_to("APP", address_of(venue->port));
    channel.Version = MQCD_VERSION_7;
    channel.SSLPeerNamePtr = (char *)peer_name;
    channel.SSLPeerNameLength = (MQLONG)strlen(peer_name);
    MQSCO security = {MQSCO_DEFAULT};
    TEXT_TO_FIELD(security.KeyRepository, "client");
    MQHCONN connection;
    MQLONG reason = try_client("HUB", &channel, &security, &connection);
    if (reason == MQRC_NONE)
        mq_disconnect(connection);
    setenv("FERRY_HOME", home, 1);
    return reason;
}

TEST(a_client_checks_the_authority_the_list_and_the_name)
{
    struct venue venue = certified_venue();
    certifier_new("other");
    ASSERT_REASON(visit(&venue, "ca.crt", ""), MQRC_NONE);
    ASSERT_REASON(visit(&venue, "hub.crt", ""), MQRC_NONE);
    ASSERT_REASON(visit(&venue, "other.crt ca.crl ca.crt", "O=Acme, CN=HUB"), MQRC_NONE);
    ASSERT_REASON(visit(&venue, "other.crt", ""), MQRC_SSL_INITIALIZATION_ERROR);
    ASSERT_REASON(visit(&venue, "ca.crt", "O=Other"), MQRC_SSL_PEER_NAME_MISMATCH);
    ASSERT_REASON(visit(&venue, "ca.crt", "HUB"), MQRC_SSL_PEER_NAME_ERROR);
    ASSERT_REASON(visit(&venue, "ca.crt other.key", ""), MQRC_KEY_REPOSITORY_ERROR);
    certifier_revoke("ca", "hub");
    ASSERT_REASON(visit(&venue, "ca.crt ca.crl", ""), MQRC_SSL_CERTIFICATE_REVOKED);
    daemon_stop(&venue.daemon);
}

TEST(a_channel_table_may_give_the_peer_name)
{
    struct venue venue = certified_venue();
    const char *table =
        "{\"channel\": [{\"name\": \"APP\", \"type\": \"clientConnection\", \"clientConnection\": "
        "{\"queueManager\": \"HUB\", \"connection\": [{\"host\": \"127.0.0.1\", \"port\": PORT}]}, "
        "\"transmissionSecurity\": {\"certificatePeerName\": \"O=NAME\"}}]}";
    MQHCONN connection;
    write_file("model.json", table);
    setenv("MQCCDTURL", "table.json", 1);
    output_of("sed 's/PORT/%d/; s/NAME/Other/' model.json >table.json", venue.port);
    ASSERT_REASON(try_client("HUB", NULL, NULL, &connection), MQRC_SSL_PEER_NAME_MISMATCH);
    output_of("sed -i s/Other/Acme/ table.json");
    ASSERT_REASON(try_client("HUB", NULL, NULL, &connection), MQRC_NONE);
    venue_stop(&venue, connection);
}

TEST(a_client_holds_both_certificates_during_a_rotation)
{
    struct venue venue = venue_start("");
    output_of("ferry cert >old.crt && ferry cert --next >next.crt");
    ASSERT_REASON(visit(&venue, "next.crt old.crt", ""), MQRC_NONE);
    output_of("ferry cert --activate");
    ASSERT_REASON(visit(&venue, "old.crt next.crt", ""), MQRC_NONE);
    ASSERT_REASON(visit(&venue, "old.crt", ""), MQRC_SSL_INITIALIZATION_ERROR);
    venue_stop(&venue, venue_connect(&venue, OVER_TLS));
}

TEST(a_client_s_certificate_must_be_pinned_or_from_the_authority)
{
    struct venue venue = certified_venue();
    mqsc(&venue.daemon, WITH_CERTIFICATES " MCAUSER('anonymous')");
    certifier_new("other");
    certifier_issue("ca", "ann", "/O=Acme/CN=Ann Lee", FOR_A_YEAR);
    certifier_issue("other", "bob", "/O=Acme/CN=Bob Ray", FOR_A_YEAR);
    ASSERT_REASON(visit(&venue, "ann.key ann.crt ca.crt", ""), MQRC_NONE);
    ck_assert_int_ne(visit(&venue, "ca.crt", ""), MQRC_NONE);
    ck_assert_int_ne(visit(&venue, "ca.crt bob.crt bob.key", ""), MQRC_NONE);
    ASSERT_CONTAINS(daemon_log(&venue.daemon), "CN=Bob Ray, is not trusted");
    ASSERT_CONTAINS(shell("ferry trust bob.crt").err, "add --client");
    output_of("ferry trust --client bob.crt");
    ASSERT_REASON(visit(&venue, "ca.crt bob.crt bob.key", ""), MQRC_NONE);

    certifier_revoke("ca", "ann");
    mqsc(&venue.daemon, "REFRESH SECURITY TYPE(SSL)");
    ck_assert_int_ne(visit(&venue, "ann.key ann.crt ca.crt", ""), MQRC_NONE);
    ASSERT_CONTAINS(daemon_log(&venue.daemon), "it has been revoked");
    mqsc(&venue.daemon, "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) SSLPEER('CN=Ann*')");
    ck_assert_int_ne(visit(&venue, "ca.crt bob.crt bob.key", ""), MQRC_NONE);
    daemon_stop(&venue.daemon);
}
