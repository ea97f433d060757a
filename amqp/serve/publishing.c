/* A published message: its frames, the wait for room, its return and its confirm. */
#include "amqp/channel.h"
#include "base/clock.h"
#include "message/amqp/alias.h"
#include "qmgr/exchange/publication.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/space.h"

#include <inttypes.h>
#include <string.h>

/* A checkpoint often holds a fast publisher up for a moment, which is not worth telling. */
enum { LOOK_AGAIN_MS = 50, TELL_BLOCKED_AFTER_MS = 1000 };

/* A channel keeps no longer heading unless it is counted, and a connection may always have this
 * much counted, so that short transactions go on whatever others hold. */
#define SHORT_HEADING_BYTES (4 * KIB)
#define ASSURED_BYTES (256 * KIB)

void serve_confirm_select(struct amqp_channel *channel, const struct method *method)
{
    if (channel->is_transactional)
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                          "cannot switch from tx to confirm mode");
    channel->confirms = true;
    amqp_answer(channel, method, &(struct method){.id = METHOD_CONFIRM_SELECT_OK});
}

void publishing_confirm(struct amqp_connection *connection)
{
    struct amqp_channel *channel = connection->confirming;
    if (channel == NULL)
        return;
    connection->confirming = NULL;
    connection->reveals_batch = true;
    amqp_channel_send(channel,
                      &(struct method){METHOD_BASIC_ACK, .delivery_tag = channel->published,
                                       .multiple = channel->published > channel->confirmed + 1});
    channel->confirmed = channel->published;
}

void serve_publish(struct amqp_channel *channel, const struct method *method)
{
    struct arrival *arrival = &channel->arrival;
    if (method->immediate) {
        amqp_fail_connection(channel->connection, REPLY_NOT_IMPLEMENTED, "immediate=true");
        return;
    }
    arrival->is_mandatory = method->mandatory;
    arrival->heading.length = 0;
    heading_encode_address(method->exchange, method->routing_key, &arrival->heading);
    channel->content_stage = CONTENT_AWAITS_HEADER;
}

static void drop_body(struct amqp_connection *connection, struct arrival *arrival)
{
    connection->reserved_bytes -= arrival->reserved_bytes;
    connection->amqp->reserved_bytes -= arrival->reserved_bytes;
    arrival->reserved_bytes = 0;
    blob_release(arrival->body);
    arrival->body = NULL;
}

void arrival_free(struct amqp_connection *connection, struct arrival *arrival)
{
    drop_body(connection, arrival);
    writer_free(&arrival->heading);
}

static void give_back(struct amqp_channel *channel, const struct heading *heading,
                      struct slice body)
{
    struct amqp_connection *connection = channel->connection;
    amqp_channel_send(channel, &(struct method){METHOD_BASIC_RETURN, .reply_code = REPLY_NO_ROUTE,
                                                .text = span_of_text(reply_name(REPLY_NO_ROUTE)),
                                                .exchange = heading->exchange,
                                                .routing_key = heading->routing_key});
    framing_write_content(duct_output(&connection->duct), channel->number, heading, body,
                          connection->frame_max);
}

MQLONG arrival_publish(struct amqp_channel *channel, const struct arrival *arrival,
                       struct span body)
{
    struct outcome_of_publication outcome;
    struct heading heading;
    heading_decode(writer_span(&arrival->heading), &heading);
    MQLONG reason =
        publication_send(channel->connection->session, &heading, body, arrival->body, &outcome);
    if (reason == MQRC_NONE && !outcome.is_routed && arrival->is_mandatory)
        give_back(channel, &heading, (struct slice){arrival->body, body});
    if (outcome.wait_ms > 0)
        amqp_hold_for(channel->connection, HOLD_AFTER_FRAME, outcome.wait_ms);
    return reason == MQRC_NONE && outcome.is_rejected ? MQRC_SUPPRESSED_BY_EXIT : reason;
}

static bool may_pass(MQLONG reason)
{
    return reason == MQRC_SUPPRESSED_BY_EXIT || reason == MQRC_Q_FULL ||
           reason == MQRC_PUT_INHIBITED || reason == MQRC_Q_SPACE_NOT_AVAILABLE ||
           reason == MQRC_STORAGE_NOT_AVAILABLE || reason == MQRC_PUBLICATION_FAILURE;
}

/* Without confirms, a close is the only way to say that a message was not taken. */
static void conclude(struct amqp_channel *channel, MQLONG reason)
{
    struct amqp_connection *connection = channel->connection;
    if (!channel->confirms) {
        amqp_succeeds(channel, reason == MQRC_SUPPRESSED_BY_EXIT ? MQRC_NONE : reason);
        return;
    }
    if (connection->confirming != channel || reason != MQRC_NONE)
        publishing_confirm(connection);
    channel->published++;
    if (reason == MQRC_NONE)
        connection->confirming = channel;
    else if (may_pass(reason))
        amqp_channel_send(
            channel, &(struct method){METHOD_BASIC_NACK, .delivery_tag = ++channel->confirmed});
    else
        amqp_succeeds(channel, reason);
}

static void complete(struct amqp_channel *channel, struct span body)
{
    channel->content_stage = CONTENT_NONE;
    if (channel->is_transactional) {
        transaction_keep(channel);
        return;
    }
    conclude(channel, arrival_publish(channel, &channel->arrival, body));
    drop_body(channel->connection, &channel->arrival);
    if (channel->arrival.heading.capacity > SHORT_HEADING_BYTES)
        writer_free(&channel->arrival.heading);
}

/* One body may always be read, however long, so that the budget cannot stop it for ever. A
 * connection that holds some already must go on to give it back. */
static const char *find_obstacle(struct amqp_connection *connection, size_t body_bytes)
{
    struct qmgr *qmgr = connection->amqp->qmgr;
    size_t reserved_bytes = connection->amqp->reserved_bytes;
    if (space_is_short(qmgr->space))
        return "low on disk";
    if (body_bytes > AMQP_GREATEST_FRAME_MAX && reserved_bytes > 0 &&
        connection->reserved_bytes == 0 &&
        reserved_bytes + body_bytes > qmgr->settings.memory_bytes)
        return "low on memory";
    if (checkpoint_admit(qmgr, body_bytes))
        return NULL;
    checkpoint_await_room(qmgr, &connection->resume, amqp_on_resume);
    return "low on memory";
}

static bool has_room(struct amqp_connection *connection, size_t body_bytes)
{
    const char *obstacle = find_obstacle(connection, body_bytes);
    if (obstacle == NULL) {
        if (connection->is_told_blocked)
            amqp_send(connection, 0, &(struct method){.id = METHOD_CONNECTION_UNBLOCKED});
        connection->is_told_blocked = false;
        connection->held_since_ms = 0;
        return true;
    }
    if (connection->held_since_ms == 0)
        connection->held_since_ms = clock_steady_ms();
    if (clock_steady_ms() - connection->held_since_ms >= TELL_BLOCKED_AFTER_MS &&
        connection->abilities.blocked && !connection->is_told_blocked) {
        connection->is_told_blocked = true;
        amqp_send(connection, 0,
                  &(struct method){METHOD_CONNECTION_BLOCKED, .text = span_of_text(obstacle)});
    }
    amqp_hold_for(connection, HOLD_FRAME_AGAIN, LOOK_AGAIN_MS);
    return false;
}

static bool check_length(struct amqp_channel *channel, uint64_t body_bytes)
{
    MQLONG limit = object_number(catalog_qmgr(channel->connection->amqp->qmgr), ATTR_QMGR_MAXMSGL);
    if (body_bytes > (uint64_t)limit)
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                          "message size %" PRIu64 " is larger than the queue manager's MAXMSGL(%d)",
                          body_bytes, limit);
    return body_bytes <= (uint64_t)limit;
}

static bool keep_properties(struct amqp_channel *channel, struct heading *heading)
{
    struct arrival *arrival = &channel->arrival;
    if (span_says(heading->values[BASIC_REPLY_TO], DIRECT_REPLY_QUEUE)) {
        if (channel->reply_queue[0] == '\0')
            amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                              "fast reply consumer does not exist");
        heading_set(heading, BASIC_REPLY_TO, span_of_text(channel->reply_queue));
    }
    heading_write_properties(heading, &arrival->heading);
    if (arrival->heading.failed)
        amqp_fail_connection(channel->connection, REPLY_INTERNAL_ERROR, "out of memory");
    heading_decode(writer_span(&arrival->heading), heading);
    return amqp_channel_is_open(channel) &&
           amqp_succeeds(channel, publication_check(channel->connection->session, heading));
}

/* Counts the message against the budget for those that have yet to reach a queue. */
static bool reserve_body(struct amqp_channel *channel)
{
    struct amqp_connection *connection = channel->connection;
    struct arrival *arrival = &channel->arrival;
    size_t bytes = sizeof *arrival + arrival->heading.capacity + arrival->body_bytes;
    size_t limit = connection->amqp->qmgr->settings.memory_bytes;
    bool is_assured =
        connection->reserved_bytes == 0 || connection->reserved_bytes + bytes <= ASSURED_BYTES;
    if ((!is_assured && connection->amqp->reserved_bytes + bytes > limit) ||
        (arrival->body = blob_new(arrival->body_bytes)) == NULL) {
        amqp_fail_channel(channel, REPLY_PRECONDITION_FAILED,
                          "the unfinished and uncommitted messages of AMQP clients do not fit into "
                          "[qmgr] memory, which is %zu bytes",
                          limit);
        return false;
    }
    arrival->reserved_bytes = bytes;
    connection->reserved_bytes += bytes;
    connection->amqp->reserved_bytes += bytes;
    return true;
}

void publishing_take_header(struct amqp_channel *channel, struct span payload)
{
    struct arrival *arrival = &channel->arrival;
    struct heading heading;
    uint64_t body_bytes = 0;
    if (!framing_read_header(payload, &body_bytes, &heading)) {
        amqp_fail_connection(channel->connection, REPLY_FRAME_ERROR,
                             "cannot decode a content header");
        return;
    }
    if (!check_length(channel, body_bytes) || !has_room(channel->connection, body_bytes) ||
        !keep_properties(channel, &heading))
        return;
    arrival->body_bytes = body_bytes;
    arrival->filled_bytes = 0;
    channel->content_stage = CONTENT_AWAITS_BODY;
    bool is_kept = channel->is_transactional || body_bytes > AMQP_GREATEST_FRAME_MAX ||
                   arrival->heading.length > SHORT_HEADING_BYTES;
    if ((!is_kept || reserve_body(channel)) && body_bytes == 0)
        complete(channel, span_of(NULL, 0));
}

void publishing_take_body(struct amqp_channel *channel, struct span payload)
{
    struct arrival *arrival = &channel->arrival;
    if (payload.length > arrival->body_bytes - arrival->filled_bytes) {
        amqp_fail_connection(channel->connection, REPLY_FRAME_ERROR,
                             "a body is longer than its header said");
    } else if (arrival->body == NULL && payload.length == arrival->body_bytes) {
        complete(channel, payload);
    } else if (arrival->body != NULL || reserve_body(channel)) {
        memcpy(arrival->body->bytes + arrival->filled_bytes, payload.bytes, payload.length);
        arrival->filled_bytes += payload.length;
        if (arrival->filled_bytes == arrival->body_bytes)
            complete(channel, span_of(arrival->body->bytes, arrival->body_bytes));
    }
}
