#include "tests/support/scenes/guarded.h"

#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

struct venue guarded_start(const char *script)
{
    int port = free_port();
    const char *whole =
        format("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(0)\n"
               "DEFINE QLOCAL(A)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
               "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d) CONTROL(QMGR)\n%s\n",
               port, script);
    struct venue venue = {daemon_start("HUB", whole), port};
    guarded_add_user(&venue, "nobody");
    return venue;
}

void guarded_add_user(const struct venue *venue, const char *name_and_options)
{
    output_of("echo '" SECRET "' | ferry user add -m %s %s", venue->daemon.name, name_and_options);
}

static void let_nobody_in(void)
{
    if (geteuid() != 0)
        test_skip("only root can act as another user");
    ck_assert_int_eq(chmod(test_dir(), 0755), 0);
}

MQLONG try_visit(const struct venue *venue, struct visitor visitor, MQHCONN *out)
{
    MQCNO options = {MQCNO_DEFAULT};
    MQCD channel =
        channel_to(visitor.channel == NULL ? "" : visitor.channel, address_of(venue->port));
    MQSCO tls = {MQSCO_DEFAULT};
    MQCSP security = {MQCSP_DEFAULT};
    options.Version = MQCNO_VERSION_5;
    options.Options = MQCNO_HANDLE_SHARE_BLOCK |
                      (visitor.channel == NULL ? MQCNO_LOCAL_BINDING : MQCNO_CLIENT_BINDING);
    options.ClientConnPtr = &channel;
    options.SSLConfigPtr = &tls;
    options.SecurityParmsPtr = &security;
    TEXT_TO_FIELD(tls.KeyRepository, visitor.key_repository == NULL ? "" : visitor.key_repository);
    if (visitor.user != NULL) {
        security.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
        security.CSPUserIdPtr = (char *)visitor.user;
        security.CSPUserIdLength = (MQLONG)strlen(visitor.user);
        security.CSPPasswordPtr = (char *)visitor.password;
        security.CSPPasswordLength = (MQLONG)strlen(visitor.password);
    }
    if (visitor.is_unix_nobody) {
        let_nobody_in();
        ck_assert(setegid(NOBODY) == 0 && seteuid(NOBODY) == 0);
    }
    MQLONG reason = REASON_OF(MQCONNX, (char *)venue->daemon.name, &options, out);
    if (visitor.is_unix_nobody)
        ck_assert(seteuid(0) == 0 && setegid(0) == 0);
    return reason;
}

MQHCONN must_visit(const struct venue *venue, struct visitor visitor)
{
    MQHCONN connection;
    ASSERT_REASON(try_visit(venue, visitor, &connection), MQRC_NONE);
    return connection;
}

const char *visit_as(const struct venue *venue, struct visitor visitor)
{
    MQHCONN connection;
    MQLONG reason = try_visit(venue, visitor, &connection);
    if (reason != MQRC_NONE)
        return format("(%d)", reason);
    struct letter letter = letter_of("");
    char user[MQ_USER_ID_LENGTH + 1];
    ASSERT_REASON(try_put(mq_open(connection, "A", MQOO_OUTPUT), &letter), MQRC_NONE);
    mq_disconnect(connection);
    TEXT_FROM_FIELD(user, letter.md.UserIdentifier);
    return format("%s", user);
}

struct visitor nobody_by(enum transport transport)
{
    return transport == OVER_SOCKET ? (struct visitor){.is_unix_nobody = true}
                                    : (struct visitor){"APP", "nobody", .password = SECRET};
}

const char *ferry_as_nobody(const struct venue *venue, enum transport transport)
{
    if (transport == OVER_TLS)
        return format("MQ_CONNECT_TYPE=CLIENT MQSERVER='APP/TCP/%s' FERRY_USER=nobody "
                      "FERRY_PASSWORD='" SECRET "' ferry",
                      address_of(venue->port));
    let_nobody_in();
    output_of("[ -e ferry ] || install -m 755 \"$(command -v ferry)\" .");
    return format("setpriv --reuid %d --regid %d --clear-groups ./ferry", NOBODY, NOBODY);
}

const char *fresh_log(const struct daemon *daemon)
{
    static size_t seen_bytes;
    const char *log = daemon_log(daemon);
    const char *fresh = log + seen_bytes;
    seen_bytes = strlen(log);
    return fresh;
}
