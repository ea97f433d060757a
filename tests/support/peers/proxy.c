#include "tests/support/peers/proxy.h"

#include "base/bytes.h"
#include "base/list.h"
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

struct passage {
    struct proxy *proxy;
    struct list_node node;
    int caller;
    bool is_frozen, swallows[WAYS];
    size_t carried_bytes;
};

struct proxy {
    int port, target_port, listening;
    pthread_t thread;
    pthread_mutex_t lock; /* Guards all below, and the passages. */
    pthread_cond_t changed;
    struct list passages;
    bool is_broken;
    uint64_t cuts;
    size_t ration_bytes, swallowed_bytes[WAYS], connections;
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
static bool relay(struct passage *passage, enum proxy_way way, int from, int to)
{
    struct proxy *proxy = passage->proxy;
    char bytes[65536];
    ssize_t received = recv(from, bytes, sizeof bytes, 0);
    size_t count = (size_t)QM_MAX(received, 0);
    pthread_mutex_lock(&proxy->lock);
    while (passage->is_frozen)
        pthread_cond_wait(&proxy->changed, &proxy->lock);
    bool is_last = way == PROXY_OUTWARD && proxy->ration_bytes > 0 &&
                   passage->carried_bytes + count >= proxy->ration_bytes;
    if (is_last)
        count = proxy->ration_bytes - QM_MIN(passage->carried_bytes, proxy->ration_bytes);
    if (count > 0) {
        is_last |= proxy->cuts & 1;
        count = proxy->cuts & 1 ? 0 : count;
        proxy->cuts >>= 1;
    }
    if (passage->swallows[way]) {
        proxy->swallowed_bytes[way] += count;
        count = 0;
    }
    passage->carried_bytes += way == PROXY_OUTWARD ? count : 0;
    write_bytes(&proxy->recorded[way], bytes, count);
    pthread_mutex_unlock(&proxy->lock);
    return received > 0 && send(to, bytes, count, MSG_NOSIGNAL) == (ssize_t)count && !is_last;
}

static void *carry(void *argument)
{
    struct passage *passage = argument;
    struct proxy *proxy = passage->proxy;
    int target = loopback_connect(proxy->target_port);
    struct pollfd ends[WAYS] = {{passage->caller, POLLIN, 0}, {target, POLLIN, 0}};
    for (bool goes_on = target >= 0; goes_on && poll(ends, WAYS, -1) > 0;)
        for (enum proxy_way way = PROXY_OUTWARD; goes_on && way <= PROXY_HOMEWARD; way++)
            goes_on = ends[way].revents == 0 || relay(passage, way, ends[way].fd, ends[!way].fd);
    if (target >= 0)
        close(target);
    pthread_mutex_lock(&proxy->lock);
    list_remove(&passage->node);
    close(passage->caller);
    free(passage);
    pthread_cond_broadcast(&proxy->changed);
    pthread_mutex_unlock(&proxy->lock);
    return NULL;
}

static void admit(struct proxy *proxy, int caller)
{
    struct passage *passage = NEW(struct passage);
    *passage = (struct passage){.proxy = proxy, .caller = caller};
    list_append(&proxy->passages, &passage->node);
    pthread_t thread;
    if (pthread_create(&thread, NULL, carry, passage) != 0)
        abort();
    pthread_detach(thread);
}

static void *serve(void *argument)
{
    struct proxy *proxy = argument;
    for (int caller; (caller = accept4(proxy->listening, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        pthread_mutex_lock(&proxy->lock);
        proxy->connections++;
        if (proxy->is_broken)
            close(caller);
        else
            admit(proxy, caller);
        pthread_mutex_unlock(&proxy->lock);
    }
    return NULL;
}

struct proxy *proxy_start(int target_port)
{
    struct proxy *proxy = NEW(struct proxy);
    *proxy = (struct proxy){.port = free_port(), .target_port = target_port};
    proxy->listening = loopback_listen(proxy->port);
    pthread_mutex_init(&proxy->lock, NULL);
    pthread_cond_init(&proxy->changed, NULL);
    ck_assert_int_eq(pthread_create(&proxy->thread, NULL, serve, proxy), 0);
    return proxy;
}

void proxy_stop(struct proxy *proxy)
{
    proxy_break(proxy);
    proxy_thaw(proxy);
    shutdown(proxy->listening, SHUT_RDWR);
    pthread_join(proxy->thread, NULL);
    close(proxy->listening);
    pthread_mutex_lock(&proxy->lock);
    while (proxy->passages.count > 0)
        pthread_cond_wait(&proxy->changed, &proxy->lock);
    pthread_mutex_unlock(&proxy->lock);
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
    pthread_mutex_lock(&proxy->lock);
    LIST_EACH (passage, &proxy->passages, struct passage, node)
        passage->swallows[way] = true;
    pthread_mutex_unlock(&proxy->lock);
}

static void set_frozen(struct proxy *proxy, bool is_frozen)
{
    pthread_mutex_lock(&proxy->lock);
    LIST_EACH (passage, &proxy->passages, struct passage, node)
        passage->is_frozen = is_frozen;
    pthread_cond_broadcast(&proxy->changed);
    pthread_mutex_unlock(&proxy->lock);
}

void proxy_freeze(struct proxy *proxy)
{
    set_frozen(proxy, true);
}

void proxy_thaw(struct proxy *proxy)
{
    set_frozen(proxy, false);
}

size_t proxy_swallowed_bytes(struct proxy *proxy, enum proxy_way way)
{
    return get_count(proxy, &proxy->swallowed_bytes[way]);
}

void proxy_break(struct proxy *proxy)
{
    pthread_mutex_lock(&proxy->lock);
    proxy->is_broken = true;
    LIST_EACH (passage, &proxy->passages, struct passage, node)
        shutdown(passage->caller, SHUT_RDWR);
    pthread_mutex_unlock(&proxy->lock);
}

void proxy_mend(struct proxy *proxy)
{
    set_flag(proxy, &proxy->is_broken, false);
}

uint64_t proxy_cut_at(struct proxy *proxy, uint64_t pieces)
{
    pthread_mutex_lock(&proxy->lock);
    uint64_t left = proxy->cuts;
    proxy->cuts = pieces;
    pthread_mutex_unlock(&proxy->lock);
    return left;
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

void proxy_forget(struct proxy *proxy)
{
    pthread_mutex_lock(&proxy->lock);
    for (size_t way = 0; way < WAYS; way++)
        proxy->recorded[way].length = 0;
    pthread_mutex_unlock(&proxy->lock);
}

void send_all(int socket, struct span bytes)
{
    ck_assert_int_eq(send(socket, bytes.bytes, bytes.length, MSG_NOSIGNAL), bytes.length);
}
