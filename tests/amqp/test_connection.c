/* Logging in, heartbeats, the listener's settings, and clients that break the protocol. */
#include "base/clock.h"
#include "tests/support/peers/speaker.h"

#include <sys/socket.h>

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }
#define PUBLISH "\1\0\1\0\0\0\x09\0\x3c\0\x28\0\0\0\0\0\xce"
#define HEADER_OF_ONE_BYTE "\2\0\1\0\0\0\x0e\0\x3c\0\0\0\0\0\0\0\0\0\1\0\0\xce"

static void expect_end(struct speaker *speaker, unsigned code, const char *part)
{
    struct method close = EXPECT(speaker, CONNECTION_CLOSE).method;
    ASSERT_CONTAINS(text_of(close.text), part);
    ck_assert_int_eq(close.reply_code, code);
    SAY(speaker, CONNECTION_CLOSE_OK);
    speaker_expect(speaker, METHOD_COUNT);
    speaker_close(speaker);
}

TEST(a_breach_of_the_protocol_ends_that_connection)
{
    const struct {
        struct span bytes;
        struct method method;
        unsigned code;
        const char *part;
    } cases[] = {
        {BYTES("\x08\0\0\0\0\0\0\0"), .code = 501, .part = "end mark"},
        {BYTES("\1\0\1\x7f\0\0\0"), .code = 501, .part = "longer than 131072"},
        {BYTES("\1\0\1\0\0\0\5\0\x32\0\x0a\0\xce"), .code = 501, .part = "queue.declare"},
        {BYTES("\1\0\1\0\0\0\4\0\x63\0\1\xce"), .code = 503, .part = "no method 99.1"},
        {BYTES("\1\0\2\0\0\0\4\0\x5a\0\x0a\xce"), .code = 504, .part = "channel.open"},
        {BYTES(HEADER_OF_ONE_BYTE), .code = 505, .part = "out of turn"},
        {BYTES(PUBLISH PUBLISH), .code = 505, .part = "expected content"},
        {BYTES(PUBLISH HEADER_OF_ONE_BYTE "\3\0\1\0\0\0\2ab\xce"), .code = 501, .part = "longer"},
        {.method = {METHOD_BASIC_PUBLISH, .immediate = true},
         540,
         "NOT_IMPLEMENTED - immediate=true"},
        {.method = {METHOD_BASIC_CONSUME, .no_local = true}, 540, "no_local=true"},
        {.method = {METHOD_EXCHANGE_DECLARE, .exchange = T("x"), .type = T("x-delayed-message")},
         503,
         "unknown exchange type"},
    };
    struct hutch hutch = hutch_start("", "");
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        struct speaker speaker = speaker_connect(&hutch);
        if (cases[i].bytes.length > 0)
            speaker_write(&speaker, cases[i].bytes);
        else
            speaker_say(&speaker, &cases[i].method);
        expect_end(&speaker, cases[i].code, cases[i].part);
    }
    daemon_stop(&hutch.daemon);
}

TEST(nobody_gets_in_without_a_password)
{
    struct hutch hutch = hutch_start("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) "
                                     "AUTHTYPE(IDPWOS) CHCKCLNT(NONE) FAILDLAY(0)",
                                     "");
    static const char *const strangers[][2] = {
        {"guest", "guest"}, {HUTCH_USER, "wrong"}, {HUTCH_USER, ""}};
    struct speaker speaker;
    for (size_t i = 0; i < QM_COUNT(strangers); i++) {
        speaker = speaker_log_in(hutch.port, strangers[i][0], strangers[i][1]);
        expect_end(&speaker, 403, "Login was refused");
    }
    char answer[16];
    speaker = speaker_dial(hutch.port);
    speaker_write(&speaker, T("GET / HTTP/1.0\r\n\r\n"));
    ck_assert_int_eq(recv(speaker.socket, answer, sizeof answer, MSG_WAITALL),
                     AMQP_PROTOCOL_HEADER_BYTES);
    ck_assert_mem_eq(answer, AMQP_PROTOCOL_HEADER, AMQP_PROTOCOL_HEADER_BYTES);
    speaker_close(&speaker);

    speaker = speaker_dial(hutch.port);
    speaker_write(&speaker, span_of(AMQP_PROTOCOL_HEADER, AMQP_PROTOCOL_HEADER_BYTES));
    EXPECT(&speaker, CONNECTION_START);
    SAY(&speaker, CONNECTION_OPEN, .virtual_host = T("/"));
    expect_end(&speaker, 503, "expected connection.start-ok");

    speaker = speaker_log_in(hutch.port, HUTCH_USER, HUTCH_PASSWORD);
    EXPECT(&speaker, CONNECTION_TUNE);
    SAY(&speaker, CONNECTION_TUNE_OK, .frame_max = AMQP_LEAST_FRAME_MAX);
    SAY(&speaker, CONNECTION_OPEN, .virtual_host = T("other"));
    expect_end(&speaker, 530, "only '/'");

    mqsc(&hutch.daemon, "SET CHLAUTH(AMQP) TYPE(ADDRESSMAP) ADDRESS('127.*') USERSRC(NOACCESS)");
    speaker = speaker_log_in(hutch.port, HUTCH_USER, HUTCH_PASSWORD);
    expect_end(&speaker, 403, "Login was refused");
    daemon_stop(&hutch.daemon);
}

TEST(heartbeats_keep_an_idle_client_and_lose_a_silent_one)
{
    struct hutch hutch = hutch_start("", "");
    struct speaker idle = speaker_log_in(hutch.port, HUTCH_USER, HUTCH_PASSWORD);
    struct speaker silent = speaker_log_in(hutch.port, HUTCH_USER, HUTCH_PASSWORD);
    speaker_open(&idle, 1);
    speaker_open(&silent, 1);
    AWAIT((speaker_write(&idle, span_of("\x08\0\0\0\0\0\0\xce", AMQP_FRAMING_BYTES)),
           strstr(daemon_log(&hutch.daemon), "missed two heartbeats") != NULL));
    speaker_expect(&silent, METHOD_COUNT);
    ck_assert_int_ge(silent.heartbeats, 3);
    for (int thread = 0; thread < 2; thread++) /* A client may close from several at once. */
        CALL(&idle, CONNECTION_CLOSE);
    speaker_close(&idle);
    speaker_close(&silent);
    daemon_stop(&hutch.daemon);
}

TEST(clear_text_is_refused_beyond_loopback)
{
    static const char *const cases[][2] = {{"listen = 0.0.0.0:5672", "allow_clear_text"},
                                           {"listen = :5672", "allow_clear_text"},
                                           {"listen = [::]:5672", "allow_clear_text"},
                                           {"tls_listen = 5671", "an address and a port"},
                                           {"listen = [::1]:5672", NULL},
                                           {"listen = :5672\nallow_clear_text = yes", NULL}};
    for (size_t i = 0; i < QM_COUNT(cases); i++) {
        write_file("qm.ini", format("[amqp]\n%s\n", cases[i][0]));
        struct ran ran = shell("ferry check qm.ini");
        ck_assert_msg((ran.status == 0) == (cases[i][1] == NULL), "%s: %s", cases[i][0], ran.err);
        ASSERT_CONTAINS(ran.err, cases[i][1] == NULL ? "" : cases[i][1]);
    }
}
