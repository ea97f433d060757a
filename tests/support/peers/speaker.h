/* speaker - an AMQP client that says and hears one frame at a time, right or wrong.
 * Arguments and headers are written as JSON, with ' for ". What is heard lasts until the test ends.
 */
#ifndef TESTS_SUPPORT_PEERS_SPEAKER_H
#define TESTS_SUPPORT_PEERS_SPEAKER_H

#include "amqp/codec/framing.h"
#include "message/amqp/arguments.h"
#include "tests/support/scenes/hutch.h"

struct speaker {
    int socket;
    uint16_t channel;
    struct writer input;
    size_t start;
    unsigned heartbeats; /* That it has heard. */
};

struct heard {
    struct method method; /* Its id is METHOD_COUNT once the connection has ended. */
    struct heading heading;
    struct span body;
};

/* Sends nothing. */
struct speaker speaker_dial(int port);

/* As far as the start-ok. */
struct speaker speaker_log_in(int port, const char *user, const char *password);

/* From there, as far as an open channel 1. */
void speaker_open(struct speaker *speaker, unsigned heartbeat_seconds);
struct speaker speaker_connect(const struct hutch *hutch);
void speaker_close(struct speaker *speaker);

void speaker_write(struct speaker *speaker, struct span bytes);
void speaker_say(struct speaker *speaker, const struct method *method);
struct heard speaker_hear(struct speaker *speaker);
struct heard speaker_expect(struct speaker *speaker, enum method_id id);

#define T(text) span_of_text(text)
#define SAY(speaker, name, ...) \
    speaker_say(speaker, &(struct method){.id = METHOD_##name, __VA_ARGS__})
#define EXPECT(speaker, name) speaker_expect(speaker, METHOD_##name)
#define CALL(speaker, name, ...) (SAY(speaker, name, __VA_ARGS__), EXPECT(speaker, name##_OK))

/* The channel must be closed with a text that holds that part. It is then opened again. */
void expect_refusal(struct speaker *speaker, unsigned code, const char *part);

struct span table_of(const char *json);
const char *text_of(struct span span);

/* Durable; returns how many messages it has. */
uint64_t declare_queue(struct speaker *speaker, const char *name, const char *arguments);
uint64_t count_messages(struct speaker *speaker, const char *queue);
void bind_queue(struct speaker *speaker, const char *exchange, const char *key, const char *queue);

/* A persistent one, with no other property. */
struct heading heading_to(const char *exchange, const char *key);
void publish_with(struct speaker *speaker, const struct heading *heading, struct span body,
                  bool is_mandatory);
void publish(struct speaker *speaker, const char *exchange, const char *key, const char *body);

/* The body of the next delivery. */
const char *next_delivery(struct speaker *speaker);

/* There must be a message, which then awaits its acknowledgement. */
struct heard get_one(struct speaker *speaker, const char *queue);

/* Takes all there are, and joins them with commas. */
const char *get_all(struct speaker *speaker, const char *queue);

/* Runs each on a fresh channel of one connection, and names the one that fails. */
struct scene {
    const char *name;
    void (*play)(struct speaker *speaker, struct hutch *hutch);
};
#define SCENE(name) \
    static void name(struct speaker *speaker, __attribute__((unused)) struct hutch *hutch)
#define NAMED(scene)  \
    {                 \
#scene, scene \
    }
void play_scenes(struct hutch *hutch, const struct scene *scenes, size_t count);

#endif
