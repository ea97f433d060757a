#include "replica/net/mesh.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "replica/net/encounter.h"
#include "replica/net/secret.h"
#include "security/tls.h"
#include "wire/acceptor.h"

#include <openssl/ssl.h>
#include <string.h>

#define PEER_FRAME_MAX_BYTES (2 * MIB)
enum { DIALS_IN_ELECTION = 5, ELECTIONS_OF_SILENCE = 3 };

static int64_t election_ms(const struct mesh *mesh)
{
    return (int64_t)mesh->settings->election_us / 1000;
}

struct peer *mesh_find(struct mesh *mesh, const char *name)
{
    for (size_t i = 0; i < mesh->peer_count; i++)
        if (text_equal(mesh->peers[i].seat.name, name))
            return &mesh->peers[i];
    return NULL;
}

static struct peer *find_or_add(struct mesh *mesh, const char *name)
{
    struct peer *peer = mesh_find(mesh, name);
    if (peer != NULL)
        return peer;
    if (mesh->peer_count == MAX_PEERS) {
        log_error(name, "is ignored, as this member has met %d others; restart it", MAX_PEERS);
        return NULL;
    }
    peer = &mesh->peers[mesh->peer_count];
    peer->mesh = mesh;
    peer->position = mesh->peer_count++;
    TEXT_COPY(peer->seat.name, name);
    return peer;
}

void peer_note_problem(struct peer *peer, const char *cause)
{
    if (peer->link != NULL || text_equal(peer->problem.text, cause))
        return;
    TEXT_COPY(peer->problem.text, cause);
    log_warning(peer->mesh->qmgr->name, "no link to member %s: %s", peer->seat.name, cause);
}

void peer_drop(struct peer *peer, const char *cause)
{
    struct link *link = peer->link;
    if (link == NULL)
        return;
    peer->link = NULL;
    peer_note_problem(peer, cause);
    link_free(link);
    peer->mesh->handler->relinked(peer->mesh->context, peer);
}

void peer_send(struct peer *peer, enum peer_frame type, struct span body)
{
    if (peer->link == NULL)
        return;
    struct rope *out = link_output(peer->link);
    struct frame_mark mark = frame_begin(out, type);
    write_bytes(&out->own, body.bytes, body.length);
    frame_end(out, mark);
}

static void on_readable(void *owner)
{
    struct peer *peer = owner;
    for (struct frame frame; peer->link != NULL && link_peek(peer->link, &frame);) {
        peer->heard_ms = clock_steady_ms();
        if (!peer->mesh->handler->frame(peer->mesh->context, peer, &frame))
            peer_drop(peer, "it sent a frame that is malformed or out of turn");
        if (peer->link != NULL)
            link_consume(peer->link);
    }
}

static void on_ended(void *peer, const struct link_end *end)
{
    peer_drop(peer, end->cause);
}

static void on_drained(void *owner)
{
    struct peer *peer = owner;
    peer->mesh->handler->drained(peer->mesh->context, peer);
}

/* When both ends dial at once, each keeps the favoured link. */
void mesh_adopt(struct mesh *mesh, const char *name, struct link *link, bool was_dialled)
{
    static const struct link_handler handler = {on_readable, on_ended, on_drained, NULL};
    struct peer *peer = find_or_add(mesh, name);
    bool is_favoured = was_dialled == (strcmp(mesh->settings->node, name) < 0);
    int64_t now_ms = clock_steady_ms();
    if (peer == NULL || (peer->link != NULL && peer->is_link_favoured && !is_favoured &&
                         now_ms - peer->linked_ms < election_ms(mesh))) {
        link_free(link);
        return;
    }
    if (peer->link == NULL)
        log_info(mesh->qmgr->name, "linked to member %s", name);
    link_free(peer->link);
    peer->link = link;
    peer->is_link_favoured = is_favoured;
    peer->heard_ms = peer->linked_ms = now_ms;
    peer->problem.text[0] = '\0';
    link_set_limit(link, PEER_FRAME_MAX_BYTES);
    link_attach(link, mesh->qmgr->loop, &handler, peer);
    mesh->handler->relinked(mesh->context, peer);
}

/* In the pool. */
static void look_up(struct job *job)
{
    struct peer *peer = QM_OWNER(job, struct peer, look_up);
    if (endpoint_resolve(&peer->looked_up, &peer->addresses, &peer->look_up_fault) != QM_OK)
        peer->addresses = NULL;
}

/* Each try takes the host's next address. */
static void on_looked_up(struct job *job)
{
    struct peer *peer = QM_OWNER(job, struct peer, look_up);
    peer->is_dialling = false;
    if (peer->addresses == NULL) {
        peer_note_problem(peer, peer->look_up_fault.text);
        return;
    }
    const struct addrinfo *address = peer->addresses;
    for (size_t i = 0; i < peer->dial_count && address != NULL; i++)
        address = address->ai_next;
    peer->dial_count = address == NULL ? 1 : peer->dial_count + 1;
    if (peer->mesh->acceptor != NULL && peer->link == NULL)
        encounter_dial(peer, address == NULL ? peer->addresses : address);
    freeaddrinfo(peer->addresses);
    peer->addresses = NULL;
}

static void dial(struct peer *peer)
{
    struct qmgr *qmgr = peer->mesh->qmgr;
    peer->is_dialling = true;
    peer->dialled_ms = clock_steady_ms();
    peer->looked_up = peer->seat.address;
    pool_submit(qmgr->pool, &peer->look_up, look_up, qmgr->loop, on_looked_up);
}

/* An address in qm.ini overrides the roster's, so that a member can be moved. */
void mesh_tend(struct mesh *mesh, const struct roster *roster)
{
    int64_t now_ms = clock_steady_ms();
    for (const struct seat *seat = roster->seats; seat < roster->seats + roster->count; seat++) {
        const struct seat *listed = roster_find(&mesh->settings->members, seat->name);
        struct peer *peer =
            text_equal(seat->name, mesh->settings->node) ? NULL : find_or_add(mesh, seat->name);
        if (peer == NULL)
            continue;
        peer->seat = *(listed == NULL ? seat : listed);
        if (peer->link == NULL && !peer->is_dialling &&
            now_ms - peer->dialled_ms >= election_ms(mesh) / DIALS_IN_ELECTION)
            dial(peer);
    }
    for (struct peer *peer = mesh->peers; peer < mesh->peers + mesh->peer_count; peer++)
        if (now_ms - peer->heard_ms > ELECTIONS_OF_SILENCE * election_ms(mesh))
            peer_drop(peer, "it has fallen silent");
}

static void on_accepted(void *mesh, int socket)
{
    encounter_accept(mesh, socket);
}

qm_status mesh_start(struct mesh *mesh, struct fault *fault)
{
    const struct replica_settings *settings = mesh->settings;
    int socket = -1;
    qm_status status = secret_read(settings->secret, &mesh->secret, fault);
    if (status == QM_OK)
        status = tls_context_new(&mesh->secret, &mesh->tls, fault);
    if (status == QM_OK)
        status = tcp_listen(&roster_find(&settings->members, settings->node)->address, 0, &socket,
                            fault);
    if (status == QM_OK)
        mesh->acceptor = acceptor_new(mesh->qmgr->loop, socket, "replica", on_accepted, mesh);
    return status;
}

void mesh_stop(struct mesh *mesh)
{
    acceptor_free(mesh->acceptor);
    mesh->acceptor = NULL;
    encounters_end(mesh);
    for (struct peer *peer = mesh->peers; peer < mesh->peers + mesh->peer_count; peer++) {
        link_free(peer->link);
        peer->link = NULL;
    }
}

void mesh_free(struct mesh *mesh)
{
    SSL_CTX_free(mesh->tls);
    identity_free(&mesh->secret);
}
