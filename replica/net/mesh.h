/* mesh - one link to each other member, made by whichever end gets there first, and made again
 * whenever it breaks or falls silent. It knows nothing of what the frames say.
 * Threads: the core. */
#ifndef REPLICA_NET_MESH_H
#define REPLICA_NET_MESH_H

#include "qmgr/qmgr.h"
#include "replica/settings.h"
#include "security/identity.h"
#include "wire/link.h"

enum { MAX_PEERS = 4 * MAX_MEMBERS };

enum peer_frame {
    PEER_HELLO = 1, /* version (4), queue manager, member (text) */
    PEER_REPORT,
    PEER_MISSIVE,
    PEER_INVITATION,
    PEER_BORROW,
    PEER_MORE,
    PEER_PIECE,
    PEER_LENT,
    PEER_FRAME_LIMIT,
};

/* It stays, and in the same position, for as long as the mesh. */
struct peer {
    struct mesh *mesh;
    size_t position;
    struct seat seat;
    struct link *link;
    int64_t heard_ms;     /* 0 for never. */
    struct fault problem; /* Why there is no link. */

    bool is_link_favoured; /* It was dialled by the end with the lower name. */
    int64_t linked_ms, dialled_ms;
    bool is_dialling;
    struct job look_up;
    struct endpoint looked_up;
    struct addrinfo *addresses;
    struct fault look_up_fault;
    size_t dial_count;
};

struct mesh_handler {
    void (*relinked)(void *context, struct peer *peer); /* Its link is new, or gone. */
    void (*drained)(void *context, struct peer *peer);
    bool (*frame)(void *context, struct peer *peer, const struct frame *frame); /* Or malformed. */
};

struct mesh {
    struct qmgr *qmgr;
    const struct replica_settings *settings;
    const struct mesh_handler *handler;
    void *context;
    struct identity secret;
    SSL_CTX *tls;
    struct acceptor *acceptor; /* NULL once it has stopped. */
    struct list encounters;
    size_t peer_count;
    struct peer peers[MAX_PEERS];
};

/* The first four fields must be set. */
QM_MUST_USE qm_status mesh_start(struct mesh *mesh, struct fault *fault);
void mesh_stop(struct mesh *mesh);
void mesh_free(struct mesh *mesh); /* Once the pool has finished. */

/* To be called often: dials those on the roster who have no link, and drops silent links. */
void mesh_tend(struct mesh *mesh, const struct roster *roster);

struct peer *mesh_find(struct mesh *mesh, const char *name); /* Or NULL. */

/* Both do nothing to a peer without a link. */
void peer_send(struct peer *peer, enum peer_frame type, struct span body);
void peer_drop(struct peer *peer, const char *cause);

/* For encounter.c. The first takes over the link. */
void mesh_adopt(struct mesh *mesh, const char *name, struct link *link, bool was_dialled);
void peer_note_problem(struct peer *peer, const char *cause);

#endif
