/* idle - holds connections, each with a queue open. It prints a line once it has them, and waits
 * for the end of its input. Then it checks that each still answers.
 * usage: idle QMGR QUEUE COUNT */
#define _GNU_SOURCE
#include "program.h"

#include <cmqc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct endpoint {
    MQHCONN connection;
    MQHOBJ queue;
};

static struct endpoint open_endpoint(char *qmgr, const char *name)
{
    struct endpoint endpoint = {.connection = connect_to(qmgr, MQCNO_HANDLE_SHARE_BLOCK)};
    check("MQOPEN",
          open_queue(endpoint.connection, name, MQOO_INPUT_SHARED | MQOO_OUTPUT, &endpoint.queue));
    return endpoint;
}

/* So that whatever a connection keeps after use is counted. */
static void put_and_get(struct endpoint endpoint)
{
    MQMD descriptor = {MQMD_DEFAULT};
    MQPMO put_options = {MQPMO_DEFAULT};
    MQGMO get_options = {MQGMO_DEFAULT};
    MQLONG length, completion, reason;
    char body[1024] = "";
    MQPUT(endpoint.connection, endpoint.queue, &descriptor, &put_options, sizeof body, body,
          &completion, &reason);
    check("MQPUT", reason);
    MQGET(endpoint.connection, endpoint.queue, &descriptor, &get_options, sizeof body, body,
          &length, &completion, &reason);
    check("MQGET", reason);
}

int main(int argc, char **argv)
{
    size_t count = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
    if (count == 0) {
        fprintf(stderr, "usage: idle QMGR QUEUE COUNT\n");
        return 2;
    }
    struct endpoint *endpoints = calloc(count, sizeof *endpoints);
    check("allocating", endpoints == NULL);
    for (size_t i = 0; i < count; i++) {
        endpoints[i] = open_endpoint(argv[1], argv[2]);
        put_and_get(endpoints[i]);
    }
    puts("connected");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    for (size_t i = 0; i < count; i++) {
        MQLONG completion, reason;
        put_and_get(endpoints[i]);
        MQDISC(&endpoints[i].connection, &completion, &reason);
        check("MQDISC", reason);
    }
    free(endpoints);
    return 0;
}
