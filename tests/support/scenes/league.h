/* league - real queue managers in cluster C. Member X has the CLUSRCVR TO.X, on a port of its own.
 * Failed channels retry at once. */
#ifndef TESTS_SUPPORT_SCENES_LEAGUE_H
#define TESTS_SUPPORT_SCENES_LEAGUE_H

#include "tests/support/mqi.h"

#define SHARED_ORDERS \
    "DEFINE QLOCAL(ORDERS) CLUSTER(C) DEFBIND(NOTFIXED) DEFPSIST(YES) MAXDEPTH(999999)\n"

struct node {
    struct daemon daemon;
    int port;
};

/* MQSC for a listener and a CLUSRCVR with more attributes; and for a CLUSSDR to a name server. */
const char *league_receiver(const char *name, int port, const char *more);
const char *league_sender(const char *name, int port);

struct node league_start_name_server(const char *name, const char *script);

/* It and the name server trust each other, and it has registered. `more` is for its CLUSRCVR. */
struct node league_join(const struct node *name_server, const char *name, const char *more,
                        const char *script);

/* As `ferry cluster status` gives them; "" if there is no such member, or it has no such queue. */
const char *league_fact(const struct daemon *viewer, const char *member, const char *key);
const char *league_queue_fact(const struct daemon *viewer, const char *member, const char *queue,
                              const char *key);
long long league_notes(const struct daemon *viewer, const char *key);

#define AWAIT_FACT(viewer, member, key, value) \
    AWAIT(strcmp(league_fact(&(viewer).daemon, member, key), value) == 0)
#define AWAIT_QUEUE(viewer, member, queue, state) \
    AWAIT(strcmp(league_queue_fact(&(viewer).daemon, member, queue, "state"), state) == 0)

/* The member that a new message to that queue is sent to. */
const char *put_for_host(struct queue_handle queue, const char *text);

#endif
