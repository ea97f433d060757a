#include "tests/support/scenes/venue.h"

#include "base/text.h"

struct venue venue_start(const char *script)
{
    int port = free_port();
    const char *whole =
        format("ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')\n"
               "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('anonymous') AUTHADD(ALLMQI)\n"
               "SET AUTHREC PROFILE(**) OBJTYPE(QUEUE) PRINCIPAL('anonymous') AUTHADD(ALLMQI)\n"
               "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)\nDEFINE QLOCAL(C)\n"
               "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
               "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(%d) CONTROL(QMGR)\n%s\n",
               port, script);
    return (struct venue){daemon_start("HUB", whole), port};
}

MQHCONN venue_connect(const struct venue *venue, enum transport transport)
{
    if (transport == OVER_SOCKET)
        return mq_connect(&venue->daemon);
    MQHCONN connection;
    MQCD channel = channel_to("APP", address_of(venue->port));
    channel.MaxMsgLength = 100 * MIB;
    ASSERT_REASON(try_client("HUB", &channel, NULL, &connection), MQRC_NONE);
    return connection;
}

struct queue_handle venue_open(struct venue *venue, enum transport transport, MQLONG options)
{
    *venue = venue_start("");
    return mq_open(venue_connect(venue, transport), "A",
                   MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_INQUIRE | options);
}

void venue_stop(struct venue *venue, MQHCONN connection)
{
    mq_disconnect(connection);
    daemon_stop(&venue->daemon);
}

const char *address_of(int port)
{
    return format("127.0.0.1(%d)", port);
}

MQCD channel_to(const char *channel, const char *addresses)
{
    MQCD definition = {MQCD_CLIENT_CONN_DEFAULT};
    TEXT_TO_FIELD(definition.ChannelName, channel);
    TEXT_TO_FIELD(definition.ConnectionName, addresses);
    return definition;
}

MQLONG try_client(const char *qmgr_name, MQCD *channel, MQSCO *security, MQHCONN *out)
{
    MQCNO options = {MQCNO_DEFAULT};
    options.Version = MQCNO_VERSION_4;
    options.Options = MQCNO_HANDLE_SHARE_BLOCK | MQCNO_CLIENT_BINDING;
    options.ClientConnPtr = channel;
    options.SSLConfigPtr = security;
    return REASON_OF(MQCONNX, (char *)qmgr_name, &options, out);
}

MQLONG try_control(MQHCONN connection, MQLONG operation)
{
    return REASON_OF(MQCTL, connection, operation, &(MQCTLO){MQCTLO_DEFAULT});
}

MQCBD callback_of(MQCB_FUNCTION *function, MQLONG options)
{
    MQCBD callback = {MQCBD_DEFAULT};
    callback.CallbackFunction = (MQPTR)function;
    callback.Options = options;
    return callback;
}

void consume(struct queue_handle queue, MQCBD callback, MQLONG get_options, MQLONG wait_ms)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = get_options | MQGMO_WAIT;
    letter.gmo.WaitInterval = wait_ms;
    ASSERT_REASON(REASON_OF(MQCB, queue.connection, MQOP_REGISTER, &callback, queue.object,
                            &letter.md, &letter.gmo),
                  MQRC_NONE);
}
