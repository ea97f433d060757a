/* members - the programs of tools/benchmarks/cluster. Times are milliseconds by the wall clock.
 * usage: members feed QMGR QUEUE COUNT RATE   puts numbered messages, RATE a second or with 0 at
 *                                             full speed; prints each host, its count, and the
 *                                             time of its last
 *        members consume QMGR QUEUE PAUSE_US  gets messages until SIGTERM, pausing after each
 *        members await QUEUE QMGR...          prints a line once connected, and then the time by
 *                                             which each could open the queue */
#include "program.h"

#include <cmqc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_HOSTS = 16, BATCH = 20, BODY_BYTES = 128 };

static long now_ms(void)
{
    return (long)(seconds_by(CLOCK_REALTIME) * 1000);
}

static void commit(MQHCONN connection)
{
    MQLONG completion, reason;
    MQCMIT(connection, &completion, &reason);
    check("MQCMIT", reason);
}

static void feed(MQHCONN connection, const char *name, long count, long rate)
{
    struct {
        MQCHAR48 name;
        long count, last_ms;
    } hosts[MOST_HOSTS] = {0};
    MQHOBJ queue;
    check("MQOPEN", open_queue(connection, name, MQOO_OUTPUT, &queue));
    for (long number = 1, start_ms = now_ms(); number <= count; number++) {
        MQMD descriptor = {MQMD_DEFAULT};
        MQPMO options = {MQPMO_DEFAULT};
        MQLONG completion, reason;
        char body[BODY_BYTES + 1];
        snprintf(body, sizeof body, "%0*ld", BODY_BYTES, number);
        descriptor.Persistence = MQPER_PERSISTENT;
        options.Options = MQPMO_SYNCPOINT;
        MQPUT(connection, queue, &descriptor, &options, BODY_BYTES, body, &completion, &reason);
        check("MQPUT", reason);
        size_t i = 0;
        while (i + 1 < MOST_HOSTS && hosts[i].count > 0 &&
               memcmp(hosts[i].name, options.ResolvedQMgrName, sizeof(MQCHAR48)) != 0)
            i++;
        memcpy(hosts[i].name, options.ResolvedQMgrName, sizeof(MQCHAR48));
        hosts[i].count++;
        hosts[i].last_ms = now_ms();
        if (number % BATCH == 0 || number == count)
            commit(connection);
        while (rate > 0 && number % BATCH == 0 && now_ms() < start_ms + number * 1000 / rate)
            usleep(1000);
    }
    for (size_t i = 0; i < MOST_HOSTS && hosts[i].count > 0; i++)
        printf("%.48s %ld %ld\n", hosts[i].name, hosts[i].count, hosts[i].last_ms);
}

static void consume(MQHCONN connection, const char *name, long pause_us)
{
    MQHOBJ queue;
    check("MQOPEN", open_queue(connection, name, MQOO_INPUT_SHARED, &queue));
    signal(SIGTERM, note_ending);
    for (long number = 1; !is_ending; number++) {
        MQMD descriptor = {MQMD_DEFAULT};
        MQGMO options = {MQGMO_DEFAULT};
        MQLONG completion, reason, length;
        char body[BODY_BYTES];
        options.Options = MQGMO_SYNCPOINT | MQGMO_WAIT;
        options.WaitInterval = 20;
        MQGET(connection, queue, &descriptor, &options, sizeof body, body, &length, &completion,
              &reason);
        if (reason != MQRC_NO_MSG_AVAILABLE)
            check("MQGET", reason);
        if (number % BATCH == 0 || reason != MQRC_NONE)
            commit(connection);
        if (pause_us > 0)
            usleep((useconds_t)pause_us);
    }
}

static void await_queue(const char *name, char **qmgrs, size_t count)
{
    MQHCONN *connections = calloc(count, sizeof *connections);
    check("calloc", connections == NULL ? MQRC_STORAGE_NOT_AVAILABLE : MQRC_NONE);
    for (size_t i = 0; i < count; i++)
        connections[i] = connect_to(qmgrs[i], MQCNO_HANDLE_SHARE_BLOCK);
    puts("connected");
    fflush(stdout);
    for (size_t i = 0; i < count; i++) {
        MQHOBJ queue;
        MQLONG reason;
        while ((reason = open_queue(connections[i], name, MQOO_INQUIRE, &queue)) ==
                   MQRC_UNKNOWN_OBJECT_NAME ||
               reason == MQRC_CLUSTER_RESOLUTION_ERROR)
            usleep(1000);
        check("MQOPEN", reason);
    }
    printf("%ld\n", now_ms());
    free(connections);
}

int main(int count, char **words)
{
    if (count == 6 && strcmp(words[1], "feed") == 0) {
        feed(connect_to(words[2], MQCNO_NONE), words[3], strtol(words[4], NULL, 10),
             strtol(words[5], NULL, 10));
    } else if (count == 5 && strcmp(words[1], "consume") == 0) {
        consume(connect_to(words[2], MQCNO_NONE), words[3], strtol(words[4], NULL, 10));
    } else if (count > 3 && strcmp(words[1], "await") == 0) {
        await_queue(words[2], words + 3, (size_t)count - 3);
    } else {
        fputs("usage: members feed|consume|await ...\n", stderr);
        return 2;
    }
    return 0;
}
