/* A program's requests go to a queue manager in this process, which has no listener, channel or
 * service. Every reply is well formed, and nothing of the program outlasts its connection. The
 * input is a row of requests, each a type and a span. */
#include "admin/mqsc/execute.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/server/connection.h"
#include "tests/fuzz/fuzz.h"
#include "wire/subscription.h"

#include <event2/event.h>
#include <openssl/crypto.h>
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static struct admin parts;

/* An open Berkeley DB refers to some of its memory by offsets, which the leak check cannot follow.
 */
const char *__lsan_default_suppressions(void)
{
    return "leak:libdb";
}

static void run_mqsc(const char *command)
{
    struct writer out = {0};
    FUZZ_REQUIRE(mqsc_execute_text(&(struct execution){.admin = &parts, .out = &out},
                                   span_of_text(command)) == OUTCOME_DONE);
    writer_free(&out);
}

static void shut_down(void)
{
    server_free(parts.server);
    qmgr_settle(parts.qmgr);
    qmgr_free(parts.qmgr);
}

static void prepare(void)
{
    if (parts.qmgr == NULL) {
        struct qmgr_settings settings = qmgr_default_settings();
        char *folder = memory_format("%s/QM", fuzz_folder());
        FUZZ_REQUIRE(qmgr_open("QM", folder, &settings, &parts.qmgr, &(struct fault){0}) == QM_OK);
        free(folder);
        qmgr_activate(parts.qmgr);
        parts.server = server_new(parts.qmgr);
        OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL); /* So that it ends after the pool. */
        atexit(shut_down);
        run_mqsc("ALTER QMGR CONNAUTH(' ')"); /* Hashing passwords would take most of the time. */
    }
    run_mqsc("DEFINE QLOCAL(Q) REPLACE");
    run_mqsc("CLEAR QLOCAL(Q)");
}

/* Until the queue manager has nothing left to do at once. */
static void let_it_work(int socket, struct writer *replies)
{
    for (ssize_t count = 1; count > 0; replies->length += (size_t)QM_MAX(count, 0)) {
        for (int pass = 0; pass < 2; pass++) {
            event_base_loop(loop_events(parts.qmgr->loop), EVLOOP_NONBLOCK);
            loop_settle(parts.qmgr->loop);
            qmgr_await_journal(parts.qmgr);
        }
        count = recv(socket, write_room(replies, 16 * KIB), 16 * KIB, MSG_DONTWAIT);
    }
}

static bool send_request(int socket, uint32_t type, struct span body)
{
    struct rope out = {0};
    struct frame_mark mark = frame_begin(&out, type);
    write_bytes(&out.own, body.bytes, body.length);
    frame_end(&out, mark);
    bool is_sent = send(socket, out.own.bytes, out.own.length, MSG_NOSIGNAL | MSG_DONTWAIT) ==
                   (ssize_t)out.own.length;
    rope_free(&out);
    return is_sent;
}

/* Returns how many report success. */
static size_t check_replies(struct span replies)
{
    size_t successes = 0;
    for (struct reader in = reader_of(replies); in.left > 0;) {
        uint32_t length = read_u32(&in), type = read_u32(&in);
        struct reader reply = reader_of(span_of(read_take(&in, length), length));
        FUZZ_REQUIRE(!in.failed);
        if (type == MQI_HEARTBEAT || type == MQI_FAREWELL)
            continue;
        FUZZ_REQUIRE(type == MQI_REPLY);
        successes += read_signed(&reply) == MQRC_NONE;
        read_span(&reply);
        FUZZ_REQUIRE(!reply.failed);
    }
    return successes;
}

static bool is_logging_in(void)
{
    LIST_EACH (connection, &parts.server->connections, struct connection, node)
        return connection->login != NULL;
    return false;
}

static size_t converse(struct span input)
{
    prepare();
    int ends[2];
    FUZZ_REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0);
    size_t other_clients = parts.qmgr->clients.count;
    connection_accept(parts.server, ends[1]);
    struct writer replies = {0};
    bool is_all_frames = true;
    for (struct reader in = reader_of(input); in.left > 0;) {
        uint8_t type = read_u8(&in);
        struct span body = read_span(&in);
        is_all_frames &= type != MQI_SLATE;
        if (in.failed || !send_request(ends[0], type, body))
            break;
        do
            let_it_work(ends[0], &replies);
        while (is_logging_in());
    }
    close(ends[0]);
    while (parts.server->connections.count > 0)
        loop_turn(parts.qmgr->loop);
    FUZZ_REQUIRE(parts.qmgr->clients.count == other_clients && parts.server->reserved_bytes == 0);
    size_t successes = is_all_frames ? check_replies(writer_span(&replies)) : 0;
    writer_free(&replies);
    return successes;
}

void fuzz_try(struct span input)
{
    converse(input);
}

/* Empties the body for the next. */
static void add(struct writer *seed, enum mqi_frame type, struct writer *body)
{
    write_u8(seed, (uint8_t)type);
    write_span(seed, writer_span(body));
    writer_free(body);
}

static void add_opening(struct writer *seed, const char *selector)
{
    struct writer body = {0};
    write_bytes(&body, MQI_MAGIC, MQI_MAGIC_BYTES);
    write_u16(&body, MQI_VERSION);
    layout_encode(&mqi_connect_layout, &(struct mqi_connect){.qmgr = "QM"}, &body);
    add(seed, MQI_CONNECT, &body);
    struct mqi_open open = {.object_type = MQOT_Q,
                            .options = MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE,
                            .names.queue = "Q"};
    mqi_encode_open(&open, &body);
    write_text(&body, selector);
    add(seed, MQI_OPEN, &body);
}

static void add_put(struct writer *seed)
{
    struct writer body = {0};
    MQMD descriptor = descriptor_initial();
    layout_encode(&mqi_put_layout, &(struct mqi_put){.handle = 1}, &body);
    descriptor_encode(&descriptor, &body);
    write_span(&body, span_of(NULL, 0));
    write_bytes(&body, "text", 4);
    add(seed, MQI_PUT, &body);
}

static void add_get(struct writer *seed, MQLONG options)
{
    struct writer body = {0};
    struct mqi_get get = {
        .handle = 1, .options = options, .buffer_bytes = 999, .descriptor_version = 2};
    write_number(&body, 1);
    layout_encode(&mqi_get_layout, &get, &body);
    add(seed, MQI_GET, &body);
}

static void offer_publishing(void)
{
    struct writer seed = {0}, body = {0};
    struct mqi_subscription terms = {.options = MQSO_CREATE,
                                     .queue = 1,
                                     .expiry = MQEI_UNLIMITED,
                                     .level = 1,
                                     .texts = {span_of_text("a/#"), span_of_text("name"),
                                               span_of_text("data"), span_of_text("a IS NULL")}};
    MQMD descriptor = descriptor_initial();
    add_opening(&seed, "");
    mqi_encode_subscription(&terms, &body);
    add(&seed, MQI_SUBSCRIBE, &body);
    mqi_encode_open(&(struct mqi_open){.object_type = MQOT_TOPIC, .topic = span_of_text("a/b")},
                    &body);
    layout_encode(&mqi_put_layout, &(struct mqi_put){.options = MQPMO_RETAIN}, &body);
    descriptor_encode(&descriptor, &body);
    write_span(&body, span_of(NULL, 0));
    add(&seed, MQI_PUT1, &body);
    write_signed(&body, 2);
    write_signed(&body, MQSRO_NONE);
    add(&seed, MQI_RETAINED, &body);
    add_get(&seed, MQGMO_NO_WAIT);
    FUZZ_REQUIRE(converse(writer_span(&seed)) == 6);
    fuzz_offer_written(&seed);
}

void fuzz_seed(void)
{
    struct writer seed = {0}, body = {0};
    add_opening(&seed, "a IS NULL");
    add_put(&seed);
    add_get(&seed, MQGMO_BROWSE_FIRST);
    add_get(&seed, MQGMO_SYNCPOINT);
    add(&seed, MQI_BACK_OUT, &body);
    add_get(&seed, MQGMO_SYNCPOINT | MQGMO_LOGICAL_ORDER);
    add(&seed, MQI_COMMIT, &body);
    write_signed(&body, 1);
    write_number(&body, 1);
    write_signed(&body, MQIA_CURRENT_Q_DEPTH);
    add(&seed, MQI_INQUIRE, &body);
    add(&seed, MQI_DISCONNECT, &body);
    FUZZ_REQUIRE(converse(writer_span(&seed)) == 10);
    fuzz_offer_written(&seed);
    offer_publishing();
}
