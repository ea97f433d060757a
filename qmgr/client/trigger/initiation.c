#include "qmgr/client/trigger/initiation.h"

#include "base/log.h"
#include "base/text.h"
#include "qmgr/client/get/get.h"
#include "qmgr/client/put/report.h"
#include "qmgr/object/catalog.h"
#include "trigger/reading.h"

#include <stdlib.h>

enum { RETRY_MS = 1000 };

/* One queue that is served, or that may have to be. */
struct post {
    struct initiation *initiation;
    char name[NAME_BYTES];
    struct client *client; /* NULL while the queue is not open. */
    struct handle *handle;
    struct get get;
    struct task step;
    struct timer retry;
    bool has_complained;
    ARRAY(struct unit *) set_aside; /* Each has got one stray message, and stays open. */
};

struct initiation {
    struct qmgr *qmgr;
    struct list_node node;
    struct initiation_plan plan;
    struct map posts; /* By name. */
};

static void leave(struct post *post)
{
    get_cancel(&post->get);
    timer_cancel(&post->retry);
    for (size_t i = 0; i < post->set_aside.count; i++) {
        unit_return(post->set_aside.items[i]);
        unit_free(post->set_aside.items[i]);
    }
    post->set_aside.count = 0;
    client_close(post->client);
    post->client = NULL;
}

static void post_free(struct post *post)
{
    leave(post);
    loop_cancel_deferred(&post->step);
    map_remove(&post->initiation->posts, span_of_text(post->name));
    free(post->set_aside.items);
    free(post);
}

static void step(struct task *task);

static void step_soon(struct post *post)
{
    loop_defer(post->initiation->qmgr->loop, &post->step, step);
}

static void on_retry(struct timer *timer)
{
    step_soon(QM_OWNER(timer, struct post, retry));
}

static void fail(struct post *post)
{
    if (!post->has_complained)
        log_warning(post->name, "the %s cannot serve it for now: %s",
                    post->initiation->plan.application, client_cause(post->client));
    post->has_complained = true;
    leave(post);
    timer_set(&post->retry, post->initiation->qmgr->loop, RETRY_MS, on_retry);
}

/* A slip in an INITQ can lead here to a queue of real messages, and those must not be lost. */
static void set_aside(struct post *post)
{
    *ARRAY_ADD(&post->set_aside) = post->client->syncpoint;
    post->client->syncpoint = unit_new(post->initiation->qmgr);
}

static void answer(struct post *post, struct message *message)
{
    struct qmgr *qmgr = post->initiation->qmgr;
    const struct initiation_plan *plan = &post->initiation->plan;
    struct fault why, why_not = {"it would come back"};
    MQLONG feedback = plan->answer(plan->owner, message, &why);
    if (feedback == MQFB_NONE)
        return;
    struct route destination;
    TEXT_COPY(destination.queue, post->name);
    TEXT_COPY(destination.qmgr, qmgr->name);
    bool would_circle = trigger_would_circle(&message->descriptor, message->body.span,
                                             object_text(catalog_qmgr(qmgr), ATTR_DEADQ));
    if (!would_circle && dead_letter(qmgr, post->client->syncpoint, message, &destination, feedback,
                                     &why_not) == QM_OK) {
        log_error(post->name, "dead-lettered a message: %s", why.text);
        return;
    }
    bool is_kept = message->descriptor.Persistence == MQPER_PERSISTENT;
    if (is_kept)
        set_aside(post);
    log_error(post->name, "%s a message: %s, and %s", is_kept ? "passed over" : "dropped", why.text,
              why_not.text);
}

static void on_got(struct get *get)
{
    struct post *post = QM_OWNER(get, struct post, get);
    if (reason_completion(get->reason) == MQCC_FAILED) {
        delivery_free(&get->delivery);
        fail(post);
        return;
    }
    post->has_complained = false;
    answer(post, get->delivery.message);
    delivery_free(&get->delivery);
    client_commit(post->client);
    step_soon(post);
}

static bool enter(struct post *post)
{
    timer_cancel(&post->retry);
    post->client = client_open(post->initiation->qmgr, &queue_manager_itself,
                               post->initiation->plan.application);
    post->client->is_agent = true;
    struct open_request request = {
        .object_type = MQOT_Q, .name = post->name, .qmgr_name = "", .options = MQOO_INPUT_SHARED};
    return handle_open(post->client, &request, &post->handle) == MQRC_NONE;
}

static bool is_wanted(const struct initiation *initiation, const char *name)
{
    LIST_EACH (other, &initiation->qmgr->initiations, struct initiation, node)
        if (other->plan.wants(other->plan.owner, name))
            return other == initiation;
    return false;
}

static void step(struct task *task)
{
    static const struct get_request request = {
        .options = MQGMO_WAIT | MQGMO_SYNCPOINT | MQGMO_NO_PROPERTIES | MQGMO_ACCEPT_TRUNCATED_MSG,
        .wait_ms = MQWI_UNLIMITED,
        .buffer_bytes = MESSAGE_MAX_BYTES,
        .descriptor_version = MQMD_VERSION_2,
    };
    struct post *post = QM_OWNER(task, struct post, step);
    const struct object *object = catalog_find(post->initiation->qmgr, FAMILY_QUEUE, post->name);
    if (object == NULL || object->queue == NULL ||
        object_number(object, ATTR_USAGE) != MQUS_NORMAL ||
        !is_wanted(post->initiation, post->name))
        post_free(post);
    else if (post->client == NULL && !enter(post))
        fail(post);
    else if (!get_is_parked(&post->get) && get_start(&post->get, post->handle, &request, on_got))
        on_got(&post->get);
}

static void consider(struct initiation *initiation, const char *name)
{
    struct post *post = map_get(&initiation->posts, span_of_text(name));
    if (post == NULL && !is_wanted(initiation, name))
        return;
    if (post == NULL) {
        post = NEW(struct post);
        post->initiation = initiation;
        TEXT_COPY(post->name, name);
        map_add(&initiation->posts, span_of_text(name), post);
    }
    step_soon(post);
}

void initiations_notice(struct qmgr *qmgr, const struct object *object)
{
    const char *initq = object_text(object, ATTR_INITQ);
    LIST_EACH (initiation, &qmgr->initiations, struct initiation, node) {
        consider(initiation, object->name);
        if (initq[0] != '\0')
            consider(initiation, initq);
    }
}

struct initiation *initiation_start(struct qmgr *qmgr, const struct initiation_plan *plan)
{
    struct initiation *initiation = NEW(struct initiation);
    initiation->qmgr = qmgr;
    initiation->plan = *plan;
    list_append(&qmgr->initiations, &initiation->node);
    struct map_cursor cursor = {0};
    for (struct object *object; (object = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;)
        consider(initiation, object->name);
    return initiation;
}

void initiation_free(struct initiation *initiation)
{
    if (initiation == NULL)
        return;
    list_remove(&initiation->node);
    struct map_cursor cursor = {0};
    for (struct post *post; (post = map_next(&initiation->posts, &cursor)) != NULL;)
        post_free(post);
    map_free(&initiation->posts);
    free(initiation);
}
