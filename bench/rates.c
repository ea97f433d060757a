/* rates - measures one workload through the public MQI, and checks that nothing went missing.
 * It prints a rate a second. With FROM:TO for QMGR, it puts at one and gets at the other.
 * usage: rates single|stream QMGR QUEUE SECONDS, or rates sync FILE SECONDS */
#define _GNU_SOURCE
#include <cmqc.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MESSAGE_BYTES = 1024,
    PUTS_A_COMMIT = 256,
    GETS_A_COMMIT = 64,
    BLOCK_BYTES = 4096,
    FILE_BLOCKS = 4096
};
#define LAST_NUMBER UINT64_MAX

struct endpoint {
    MQHCONN connection;
    MQHOBJ queue;
};

static char *putting_qmgr, *getting_qmgr, *queue_name;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void check(const char *action, long problem)
{
    if (problem == 0)
        return;
    fprintf(stderr, "rates: %s failed (%ld)\n", action, problem);
    exit(1);
}

static struct endpoint open_queue(MQLONG options)
{
    struct endpoint endpoint;
    MQOD object = {MQOD_DEFAULT};
    MQLONG completion, reason;
    MQCONN(options & MQOO_OUTPUT ? putting_qmgr : getting_qmgr, &endpoint.connection, &completion,
           &reason);
    check("MQCONN", reason == MQRC_ALREADY_CONNECTED ? 0 : reason);
    memcpy(object.ObjectName, queue_name, strnlen(queue_name, MQ_Q_NAME_LENGTH));
    MQOPEN(endpoint.connection, &object, options, &endpoint.queue, &completion, &reason);
    check("MQOPEN", reason);
    return endpoint;
}

static void commit(struct endpoint endpoint)
{
    MQLONG completion, reason;
    MQCMIT(endpoint.connection, &completion, &reason);
    check("MQCMIT", reason);
}

static void put(struct endpoint endpoint, uint64_t number, MQLONG put_options)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQPMO options = {MQPMO_DEFAULT};
    MQLONG completion, reason;
    uint64_t body[MESSAGE_BYTES / sizeof number] = {number};
    descriptor.Persistence = MQPER_PERSISTENT;
    options.Options = put_options;
    MQPUT(endpoint.connection, endpoint.queue, &descriptor, &options, sizeof body, body,
          &completion, &reason);
    check("MQPUT", reason);
}

/* Returns how many it put, before the one that marks the end. */
static uint64_t produce(double seconds, MQLONG options)
{
    struct endpoint endpoint = open_queue(MQOO_OUTPUT);
    uint64_t count = 0;
    for (double end = now() + seconds; now() < end;) {
        put(endpoint, count++, options);
        if ((options & MQPMO_SYNCPOINT) && count % PUTS_A_COMMIT == 0)
            commit(endpoint);
    }
    put(endpoint, LAST_NUMBER, options);
    commit(endpoint);
    return count;
}

static void *consume(void *count_out)
{
    struct endpoint endpoint = open_queue(MQOO_INPUT_SHARED | MQOO_READ_AHEAD);
    for (uint64_t count = 0;; count++) {
        MQMD descriptor = {MQMD_DEFAULT};
        MQGMO options = {MQGMO_DEFAULT};
        MQLONG length, completion, reason;
        uint64_t body[MESSAGE_BYTES / sizeof count];
        options.Options = MQGMO_SYNCPOINT | MQGMO_WAIT;
        options.WaitInterval = 30000;
        MQGET(endpoint.connection, endpoint.queue, &descriptor, &options, sizeof body, body,
              &length, &completion, &reason);
        check("MQGET", reason);
        if (body[0] == LAST_NUMBER || (count + 1) % GETS_A_COMMIT == 0)
            commit(endpoint);
        if (body[0] == LAST_NUMBER) {
            *(uint64_t *)count_out = count;
            return NULL;
        }
        check("the order of messages", body[0] != count);
    }
}

static double single(double seconds)
{
    uint64_t consumed = 0;
    double start = now();
    uint64_t produced = produce(seconds, MQPMO_NO_SYNCPOINT);
    double elapsed = now() - start;
    consume(&consumed);
    check("the count of messages", consumed != produced);
    return (double)produced / elapsed;
}

/* Timed until the consumer has committed the last message. */
static double stream(double seconds)
{
    uint64_t consumed = 0;
    pthread_t consumer;
    double start = now();
    check("starting the consumer", pthread_create(&consumer, NULL, consume, &consumed));
    uint64_t produced = produce(seconds, MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE);
    pthread_join(consumer, NULL);
    check("the count of messages", consumed != produced);
    return (double)consumed / (now() - start);
}

/* The disk's own limit: durable writes of one block to a file that has been written before. */
static double sync_rate(const char *path, double seconds)
{
    static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    for (off_t i = 0; i < FILE_BLOCKS; i++)
        check("writing", pwrite(file, block, sizeof block, i * BLOCK_BYTES) != sizeof block);
    check("syncing", fsync(file));
    close(file);
    file = open(path, O_WRONLY | O_DSYNC | O_DIRECT);
    if (file < 0)
        file = open(path, O_WRONLY | O_DSYNC);
    double start = now();
    off_t count = 0;
    for (; now() < start + seconds; count++)
        check("writing",
              pwrite(file, block, sizeof block, count % FILE_BLOCKS * BLOCK_BYTES) != sizeof block);
    close(file);
    return (double)count / (now() - start);
}

int main(int argc, char **argv)
{
    double seconds = strtod(argv[argc - 1], NULL);
    if (argc == 4 && strcmp(argv[1], "sync") == 0) {
        printf("%.0f\n", sync_rate(argv[2], seconds));
    } else if (argc == 5 && (strcmp(argv[1], "single") == 0 || strcmp(argv[1], "stream") == 0)) {
        getting_qmgr = argv[2];
        putting_qmgr = strsep(&getting_qmgr, ":");
        if (getting_qmgr == NULL)
            getting_qmgr = putting_qmgr;
        queue_name = argv[3];
        printf("%.0f\n", strcmp(argv[1], "single") == 0 ? single(seconds) : stream(seconds));
    } else {
        fprintf(stderr,
                "usage: rates single|stream QMGR QUEUE SECONDS, or rates sync FILE SECONDS\n");
        return 2;
    }
    return 0;
}
