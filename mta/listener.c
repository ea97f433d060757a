#include "mta/listener.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/client_channel.h"
#include "mta/greeting.h"
#include "mta/transport/approach.h"
#include "qmgr/object/catalog.h"
#include "wire/acceptor.h"
#include "wire/mqi.h"

#include <stdlib.h>

struct listener {
    struct acceptor *acceptor; /* NULL once it has been stopped. */
    char *address;
};

static void on_greeted(void *owner, struct link *link, const char *cause)
{
    struct mta *mta = owner;
    struct frame frame;
    if (link != NULL && link_peek(link, &frame) && frame.type == MQI_CONNECT)
        client_channel_admit(mta, link);
    else if (link != NULL)
        greeting_answer(mta, link);
    else
        log_warning(mta->self.name, "a caller did not get as far as a greeting: %s", cause);
}

static void on_accepted(void *mta, int socket)
{
    approach_greet(mta, socket, on_greeted, mta);
}

static struct listener *find_or_add(struct mta *mta, const char *name)
{
    struct listener *listener = map_get(&mta->listeners, span_of_text(name));
    if (listener == NULL) {
        listener = NEW(struct listener);
        map_add(&mta->listeners, span_of_text(name), listener);
    }
    return listener;
}

static void close_listener(struct listener *listener)
{
    acceptor_free(listener->acceptor);
    free(listener->address);
    *listener = (struct listener){0};
}

static qm_status start(struct mta *mta, const struct object *definition, bool is_awaited,
                       struct fault *fault)
{
    MQLONG number = object_number(definition, ATTR_PORT);
    struct port port = {.endpoint.port = (uint16_t)(number == 0 ? DEFAULT_PORT : number),
                        .backlog = object_number(definition, ATTR_BACKLOG),
                        .is_awaited = is_awaited};
    const char *host = object_text(definition, ATTR_IPADDR);
    TEXT_COPY(port.endpoint.host, host);
    struct acceptor *acceptor = NULL;
    qm_status status =
        acceptor_open(mta->qmgr->loop, &port, definition->name, on_accepted, mta, &acceptor, fault);
    if (status != QM_OK)
        return status;
    struct listener *listener = find_or_add(mta, definition->name);
    close_listener(listener);
    listener->acceptor = acceptor;
    listener->address = memory_format("%s(%u)", host[0] == '\0' ? "*" : host, port.endpoint.port);
    if (acceptor_is_listening(acceptor))
        log_info(definition->name, "listening on %s", listener->address);
    return QM_OK;
}

qm_status listener_start(struct mta *mta, const struct object *definition, struct fault *fault)
{
    return start(mta, definition, false, fault);
}

qm_status listener_resume(struct mta *mta, const struct object *definition, struct fault *fault)
{
    return start(mta, definition, mta->qmgr->is_replicated, fault);
}

void listener_stop(struct mta *mta, const char *name)
{
    close_listener(find_or_add(mta, name));
}

const char *listener_address(const struct mta *mta, const char *name)
{
    const struct listener *listener = map_get(&mta->listeners, span_of_text(name));
    return listener != NULL && acceptor_is_listening(listener->acceptor) ? listener->address : NULL;
}

bool listener_is_started(const struct mta *mta, const char *name)
{
    const struct listener *listener = map_get(&mta->listeners, span_of_text(name));
    return listener != NULL && listener->acceptor != NULL;
}

/* One that a start-up script has started or stopped is left as it is. */
void listeners_resume(struct mta *mta)
{
    struct object_list listeners = catalog_list(mta->qmgr, FAMILY_LISTENER, "*");
    for (size_t i = 0; i < listeners.count; i++) {
        const struct object *definition = listeners.items[i];
        struct fault fault;
        if (object_number(definition, ATTR_CONTROL) != MQSVC_CONTROL_MANUAL &&
            map_get(&mta->listeners, span_of_text(definition->name)) == NULL &&
            listener_resume(mta, definition, &fault) != QM_OK)
            log_error(definition->name, "%s; START LISTENER(%s) tries again", fault.text,
                      definition->name);
    }
    free(listeners.items);
}

void listeners_free(struct mta *mta)
{
    struct map_cursor cursor = {0};
    for (struct listener *listener; (listener = map_next(&mta->listeners, &cursor)) != NULL;) {
        close_listener(listener);
        free(listener);
    }
    map_free(&mta->listeners);
}
