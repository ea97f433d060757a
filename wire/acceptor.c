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
    struct event *event;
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

struct acceptor *acceptor_new(struct loop *loop, int socket, const char *name,
                              void (*accepted)(void *context, int socket), void *context)
{
    struct acceptor *acceptor = NEW(struct acceptor);
    *acceptor = (struct acceptor){loop, socket, memory_text(name), accepted, context, NULL, {0}};
    acceptor->event =
        event_new(loop_events(loop), socket, EV_READ | EV_PERSIST, on_ready, acceptor);
    if (acceptor->event == NULL || event_add(acceptor->event, NULL) != 0)
        qm_fatal("cannot watch the socket of %s", name);
    return acceptor;
}

void acceptor_free(struct acceptor *acceptor)
{
    if (acceptor == NULL)
        return;
    timer_cancel(&acceptor->rest);
    event_free(acceptor->event);
    close(acceptor->socket);
    free(acceptor->name);
    free(acceptor);
}

size_t acceptor_max_strangers(void)
{
    rlim_t limit = file_limit();
    return (size_t)QM_MIN(limit / 4, MAX_STRANGERS);
}
