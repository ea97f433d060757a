/* The opening of a connection: who the client is, and what the two agree on. */
#include "amqp/connection.h"
#include "base/log.h"
#include "base/text.h"
#include "base/version.h"
#include "qmgr/access/login.h"

#include <string.h>

enum { CHANNEL_MAX = 2047, HEARTBEAT_SECONDS = 60 };

static const char *const capabilities[] = {
    "publisher_confirms",           "exchange_exchange_bindings", "basic.nack",
    "consumer_cancel_notify",       "connection.blocked",         "consumer_priorities",
    "authentication_failure_close", "per_consumer_qos",           "direct_reply_to"};

void amqp_greet(struct amqp_connection *connection)
{
    struct writer properties = {0};
    size_t start = dictionary_begin(&properties, "capabilities", 'F');
    for (size_t i = 0; i < QM_COUNT(capabilities); i++)
        dictionary_add_number(&properties, span_of_text(capabilities[i]), 't', true);
    write_count_now(&properties, start);
    dictionary_add_text(&properties, "product", span_of_text("ferry"));
    dictionary_add_text(&properties, "version", span_of_text(FERRY_VERSION));
    dictionary_add_text(&properties, "platform", span_of_text("Linux"));
    connection->stage = STAGE_AWAITS_START_OK;
    amqp_send(connection, 0,
              &(struct method){
                  METHOD_CONNECTION_START, .version_minor = 9, .table = writer_span(&properties),
                  .mechanism = span_of_text("PLAIN AMQPLAIN"), .locale = span_of_text("en_US")});
    writer_free(&properties);
}

/* Unless the server calls itself RabbitMQ, Celery expects a qos to change the limit of consumers
 * that are running already, as the standard says. */
static struct abilities abilities_of(struct span properties)
{
    struct span listed = datum_of_tag(dictionary_find(properties, "capabilities"), 'F');
    return (struct abilities){
        .cancel = datum_integer(dictionary_find(listed, "consumer_cancel_notify")) != 0,
        .blocked = datum_integer(dictionary_find(listed, "connection.blocked")) != 0,
        .login_close = datum_integer(dictionary_find(listed, "authentication_failure_close")) != 0,
        .qos_is_for_channel = span_says(dictionary_find(properties, "product").bytes, "py-amqp"),
    };
}

static struct span read_until_nul(struct reader *in)
{
    struct span text =
        read_octets(in, in->left == 0 ? 0 : strnlen((const char *)in->next, in->left));
    read_take(in, 1);
    return text;
}

/* Whom to act as, which can only be oneself; the user; the password. */
static bool read_plain(struct span response, struct span *user, struct span *password)
{
    struct reader in = reader_of(response);
    struct span role = read_until_nul(&in);
    *user = read_until_nul(&in);
    *password = read_rest(&in);
    return !in.failed && (role.length == 0 || span_equal(role, *user));
}

static bool read_table(struct span response, struct span *user, struct span *password)
{
    *user = datum_of_tag(dictionary_find(response, "LOGIN"), 'S');
    *password = datum_of_tag(dictionary_find(response, "PASSWORD"), 'S');
    return true;
}

static const struct mechanism {
    const char *name;
    bool (*read)(struct span response, struct span *user, struct span *password);
} mechanisms[] = {{"PLAIN", read_plain}, {"AMQPLAIN", read_table}};

static void refuse_login(struct amqp_connection *connection)
{
    if (connection->abilities.login_close)
        amqp_fail_connection(connection, REPLY_ACCESS_REFUSED,
                             "Login was refused; the queue manager's log says why");
    else
        amqp_hang_up(connection);
}

static void on_judged(void *owner, struct client *client, MQLONG reason)
{
    (void)reason;
    struct amqp_connection *connection = owner;
    const struct qmgr *qmgr = connection->amqp->qmgr;
    connection->login = NULL;
    amqp_resume(connection);
    if (client == NULL) {
        refuse_login(connection);
        return;
    }
    amqp_connection_adopt(connection, client);
    if (qmgr->is_quiescing)
        amqp_fail_connection(connection, REPLY_CONNECTION_FORCED, "%s is stopping", qmgr->name);
    if (qmgr->clients.count > qmgr->settings.max_connections)
        amqp_fail_connection(connection, REPLY_NOT_ALLOWED,
                             "%s has reached max_connections, which is %zu", qmgr->name,
                             qmgr->settings.max_connections);
    amqp_send(connection, 0,
              &(struct method){METHOD_CONNECTION_TUNE, .channel_max = CHANNEL_MAX,
                               .frame_max = AMQP_GREATEST_FRAME_MAX,
                               .heartbeat = HEARTBEAT_SECONDS});
}

/* False if it was cut short. */
static bool copy_text(char *target, size_t target_bytes, struct span text)
{
    text_from_field(target, target_bytes, text.length == 0 ? "" : (const char *)text.bytes,
                    text.length);
    return strlen(target) == text.length;
}

static void log_in(struct amqp_connection *connection, struct span properties, struct span user,
                   struct span password)
{
    struct credentials credentials = {.has_password = true, .channel = AMQP_CHANNEL_NAME};
    struct span name = datum_of_tag(dictionary_find(properties, "connection_name"), 'S');
    if (!copy_text(credentials.user, sizeof credentials.user, user) || password.length == 0 ||
        password.length > sizeof credentials.password) {
        amqp_fail_connection(connection, REPLY_ACCESS_REFUSED,
                             "Login was refused: no user can have that name and password");
        return;
    }
    memcpy(credentials.password, password.bytes, password.length);
    credentials.password_bytes = password.length;
    copy_text(credentials.application, sizeof credentials.application,
              name.length > 0 ? name : datum_of_tag(dictionary_find(properties, "product"), 'S'));
    text_make_printable(credentials.application);
    TEXT_COPY(credentials.asserted_user, credentials.user);
    TEXT_COPY(credentials.address, connection->address);
    connection->stage = STAGE_AWAITS_TUNE_OK;
    connection->hold = HOLD_AFTER_FRAME;
    connection->login =
        login_start(connection->amqp->qmgr, &credentials, NO_CHANNEL, on_judged, connection);
}

static void serve_start_ok(struct amqp_connection *connection, const struct method *method)
{
    const struct mechanism *mechanism = mechanisms;
    while (mechanism < mechanisms + QM_COUNT(mechanisms) &&
           !span_says(method->mechanism, mechanism->name))
        mechanism++;
    struct span user = {0}, password = {0};
    connection->abilities = abilities_of(method->table);
    if (mechanism == mechanisms + QM_COUNT(mechanisms))
        amqp_fail_connection(connection, REPLY_COMMAND_INVALID,
                             "unknown authentication mechanism '%.*s'",
                             SPAN_FORMAT(method->mechanism));
    else if (!mechanism->read(method->secret, &user, &password))
        amqp_fail_connection(connection, REPLY_ACCESS_REFUSED, "the %s response is malformed",
                             mechanism->name);
    else
        log_in(connection, method->table, user, password);
    if (method->secret.length > 0)
        explicit_bzero((void *)method->secret.bytes, method->secret.length);
}

/* 0 means no limit of the client's own. */
static void serve_tune_ok(struct amqp_connection *connection, const struct method *method)
{
    size_t frame_max = method->frame_max == 0 ? AMQP_GREATEST_FRAME_MAX : method->frame_max;
    if (frame_max < AMQP_LEAST_FRAME_MAX || frame_max > AMQP_GREATEST_FRAME_MAX ||
        method->channel_max > CHANNEL_MAX) {
        amqp_fail_connection(connection, REPLY_NOT_ALLOWED,
                             "frame_max must be from %d to %d, and channel_max at most %d",
                             AMQP_LEAST_FRAME_MAX, AMQP_GREATEST_FRAME_MAX, CHANNEL_MAX);
        return;
    }
    connection->frame_max = frame_max;
    connection->channel_max = method->channel_max == 0 ? CHANNEL_MAX : method->channel_max;
    connection->heartbeat_seconds = method->heartbeat;
    connection->stage = STAGE_AWAITS_OPEN;
}

static void serve_open(struct amqp_connection *connection, const struct method *method)
{
    if (!span_says(method->virtual_host, "/")) {
        amqp_fail_connection(connection, REPLY_NOT_ALLOWED,
                             "vhost '%.*s' not found; ferry has only '/'",
                             SPAN_FORMAT(method->virtual_host));
        return;
    }
    connection->stage = STAGE_OPEN;
    amqp_connection_beat(connection);
    amqp_send(connection, 0, &(struct method){.id = METHOD_CONNECTION_OPEN_OK});
}

void amqp_serve_handshake(struct amqp_connection *connection, const struct method *method)
{
    static const struct {
        enum method_id expected;
        void (*serve)(struct amqp_connection *connection, const struct method *method);
    } steps[STAGE_OPEN] = {[STAGE_AWAITS_START_OK] = {METHOD_CONNECTION_START_OK, serve_start_ok},
                           [STAGE_AWAITS_TUNE_OK] = {METHOD_CONNECTION_TUNE_OK, serve_tune_ok},
                           [STAGE_AWAITS_OPEN] = {METHOD_CONNECTION_OPEN, serve_open}};
    QM_ASSERT(steps[connection->stage].serve != NULL);
    if (method->id == steps[connection->stage].expected)
        steps[connection->stage].serve(connection, method);
    else
        amqp_fail_connection(connection, REPLY_COMMAND_INVALID, "expected %s, not %s",
                             method_name(steps[connection->stage].expected),
                             method_name(method->id));
}
