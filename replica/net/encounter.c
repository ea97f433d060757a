#include "replica/net/encounter.h"

#include "base/log.h"
#include "base/text.h"
#include "base/version.h"

#include <event2/event.h>
#include <stdlib.h>

enum { MAX_ENCOUNTERS = 64, ELECTIONS_TO_GREET = 2 };

struct encounter {
    struct list_node node;
    struct mesh *mesh;
    struct peer *dialled; /* NULL if it was accepted. */
    struct stream stream;
    struct event *event;
    struct timer deadline;
    struct link *link;
};

static void encounter_free(struct encounter *encounter)
{
    if (encounter->dialled != NULL)
        encounter->dialled->is_dialling = false;
    list_remove(&encounter->node);
    timer_cancel(&encounter->deadline);
    if (encounter->event != NULL)
        event_free(encounter->event);
    stream_close(&encounter->stream);
    link_free(encounter->link);
    free(encounter);
}

/* The end that dialled reports what is wrong, as it knows whom it wanted. */
static void fail(struct encounter *encounter, const char *cause)
{
    if (encounter->dialled != NULL)
        peer_note_problem(encounter->dialled, cause);
    encounter_free(encounter);
}

static qm_status check_hello(const struct encounter *encounter, const struct frame *frame,
                             char name[MEMBER_NAME_BYTES], struct fault *fault)
{
    const struct mesh *mesh = encounter->mesh;
    struct reader in = reader_of(frame->body);
    char qmgr_name[NAME_BYTES];
    uint32_t version = read_u32(&in);
    READ_TEXT(&in, qmgr_name);
    read_text(&in, name, MEMBER_NAME_BYTES);
    if (frame->type == PEER_HELLO && version != REPLICA_PROTOCOL_VERSION)
        return fault_set(fault, QM_TOO_NEW, "it speaks version %u, and this ferry version %d",
                         version, REPLICA_PROTOCOL_VERSION);
    if (frame->type != PEER_HELLO || !read_finished(&in) || member_name_check(name, fault) != QM_OK)
        return fault_set(fault, QM_MALFORMED, "its hello is malformed");
    if (!text_equal(qmgr_name, mesh->qmgr->name))
        return fault_set(fault, QM_INVALID, "it runs queue manager %s", qmgr_name);
    if (text_equal(name, mesh->settings->node) ||
        (encounter->dialled != NULL && !text_equal(name, encounter->dialled->seat.name)))
        return fault_set(fault, QM_INVALID, "its qm.ini says node = %s", name);
    return QM_OK;
}

static void on_readable(void *owner)
{
    struct encounter *encounter = owner;
    struct link *link = encounter->link;
    struct frame frame;
    struct fault fault;
    char name[MEMBER_NAME_BYTES];
    if (!link_peek(link, &frame))
        return;
    if (check_hello(encounter, &frame, name, &fault) != QM_OK) {
        fail(encounter, fault.text);
        return;
    }
    link_consume(link);
    link_detach(link);
    encounter->link = NULL;
    mesh_adopt(encounter->mesh, name, link, encounter->dialled != NULL);
    encounter_free(encounter);
}

static void on_ended(void *encounter, const struct link_end *end)
{
    fail(encounter, end->cause);
}

static void greet(struct encounter *encounter)
{
    static const struct link_handler handler = {.readable = on_readable, .ended = on_ended};
    const struct mesh *mesh = encounter->mesh;
    X509 *shown = stream_peer_certificate(&encounter->stream);
    if (shown == NULL || X509_cmp(shown, mesh->secret.certificate) != 0) {
        if (encounter->dialled == NULL)
            log_warning("replica", "refused a caller that lacks the group's secret");
        fail(encounter, "it has another secret file");
        return;
    }
    encounter->link = link_new(encounter->stream);
    encounter->stream = (struct stream){.socket = -1};
    link_attach(encounter->link, mesh->qmgr->loop, &handler, encounter);
    struct rope *out = link_output(encounter->link);
    struct frame_mark mark = frame_begin(out, PEER_HELLO);
    write_u32(&out->own, REPLICA_PROTOCOL_VERSION);
    write_text(&out->own, mesh->qmgr->name);
    write_text(&out->own, mesh->settings->node);
    frame_end(out, mark);
}

static void await_socket(struct encounter *encounter, short what);

static void on_socket(evutil_socket_t socket, short what, void *argument)
{
    (void)what;
    struct encounter *encounter = argument;
    struct stream *stream = &encounter->stream;
    struct fault fault;
    enum stream_result result = STREAM_ENDED;
    if (stream->tls != NULL || (tcp_connect_result(socket, &fault) == QM_OK &&
                                stream_begin_tls(stream, encounter->mesh->tls,
                                                 encounter->dialled == NULL, &fault) == QM_OK))
        result = stream_handshake(stream, &fault);
    if (result == STREAM_ENDED)
        fail(encounter, fault.text);
    else if (result == STREAM_DONE)
        greet(encounter);
    else
        await_socket(encounter, result == STREAM_WANTS_READ ? EV_READ : EV_WRITE);
}

static void await_socket(struct encounter *encounter, short what)
{
    if (encounter->event != NULL)
        event_free(encounter->event);
    encounter->event = event_new(loop_events(encounter->mesh->qmgr->loop), encounter->stream.socket,
                                 what, on_socket, encounter);
    if (encounter->event == NULL || event_add(encounter->event, NULL) != 0)
        qm_fatal("out of memory for a connection");
}

static void on_deadline(struct timer *timer)
{
    fail(QM_OWNER(timer, struct encounter, deadline), "it does not answer");
}

static void begin(struct mesh *mesh, struct peer *dialled, int socket)
{
    struct encounter *encounter = NEW(struct encounter);
    *encounter = (struct encounter){.mesh = mesh, .dialled = dialled, .stream = {.socket = socket}};
    list_append(&mesh->encounters, &encounter->node);
    tcp_tune(socket);
    timer_set(&encounter->deadline, mesh->qmgr->loop,
              ELECTIONS_TO_GREET * (int64_t)mesh->settings->election_us / 1000, on_deadline);
    await_socket(encounter, dialled == NULL ? EV_READ : EV_WRITE);
}

void encounter_dial(struct peer *peer, const struct addrinfo *address)
{
    struct fault fault;
    int socket = -1;
    peer->is_dialling = tcp_connect(address, &socket, &fault) == QM_OK;
    if (peer->is_dialling)
        begin(peer->mesh, peer, socket);
    else
        peer_note_problem(peer, fault.text);
}

/* Strangers can crowd out only those who call, and a member is dialled as well. */
void encounter_accept(struct mesh *mesh, int socket)
{
    if (mesh->encounters.count < MAX_ENCOUNTERS)
        begin(mesh, NULL, socket);
    else
        stream_close(&(struct stream){.socket = socket});
}

void encounters_end(struct mesh *mesh)
{
    LIST_EACH (encounter, &mesh->encounters, struct encounter, node)
        encounter_free(encounter);
}
