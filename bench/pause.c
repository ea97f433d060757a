/* pause - the longest that a reconnecting program waits for a persistent put and get of queue Q.
 * It prints a line once it is working, and the pause in milliseconds when SIGTERM ends it. It fails
 * if a message is lost or repeated.
 * usage: pause QMGR      with MQSERVER, MQSSLKEYR, FERRY_USER and FERRY_PASSWORD set */
#include "program.h"

#include <cmqc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void put_and_get(MQHCONN connection, MQHOBJ queue, long number)
{
    MQMD descriptor = {MQMD_DEFAULT}, received = {MQMD_DEFAULT};
    MQPMO put_options = {MQPMO_DEFAULT};
    MQGMO get_options = {MQGMO_DEFAULT};
    MQLONG completion, reason, length;
    long got = 0;
    descriptor.Persistence = MQPER_PERSISTENT;
    MQPUT(connection, queue, &descriptor, &put_options, sizeof number, &number, &completion,
          &reason);
    check("MQPUT", reason);
    MQGET(connection, queue, &received, &get_options, sizeof got, &got, &length, &completion,
          &reason);
    check("MQGET", reason);
    if (got != number) {
        fprintf(stderr, "put %ld, and got %ld\n", number, got);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: pause QMGR\n", stderr);
        return 2;
    }
    signal(SIGTERM, note_ending);
    MQHCONN connection = connect_to(argv[1], MQCNO_CLIENT_BINDING | MQCNO_RECONNECT);
    MQHOBJ queue;
    check("MQOPEN", open_queue(connection, "Q", MQOO_OUTPUT | MQOO_INPUT_SHARED, &queue));
    puts("working");
    fflush(stdout);
    double longest = 0;
    for (long number = 1; !is_ending; number++) {
        double start = now();
        put_and_get(connection, queue, number);
        double pause = now() - start;
        longest = pause > longest ? pause : longest;
    }
    MQLONG completion, reason;
    MQDISC(&connection, &completion, &reason);
    printf("%.0f\n", longest * 1000);
    return 0;
}
