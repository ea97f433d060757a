/* Backlogs several times the memory budget. */
#include "tests/support/data/parcel.h"

#define SCRIPT "DEFINE QLOCAL(A)\nDEFINE QLOCAL(FILLER)\n"
#define STORE "home/QM/data/1/store"
#define BUDGET_BYTES (2 * MIB)

enum { COUNT = 1500, PRIORITIES = 3, UNIT_MESSAGES = 100 };
enum mix { PERSISTENT, TRANSIENT, MIXED };
static const enum mix mixes[] = {PERSISTENT, TRANSIENT, MIXED};

static struct daemon qm;
static enum mix mix;
static bool is_gone[COUNT + 1];

/* About 15 MB in all. */
static struct parcel numbered(uint32_t number)
{
    return (struct parcel){.number = number,
                           .length = number * 7919 % 20000,
                           .priority = (MQLONG)(number % PRIORITIES) * 4,
                           .is_transient = mix == TRANSIENT || (mix == MIXED && number % 5 < 2)};
}

static struct queue_handle open_queue(void)
{
    return mq_open(mq_connect(&qm), "A", MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_BROWSE);
}

static struct queue_handle start(enum mix chosen)
{
    mix = chosen;
    qm = daemon_start_with("QM", SCRIPT, "memory = 2M");
    return open_queue();
}

static size_t used_bytes(void)
{
    return (size_t)status_number(&qm, "memory", "used_bytes");
}

/* While puts pour in, 1 MiB of saved messages stays beside a full budget of unsaved ones. */
static void fill(struct queue_handle queue, bool commits)
{
    for (uint32_t number = 1; number <= COUNT; number++) {
        parcel_put(queue, numbered(number), MQPMO_SYNCPOINT);
        if (commits && number % UNIT_MESSAGES == 0)
            mq_commit(queue.connection);
        if (number % 250 == 0)
            ck_assert_uint_le(used_bytes(), BUDGET_BYTES + MIB + 32 * KIB);
    }
    AWAIT(used_bytes() <= BUDGET_BYTES);
}

static void expect_all(struct queue_handle queue, MQLONG options, MQLONG backout_count)
{
    for (uint32_t lane = PRIORITIES; lane-- > 0;) {
        for (uint32_t number = 1; number <= COUNT; number++) {
            struct parcel parcel = numbered(number);
            parcel.backout_count = backout_count;
            if (number % PRIORITIES == lane && !is_gone[number])
                parcel_expect(queue, parcel, options);
        }
        AWAIT(used_bytes() <= BUDGET_BYTES);
    }
    ck_assert_str_eq(get_text(queue, options), "(2033)");
}

static void finish(struct queue_handle queue, MQLONG backout_count)
{
    expect_all(queue, MQGMO_SYNCPOINT, backout_count);
    mq_commit(queue.connection);
    ck_assert_uint_eq(used_bytes(), 0);
    daemon_stop(&qm);
}

static void pick(struct queue_handle queue, uint32_t number)
{
    struct parcel got;
    ASSERT_REASON(parcel_try_get(queue, number, 0, &got), MQRC_NONE);
    ck_assert_uint_eq(got.number, number);
    ASSERT_REASON(parcel_try_get(queue, number, 0, &got), MQRC_NO_MSG_AVAILABLE);
    is_gone[number] = true;
}

TEST_EACH(a_backlog_is_browsed_picked_from_and_drained_in_order, mixes)
{
    struct queue_handle queue = start(mixes[_i]);
    fill(queue, true);
    pick(queue, 751);
    pick(queue, 3);
    expect_all(queue, MQGMO_BROWSE_NEXT, 0);
    finish(queue, 0);
}

TEST(uncommitted_puts_and_gets_are_paged_out_too)
{
    struct queue_handle queue = start(MIXED);
    fill(queue, false);
    ck_assert_str_eq(get_text(open_queue(), 0), "(2033)");
    mq_commit(queue.connection);
    expect_all(queue, MQGMO_SYNCPOINT, 0);
    mq_back_out(queue.connection);
    finish(queue, 1);
}

TEST(a_paged_out_unit_that_is_backed_out_leaves_nothing)
{
    struct queue_handle queue = start(MIXED);
    fill(queue, false);
    mq_back_out(queue.connection);
    ck_assert_uint_eq(used_bytes(), 0);
    daemon_kill(&qm);
    daemon_resume(&qm);
    ck_assert_int_eq(depth_of(&qm, "A"), 0);
    daemon_stop(&qm);
}

TEST(a_crash_keeps_the_persistent_part_and_the_start_does_not_read_it)
{
    struct queue_handle queue = start(MIXED);
    fill(queue, true);
    pick(queue, 752);
    daemon_kill(&qm);
    output_of("ls " STORE "/scratch-*.db");
    daemon_resume(&qm);
    output_of("! ls " STORE "/scratch-*.db");
    ck_assert_uint_le(used_bytes(), BUDGET_BYTES);
    for (uint32_t number = 1; number <= COUNT; number++)
        is_gone[number] |= numbered(number).is_transient;
    finish(open_queue(), 0);
}

TEST(messages_larger_than_the_whole_budget_pass)
{
    qm = daemon_start_with("QM", SCRIPT, "memory = 1M");
    struct queue_handle queue = open_queue();
    for (uint32_t number = 1; number <= 3; number++)
        parcel_put(queue, (struct parcel){number, 2 * MIB, .is_transient = number == 2}, 0);
    AWAIT(used_bytes() <= MIB);
    for (uint32_t number = 1; number <= 3; number++)
        parcel_expect(queue, (struct parcel){number, 2 * MIB, .is_transient = number == 2}, 0);
    daemon_stop(&qm);
}
