/* The longest message there can be, beside a stream of short ones. */
#include "tests/support/scenes/venue.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define LONGEST_BYTES (100 * MIB)

/* Were the daemon to give a long call its whole attention, only one or two would get through. */
enum { FEWEST_ROUND_TRIPS = 20 };

static atomic_long round_trips;
static atomic_bool is_over;

static void *chatter(void *argument)
{
    const struct queue_handle *queue = argument;
    for (; !is_over; round_trips++) {
        struct letter letter = letter_of("short");
        ASSERT_REASON(try_put(*queue, &letter), MQRC_NONE);
        ASSERT_REASON(try_get(*queue, &letter), MQRC_NONE);
    }
    return NULL;
}

static void send_and_fetch(struct queue_handle queue, uint32_t *sent, uint32_t *got)
{
    struct letter letter = letter_of("");
    letter.md.Persistence = MQPER_PERSISTENT;
    long before = round_trips;
    ASSERT_REASON(REASON_OF(MQPUT, queue.connection, queue.object, &letter.md, &letter.pmo,
                            LONGEST_BYTES, sent),
                  MQRC_NONE);
    ck_assert_int_ge(round_trips - before, FEWEST_ROUND_TRIPS);
    before = round_trips;
    ASSERT_REASON(REASON_OF(MQGET, queue.connection, queue.object, &letter.md, &letter.gmo,
                            LONGEST_BYTES, got, &letter.length),
                  MQRC_NONE);
    ck_assert_int_ge(round_trips - before, FEWEST_ROUND_TRIPS);
    ck_assert_int_eq(letter.length, LONGEST_BYTES);
}

TEST_BOTH(a_message_of_100_mib_holds_nobody_up)
{
    struct venue venue = venue_start("ALTER QMGR MAXMSGL(104857600)\n"
                                     "ALTER QLOCAL(A) MAXMSGL(104857600)\n"
                                     "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MAXMSGL(104857600)");
    MQLONG options = MQOO_OUTPUT | MQOO_INPUT_SHARED;
    struct queue_handle heavy = mq_open(venue_connect(&venue, _i), "A", options);
    struct queue_handle light = mq_open(venue_connect(&venue, _i), "B", options);
    uint32_t *sent = malloc(LONGEST_BYTES), *got = malloc(LONGEST_BYTES);
    ck_assert(sent != NULL && got != NULL);
    for (uint32_t i = 0; i < LONGEST_BYTES / sizeof *sent; i++)
        sent[i] = i;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, chatter, &light), 0);
    AWAIT(round_trips > 0);
    send_and_fetch(heavy, sent, got);
    is_over = true;
    pthread_join(thread, NULL);
    ck_assert(memcmp(sent, got, LONGEST_BYTES) == 0);
    free(sent);
    free(got);
    mq_disconnect(light.connection);
    venue_stop(&venue, heavy.connection);
}
