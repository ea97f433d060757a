#include "tests/support/peers/speaker.h"

#include "base/memory.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

static const char *scene_name = "the test";

/* Reachable, so that it is no leak. */
static struct span keep(struct span bytes)
{
    static ARRAY(void *) kept;
    return span_of(*ARRAY_ADD(&kept) = memory_copy(bytes.bytes, bytes.length), bytes.length);
}

const char *text_of(struct span span)
{
    return (const char *)keep(span).bytes;
}

static void write_object(json_t *object, struct writer *out);

static void write_value(json_t *value, struct writer *out)
{
    if (json_is_string(value)) {
        datum_write(out, (struct datum){'S', T(json_string_value(value))});
    } else if (json_is_integer(value) || json_is_boolean(value)) {
        write_u8(out, json_is_integer(value) ? 'I' : 't');
        write_big_endian(out, (uint64_t)json_integer_value(value) + json_is_true(value),
                         json_is_integer(value) ? 4 : 1);
    } else if (json_is_null(value)) {
        write_u8(out, 'V');
    } else {
        write_u8(out, json_is_array(value) ? 'A' : 'F');
        size_t start = write_count_later(out);
        for (size_t i = 0; i < json_array_size(value); i++)
            write_value(json_array_get(value, i), out);
        write_object(value, out);
        write_count_now(out, start);
    }
}

static void write_object(json_t *object, struct writer *out)
{
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value)
    {
        write_counted(out, T(name), 1);
        write_value(value, out);
    }
}

struct span table_of(const char *json)
{
    char *text = (char *)text_of(T(json));
    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    json_t *object = arguments_parse(text);
    ck_assert_msg(object != NULL, "%s is no JSON object", text);
    struct writer out = {0};
    write_object(object, &out);
    struct span table = keep(writer_span(&out));
    writer_free(&out);
    json_decref(object);
    return table;
}

struct speaker speaker_dial(int port)
{
    struct speaker speaker = {.socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    setsockopt(speaker.socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 30},
               sizeof(struct timeval));
    setsockopt(speaker.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    ck_assert_int_eq(connect(speaker.socket, (struct sockaddr *)&address, sizeof address), 0);
    return speaker;
}

void speaker_close(struct speaker *speaker)
{
    close(speaker->socket);
    writer_free(&speaker->input);
}

/* If the server has gone, the next that is heard says so. */
void speaker_write(struct speaker *speaker, struct span bytes)
{
    send(speaker->socket, bytes.bytes, bytes.length, MSG_NOSIGNAL);
}

void speaker_say(struct speaker *speaker, const struct method *method)
{
    struct rope out = {0};
    framing_write_method(&out, method->id < METHOD_CHANNEL_OPEN ? 0 : speaker->channel, method);
    speaker_write(speaker, writer_span(&out.own));
    rope_free(&out);
}

static bool read_more(struct speaker *speaker)
{
    enum { READ_BYTES = 65536 };
    struct writer *input = &speaker->input;
    if (speaker->start == input->length)
        speaker->start = input->length = 0;
    ssize_t count = recv(speaker->socket, write_room(input, READ_BYTES), READ_BYTES, 0);
    if (count < 0 && errno == EAGAIN)
        ck_abort_msg("%s: the server says nothing", scene_name);
    input->length += (size_t)QM_MAX(count, 0);
    return count > 0;
}

static bool hear_frame(struct speaker *speaker, struct framing *frame)
{
    for (;;) {
        struct reader in = reader_of(writer_span(&speaker->input));
        read_take(&in, speaker->start);
        qm_status status =
            framing_read(read_rest(&in), AMQP_GREATEST_FRAME_MAX - AMQP_FRAMING_BYTES, frame);
        if (status == QM_NOT_FOUND && read_more(speaker))
            continue;
        if (status != QM_OK)
            return false;
        speaker->start += frame->payload.length + AMQP_FRAMING_BYTES;
        if (frame->type != FRAMING_HEARTBEAT)
            return true;
        speaker->heartbeats++;
    }
}

static bool hear_content(struct speaker *speaker, struct heard *heard)
{
    struct framing frame;
    uint64_t length = 0;
    struct writer body = {0};
    if (!hear_frame(speaker, &frame) ||
        !framing_read_header(keep(frame.payload), &length, &heard->heading))
        return false;
    while (body.length < length && hear_frame(speaker, &frame))
        write_bytes(&body, frame.payload.bytes, frame.payload.length);
    heard->body = keep(writer_span(&body));
    writer_free(&body);
    return heard->body.length == length;
}

struct heard speaker_hear(struct speaker *speaker)
{
    struct heard heard = {0}, end = {.method.id = METHOD_COUNT};
    struct framing frame;
    if (!hear_frame(speaker, &frame))
        return end;
    if (frame.type != FRAMING_METHOD || method_decode(keep(frame.payload), &heard.method) != QM_OK)
        ck_abort_msg("%s: the server sent a frame that is no method", scene_name);
    enum method_id id = heard.method.id;
    bool has_content =
        id == METHOD_BASIC_DELIVER || id == METHOD_BASIC_GET_OK || id == METHOD_BASIC_RETURN;
    return has_content && !hear_content(speaker, &heard) ? end : heard;
}

static const char *name_of(enum method_id id)
{
    return id == METHOD_COUNT ? "the end" : method_name(id);
}

struct heard speaker_expect(struct speaker *speaker, enum method_id id)
{
    struct heard heard = speaker_hear(speaker);
    if (heard.method.id != id)
        ck_abort_msg("%s: expected %s, but heard %s %s%.80s", scene_name, name_of(id),
                     name_of(heard.method.id), text_of(heard.method.text), text_of(heard.body));
    return heard;
}

struct speaker speaker_log_in(int port, const char *user, const char *password)
{
    struct speaker speaker = speaker_dial(port);
    speaker_write(&speaker, span_of(AMQP_PROTOCOL_HEADER, AMQP_PROTOCOL_HEADER_BYTES));
    EXPECT(&speaker, CONNECTION_START);
    SAY(&speaker, CONNECTION_START_OK, .mechanism = T("AMQPLAIN"),
        .secret = table_of(format("{'LOGIN':'%s','PASSWORD':'%s'}", user, password)),
        .table =
            table_of("{'capabilities':{'consumer_cancel_notify':true,'connection.blocked':true,"
                     "'authentication_failure_close':true}}"));
    return speaker;
}

void speaker_open(struct speaker *speaker, unsigned heartbeat_seconds)
{
    EXPECT(speaker, CONNECTION_TUNE);
    SAY(speaker, CONNECTION_TUNE_OK, .heartbeat = heartbeat_seconds);
    CALL(speaker, CONNECTION_OPEN, .virtual_host = T("/"));
    speaker->channel = 1;
    CALL(speaker, CHANNEL_OPEN);
}

struct speaker speaker_connect(const struct hutch *hutch)
{
    struct speaker speaker = speaker_log_in(hutch->port, HUTCH_USER, HUTCH_PASSWORD);
    speaker_open(&speaker, 0);
    return speaker;
}

void expect_refusal(struct speaker *speaker, unsigned code, const char *part)
{
    struct method close = EXPECT(speaker, CHANNEL_CLOSE).method;
    ck_assert_msg(close.reply_code == code && strstr(text_of(close.text), part) != NULL,
                  "%s: expected %u and '%s', but heard %s", scene_name, code, part,
                  text_of(close.text));
    SAY(speaker, CHANNEL_CLOSE_OK);
    CALL(speaker, CHANNEL_OPEN);
}

uint64_t declare_queue(struct speaker *speaker, const char *name, const char *arguments)
{
    return CALL(speaker, QUEUE_DECLARE, .queue = T(name), .durable = true,
                .table = table_of(arguments))
        .method.message_count;
}

uint64_t count_messages(struct speaker *speaker, const char *queue)
{
    return CALL(speaker, QUEUE_DECLARE, .queue = T(queue), .passive = true).method.message_count;
}

void bind_queue(struct speaker *speaker, const char *exchange, const char *key, const char *queue)
{
    CALL(speaker, QUEUE_BIND, .exchange = T(exchange), .routing_key = T(key), .queue = T(queue));
}

struct heading heading_to(const char *exchange, const char *key)
{
    struct heading heading = {.exchange = T(exchange), .routing_key = T(key)};
    heading_set(&heading, BASIC_DELIVERY_MODE, T("\2"));
    return heading;
}

void publish_with(struct speaker *speaker, const struct heading *heading, struct span body,
                  bool is_mandatory)
{
    struct rope out = {0};
    framing_write_method(&out, speaker->channel,
                         &(struct method){METHOD_BASIC_PUBLISH, .exchange = heading->exchange,
                                          .routing_key = heading->routing_key,
                                          .mandatory = is_mandatory});
    framing_write_content(&out, speaker->channel, heading, (struct slice){.span = body},
                          AMQP_GREATEST_FRAME_MAX);
    speaker_write(speaker, writer_span(&out.own));
    rope_free(&out);
}

void publish(struct speaker *speaker, const char *exchange, const char *key, const char *body)
{
    struct heading heading = heading_to(exchange, key);
    publish_with(speaker, &heading, T(body), false);
}

const char *next_delivery(struct speaker *speaker)
{
    return text_of(EXPECT(speaker, BASIC_DELIVER).body);
}

struct heard get_one(struct speaker *speaker, const char *queue)
{
    return CALL(speaker, BASIC_GET, .queue = T(queue));
}

const char *get_all(struct speaker *speaker, const char *queue)
{
    const char *all = "";
    for (uint64_t left = count_messages(speaker, queue); left > 0; left--)
        all = format("%s%s%s", all, all[0] == '\0' ? "" : ",",
                     text_of(CALL(speaker, BASIC_GET, .queue = T(queue), .no_ack = true).body));
    return all;
}

void play_scenes(struct hutch *hutch, const struct scene *scenes, size_t count)
{
    struct speaker speaker = speaker_connect(hutch);
    for (size_t i = 0; i < count; i++) {
        scene_name = scenes[i].name;
        scenes[i].play(&speaker, hutch);
        CALL(&speaker, CHANNEL_CLOSE);
        CALL(&speaker, CHANNEL_OPEN);
    }
    daemon_stop(&hutch->daemon);
    ck_assert_int_eq(EXPECT(&speaker, CONNECTION_CLOSE).method.reply_code, 320);
    speaker_close(&speaker);
}
