/* limits - what the machine does with no broker in the way. It prints a rate a second.
 * usage: limits SECONDS sync FILE, or limits SECONDS unix|tcp|tcp-bytes */
#define _GNU_SOURCE
#include "program.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 1024, BULK_BYTES = 256 * 1024, BLOCK_BYTES = 4096, FILE_BLOCKS = 4096 };

static void require(const char *action, bool is_well)
{
    if (is_well)
        return;
    perror(action);
    exit(1);
}

/* Durable writes of one block to a file that has been written before. */
static double sync_rate(const char *path, double seconds)
{
    static _Alignas(BLOCK_BYTES) char block[BLOCK_BYTES];
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    for (off_t i = 0; i < FILE_BLOCKS; i++)
        require(path, pwrite(file, block, sizeof block, i * BLOCK_BYTES) == sizeof block);
    require(path, fsync(file) == 0);
    close(file);
    file = open(path, O_WRONLY | O_DSYNC | O_DIRECT);
    if (file < 0)
        file = open(path, O_WRONLY | O_DSYNC);
    double start = now();
    off_t count = 0;
    for (; now() < start + seconds; count++)
        require(path, pwrite(file, block, sizeof block, count % FILE_BLOCKS * BLOCK_BYTES) ==
                          sizeof block);
    close(file);
    return (double)count / (now() - start);
}

static void connect_by_tcp(int ends[2])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    require("connecting", bind(listener, name, length) == 0 && listen(listener, 1) == 0 &&
                              getsockname(listener, name, &length) == 0 &&
                              connect(ends[0], name, length) == 0);
    ends[1] = accept(listener, NULL, NULL);
    close(listener);
    for (int i = 0; i < 2; i++)
        setsockopt(ends[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static bool receive(int end, char *buffer, ssize_t bytes)
{
    return recv(end, buffer, (size_t)bytes, MSG_WAITALL) == bytes;
}

static void *echo(void *end)
{
    char message[MESSAGE_BYTES];
    while (receive(*(int *)end, message, sizeof message))
        require("answering", write(*(int *)end, message, sizeof message) == sizeof message);
    return NULL;
}

static void *swallow(void *end)
{
    static char bulk[BULK_BYTES];
    while (receive(*(int *)end, bulk, sizeof bulk))
        continue;
    return NULL;
}

/* Round trips of one message or, in bulk, bytes one way. */
static double socket_rate(bool is_tcp, bool is_bulk, double seconds)
{
    static char buffer[BULK_BYTES];
    ssize_t bytes = is_bulk ? BULK_BYTES : MESSAGE_BYTES, count = 0;
    int ends[2];
    if (is_tcp)
        connect_by_tcp(ends);
    else
        require("connecting", socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    pthread_t other;
    require("starting", pthread_create(&other, NULL, is_bulk ? swallow : echo, &ends[1]) == 0);
    double start = now();
    for (; now() < start + seconds; count += is_bulk ? bytes : 1)
        require("sending", write(ends[0], buffer, (size_t)bytes) == bytes &&
                               (is_bulk || receive(ends[0], buffer, bytes)));
    close(ends[0]);
    pthread_join(other, NULL);
    return (double)count / (now() - start);
}

int main(int argc, char **argv)
{
    const char *kind = argc > 2 ? argv[2] : "";
    bool is_bulk = strcmp(kind, "tcp-bytes") == 0, is_tcp = is_bulk || strcmp(kind, "tcp") == 0;
    if (argc == 4 && strcmp(kind, "sync") == 0) {
        printf("%.0f\n", sync_rate(argv[3], strtod(argv[1], NULL)));
    } else if (argc == 3 && (is_tcp || strcmp(kind, "unix") == 0)) {
        printf("%.0f\n", socket_rate(is_tcp, is_bulk, strtod(argv[1], NULL)));
    } else {
        fputs("usage: limits SECONDS sync FILE, or limits SECONDS unix|tcp|tcp-bytes\n", stderr);
        return 2;
    }
    return 0;
}
