#include "tests/support/proxy.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "tests/support/shell.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { WAYS = 2, PATIENCE_SECONDS = 8 };

struct proxy {
    int port, target_port, listening;
    pthread_t thread;

    pthread_mutex_t lock; /* Guards all below. */
    int caller;           /* -1 between connections. */
    bool is_broken, swallows[WAYS];
    size_t ration_bytes, carried_bytes, swallowed_bytes[WAYS], connections;
    struct writer recorded[WAYS];
};

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
}

int loopback_listen(int port)
{
    struct sockaddr_in address = loopback(port);
    int made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_ge(made, 0);
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    ck_assert_int_eq(bind(made, (struct sockaddr *)&address, sizeof address), 0);
    ck_assert_int_eq(listen(made, SOMAXCONN), 0);
    return made;
}

void socket_limit_patience(int socket)
{
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

int loopback_connect(int port)
{
    struct sockaddr_in address = loopback(port);
    int made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (made < 0)
        return -1;
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    socket_limit_patience(made);
    if (connect(made, (struct sockaddr *)&address, sizeof address) == 0)
        return made;
    close(made);
    return -1;
}

bool socket_is_closed_by_peer(int socket)
{
    char bytes[4096];
    ssize_t count;
    do
        count = recv(socket, bytes, sizeof bytes, 0);
    while (count > 0);
    return count == 0 || errno == ECONNRESET;
}

/* Returns false once the connection is over. */
static bool relay(struct proxy *proxy, enum proxy_way way, int from, int to)
{
    char bytes[65536];
    ssize_t received = recv(from, bytes, sizeof bytes, 0);
    if (received <= 0)
        return false;
    size_t count = (size_t)received;
    pthread_mutex_lock(&proxy->lock);
    bool is_last = way == PROXY_OUTWARD && proxy->ration_bytes > 0 &&
                   proxy->carried_bytes + count >= proxy->ration_bytes;
    if (is_last)
        count = proxy->ration_bytes - QM_MIN(proxy->carried_bytes, proxy->ration_bytes);
    if (proxy->swallows[way]) {
        proxy->swallowed_bytes[way] += count;
        count = 0;
    }
    proxy->carried_bytes += way == PROXY_OUTWARD ? count : 0;
    write_bytes(&proxy->recorded[way], bytes, count);
    pthread_mutex_unlock(&proxy->lock);
    return send(to, bytes, count, MSG_NOSIGNAL) == (ssize_t)count && !is_last;
}

static void carry(struct proxy *proxy, int caller)
{
    int target = loopback_connect(proxy->target_port);
    if (target < 0)
        return;
    struct pollfd ends[WAYS] = {{caller, POLLIN, 0}, {target, POLLIN, 0}};
    for (bool goes_on = true; goes_on && poll(ends, WAYS, -1) > 0;)
        for (enum proxy_way way = PROXY_OUTWARD; goes_on && way <= PROXY_HOMEWARD; way++)
            goes_on = ends[way].revents == 0 || relay(proxy, way, ends[way].fd, ends[!way].fd);
    close(target);
}

static void *serve(void *argument)
{
    struct proxy *proxy = argument;
    for (int caller; (caller = accept4(proxy->listening, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        pthread_mutex_lock(&proxy->lock);
        bool is_broken = proxy->is_broken;
        proxy->caller = caller;
        proxy->connections++;
        proxy->carried_bytes = 0;
        proxy->swallows[PROXY_OUTWARD] = proxy->swallows[PROXY_HOMEWARD] = false;
        pthread_mutex_unlock(&proxy->lock);
        if (!is_broken)
            carry(proxy, caller);
        pthread_mutex_lock(&proxy->lock);
        proxy->caller = -1;
        close(caller);
        pthread_mutex_unlock(&proxy->lock);
    }
    return NULL;
}

struct proxy *proxy_start(int target_port)
{
    struct proxy *proxy = NEW(struct proxy);
    *proxy = (struct proxy){.port = free_port(), .target_port = target_port, .caller = -1};
    proxy->listening = loopback_listen(proxy->port);
    pthread_mutex_init(&proxy->lock, NULL);
    ck_assert_int_eq(pthread_create(&proxy->thread, NULL, serve, proxy), 0);
    return proxy;
}

void proxy_stop(struct proxy *proxy)
{
    proxy_break(proxy);
    shutdown(proxy->listening, SHUT_RDWR);
    pthread_join(proxy->thread, NULL);
    close(proxy->listening);
    for (size_t way = 0; way < WAYS; way++)
        writer_free(&proxy->recorded[way]);
    free(proxy);
}

int proxy_port(const struct proxy *proxy)
{
    return proxy->port;
}

static void set_flag(struct proxy *proxy, bool *flag, bool value)
{
    pthread_mutex_lock(&proxy->lock);
    *flag = value;
    pthread_mutex_unlock(&proxy->lock);
}

static size_t get_count(struct proxy *proxy, const size_t *count)
{
    pthread_mutex_lock(&proxy->lock);
    size_t value = *count;
    pthread_mutex_unlock(&proxy->lock);
    return value;
}

void proxy_swallow(struct proxy *proxy, enum proxy_way way)
{
    set_flag(proxy, &proxy->swallows[way], true);
}

size_t proxy_swallowed_bytes(struct proxy *proxy, enum proxy_way way)
{
    return get_count(proxy, &proxy->swallowed_bytes[way]);
}

void proxy_break(struct proxy *proxy)
{
    pthread_mutex_lock(&proxy->lock);
    proxy->is_broken = true;
    if (proxy->caller >= 0)
        shutdown(proxy->caller, SHUT_RDWR);
    pthread_mutex_unlock(&proxy->lock);
}

void proxy_mend(struct proxy *proxy)
{
    set_flag(proxy, &proxy->is_broken, false);
}

void proxy_ration(struct proxy *proxy, size_t bytes)
{
    pthread_mutex_lock(&proxy->lock);
    proxy->ration_bytes = bytes;
    pthread_mutex_unlock(&proxy->lock);
}

size_t proxy_connection_count(struct proxy *proxy)
{
    return get_count(proxy, &proxy->connections);
}

size_t proxy_recorded_bytes(struct proxy *proxy, enum proxy_way way)
{
    return get_count(proxy, &proxy->recorded[way].length);
}

bool proxy_has_recorded(struct proxy *proxy, const char *text)
{
    bool is_found = false;
    pthread_mutex_lock(&proxy->lock);
    for (const struct writer *bytes = proxy->recorded; bytes < proxy->recorded + WAYS; bytes++)
        is_found |=
            bytes->length > 0 && memmem(bytes->bytes, bytes->length, text, strlen(text)) != NULL;
    pthread_mutex_unlock(&proxy->lock);
    return is_found;
}

void send_all(int socket, struct span bytes)
{
    ck_assert_int_eq(send(socket, bytes.bytes, bytes.length, MSG_NOSIGNAL), bytes.length);
}
