/* beanstalkd, on its default tube. It syncs every command by itself, so only `single` suits it, and
 * the gets are just for counting afterwards. */
#include "base/memory.h"
#include "base/text.h"
#include "bench/generator/peers.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

struct beanstalk_endpoint {
    struct endpoint base;
    int socket;
    FILE *input;
    char line[128];
    struct writer request, deletions;
    unsigned reserved;
    char *body;
};

static struct beanstalk_endpoint *own(struct endpoint *endpoint)
{
    return QM_OWNER(endpoint, struct beanstalk_endpoint, base);
}

static bool open_endpoint(struct endpoint *endpoint)
{
    struct beanstalk_endpoint *beanstalk = own(endpoint);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)peer_port(endpoint)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval patience = {.tv_sec = LOAD_STALL_SECONDS};
    beanstalk->body = memory_zeroed(endpoint->terms.message_bytes + 2);
    beanstalk->socket = socket(AF_INET, SOCK_STREAM, 0);
    beanstalk->input = fdopen(beanstalk->socket, "r");
    setsockopt(beanstalk->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(beanstalk->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    return (beanstalk->input != NULL &&
            connect(beanstalk->socket, (struct sockaddr *)&address, sizeof address) == 0) ||
           endpoint_fail(endpoint, "cannot connect to beanstalkd: %s", strerror(errno));
}

static bool send_all(struct endpoint *endpoint, struct writer *commands)
{
    size_t length = commands->length;
    commands->length = 0;
    return send(own(endpoint)->socket, commands->bytes, length, MSG_NOSIGNAL) == (ssize_t)length ||
           endpoint_fail(endpoint, "cannot write to beanstalkd: %s", strerror(errno));
}

static bool expect(struct endpoint *endpoint, const char *word)
{
    struct beanstalk_endpoint *beanstalk = own(endpoint);
    if (fgets(beanstalk->line, sizeof beanstalk->line, beanstalk->input) == NULL)
        return endpoint_fail(endpoint, "beanstalkd did not answer");
    return text_starts_with(beanstalk->line, word) ||
           endpoint_fail(endpoint, "beanstalkd answered %s", beanstalk->line);
}

static bool put(struct endpoint *endpoint, struct span body)
{
    struct writer *request = &own(endpoint)->request;
    write_format(request, "put 0 0 %d %zu\r\n", LOAD_STALL_SECONDS, body.length);
    write_bytes(request, body.bytes, body.length);
    write_bytes(request, "\r\n", 2);
    return send_all(endpoint, request) && expect(endpoint, "INSERTED");
}

static bool flush(struct endpoint *endpoint)
{
    (void)endpoint; /* Each put has waited for its answer. */
    return true;
}

static bool get(struct endpoint *endpoint, struct span *body)
{
    struct beanstalk_endpoint *beanstalk = own(endpoint);
    beanstalk->line[0] = '\0';
    write_format(&beanstalk->request, "reserve-with-timeout 0\r\n");
    if (!send_all(endpoint, &beanstalk->request) || !expect(endpoint, "RESERVED "))
        return text_starts_with(beanstalk->line, "TIMED_OUT");
    char *rest = NULL;
    unsigned long id = strtoul(beanstalk->line + strlen("RESERVED "), &rest, 10);
    size_t length = strtoul(rest, NULL, 10);
    if (length != endpoint->terms.message_bytes ||
        fread(beanstalk->body, length + 2, 1, beanstalk->input) != 1)
        return endpoint_fail(endpoint, "job %lu has the wrong length", id);
    write_format(&beanstalk->deletions, "delete %lu\r\n", id);
    beanstalk->reserved++;
    *body = span_of(beanstalk->body, length);
    return true;
}

static bool commit(struct endpoint *endpoint)
{
    struct beanstalk_endpoint *beanstalk = own(endpoint);
    bool is_well = send_all(endpoint, &beanstalk->deletions);
    for (; is_well && beanstalk->reserved > 0; beanstalk->reserved--)
        is_well = expect(endpoint, "DELETED");
    return is_well;
}

static void close_endpoint(struct endpoint *endpoint)
{
    struct beanstalk_endpoint *beanstalk = own(endpoint);
    if (beanstalk->input != NULL)
        fclose(beanstalk->input);
    writer_free(&beanstalk->request);
    writer_free(&beanstalk->deletions);
    free(beanstalk->body);
}

const struct driver beanstalk_driver = {
    .name = "beanstalk",
    .only_workload = "single",
    .endpoint_bytes = sizeof(struct beanstalk_endpoint),
    .open = open_endpoint,
    .put = put,
    .flush = flush,
    .get = get,
    .commit = commit,
    .close = close_endpoint,
};
