#include "api/client/reconnect/keepsake.h"

#include "api/client/cause.h"

#include <stdlib.h>
#include <string.h>

struct keepsake {
    struct list_node node;
    MQHOBJ handle;
    struct writer request;
    struct mqi_open open; /* This and `rest` borrow from the request. */
    struct span rest;
    struct writer policy;
};

static void keepsake_free(struct keepsake *keepsake)
{
    list_remove(&keepsake->node);
    writer_free(&keepsake->request);
    writer_free(&keepsake->policy);
    free(keepsake);
}

/* A temporary queue is made anew from its model, and a permanent one is still there. */
static void pin_name(struct mqi_open *open, const struct mqi_opened *facts)
{
    if (facts->dynamic_type == MQQDT_TEMPORARY_DYNAMIC)
        memcpy(open->dynamic_name, facts->resolved.queue, sizeof open->dynamic_name);
    else if (facts->dynamic_type == MQQDT_PERMANENT_DYNAMIC)
        open->names = facts->resolved;
}

MQLONG keepsake_add_object(struct conversation *conversation, const struct mqi_opened *facts,
                           struct span policy)
{
    if (conversation->reconnection == NULL)
        return MQRC_NONE;
    conversation->last_handle = facts->handle;
    struct keepsake *keepsake = calloc(1, sizeof *keepsake);
    if (keepsake == NULL)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    line_copy_request(&conversation->line, &keepsake->request);
    struct reader in = reader_of(writer_span(&keepsake->request));
    keepsake->handle = facts->handle;
    layout_decode(&mqi_open_layout, &in, &keepsake->open);
    pin_name(&keepsake->open, facts);
    keepsake->rest = read_rest(&in);
    write_bytes(&keepsake->policy, policy.bytes, policy.length);
    list_append(&conversation->keepsakes, &keepsake->node);
    return keepsake->request.failed || keepsake->policy.failed
               ? refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory")
               : MQRC_NONE;
}

void keepsake_remove(struct conversation *conversation, MQHOBJ handle)
{
    LIST_EACH (keepsake, &conversation->keepsakes, struct keepsake, node)
        if (keepsake->handle == handle)
            keepsake_free(keepsake);
}

void keepsakes_free(struct list *keepsakes)
{
    LIST_EACH (keepsake, keepsakes, struct keepsake, node)
        keepsake_free(keepsake);
}

static void renumber(struct line *line, MQHOBJ from, MQHOBJ to)
{
    struct writer *frame = &line_begin(line, MQI_RENUMBER)->own;
    write_signed(frame, from);
    write_signed(frame, to);
    line_post_quietly(line);
}

static MQLONG restore_object(struct line *line, const struct keepsake *keepsake)
{
    struct writer *frame = &line_begin(line, MQI_OPEN)->own;
    layout_encode(&mqi_open_layout, &keepsake->open, frame);
    write_bytes(frame, keepsake->rest.bytes, keepsake->rest.length);
    struct reader reply;
    struct mqi_opened facts = {.handle = MQHO_NONE};
    MQLONG reason = line_call(line, &reply);
    if (reason == MQRC_NONE) {
        layout_decode(&mqi_opened_layout, &reply, &facts);
        reason = line_check_reply(line, &reply, reason);
    }
    if (reason == MQRC_NONE && !span_equal(read_rest(&reply), writer_span(&keepsake->policy)))
        return refuse(MQRC_OBJECT_CHANGED, "the policy of an open queue has changed");
    if (reason != MQRC_NONE && reason != MQRC_UNKNOWN_OBJECT_NAME)
        return reason;
    renumber(line, facts.handle, keepsake->handle);
    return MQRC_NONE;
}

MQLONG keepsakes_restore(struct conversation *conversation, struct mqi_names *culprit)
{
    LIST_EACH (keepsake, &conversation->keepsakes, struct keepsake, node) {
        MQLONG reason = restore_object(&conversation->line, keepsake);
        if (reason != MQRC_NONE && line_is_open(&conversation->line))
            *culprit = keepsake->open.names;
        if (reason != MQRC_NONE)
            return reason;
    }
    return MQRC_NONE;
}
