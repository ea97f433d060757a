#include "wire/acceptor.h"

#include "base/log.h"
#include "base/memory.h"

#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ACCEPTS_A_TURN = 64, REST_MS = 500, MAX_STRANGERS = 2000 };

/* Descriptors: for the journal and the store, and for telling callers that there is no room. */
enum { KEPT_FOR_FILES = 32, KEPT_FOR_REFUSALS = 16 };

struct acceptor {
    struct loop *loop;
    int socket;
    char *name;
    void (*accepted)(void *context, int socket);
    void *context;
    struct event *event; /* NULL while the port is awaited. */
    struct port port;
    struct timer rest;
};

static rlim_t file_limit(void)
{
    struct rlimit files = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur;
}

/* A new descriptor is the lowest that is free, so a high one means that few are left. */
static bool is_among_last(int socket, rlim_t count)
{
    return (rlim_t)socket + count >= file_limit();
}

bool acceptor_is_short_of_files(int socket)
{
    return is_among_last(socket, KEPT_FOR_FILES + KEPT_FOR_REFUSALS);
}

static void resume(struct timer *timer)
{
    event_add(QM_OWNER(timer, struct acceptor, rest)->event, NULL);
}

static void on_ready(evutil_socket_t listening, short what, void *argument)
{
    (void)what;
    struct acceptor *acceptor = argument;
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        int socket = accept4(listening, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0 && is_among_last(socket, KEPT_FOR_FILES)) {
            log_warning(acceptor->name, "dropped a connection: the limit of open files is near");
            close(socket);
            continue;
        }
        if (socket >= 0) {
            acceptor->accepted(acceptor->context, socket);
            continue;
        }
        /* The connection stays pending, so trying again at once would spin. */
        if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
            log_warning(acceptor->name, "cannot accept a connection: %s", strerror(errno));
            event_del(acceptor->event);
            timer_set(&acceptor->rest, acceptor->loop, REST_MS, resume);
        }
        return;
    }
}

static void watch(struct acceptor *acceptor, int socket)
{
    acceptor->socket = socket;
    acceptor->event =
        event_new(loop_events(acceptor->loop), socket, EV_READ | EV_PERSIST, on_ready, acceptor);
    if (acceptor->event == NULL || event_add(acceptor->event, NULL) != 0)
        qm_fatal("cannot watch the socket of %s", acceptor->name);
}

struct acceptor *acceptor_new(struct loop *loop, int socket, const char *name,
                              void (*accepted)(void *context, int socket), void *context)
{
    struct acceptor *acceptor = NEW(struct acceptor);
    *acceptor = (struct acceptor){
        .loop = loop, .name = memory_text(name), .accepted = accepted, .context = context};
    if (socket >= 0)
        watch(acceptor, socket);
    return acceptor;
}

static void try_port_again(struct timer *timer)
{
    struct acceptor *acceptor = QM_OWNER(timer, struct acceptor, rest);
    const struct port *port = &acceptor->port;
    int socket = -1;
    if (tcp_listen(&port->endpoint, port->backlog, &socket, &(struct fault){""}) != QM_OK) {
        timer_set(timer, acceptor->loop, REST_MS, try_port_again);
        return;
    }
    log_info(acceptor->name, "now listening on port %u", port->endpoint.port);
    watch(acceptor, socket);
}

qm_status acceptor_open(struct loop *loop, const struct port *port, const char *name,
                        void (*accepted)(void *context, int socket), void *context,
                        struct acceptor **out, struct fault *fault)
{
    int socket = -1;
    qm_status status = tcp_listen(&port->endpoint, port->backlog, &socket, fault);
    if (status != QM_OK && !port->is_awaited)
        return status;
    *out = acceptor_new(loop, status == QM_OK ? socket : -1, name, accepted, context);
    if (status != QM_OK) {
        log_error(name, "%s; it keeps trying", fault->text);
        (*out)->port = *port;
        timer_set(&(*out)->rest, loop, REST_MS, try_port_again);
    }
    return QM_OK;
}

bool acceptor_is_listening(const struct acceptor *acceptor)
{
    return acceptor != NULL && acceptor->event != NULL;
}

void acceptor_free(struct acceptor *acceptor)
{
    if (acceptor == NULL)
        return;
    timer_cancel(&acceptor->rest);
    if (acceptor_is_listening(acceptor)) {
        event_free(acceptor->event);
        close(acceptor->socket);
    }
    free(acceptor->name);
    free(acceptor);
}

size_t acceptor_max_strangers(void)
{
    rlim_t limit = file_limit();
    return (size_t)QM_MIN(limit / 4, MAX_STRANGERS);
}
