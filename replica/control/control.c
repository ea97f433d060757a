#include "replica/control/control.h"

#include "base/text.h"
#include "replica/control/overview.h"
#include "replica/control/request.h"
#include "replica/membership.h"
#include "wire/acceptor.h"
#include "wire/home.h"

#include <stdlib.h>
#include <sys/stat.h>

struct control {
    struct replica *replica;
    char *folder;
    struct acceptor *acceptor;
    struct list calls;
};

struct call {
    struct list_node node;
    struct replica *replica;
    struct link *link;
    struct commit_wait wait;
};

static qm_status request_hand_over(struct replica *replica, const char *name, struct fault *fault)
{
    const struct roster *roster = replica_roster(replica);
    const struct seat *named = roster_find(roster, name);
    if (name[0] != '\0' && named == NULL)
        return fault_set(fault, QM_NOT_FOUND, "the group has no member named %s", name);
    if (text_equal(name, replica->settings.node))
        return fault_set(fault, QM_INVALID, "%s is active already", name);
    for (const struct seat *seat = roster->seats; seat < roster->seats + roster->count; seat++) {
        const struct fellow *fellow = fellow_with_id(replica, seat->id);
        if (!seat->is_voter || fellow == NULL || fellow->report.standing != STANDING_STANDBY ||
            (named != NULL && named != seat))
            continue;
        replica->is_handing_over = true;
        replica->successor = named == NULL ? 0 : named->id;
        return QM_OK;
    }
    return fault_set(fault, QM_INVALID, "%s standing by; see 'ferry replica status'",
                     named == NULL ? "no other member is" : "that member is not");
}

static qm_status perform(struct replica *replica, const struct frame *frame, struct fault *fault)
{
    static qm_status (*const actions[REQUEST_TYPE_LIMIT])(struct replica *, const char *,
                                                          struct fault *) = {
        [REQUEST_HAND_OVER] = request_hand_over,
        [REQUEST_ADD] = membership_add,
        [REQUEST_REMOVE] = membership_remove,
    };
    if (frame->type == REQUEST_STATUS)
        return QM_OK;
    if (frame->type >= REQUEST_TYPE_LIMIT || actions[frame->type] == NULL)
        return fault_set(fault, QM_TOO_NEW, "the running ferry does not know that request");
    const char *active = overview_active_name(replica);
    if (active[0] == '\0')
        return fault_set(fault, QM_INVALID, "no member is active; see 'ferry replica status'");
    if (!text_equal(active, replica->settings.node))
        return fault_set(fault, QM_INVALID, "run this on the active member, which is %s", active);
    char *operand = memory_copy(frame->body.bytes, frame->body.length);
    qm_status status = actions[frame->type](replica, operand, fault);
    free(operand);
    return status;
}

static void answer(struct call *call, qm_status status, const char *text)
{
    struct rope *out = link_output(call->link);
    struct frame_mark mark = frame_begin(out, status);
    write_format(&out->own, "%s", text);
    frame_end(out, mark);
    link_finish(call->link);
}

static void answer_with_status(struct commit_wait *wait)
{
    struct call *call = QM_OWNER(wait, struct call, wait);
    char *text = overview_json(call->replica);
    answer(call, QM_OK, text);
    free(text);
}

/* A change of members is confirmed once it has committed. */
static void on_readable(void *owner)
{
    struct call *call = owner;
    struct appender *appender = call->replica->qmgr->appender;
    struct frame frame;
    struct fault fault;
    if (call->wait.node.list != NULL || !link_peek(call->link, &frame))
        return;
    bool is_change = frame.type == REQUEST_ADD || frame.type == REQUEST_REMOVE;
    qm_status status = perform(call->replica, &frame, &fault);
    if (status != QM_OK)
        answer(call, status, fault.text);
    else if (!is_change ||
             !appender_await(appender, &call->wait, appender_progress(appender)->appended_index,
                             answer_with_status))
        answer_with_status(&call->wait);
}

static void call_free(struct call *call)
{
    list_remove(&call->node);
    commit_wait_cancel(&call->wait);
    link_free(call->link);
    free(call);
}

static void on_ended(void *call, const struct link_end *end)
{
    (void)end;
    call_free(call);
}

static void on_accepted(void *context, int socket)
{
    static const struct link_handler handler = {.readable = on_readable, .ended = on_ended};
    struct control *control = context;
    struct call *call = NEW(struct call);
    call->replica = control->replica;
    call->link = link_new((struct stream){.socket = socket});
    list_append(&control->calls, &call->node);
    link_attach(call->link, control->replica->qmgr->loop, &handler, call);
}

qm_status control_start(struct replica *replica, struct fault *fault)
{
    struct control *control = replica->control = NEW(struct control);
    control->replica = replica;
    control->folder = memory_format("%s/" REQUEST_FOLDER, replica->qmgr->folder);
    int socket = -1;
    qm_status status = disk_make_folder(control->folder, 0700, fault);
    if (status == QM_OK && chmod(control->folder, 0700) != 0)
        status = fault_from_errno(fault, "cannot keep other users out of %s", control->folder);
    if (status == QM_OK)
        status = home_listen(control->folder, &socket, fault);
    if (status == QM_OK)
        control->acceptor =
            acceptor_new(replica->qmgr->loop, socket, "replica", on_accepted, control);
    return status;
}

void control_stop(struct replica *replica)
{
    struct control *control = replica->control;
    if (control == NULL)
        return;
    if (control->acceptor != NULL)
        home_remove_socket(control->folder);
    acceptor_free(control->acceptor);
    LIST_EACH (call, &control->calls, struct call, node)
        call_free(call);
    free(control->folder);
    free(control);
    replica->control = NULL;
}
