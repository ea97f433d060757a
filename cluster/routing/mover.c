#include "cluster/routing/mover.h"

#include "base/log.h"
#include "cluster/routing/pool.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/report.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/space.h"

enum { SLICE_MESSAGES = 256, PAUSE_MS = 5 };

static bool find_new_path(struct client *client, const struct message *message,
                          const struct queue *successor, struct path *path)
{
    if (!message->is_movable) {
        *path = (struct path){{successor->object}, 1, true, .route = *message->route};
        return true;
    }
    *path = (struct path){.count = 2, .route = *message->route};
    path->hosts = pool_find_queue(client->qmgr->router, message->route->queue, &path->objects[0]);
    return path->hosts != NULL && pool_best_fitness(path->hosts) >= FITNESS_UNHEARD &&
           pool_steer(client, path, STEER_LOOSE) == MQRC_NONE;
}

static bool move(struct client *client, struct holding found, const struct queue *successor)
{
    struct handle handle = {.client = client};
    struct fault fault;
    if (!find_new_path(client, found.message, successor, &handle.path))
        return false;
    handle.queue = path_last(&handle.path)->queue;
    if (handle.queue == found.place.run->queue ||
        space_admit(client->qmgr->space, message_footprint(found.message),
                    message_is_durable(found.message), true, &fault) != QM_OK)
        return false;
    struct message *copy = message_copy(found.message);
    bool is_admitted = copy != NULL && put_admit(&handle, copy) == MQRC_NONE;
    if (is_admitted) {
        copy->hops = found.message->hops;
        copy->descriptor.MsgFlags = found.message->descriptor.MsgFlags; /* It may yet be cut. */
        unit_get(client->syncpoint, found.place);
        put_deposit(&handle, client->syncpoint, copy);
    }
    if (is_admitted && !handle.path.is_remote)
        report_event(client->qmgr, client->syncpoint, copy, MQFB_COA);
    message_release(copy);
    return is_admitted;
}

static enum search_result move_some(struct mover *mover, struct queue *queue)
{
    struct client *client = client_open(queue->qmgr, &queue_manager_itself, "cluster");
    const struct queue *successor = catalog_queue_by_id(queue->qmgr, mover->successor_id);
    enum search_result result = SEARCH_FOUND;
    client->is_agent = true;
    for (size_t count = 0; count < SLICE_MESSAGES && result == SEARCH_FOUND; count++) {
        struct holding found;
        result = search_advance(&mover->search, queue, &found);
        if (result != SEARCH_FOUND)
            break;
        bool is_movable =
            found.message->route != NULL && (found.message->is_movable || successor != NULL);
        search_skip(&mover->search, cursor_at(found.place));
        bool is_moved = is_movable && move(client, found, successor);
        mover->moved += is_moved;
        mover->passed_over += !is_moved;
        mover->has_stranded |= is_movable && !is_moved;
    }
    client_commit(client);
    client_close(client);
    return result;
}

static void on_slice(struct timer *timer)
{
    struct mover *mover = QM_OWNER(timer, struct mover, slice);
    struct qmgr *qmgr = mover->cluster->qmgr;
    struct queue *queue = catalog_queue_by_id(qmgr, mover->queue_id);
    if (queue == NULL)
        return;
    enum search_result result = checkpoint_has_room(qmgr) ? move_some(mover, queue) : SEARCH_PAGING;
    mover->has_finished = result == SEARCH_EXHAUSTED || result == SEARCH_UNREADABLE;
    if (!mover->has_finished) {
        timer_set(timer, qmgr->loop, result == SEARCH_PAGING ? PAUSE_MS : 0, on_slice);
    } else if (mover->moved > 0) {
        log_info(queue->object->name, "moved %zu messages to other hosts", mover->moved);
        mover->moved = 0;
    }
}

/* Messages mostly arrive behind those that it has passed, so it first looks on from there. One that
 * comes back from a batch, or is committed late, shows only in the count. */
void mover_run(struct mover *mover, struct cluster *cluster, struct queue *queue,
               const struct queue *successor)
{
    uint64_t successor_id = successor == NULL ? 0 : successor->id;
    if (mover->successor_id != successor_id)
        mover_stop(mover);
    if (mover->queue_id == queue->id && mover->has_finished &&
        queue->available != mover->passed_over)
        on_slice(&mover->slice);
    bool is_stale =
        mover->has_finished && (queue->available != mover->passed_over ||
                                (mover->has_stranded && mover->generation != cluster->generation));
    if (mover->queue_id == queue->id && !is_stale)
        return;
    mover_stop(mover);
    *mover = (struct mover){.cluster = cluster,
                            .queue_id = queue->id,
                            .successor_id = successor_id,
                            .generation = cluster->generation};
    timer_set(&mover->slice, cluster->qmgr->loop, 0, on_slice);
}

void mover_stop(struct mover *mover)
{
    timer_cancel(&mover->slice);
    mover->queue_id = 0;
}
