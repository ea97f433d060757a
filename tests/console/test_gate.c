/* Who gets into the console, and what a stranger can make it do. */
#include "tests/console/rig/site.h"
#include "tests/support/failure.h"

#include "admin/console/http.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define COOKIES "-b jar -c jar"

static struct answer log_in(struct site *site, const char *user, const char *password)
{
    site->options = COOKIES " -k";
    struct answer answer =
        site_post(site, "/api/login", format("{'user': '%s', 'password': '%s'}", user, password));
    if (answer.status == 200)
        site->options = format(COOKIES " -k -H 'X-CSRF-Token: %s'", answer_at(answer, "token"));
    return answer;
}

static struct site with(struct site site, const char *options)
{
    site.options = format("%s %s", site.options, options);
    return site;
}

static void check_changes_of_rules(struct site browser)
{
    struct site script = browser;
    script.options = "-u ann:other";
    log_in(&browser, "ann", "other");
    mqsc(&browser.daemon, "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(CONNECT)\n"
                          "SET CHLAUTH(CONSOLE) TYPE(BLOCKUSER) USERLIST('bob')");
    ASSERT_AT(site_get(&browser, "/api/status"), "is_administrator", "true");
    ASSERT_AT(site_get(&script, "/api/status"), "is_administrator", "true");
    mqsc(&browser.daemon, "SET CHLAUTH(CONSOLE) TYPE(USERMAP) CLNTUSER('ann') ACTION(REMOVE)");
    ASSERT_ANSWER(site_get(&browser, "/api/status"), 401, "log in first");
    ASSERT_AT(site_get(&script, "/api/status"), "is_administrator", "false");
    mqsc(&browser.daemon, "SET CHLAUTH(CONSOLE) TYPE(BLOCKUSER) USERLIST('ann')");
    ASSERT_ANSWER(site_get(&script, "/api/status"), 401, "refused");
}

TEST(a_session_needs_its_cookie_and_its_token_and_ends_when_it_should)
{
    struct site site = site_start("", "");
    ASSERT_ANSWER(log_in(&site, "ann", "wrong"), 401, "the login was refused");
    ASSERT_CONTAINS(daemon_log(&site.daemon), "channel CONSOLE from 127.0.0.1");
    ASSERT_ANSWER(site_get(&site, "/api/queues"), 401, "log in first");
    struct answer welcome = log_in(&site, "ann", "sesame");
    ASSERT_CONTAINS(welcome.head, "; Path=/; HttpOnly; SameSite=Strict\r\n");
    ASSERT_AT(site_get(&site, "/api/status"), "is_administrator", "true");

    struct site partial = site;
    partial.options = COOKIES;
    ASSERT_ANSWER(site_post(&partial, "/api/purge", "{'queue': 'A'}"), 401, "X-CSRF-Token");
    partial.options = format("-H 'X-CSRF-Token: %s'", answer_at(welcome, "token"));
    ASSERT_ANSWER(site_get(&partial, "/api/status"), 401, "log in first");
    partial = with(site, "-H 'Origin: http://elsewhere.example'");
    ASSERT_ANSWER(site_post(&partial, "/api/purge", "{'queue': 'A'}"), 403, "another site");
    partial = with(site, "-d '{}'");
    ASSERT_ANSWER(site_get(&partial, "/api/purge"), 415, "application/json");
    ASSERT_ANSWER(site_get(&site, "/api/purge"), 405, "needs a POST");

    output_of("cp jar copy");
    ASSERT_ANSWER(site_post(&site, "/api/logout", "{}"), 200, "{}");
    output_of("cp copy jar");
    ASSERT_ANSWER(site_get(&site, "/api/status"), 401, "log in first");

    log_in(&site, "ann", "sesame");
    output_of("echo other | ferry user add ann");
    ASSERT_ANSWER(site_get(&site, "/api/status"), 401, "log in first");
    check_changes_of_rules(site);
    daemon_stop(&site.daemon);
}

TEST(a_user_has_only_the_rights_that_records_grant)
{
    struct site site =
        site_start_on("127.0.0.1",
                      "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
                      "SET AUTHREC PROFILE(A) OBJTYPE(QUEUE) PRINCIPAL('bob') "
                      "AUTHADD(DSP,BROWSE,GET)\n"
                      "SET AUTHREC PROFILE(B) OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(PUT)\n",
                      "");
    site_add_user("HUB", "bob");
    output_of("ferry put A one");
    site.options = AS_BOB;
    struct answer queues = site_get(&site, "/api/queues?system=true");
    ck_assert_str_eq(answer_column(queues, "queues", "name"), "A");
    ASSERT_AT(site_get(&site, "/api/channels"), "total", "0");
    ASSERT_AT(site_get(&site, "/api/status"), "disk", "(absent)");
    ASSERT_AT(site_get(&site, "/api/messages?queue=A"), "messages.0.preview", "one");
    static const char *const refused[][2] = {
        {"/api/queue?queue=B"},
        {"/api/messages?queue=B"},
        {"/api/why?queue=A"},
        {"/api/connections"},
        {"/api/cluster"},
        {"/api/put", "{'queue': 'A', 'message': {'body': ''}}"},
        {"/api/move", "{'queue': 'A', 'to': 'B'}"},
        {"/api/purge", "{'queue': 'A'}"},
        {"/api/channel/stop", "{'channel': 'APP'}"},
    };
    for (size_t i = 0; i < QM_COUNT(refused); i++)
        ASSERT_ANSWER(refused[i][1] == NULL ? site_get(&site, refused[i][0])
                                            : site_post(&site, refused[i][0], refused[i][1]),
                      403, "2035");
    ASSERT_CONTAINS(daemon_log(&site.daemon), "lacks SETALL on QUEUE B");
    mqsc(&site.daemon, "SET AUTHREC PROFILE(B) OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(SETALL)");
    ASSERT_AT(site_post(&site, "/api/move", "{'queue': 'A', 'to': 'B'}"), "done", "1");
    ck_assert_str_eq(output_of("grep -c 'logged in with a password' HUB.log"), "1\n");
    mqsc(&site.daemon, "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHRMV(CONNECT)");
    ASSERT_ANSWER(site_get(&site, "/api/queues"), 401, "refused");
    daemon_stop(&site.daemon);
}

static int dial(const struct site *site, const char *text)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)site->port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int line = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(connect(line, (struct sockaddr *)&address, sizeof address), 0);
    send(line, text, strlen(text), MSG_NOSIGNAL);
    return line;
}

/* All that comes until the console hangs up. */
static const char *hear_out(int line)
{
    char text[4096] = "";
    ssize_t count;
    for (size_t length = 0; (count = read(line, text + length, sizeof text - 1 - length)) > 0;)
        length += (size_t)count;
    close(line);
    return format("%s", text);
}

#define POST_HEAD "POST /api/login HTTP/1.1\r\nContent-Type: application/json\r\n"

TEST(strangers_are_held_to_limits)
{
    struct site site = site_start_on("127.0.0.1", "", "timeout = 10min");
    site.options = "";
    struct answer page = site_get(&site, "/");
    ASSERT_ANSWER(page, 200, "<title>ferry</title>");
    ASSERT_CONTAINS(page.head, "Content-Security-Policy: default-src 'none'; script-src 'self';");
    struct site rebound = with(site, "-H 'Host: localhost.elsewhere.example'");
    ASSERT_ANSWER(site_get(&rebound, "/metrics"), 403, "Host header");
    ASSERT_ANSWER(site_get(&site, "/qm.ini"), 404, "nothing at /qm.ini");
    ASSERT_ANSWER(site_post(&site, "/api/login", "[1"), 400, "must be a JSON object");
    ASSERT_ANSWER(site_post(&site, "/api/login", "{'user': 1}"), 400, "must be a string");

    ASSERT_CONTAINS(hear_out(dial(&site, POST_HEAD "Content-Length: 1048577\r\n\r\n")), " 413 ");
    ASSERT_LACKS(hear_out(dial(&site, format("GET / HTTP/1.1\r\nX: %020000d\r\n\r\n", 0))),
                 " 200 ");
    ck_assert_str_eq(
        hear_out(dial(&site, format(POST_HEAD "Transfer-Encoding: chunked\r\n\r\n%03000000d", 0))),
        "");
    const char *both = hear_out(dial(&site, "HEAD /metrics HTTP/1.1\r\n\r\n"
                                            "GET /healthz HTTP/1.0\r\n\r\n"));
    ASSERT_CONTAINS(both, "\r\n\r\nHTTP/1.0 200 OK");

    int oldest = dial(&site, "");
    for (int i = 0; i < HTTP_MAX_CONNECTIONS; i++)
        dial(&site, "GET /");
    ck_assert_str_eq(hear_out(oldest), "");
    ASSERT_AT(site_get(&site, "/healthz"), "status", "ok");

    /* Callers who go before their answer, and one who is still waiting at the end. */
    const char *login = POST_HEAD "Content-Length: 27\r\n\r\n{\"user\":\"a\",\"password\":\"b\"}";
    close(dial(&site, "GET /metrics HTTP/1.1\r\n\r\n"));
    close(dial(&site, login));
    AWAIT(strstr(daemon_log(&site.daemon), "there is no such user") != NULL);
    dial(&site, login);
    daemon_stop(&site.daemon);
}

TEST(idle_connections_and_sessions_end)
{
    struct site site = site_start("", "timeout = 1s\nsession = 1s");
    int slow = dial(&site, "GET /healthz HT");
    log_in(&site, "ann", "sesame");
    ck_assert_str_eq(hear_out(slow), "");
    AWAIT(strstr(mqsc(&site.daemon, "DISPLAY CONN(*) APPLTAG"), "console") == NULL);
    ASSERT_ANSWER(site_get(&site, "/api/status"), 401, "log in first");
    daemon_stop(&site.daemon);
}

static void make_certificate(void)
{
    output_of("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "
              "-subj /CN=localhost -keyout web.key -out web.crt");
}

TEST(it_shows_the_certificate_that_it_is_given_and_takes_a_renewed_one)
{
    make_certificate();
    struct site site = site_start_on("127.0.0.1", "", "cert = web.crt\nkey = web.key");
    site.url = format("https://localhost:%d", site.port);
    site.options = "-4 --cacert web.crt";
    ASSERT_ANSWER(site_get(&site, "/metrics"), 200, "ferry_queue_depth{queue=\"A\"} 0\n");
    make_certificate();
    output_of("ferry apply");
    ASSERT_AT(site_get(&site, "/healthz"), "status", "ok");
    daemon_stop(&site.daemon);

    write_file("bad.ini", "[console]\nlisten = 127.0.0.1:1\ncert = web.crt\n");
    ASSERT_FAILS(shell("ferry check bad.ini"), 1, "[console] cert and key");
}

static void enter_network(void)
{
    setenv("PATH", format("%s:/usr/sbin:/sbin", getenv("PATH")), 1);
    if (!enter_private_network() ||
        shell("ip link set lo up && ip address add 192.0.2.1/32 dev lo").status != 0)
        test_skip("this needs a network namespace");
}

TEST(off_loopback_it_speaks_only_tls_and_monitors_log_in)
{
    enter_network();
    struct site site = site_start_on("192.0.2.1", "", "");
    site_add_user("HUB", "ann");
    ck_assert_int_ne(shell("curl -q -s --noproxy '*' http://192.0.2.1:%d/", site.port).status, 0);
    site.url = format("https://192.0.2.1:%d", site.port);
    site.options = "-k";
    ASSERT_ANSWER(site_get(&site, "/healthz"), 401, "log in first");
    ASSERT_CONTAINS(site_get(&site, "/metrics").head, "WWW-Authenticate: Basic");
    site.options = "-k " AS_ANN;
    ASSERT_ANSWER(site_get(&site, "/metrics"), 200, "ferry_queue_depth{queue=\"A\"} 0\n");
    ASSERT_CONTAINS(log_in(&site, "ann", "sesame").head, "; Secure");
    ASSERT_CONTAINS(output_of("openssl s_client -connect 192.0.2.1:%d", site.port),
                    output_of("ferry cert"));
    daemon_stop(&site.daemon);
}

TEST(a_standby_off_loopback_shows_the_groups_certificate)
{
    enter_network();
    struct trio trio = trio_prepare(SITE_SCRIPT);
    trio_configure(&trio, TRIO, "[console]\nlisten = 192.0.2.1:9000");
    for (int i = 0; i < TRIO; i++) {
        output_of("sed -i s/:9000/:900%d/ %s.ini", i, trio.members[i].name);
        member_launch(&trio.members[i]);
    }
    struct member *active = trio_await(&trio, 2);
    site_add_user(at(active)->name, "ann");
    int port = 9000 + (int)(trio_other(&trio, active, 1) - trio.members);
    struct site standby = {.url = format("https://192.0.2.1:%d", port), .options = "-k " AS_ANN};
    AWAIT(shell("curl -q -sfk --noproxy '*' " AS_ANN " %s/healthz", standby.url).status == 0);
    ASSERT_ANSWER(site_get(&standby, "/metrics"), 200, "\nferry_active 0\n");
    ASSERT_CONTAINS(output_of("openssl s_client -connect 192.0.2.1:%d", port),
                    output_of("ferry cert"));
    trio_stop(&trio);
}
