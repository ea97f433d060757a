/* backlog - one step in the life of a deep queue, through the public MQI. Message N has N in its
 * CorrelId and at both ends of its body, and each step checks what it gets.
 * usage: backlog STEP QMGR QUEUE COUNT
 *   fill   puts COUNT persistent messages; prints the rate a second
 *   first  gets the first, and backs out; prints nothing
 *   pick   gets 1,000 at random by CorrelId, backing out each; prints the median and p99 in ms
 *   drain  gets all, in order; prints the rate a second */
#define _GNU_SOURCE
#include "program.h"

#include <cmqc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BODY_WORDS = 1024 / sizeof(uint64_t), UNIT_MESSAGES = 256, PICKS = 1000 };

static MQHCONN connection;
static MQHOBJ queue;
static MQLONG completion, reason;

static void commit_if_due(uint64_t number, uint64_t count)
{
    if (number % UNIT_MESSAGES != 0 && number != count)
        return;
    MQCMIT(connection, &completion, &reason);
    check("MQCMIT", reason);
}

static void back_out(void)
{
    MQBACK(connection, &completion, &reason);
    check("MQBACK", reason);
}

static void fill(uint64_t count)
{
    double start = now();
    for (uint64_t number = 1; number <= count; number++) {
        MQMD descriptor = {MQMD_DEFAULT};
        MQPMO options = {MQPMO_DEFAULT};
        uint64_t body[BODY_WORDS] = {number, [BODY_WORDS - 1] = number};
        descriptor.Persistence = MQPER_PERSISTENT;
        memcpy(descriptor.CorrelId, &number, sizeof number);
        options.Options = MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE;
        MQPUT(connection, queue, &descriptor, &options, sizeof body, body, &completion, &reason);
        check("MQPUT", reason);
        commit_if_due(number, count);
    }
    printf("%.0f\n", (double)count / (now() - start));
}

/* Gets the message with that number, or the next if it is 0. Gives its number; 0 for none. */
static uint64_t get(uint64_t wanted)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    MQLONG length;
    uint64_t body[BODY_WORDS];
    memcpy(descriptor.CorrelId, &wanted, sizeof wanted);
    options.Options = MQGMO_SYNCPOINT;
    MQGET(connection, queue, &descriptor, &options, sizeof body, body, &length, &completion,
          &reason);
    if (reason == MQRC_NO_MSG_AVAILABLE)
        return 0;
    check("MQGET", reason);
    check("the check of a body", length != sizeof body || body[0] != body[BODY_WORDS - 1] ||
                                     memcmp(descriptor.CorrelId, body, sizeof *body) != 0);
    return body[0];
}

static void first(uint64_t count)
{
    (void)count;
    check("the order of messages", get(0) != 1);
    back_out();
}

static int compare_times(const void *one, const void *other)
{
    double difference = *(const double *)one - *(const double *)other;
    return (difference > 0) - (difference < 0);
}

static void pick(uint64_t count)
{
    double times_ms[PICKS];
    uint64_t state = 1;
    for (size_t i = 0; i < PICKS; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        uint64_t number = (state >> 24) % count + 1;
        double start = now();
        check("a get by CorrelId", get(number) != number);
        times_ms[i] = (now() - start) * 1000;
        back_out();
    }
    qsort(times_ms, PICKS, sizeof *times_ms, compare_times);
    printf("%.2f %.2f\n", times_ms[PICKS / 2], times_ms[PICKS * 99 / 100]);
}

static void drain(uint64_t count)
{
    double start = now();
    for (uint64_t number = 1; number <= count; number++) {
        check("the order of messages", get(0) != number);
        commit_if_due(number, count);
    }
    double elapsed = now() - start;
    check("the count of messages", get(0) != 0);
    printf("%.0f\n", (double)count / elapsed);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(uint64_t count);
        MQLONG options;
    } steps[] = {{"fill", fill, MQOO_OUTPUT},
                 {"first", first, MQOO_INPUT_SHARED},
                 {"pick", pick, MQOO_INPUT_SHARED},
                 {"drain", drain, MQOO_INPUT_SHARED | MQOO_READ_AHEAD}};
    uint64_t count = argc == 5 ? strtoull(argv[4], NULL, 10) : 0;
    for (size_t i = 0; count > 0 && i < sizeof steps / sizeof *steps; i++) {
        if (strcmp(argv[1], steps[i].name) != 0)
            continue;
        connection = connect_to(argv[2], MQCNO_NONE);
        check("MQOPEN", open_queue(connection, argv[3], steps[i].options, &queue));
        steps[i].run(count);
        MQDISC(&connection, &completion, &reason);
        check("MQDISC", reason);
        return 0;
    }
    fprintf(stderr, "usage: backlog fill|first|pick|drain QMGR QUEUE COUNT\n");
    return 2;
}
