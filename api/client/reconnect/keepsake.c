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
    bool is_closed; /* A subscription delivers to its queue, and cannot be made anew without it. */

    /* A subscription has up to two handles. One that is closed is MQHO_NONE. */
    bool is_subscription;
    MQHOBJ managed_queue;
    struct mqi_subscription terms;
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
    mqi_decode_open(&in, &keepsake->open);
    pin_name(&keepsake->open, facts);
    keepsake->rest = read_rest(&in);
    write_bytes(&keepsake->policy, policy.bytes, policy.length);
    list_append(&conversation->keepsakes, &keepsake->node);
    return keepsake->request.failed || keepsake->policy.failed
               ? refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory")
               : MQRC_NONE;
}

/* The program has had the retained publications, and may be matching the CorrelId. */
static void pin_terms(struct mqi_subscription *terms, const struct mqi_subscription *actual)
{
    terms->options &= ~(MQSO_CREATE | MQSO_RESUME | MQSO_ALTER);
    if (actual->options & MQSO_DURABLE) {
        terms->options |= MQSO_RESUME | MQSO_DURABLE;
        return;
    }
    terms->options |= MQSO_CREATE;
    if (!(terms->options & MQSO_PUBLICATIONS_ON_REQUEST))
        terms->options |= MQSO_NEW_PUBLICATIONS_ONLY;
    if (!(terms->options & MQSO_MANAGED))
        terms->options |= MQSO_SET_CORREL_ID;
    memcpy(terms->correlation_id, actual->correlation_id, sizeof terms->correlation_id);
}

MQLONG keepsake_add_subscription(struct conversation *conversation,
                                 const struct mqi_subscribed *answer)
{
    if (conversation->reconnection == NULL)
        return MQRC_NONE;
    conversation->last_handle = answer->handle;
    struct keepsake *keepsake = calloc(1, sizeof *keepsake);
    if (keepsake == NULL)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    line_copy_request(&conversation->line, &keepsake->request);
    struct reader in = reader_of(writer_span(&keepsake->request));
    keepsake->is_subscription = true;
    keepsake->handle = answer->handle;
    keepsake->managed_queue = answer->queue.handle;
    mqi_decode_subscription(&in, &keepsake->terms);
    pin_terms(&keepsake->terms, &answer->terms);
    list_append(&conversation->keepsakes, &keepsake->node);
    return keepsake->request.failed ? refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory")
                                    : MQRC_NONE;
}

static bool is_destination(const struct list *keepsakes, MQHOBJ handle)
{
    LIST_EACH (keepsake, keepsakes, struct keepsake, node)
        if (keepsake->is_subscription && keepsake->handle != MQHO_NONE &&
            keepsake->terms.queue == handle &&
            !(keepsake->terms.options & (MQSO_DURABLE | MQSO_MANAGED)))
            return true;
    return false;
}

void keepsake_remove(struct conversation *conversation, MQHOBJ handle)
{
    struct list *keepsakes = &conversation->keepsakes;
    LIST_EACH (keepsake, keepsakes, struct keepsake, node) {
        if (keepsake->handle == handle && !keepsake->is_subscription)
            keepsake->is_closed = true;
        else if (keepsake->handle == handle)
            keepsake->handle = MQHO_NONE;
        if (keepsake->managed_queue == handle)
            keepsake->managed_queue = MQHO_NONE;
    }
    LIST_EACH (keepsake, keepsakes, struct keepsake, node)
        if (keepsake->is_closed && !is_destination(keepsakes, keepsake->handle))
            keepsake->handle = MQHO_NONE;
    LIST_EACH (keepsake, keepsakes, struct keepsake, node)
        if (keepsake->handle == MQHO_NONE && keepsake->managed_queue == MQHO_NONE)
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
    mqi_encode_open(&keepsake->open, frame);
    write_bytes(frame, keepsake->rest.bytes, keepsake->rest.length);
    struct reader reply;
    struct mqi_opened facts = {.handle = MQHO_NONE};
    MQLONG reason = line_call(line, &reply);
    if (reason == MQRC_NONE) {
        mqi_decode_opened(&reply, &facts);
        reason = line_check_reply(line, &reply, reason);
    }
    if (reason == MQRC_NONE && !span_equal(read_rest(&reply), writer_span(&keepsake->policy)))
        return refuse(MQRC_OBJECT_CHANGED, "the policy of an open queue has changed");
    if (reason != MQRC_NONE && reason != MQRC_UNKNOWN_OBJECT_NAME)
        return reason;
    renumber(line, facts.handle, keepsake->handle);
    return MQRC_NONE;
}

static MQLONG keep_or_close(struct line *line, MQHOBJ fresh, MQHOBJ wanted)
{
    if (wanted != MQHO_NONE)
        renumber(line, fresh, wanted);
    if (wanted != MQHO_NONE || fresh == MQHO_NONE)
        return MQRC_NONE;
    struct reader reply;
    layout_encode(&mqi_close_layout, &(struct mqi_close){fresh, MQCO_NONE},
                  &line_begin(line, MQI_CLOSE)->own);
    return line_call(line, &reply);
}

/* It has gone with its subscription, its topic object, or its queue. */
static bool means_gone(const struct keepsake *keepsake, MQLONG reason)
{
    return reason == MQRC_NO_SUBSCRIPTION || reason == MQRC_UNKNOWN_OBJECT_NAME ||
           reason == MQRC_HOBJ_ERROR ||
           (reason == MQRC_SUBSCRIPTION_IN_USE && keepsake->handle == MQHO_NONE);
}

static MQLONG restore_subscription(struct line *line, const struct keepsake *keepsake)
{
    struct mqi_subscribed answer = {0};
    MQLONG reason = MQRC_NO_SUBSCRIPTION;
    struct reader reply;
    if (keepsake->handle != MQHO_NONE || (keepsake->terms.options & MQSO_DURABLE)) {
        mqi_encode_subscription(&keepsake->terms, &line_begin(line, MQI_SUBSCRIBE)->own);
        reason = line_call(line, &reply);
    }
    if (reason == MQRC_NONE) {
        mqi_decode_subscribed(&reply, &answer);
        reason = line_check_reply(line, &reply, reason);
    }
    if (reason != MQRC_NONE && !means_gone(keepsake, reason))
        return reason;
    reason = keep_or_close(line, answer.queue.handle, keepsake->managed_queue);
    return reason == MQRC_NONE ? keep_or_close(line, answer.handle, keepsake->handle) : reason;
}

MQLONG keepsakes_restore(struct conversation *conversation, struct mqi_names *culprit)
{
    LIST_EACH (keepsake, &conversation->keepsakes, struct keepsake, node) {
        MQLONG reason = keepsake->is_subscription
                            ? restore_subscription(&conversation->line, keepsake)
                            : restore_object(&conversation->line, keepsake);
        if (reason != MQRC_NONE && line_is_open(&conversation->line))
            *culprit = keepsake->open.names;
        if (reason != MQRC_NONE)
            return reason;
    }
    MQLONG reason = MQRC_NONE;
    LIST_EACH (keepsake, &conversation->keepsakes, struct keepsake, node)
        if (keepsake->is_closed && reason == MQRC_NONE)
            reason = keep_or_close(&conversation->line, keepsake->handle, MQHO_NONE);
    return reason;
}
