#include "qmgr/exchange/queue/death.h"

#include "base/log.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "message/amqp/obituary.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/put/report.h"
#include "qmgr/exchange/publication.h"
#include "qmgr/exchange/queue/lease.h"
#include "qmgr/exchange/routing/junction.h"
#include "qmgr/queue/pager.h"

#include <stdlib.h>

enum { SLICE_DEATHS = 4096 };

static const char *const reason_words[] = {
    [DEATH_REJECTED] = "rejected", [DEATH_EXPIRED] = "expired", [DEATH_MAXLEN] = "maxlen"};

struct death {
    struct list_node node;
    struct place place;
    enum death_reason reason;
};

void death_sentence(struct place place, enum death_reason reason)
{
    struct warden *warden = place.run->queue->warden;
    struct death *death = NEW(struct death);
    death->place = place;
    death->reason = reason;
    queue_hide(place);
    warden->held++;
    list_append(&warden->dying, &death->node);
}

/* Shows the message of the oldest again. */
static struct death take_death(struct warden *warden)
{
    struct death *oldest = LIST_POP(&warden->dying, struct death, node);
    struct death death = *oldest;
    free(oldest);
    queue_show(death.place, 0);
    warden->held--;
    return death;
}

void deaths_forget(struct warden *warden)
{
    while (warden->dying.count > 0)
        take_death(warden);
}

static struct session *open_session(const struct queue *queue)
{
    struct principal declarer = {0};
    if (queue->object->creator != NULL)
        TEXT_COPY(declarer.name, queue->object->creator);
    struct client *agent =
        client_open(queue->qmgr, declarer.name[0] == '\0' ? &queue_manager_itself : &declarer,
                    queue->qmgr->name);
    agent->is_agent = true;
    return session_new(agent);
}

static void drop_cycles(struct itinerary *itinerary, const struct heading *heading)
{
    size_t kept = 0;
    for (size_t i = 0; i < itinerary->stops.count; i++) {
        char queue[NAME_BYTES];
        long_name_shorten(itinerary->stops.items[i].address, queue);
        if (!obituary_shows_cycle(heading, queue))
            itinerary->stops.items[kept++] = itinerary->stops.items[i];
    }
    itinerary->stops.count = kept;
}

/* It keeps its descriptor, for the sake of an MQI program that may get it. */
static struct message *make_letter(const struct warden *warden, const struct message *message,
                                   enum death_reason reason)
{
    struct obituary obituary = {.queue = queue_long_name(warden->queue->object),
                                .reason = reason_words[reason],
                                .exchange = warden->terms.dead_letter_exchange,
                                .routing_key = warden->terms.dead_letter_key};
    struct rendition rendition;
    struct writer headers = {0};
    struct message *letter =
        lease_render(warden->queue, message, &rendition) ? message_copy(message) : NULL;
    if (letter != NULL && obituary_add(&obituary, &rendition.heading, &headers) &&
        mapping_attach(letter, &rendition.heading)) {
        letter->expires_at_ms = 0;
        letter->descriptor.Expiry = MQEI_UNLIMITED;
        letter->descriptor.Report &= ~REPORTS_ASKED;
        blob_release(letter->body.blob);
        letter->body = slice_part(rendition.body, 0, rendition.body.span.length);
        if (rendition.converted != NULL)
            letter->descriptor.CodedCharSetId = CCSID_UTF8;
    } else {
        message_release(letter);
        letter = NULL;
    }
    writer_free(&headers);
    rendition_free(&rendition);
    return letter;
}

/* It stays out of the topic tree, where a cycle could not be seen. */
static MQLONG send_letter(struct session *session, struct message *letter)
{
    struct client *agent = session->client;
    struct heading heading;
    heading_decode(letter->heading.span, &heading);
    struct exchange *exchange = exchange_find(agent->qmgr, heading.exchange);
    if (exchange == NULL)
        return client_refuse(agent, REFUSED_NOT_FOUND, "there is no exchange '%.*s'",
                             SPAN_FORMAT(heading.exchange));
    route_find(agent->qmgr, exchange, &heading, &session->itinerary);
    drop_cycles(&session->itinerary, &heading);
    MQLONG reason = junction_check_itinerary(session);
    return reason == MQRC_NONE
               ? publication_distribute(session, letter, &(struct outcome_of_publication){0})
               : reason;
}

/* It is addressed to the queue that it came from, where its sender had the right to put it. */
static void shelter(struct client *agent, const struct queue *queue, const struct message *letter,
                    MQLONG refusal)
{
    struct route origin;
    struct fault fault;
    TEXT_COPY(origin.queue, queue->object->name);
    TEXT_COPY(origin.qmgr, queue->qmgr->name);
    if (dead_letter(queue->qmgr, agent->syncpoint, letter, &origin, refusal, &fault) == QM_OK)
        log_warning(origin.queue, "a dead letter goes to the DEADQ: %s", client_cause(agent));
    else
        log_warning(origin.queue, "a dead letter is discarded: %s; and %s", client_cause(agent),
                    fault.text);
}

static void publish(struct session *session, const struct warden *warden,
                    const struct message *message, enum death_reason reason)
{
    struct message *letter = make_letter(warden, message, reason);
    if (letter == NULL) {
        log_warning(warden->queue->object->name, "a dead letter is discarded: out of memory");
        return;
    }
    MQLONG refusal = send_letter(session, letter);
    if (refusal != MQRC_NONE)
        shelter(session->client, warden->queue, letter, refusal);
    message_release(letter);
}

/* The message is in memory if the queue has a dead-letter exchange. */
static void bury(struct session *session, const struct warden *warden, struct death death)
{
    struct unit *unit = session->client->syncpoint;
    unit_get(unit, death.place);
    if (warden->terms.dead_letter_exchange == NULL)
        return;
    const struct message *message = death.place.run->slots[death.place.slot].message;
    if (death.reason == DEATH_EXPIRED)
        report_event(warden->queue->qmgr, unit, message, MQFB_EXPIRATION);
    publish(session, warden, message, death.reason);
}

bool deaths_carry_out(struct warden *warden)
{
    if (warden->dying.count == 0)
        return false;
    struct session *session = open_session(warden->queue);
    size_t count = 0;
    for (; count < SLICE_DEATHS && warden->dying.count > 0; count++) {
        struct run *run = LIST_HEAD_OF(&warden->dying, struct death, node)->place.run;
        enum residence residence = warden->terms.dead_letter_exchange == NULL
                                       ? RUN_IN_MEMORY
                                       : pager_request(warden->queue->qmgr->pager, run);
        if (residence == RUN_ON_ITS_WAY)
            break;
        struct death death = take_death(warden);
        if (residence == RUN_IN_MEMORY)
            bury(session, warden, death);
    }
    session_free(session);
    return count == SLICE_DEATHS;
}

/* It may be turned away in turn, along a chain of queues that is longer than the stack. */
void death_of_newcomer(struct warden *warden, const struct message *message)
{
    enum { MAX_DEPTH = 16 };
    static unsigned depth;
    if (warden->terms.dead_letter_exchange == NULL || depth == MAX_DEPTH)
        return;
    depth++;
    struct session *session = open_session(warden->queue);
    publish(session, warden, message, DEATH_MAXLEN);
    session_free(session);
    depth--;
}
