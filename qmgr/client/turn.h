/* turn - holds a program's call back until it may go ahead: for its channel's MAXRATE, its queue's
 * MAXRATE, and room on a queue that has PUTWAIT. The caller asks again each time it is called. */
#ifndef QMGR_CLIENT_TURN_H
#define QMGR_CLIENT_TURN_H

#include "qmgr/client/client.h"
#include "qmgr/queue/room.h"

/* Zeroed means that no call is waiting. */
struct turn {
    struct timer timer;
    struct room_wait room;
    void (*called)(struct turn *turn);
    bool has_paid;
    int64_t deadline_ms; /* Of the wait for room, or of polling; 0 before it begins. */
};

/* Whether the call may go ahead; if not, `called` will be. `queue` is a put's, or else NULL. */
bool turn_has_come(struct turn *turn, struct client *client, struct queue *queue,
                   void (*called)(struct turn *));

/* The same for a put, which first lets fast consumers catch up. */
bool turn_keeps_pace(struct turn *turn, struct queue *queue, size_t message_bytes,
                     void (*called)(struct turn *));

/* For a call that waits for something that gives no signal: calls again shortly, for 10 seconds. */
bool turn_can_poll(const struct turn *turn);
void turn_poll(struct turn *turn, struct loop *loop, void (*called)(struct turn *));

bool turn_is_awaited(const struct turn *turn);
void turn_cancel(struct turn *turn);

/* The client's channel, if that has a MAXRATE; else NULL. */
struct object *turn_limiting_channel(const struct client *client);

#endif
