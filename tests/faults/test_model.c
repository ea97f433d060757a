/* Random operations on a queue that is far larger than memory, each compared with a plain list.
 * SEED and STEPS vary the run. */
#include "base/memory.h"
#include "tests/support/data/parcel.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/venue.h"

#include <stdlib.h>

enum { PROGRAMS = 2, PRIORITIES = 3, USUAL_MAX_BYTES = 30000, BURST = 150 };
enum state { GONE, PRESENT, BEING_PUT, BEING_GOT };

struct item {
    struct parcel parcel;
    enum state state;
    const struct program *holder;
};

struct program {
    struct queue_handle queue;
    struct parcel cursor; /* The last that it browsed; number 0 for none. */
};

struct model {
    struct daemon daemon;
    struct program programs[PROGRAMS];
    ARRAY(struct item) items; /* In the order of their puts, which is that of their numbers. */
    uint32_t last_number;
    size_t peak_bytes;
    unsigned seed;
    long step;
};

#define EACH_ITEM(item, model)                     \
    for (struct item *item = (model)->items.items; \
         item < (model)->items.items + (model)->items.count; item++)

static size_t below(struct model *model, size_t limit)
{
    return (size_t)rand_r(&model->seed) % limit;
}

static bool comes_before(struct parcel first, struct parcel second)
{
    return first.priority != second.priority ? first.priority > second.priority
                                             : first.number < second.number;
}

/* The first that is present and lies past the cursor; a number other than 0 must match too. */
static struct item *find(struct model *model, struct parcel cursor, uint32_t number)
{
    struct item *best = NULL;
    EACH_ITEM (item, model)
        if (item->state == PRESENT && (number == 0 || item->parcel.number == number) &&
            (cursor.number == 0 || comes_before(cursor, item->parcel)) &&
            (best == NULL || comes_before(item->parcel, best->parcel)))
            best = item;
    return best;
}

static const char *describe(const struct parcel *parcel, MQLONG reason)
{
    if (reason != MQRC_NONE)
        return format("reason %d", reason);
    return format("number %u, %zu bytes, priority %d, transient %d, backed out %d", parcel->number,
                  parcel->length, parcel->priority, parcel->is_transient, parcel->backout_count);
}

static void expect(struct model *model, struct program *program, uint32_t number, MQLONG options,
                   const struct item *item)
{
    struct parcel got;
    MQLONG reason = parcel_try_get(program->queue, number, options, &got);
    const char *found = describe(&got, reason);
    const char *wanted =
        item == NULL ? describe(NULL, MQRC_NO_MSG_AVAILABLE) : describe(&item->parcel, MQRC_NONE);
    ck_assert_msg(strcmp(found, wanted) == 0, "step %ld, id %u, options %#x: %s; not %s",
                  model->step, number, options, found, wanted);
}

static void put(struct model *model, struct program *program)
{
    bool is_in_unit = below(model, 3) > 0;
    struct parcel parcel = {.number = ++model->last_number,
                            .length = below(model, below(model, 100) == 0 ? MIB : USUAL_MAX_BYTES),
                            .priority = (MQLONG)below(model, PRIORITIES) * 4,
                            .is_transient = below(model, 4) == 0};
    parcel_put(program->queue, parcel, is_in_unit ? MQPMO_SYNCPOINT : MQPMO_NO_SYNCPOINT);
    *ARRAY_ADD(&model->items) = (struct item){parcel, is_in_unit ? BEING_PUT : PRESENT, program};
}

static void put_many(struct model *model, struct program *program)
{
    for (size_t left = below(model, BURST); left > 0; left--)
        put(model, program);
}

static void take(struct model *model, struct program *program, uint32_t number)
{
    bool is_in_unit = below(model, 3) > 0;
    struct item *item = find(model, (struct parcel){0}, number);
    expect(model, program, number, is_in_unit ? MQGMO_SYNCPOINT : MQGMO_NO_SYNCPOINT, item);
    if (item != NULL)
        *item = (struct item){item->parcel, is_in_unit ? BEING_GOT : GONE, program};
}

static void get(struct model *model, struct program *program)
{
    take(model, program, 0);
}

/* The id may be of one that is gone, held or never put. */
static void get_by_id(struct model *model, struct program *program)
{
    size_t index = below(model, model->items.count + 1);
    take(model, program,
         index < model->items.count ? model->items.items[index].parcel.number : UINT32_MAX);
}

static void browse(struct model *model, struct program *program)
{
    bool starts_again = below(model, 40) == 0;
    const struct item *item = find(model, starts_again ? (struct parcel){0} : program->cursor, 0);
    if (starts_again && item == NULL)
        return;
    expect(model, program, 0, starts_again ? MQGMO_BROWSE_FIRST : MQGMO_BROWSE_NEXT, item);
    if (item != NULL)
        program->cursor = item->parcel;
}

static void end_unit(struct model *model, const struct program *program, bool commits)
{
    EACH_ITEM (item, model) {
        if (item->holder != program || item->state == GONE || item->state == PRESENT)
            continue;
        item->parcel.backout_count += item->state == BEING_GOT;
        item->state = (item->state == BEING_PUT) == commits ? PRESENT : GONE;
    }
}

static void commit(struct model *model, struct program *program)
{
    mq_commit(program->queue.connection);
    end_unit(model, program, true);
}

static void back_out(struct model *model, struct program *program)
{
    mq_back_out(program->queue.connection);
    end_unit(model, program, false);
}

static void inquire_depth(struct model *model, struct program *program)
{
    size_t depth = 0, bytes = 0;
    EACH_ITEM (item, model) {
        depth += item->state == PRESENT || item->state == BEING_PUT;
        bytes += item->state == GONE ? 0 : item->parcel.length;
    }
    model->peak_bytes = QM_MAX(model->peak_bytes, bytes);
    ck_assert_int_eq(inquire_number(program->queue, MQIA_CURRENT_Q_DEPTH), depth);
}

static void connect_all(struct model *model)
{
    for (size_t i = 0; i < PROGRAMS; i++)
        model->programs[i] = (struct program){
            .queue = mq_open(mq_connect(&model->daemon), "Q",
                             MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE)};
}

static void clear(struct model *model, struct program *program)
{
    (void)program;
    for (size_t i = 0; i < PROGRAMS; i++)
        mq_disconnect(model->programs[i].queue.connection);
    mqsc(&model->daemon, "CLEAR QLOCAL(Q)");
    model->items.count = 0;
    connect_all(model);
}

static void restart(struct model *model, struct program *program)
{
    (void)program;
    /* A crash counts only the gets that some later commit has taken to the journal. */
    output_of("ferry put -m QM OTHER x");
    (below(model, 3) == 0 ? daemon_stop : daemon_kill)(&model->daemon);
    for (size_t i = 0; i < PROGRAMS; i++) {
        REASON_OF(MQDISC, &model->programs[i].queue.connection);
        end_unit(model, &model->programs[i], false);
    }
    EACH_ITEM (item, model)
        if (item->parcel.is_transient)
            item->state = GONE;
    daemon_resume(&model->daemon);
    connect_all(model);
}

static const struct {
    void (*run)(struct model *model, struct program *program);
    size_t in_2000;
} operations[] = {{put, 300},    {put_many, 10}, {get, 450},     {get_by_id, 350},
                  {browse, 600}, {commit, 120},  {back_out, 60}, {inquire_depth, 103},
                  {restart, 6},  {clear, 1}};

static void take_step(struct model *model)
{
    size_t choice = below(model, 2000), index = 0;
    while (choice >= operations[index].in_2000)
        choice -= operations[index++].in_2000;
    operations[index].run(model, &model->programs[below(model, PROGRAMS)]);
}

TEST(a_paged_out_queue_behaves_as_a_plain_list)
{
    struct model model = {
        .daemon = daemon_start_with("QM", "DEFINE QLOCAL(Q) MAXDEPTH(999999)\nDEFINE QLOCAL(OTHER)",
                                    "memory = 1M\ncheckpoint = 256K"),
        .seed = (unsigned)number_from_environment("SEED", 1)};
    connect_all(&model);
    for (long steps = number_from_environment("STEPS", 3000); model.step < steps; model.step++)
        take_step(&model);
    ck_assert_uint_gt(model.peak_bytes, 3 * MIB);

    restart(&model, NULL);
    while (find(&model, (struct parcel){0}, 0) != NULL)
        get(&model, model.programs);
    get(&model, model.programs);
    clear(&model, NULL);
    restart(&model, NULL);
    inquire_depth(&model, model.programs);
    daemon_stop(&model.daemon);
    free(model.items.items);
}
