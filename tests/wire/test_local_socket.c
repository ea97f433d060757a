/* Bad frames on the socket that programs connect to. */
#include "tests/support/mqi.h"
#include "tests/support/peers/proxy.h"
#include "wire/frame.h"
#include "wire/home.h"
#include "wire/mqi.h"

#include <sys/socket.h>
#include <unistd.h>

static int call(void)
{
    int socket = -1;
    struct fault fault = {""};
    ck_assert_msg(home_connect("home/QM", &socket, &fault) == QM_OK, "%s", fault.text);
    socket_limit_patience(socket);
    return socket;
}

static void encode_connect(struct rope *out)
{
    static const struct mqi_connect blank;
    struct frame_mark mark = frame_begin(out, MQI_CONNECT);
    write_bytes(&out->own, MQI_MAGIC, MQI_MAGIC_BYTES);
    write_u16(&out->own, MQI_VERSION);
    layout_encode(&mqi_connect_layout, &blank, &out->own);
    frame_end(out, mark);
}

/* A byte at a time, as the daemon must cope with that too. */
static void log_in(int socket)
{
    struct rope request = {0};
    encode_connect(&request);
    for (size_t i = 0; i < request.own.length; i++)
        send_all(socket, span_of(request.own.bytes + i, 1));
    rope_free(&request);

    uint8_t reply[FRAME_HEADER_BYTES + 1];
    ck_assert_int_eq(recv(socket, reply, sizeof reply, MSG_WAITALL), sizeof reply);
    struct reader in = reader_of(span_of(reply, sizeof reply));
    read_u32(&in);
    ck_assert_uint_eq(read_u32(&in), MQI_REPLY);
    ck_assert(read_signed(&in) == MQRC_NONE && !in.failed);
}

static const struct bad_frame {
    bool is_after_login;
    uint32_t length, type;
    const char *body, *logged;
} bad_frames[] = {
    {false, 16 * KIB + 1, MQI_CONNECT, "", "16385 bytes is past the limit of 16384"},
    {false, UINT32_MAX, MQI_CONNECT, "", "4294967295 bytes is past the limit of 16384"},
    {false, 0, MQI_COMMIT, "", "unexpected type"},
    {false, 0, UINT32_MAX, "", "unexpected type"},
    {false, 0, MQI_CONNECT, "", "malformed"},
    {false, 10, MQI_CONNECT, "FERRYMTA..", "malformed"},
    {true, FRAME_MAX_BYTES + 1, MQI_PUT, "", "past the limit"},
    {true, 0, MQI_CONNECT, "", "unexpected type"},
    {true, 0, MQI_REPLY, "", "unexpected type"},
    {true, 0, MQI_FRAME_LIMIT, "", "unexpected type"},
    {true, 1, MQI_OPEN, "\xff", "malformed"},
    {true, 3, MQI_PUT, "\xff\xff\xff", "malformed"},
    {true, 0, MQI_GET, "", "malformed"},
    {true, 5, MQI_COMMIT, "extra", "malformed"},
};

static void expect_closure(const struct daemon *daemon, const struct bad_frame *frame)
{
    size_t logged_bytes = strlen(daemon_log(daemon));
    int socket = call();
    if (frame->is_after_login)
        log_in(socket);
    struct writer bytes = {0};
    write_u32(&bytes, frame->length);
    write_u32(&bytes, frame->type);
    write_bytes(&bytes, frame->body, strlen(frame->body));
    send_all(socket, writer_span(&bytes));
    writer_free(&bytes);
    ck_assert_msg(socket_is_closed_by_peer(socket), "row %td stayed open", frame - bad_frames);
    close(socket);
    ASSERT_CONTAINS(daemon_log(daemon) + logged_bytes, frame->logged);
}

TEST(a_malformed_or_oversized_frame_closes_only_its_own_connection)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A)\n");
    struct queue_handle queue = mq_open(mq_connect(&daemon), "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "taken", MQPMO_NO_SYNCPOINT);
    ck_assert_str_eq(get_text(queue, MQGMO_SYNCPOINT), "taken");
    put_text(queue, "before", MQPMO_SYNCPOINT);
    int halting = call();
    send_all(halting, span_of("\5\0\0", 3));

    for (size_t i = 0; i < QM_COUNT(bad_frames); i++)
        expect_closure(&daemon, &bad_frames[i]);

    put_text(queue, "after", MQPMO_SYNCPOINT);
    mq_commit(queue.connection);
    ck_assert_str_eq(drain(queue), "before,after");
    mq_disconnect(queue.connection);
    daemon_stop(&daemon);
    close(halting);
}
