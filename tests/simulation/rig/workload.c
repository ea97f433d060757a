#include "tests/simulation/rig/workload.h"

#include "base/log.h"
#include "qmgr/client/get/get.h"
#include "qmgr/client/put/put.h"
#include "qmgr/object/catalog.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/table.h"

#include <stdio.h>
#include <stdlib.h>

#define TABLE "simulation"
enum { RECORDS_EACH = 32, PRIORITIES = 3, QUIET_TURNS = 30 };
enum whose { OWN, SHARED, QUEUES_EACH };

struct actor;
typedef void action(struct actor *actor);

/* Like a program, it does nothing until its last call has been answered. */
struct actor {
    struct workload *workload;
    struct dice *dice;
    uint8_t number;
    unsigned put_percent;
    struct client *client;
    struct handle *queues[QUEUES_EACH];
    struct commit_wait wait;
    struct get get;
    action *next;

    uint32_t unit;
    unsigned calls_left;
    bool is_lone; /* Its one call is outside syncpoint. */
    uint32_t touched_records;
    struct unit *prepared;
};

static action begin_unit, make_call;

static void do_nothing(struct commit_wait *wait)
{
    (void)wait;
}

static void then(struct actor *actor, action *next)
{
    struct client *client = actor->client;
    actor->next = next;
    if (!appender_await(client->qmgr->appender, &actor->wait, client->reveal_index, do_nothing))
        actor->wait = (struct commit_wait){0};
}

static bool is_waiting(const struct actor *actor)
{
    return actor->wait.node.list != NULL || actor->next == NULL;
}

static void settle(const struct actor *actor, enum checker_outcome outcome)
{
    checker_settle(actor->workload->checker, actor->unit, outcome);
}

static void check_reason(const struct actor *actor, MQLONG reason)
{
    if (reason != MQRC_NONE && !actor->workload->expects_refusals)
        qm_fatal("a call failed with %d: %s", reason, client_cause(actor->client));
}

/* ---- The end of a unit ---- */

static void hear_back_out(struct actor *actor)
{
    actor->workload->decided[actor->number] = actor->unit;
    actor->next = begin_unit;
}

static void hear_commit(struct actor *actor)
{
    settle(actor, CHECKER_DONE);
    hear_back_out(actor);
}

static void decide(struct actor *actor)
{
    if (dice_chance(actor->dice, 90))
        return; /* The partner takes its time. */
    bool commits = dice_chance(actor->dice, 70);
    settle(actor, commits ? CHECKER_UNKNOWN : CHECKER_FAILED);
    actor->workload->in_doubt[actor->number] = 0;
    client_reveal_after(actor->client, commits ? unit_commit(actor->prepared, (struct origin){0})
                                               : unit_return(actor->prepared));
    unit_free(actor->prepared);
    actor->prepared = NULL;
    then(actor, commits ? hear_commit : hear_back_out);
}

static void hear_prepare(struct actor *actor)
{
    actor->workload->in_doubt[actor->number] = actor->unit;
    actor->next = decide;
}

static void end_unit(struct actor *actor)
{
    if (!actor->is_lone && dice_chance(actor->dice, 15)) {
        client_back_out(actor->client);
        then(actor, hear_back_out);
    } else if (!actor->is_lone && dice_chance(actor->dice, 20)) {
        uint8_t tag[1 + sizeof actor->unit] = {actor->number};
        store_u32(tag + 1, actor->unit);
        actor->prepared = client_prepare(actor->client, span_of(tag, sizeof tag));
        then(actor, hear_prepare);
    } else {
        settle(actor, CHECKER_UNKNOWN);
        client_commit(actor->client);
        then(actor, hear_commit);
    }
}

/* ---- Calls ---- */

static size_t choose_length(struct dice *dice)
{
    unsigned throw = dice_below(dice, 1000);
    unsigned most = throw < 4 ? 700 * KIB : throw < 80 ? 30 * KIB : 1500;
    return sizeof(uint64_t) + dice_below(dice, most);
}

/* A non-persistent message holds the label of the start that it must not outlive. */
static void put(struct actor *actor, enum whose whose)
{
    struct qmgr *qmgr = actor->client->qmgr;
    size_t length = choose_length(actor->dice);
    if (!checkpoint_admit(qmgr, length)) {
        checkpoint_review(qmgr->checkpointer);
        return;
    }
    MQMD descriptor = descriptor_initial();
    descriptor.Priority = (MQLONG)dice_below(actor->dice, PRIORITIES);
    descriptor.Persistence = dice_chance(actor->dice, 85);
    unsigned stream = 1 + actor->number * PRIORITIES + (unsigned)descriptor.Priority;
    uint8_t *body = memory_zeroed(length);
    store_u64(body, qmgr->start_label);
    if (descriptor.Persistence)
        checker_put(actor->workload->checker, actor->unit,
                    whose == OWN ? (uint8_t)stream : CHECKER_UNORDERED, body, length);
    struct message *message = message_new(&descriptor, span_of(body, length), NULL);
    MQLONG options = actor->is_lone ? MQPMO_NO_SYNCPOINT : MQPMO_SYNCPOINT;
    MQLONG reason = put_message(actor->queues[whose], options, MQHO_NONE, message);
    check_reason(actor, reason);
    message_release(message);
    free(body);
    if (reason != MQRC_NONE) {
        settle(actor, CHECKER_FAILED);
        client_back_out(actor->client);
    }
    then(actor, reason == MQRC_NONE ? make_call : hear_back_out);
}

static void take_delivery(struct actor *actor)
{
    const struct message *message = actor->get.delivery.message;
    if (actor->get.reason != MQRC_NO_MSG_AVAILABLE)
        check_reason(actor, actor->get.reason);
    if (message != NULL && message_is_persistent(message))
        checker_got(actor->workload->checker, actor->unit, message->body.span);
    else if (message != NULL)
        QM_ASSERT(read_u64(&(struct reader){message->body.span.bytes, sizeof(uint64_t), false}) ==
                  actor->client->qmgr->start_label);
    delivery_free(&actor->get.delivery);
    actor->next = make_call;
}

/* A lone get may be committed without an answer, so the checker must know of it beforehand. */
static void on_got(struct get *get)
{
    struct actor *actor = QM_OWNER(get, struct actor, get);
    if (actor->is_lone)
        take_delivery(actor);
    then(actor, actor->is_lone ? make_call : take_delivery);
}

static void get(struct actor *actor, enum whose whose)
{
    struct get_request request = {.options = actor->is_lone ? MQGMO_NO_SYNCPOINT : MQGMO_SYNCPOINT,
                                  .buffer_bytes = MIB,
                                  .descriptor_version = MQMD_VERSION_2};
    actor->get = (struct get){0};
    actor->next = NULL;
    if (get_start(&actor->get, actor->queues[whose], &request, on_got))
        on_got(&actor->get);
}

static void change_record(struct actor *actor, uint8_t slot, bool erases)
{
    struct checker *checker = actor->workload->checker;
    uint8_t key[] = {actor->number, slot}, body[600];
    struct span old, value = span_of(body, sizeof body - dice_below(actor->dice, 590));
    if ((actor->touched_records >> slot & 1) != 0)
        return;
    actor->touched_records |= 1u << slot;
    if (table_get(actor->client->qmgr, TABLE, MAP_KEY(key), &old))
        checker_got(checker, actor->unit, old);
    if (erases) {
        unit_erase(actor->client->syncpoint, TABLE, MAP_KEY(key));
        return;
    }
    checker_put(checker, actor->unit, CHECKER_UNORDERED, body, value.length);
    unit_set(actor->client->syncpoint, TABLE, MAP_KEY(key), value);
}

static void make_call(struct actor *actor)
{
    struct dice *dice = actor->dice;
    enum whose whose = !actor->is_lone && dice_chance(dice, 30) ? SHARED : OWN;
    if (actor->calls_left-- == 0)
        end_unit(actor);
    else if (!actor->is_lone && dice_chance(dice, 10))
        change_record(actor, (uint8_t)dice_below(dice, RECORDS_EACH), dice_chance(dice, 30));
    else if (dice_chance(dice, actor->put_percent))
        put(actor, whose);
    else
        get(actor, whose);
}

static void begin_unit(struct actor *actor)
{
    actor->unit = checker_begin(actor->workload->checker);
    actor->is_lone = dice_chance(actor->dice, 40);
    actor->calls_left =
        actor->is_lone ? 1 : 1 + dice_below(actor->dice, dice_chance(actor->dice, 10) ? 60 : 6);
    actor->touched_records = 0;
    actor->next = make_call;
    if (actor->is_lone)
        settle(actor, CHECKER_UNKNOWN);
}

/* ---- Coming and going ---- */

static struct handle *open_queue(struct client *client, unsigned number)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "Q%u", number);
    if (catalog_find(client->qmgr, FAMILY_QUEUE, name) == NULL)
        catalog_save(client->qmgr, object_new(KIND_QLOCAL, name));
    struct open_request request = {MQOT_Q, name, "", .options = MQOO_INPUT_SHARED | MQOO_OUTPUT};
    struct handle *handle = NULL;
    if (handle_open(client, &request, &handle) != MQRC_NONE)
        qm_fatal("%s", client_cause(client));
    return handle;
}

static void adopt_prepared(void *context, struct unit *unit)
{
    struct actor *actor = context;
    struct reader tag = reader_of(unit_tag(unit));
    if (read_u8(&tag) != actor->number)
        return;
    QM_ASSERT(actor->prepared == NULL);
    actor->unit = read_u32(&tag);
    actor->prepared = unit;
    if (actor->unit <= actor->workload->decided[actor->number])
        qm_fatal("unit %u is in doubt again after it was decided", actor->unit);
    hear_prepare(actor);
}

static void arrive(struct actor *actor, struct workload *workload, struct qmgr *qmgr,
                   uint8_t number)
{
    static const unsigned put_percents[] = {15, 40, 50, 75};
    *actor = (struct actor){workload, &workload->dice, number, .next = begin_unit};
    actor->put_percent = DICE_PICK(actor->dice, put_percents);
    actor->client = client_open(qmgr, &queue_manager_itself, "simulation");
    actor->queues[OWN] = open_queue(actor->client, number);
    actor->queues[SHARED] = open_queue(actor->client, WORKLOAD_CLIENTS);
    units_each_prepared(qmgr, adopt_prepared, actor);
    if (workload->in_doubt[number] != actor->unit)
        qm_fatal("prepared unit %u was lost", workload->in_doubt[number]);
}

static void leave(struct actor *actor)
{
    get_cancel(&actor->get);
    delivery_free(&actor->get.delivery);
    commit_wait_cancel(&actor->wait);
    client_close(actor->client);
}

void workload_run(struct workload *workload, struct qmgr *qmgr, unsigned steps)
{
    struct actor actors[WORKLOAD_CLIENTS];
    for (size_t i = 0; i < WORKLOAD_CLIENTS; i++)
        arrive(&actors[i], workload, qmgr, (uint8_t)i);
    while (steps > 0) {
        struct actor *actor = &DICE_PICK(&workload->dice, actors);
        if (is_waiting(actor) || dice_chance(&workload->dice, 10))
            loop_turn(qmgr->loop);
        if (is_waiting(actor))
            continue;
        actor->next(actor);
        steps--;
        for (int turns = dice_below(&workload->dice, 300) == 0 ? QUIET_TURNS : 0; turns-- > 0;)
            loop_turn(qmgr->loop);
    }
    for (size_t i = 0; i < WORKLOAD_CLIENTS; i++)
        leave(&actors[i]);
}

static void await_answer(struct actor *actor)
{
    while (is_waiting(actor))
        loop_turn(actor->client->qmgr->loop);
}

static void drain_queue(struct actor *actor, enum whose whose)
{
    do {
        get(actor, whose);
        await_answer(actor);
        take_delivery(actor);
    } while (actor->get.reason == MQRC_NONE);
}

void workload_drain(struct workload *workload, struct qmgr *qmgr)
{
    struct actor actors[WORKLOAD_CLIENTS];
    for (size_t i = 0; i < WORKLOAD_CLIENTS; i++) {
        arrive(&actors[i], workload, qmgr, (uint8_t)i);
        for (; actors[i].next != begin_unit; await_answer(&actors[i]))
            actors[i].next(&actors[i]);
    }
    for (struct actor *actor = actors; actor < actors + WORKLOAD_CLIENTS; actor++) {
        actor->unit = checker_begin(workload->checker);
        drain_queue(actor, OWN);
        drain_queue(actor, SHARED);
        for (size_t slot = 0; slot < RECORDS_EACH; slot++)
            change_record(actor, (uint8_t)slot, true);
        settle(actor, CHECKER_UNKNOWN);
        client_commit(actor->client);
        qmgr_await_journal(qmgr);
        settle(actor, CHECKER_DONE);
        leave(actor);
    }
}
