/* Bad arguments get their reasons, and short structures are never overrun. */
#include "tests/support/scenes/venue.h"

#include <sys/mman.h>
#include <unistd.h>

#define EXPECT(reason, ...) ASSERT_REASON(REASON_OF(__VA_ARGS__), reason)

static struct venue venue;

/* A copy of that version, which ends where the readable memory does. */
static void *guarded(const void *structure, size_t version_offset, size_t version, size_t bytes)
{
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED && bytes <= page);
    ck_assert_int_eq(mprotect(pages + page, page, PROT_NONE), 0);
    char *copy = memcpy(pages + page - bytes, structure, bytes);
    memcpy(copy + version_offset, &(MQLONG){(MQLONG)version}, sizeof(MQLONG));
    return copy;
}

/* Version `index` + 1, or the latest if there are not so many. */
#define GUARDED(type, structure, index)                                                        \
    guarded(structure, offsetof(type, Version), QM_MIN(index, QM_COUNT(type##_BYTES) - 1) + 1, \
            type##_BYTES[QM_MIN(index, QM_COUNT(type##_BYTES) - 1)])
#define GUARDED_DEFAULT(type, index) GUARDED(type, &(type){type##_DEFAULT}, index)

static const size_t MQCNO_BYTES[] = {MQCNO_LENGTH_1, MQCNO_LENGTH_2, MQCNO_LENGTH_3,
                                     MQCNO_LENGTH_4, MQCNO_LENGTH_5, MQCNO_LENGTH_6,
                                     MQCNO_LENGTH_7, MQCNO_LENGTH_8};
static const size_t MQCD_BYTES[] = {MQCD_LENGTH_1, MQCD_LENGTH_2,  MQCD_LENGTH_3,  MQCD_LENGTH_4,
                                    MQCD_LENGTH_5, MQCD_LENGTH_6,  MQCD_LENGTH_7,  MQCD_LENGTH_8,
                                    MQCD_LENGTH_9, MQCD_LENGTH_10, MQCD_LENGTH_11, MQCD_LENGTH_12};
static const size_t MQSCO_BYTES[] = {MQSCO_LENGTH_1, MQSCO_LENGTH_2, MQSCO_LENGTH_3, MQSCO_LENGTH_4,
                                     MQSCO_LENGTH_5, MQSCO_LENGTH_6, MQSCO_LENGTH_7};
static const size_t MQCSP_BYTES[] = {MQCSP_LENGTH_1, MQCSP_LENGTH_2, MQCSP_LENGTH_3};
static const size_t MQOD_BYTES[] = {MQOD_LENGTH_1, MQOD_LENGTH_2, MQOD_LENGTH_3, MQOD_LENGTH_4};
static const size_t MQMD_BYTES[] = {MQMD_LENGTH_1, MQMD_LENGTH_2};
static const size_t MQPMO_BYTES[] = {MQPMO_LENGTH_1, MQPMO_LENGTH_2, MQPMO_LENGTH_3};
static const size_t MQGMO_BYTES[] = {MQGMO_LENGTH_1, MQGMO_LENGTH_2, MQGMO_LENGTH_3,
                                     MQGMO_LENGTH_4};
static const size_t MQSTS_BYTES[] = {MQSTS_LENGTH_1, MQSTS_LENGTH_2};

TEST(every_version_of_the_connect_structures_stays_in_bounds)
{
    venue = venue_start("");
    MQCD channel = channel_to("APP", address_of(venue.port));
    memcpy(channel.ShortConnectionName, channel.ConnectionName, sizeof channel.ShortConnectionName);
    for (size_t i = 0; i < QM_COUNT(MQCD_BYTES); i++) {
        MQHCONN connection;
        MQCNO options = {MQCNO_DEFAULT};
        options.SecurityParmsPtr = GUARDED_DEFAULT(MQCSP, i % 3);
        EXPECT(MQRC_NONE, MQCONNX, "HUB", GUARDED(MQCNO, &options, i), &connection);
        mq_disconnect(connection);
        ASSERT_REASON(
            try_client("HUB", GUARDED(MQCD, &channel, i), GUARDED_DEFAULT(MQSCO, i), &connection),
            MQRC_NONE);
        mq_disconnect(connection);
    }
    daemon_stop(&venue.daemon);
}

static void stop_at_once(MQHCONN connection, void *md, void *gmo, void *body, MQCBC *context)
{
    (void)md, (void)gmo, (void)context;
    ck_assert_mem_eq(body, "two", 3);
    ASSERT_REASON(try_control(connection, MQOP_STOP), MQRC_NONE);
}

TEST(every_version_of_the_message_structures_stays_in_bounds)
{
    venue = venue_start("");
    MQHCONN connection = mq_connect(&venue.daemon);
    MQOD named = object_named("A");
    MQCBD callback = callback_of(stop_at_once, 0);
    for (size_t i = 0; i < QM_COUNT(MQOD_BYTES); i++) {
        MQHOBJ object;
        MQLONG length;
        char body[3];
        EXPECT(MQRC_NONE, MQOPEN, connection, GUARDED(MQOD, &named, i),
               MQOO_OUTPUT | MQOO_INPUT_SHARED, &object);
        EXPECT(MQRC_NONE, MQPUT, connection, object, GUARDED_DEFAULT(MQMD, i),
               GUARDED_DEFAULT(MQPMO, i), 3, "one");
        EXPECT(MQRC_NONE, MQPUT1, connection, GUARDED(MQOD, &named, i), GUARDED_DEFAULT(MQMD, i),
               GUARDED_DEFAULT(MQPMO, i), 3, "two");
        EXPECT(MQRC_NONE, MQGET, connection, object, GUARDED_DEFAULT(MQMD, i),
               GUARDED_DEFAULT(MQGMO, i), sizeof body, body, &length);
        ck_assert_mem_eq(body, "one", 3);
        EXPECT(MQRC_NONE, MQCB, connection, MQOP_REGISTER, &callback, object,
               GUARDED_DEFAULT(MQMD, i), GUARDED_DEFAULT(MQGMO, i));
        ASSERT_REASON(try_control(connection, MQOP_START_WAIT), MQRC_NONE);
        EXPECT(MQRC_NONE, MQSTAT, connection, MQSTAT_TYPE_ASYNC_ERROR, GUARDED_DEFAULT(MQSTS, i));
        EXPECT(MQRC_NONE, MQCLOSE, connection, &object, MQCO_NONE);
    }
    venue_stop(&venue, connection);
}

enum flaw { IS_NULL, WRONG_ID, VERSION_ZERO, VERSION_TOO_NEW, FLAW_COUNT };

static void *spoil(void *structure, enum flaw flaw)
{
    if (flaw == WRONG_ID)
        *(char *)structure = '?';
    else
        ((MQLONG *)structure)[1] = flaw == VERSION_ZERO ? 0 : 99;
    return flaw == IS_NULL ? NULL : structure;
}

#define GOOD(type) (&(type){type##_DEFAULT})
#define BAD(type) spoil(&(type){type##_DEFAULT}, flaw)

TEST(each_structure_has_its_own_reason)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, 0);
    MQHCONN connection = queue.connection, other;
    MQHOBJ object = queue.object, opened;
    MQLONG length;
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        EXPECT(MQRC_CNO_ERROR, MQCONNX, "HUB", BAD(MQCNO), &other);
        EXPECT(MQRC_OD_ERROR, MQOPEN, connection, BAD(MQOD), MQOO_OUTPUT, &opened);
        EXPECT(MQRC_OD_ERROR, MQPUT1, connection, BAD(MQOD), GOOD(MQMD), GOOD(MQPMO), 0, NULL);
        EXPECT(MQRC_MD_ERROR, MQPUT, connection, object, BAD(MQMD), GOOD(MQPMO), 0, NULL);
        EXPECT(MQRC_PMO_ERROR, MQPUT, connection, object, GOOD(MQMD), BAD(MQPMO), 0, NULL);
        EXPECT(MQRC_MD_ERROR, MQGET, connection, object, BAD(MQMD), GOOD(MQGMO), 0, NULL, &length);
        EXPECT(MQRC_GMO_ERROR, MQGET, connection, object, GOOD(MQMD), BAD(MQGMO), 0, NULL, &length);
        EXPECT(MQRC_CBD_ERROR, MQCB, connection, MQOP_REGISTER, BAD(MQCBD), object, NULL, NULL);
        EXPECT(MQRC_CTLO_ERROR, MQCTL, connection, MQOP_START, BAD(MQCTLO));
        EXPECT(MQRC_STS_ERROR, MQSTAT, connection, MQSTAT_TYPE_ASYNC_ERROR, BAD(MQSTS));
    }
    ck_assert_str_eq(drain(queue), "");
    venue_stop(&venue, connection);
}

TEST(pointers_lengths_and_handles_have_their_reasons)
{
    struct queue_handle queue = venue_open(&venue, OVER_SOCKET, 0);
    MQHCONN connection = queue.connection, stale = mq_connect(&venue.daemon);
    MQHOBJ object = queue.object;
    MQLONG length;
    MQMD *md = GOOD(MQMD);
    EXPECT(MQRC_HCONN_ERROR, MQCONN, "HUB", NULL);
    EXPECT(MQRC_Q_MGR_NAME_ERROR, MQCONN, NULL, &length);
    EXPECT(MQRC_HCONN_ERROR, MQDISC, NULL);
    EXPECT(MQRC_HOBJ_ERROR, MQOPEN, connection, GOOD(MQOD), MQOO_OUTPUT, NULL);
    EXPECT(MQRC_HOBJ_ERROR, MQCLOSE, connection, NULL, MQCO_NONE);
    EXPECT(MQRC_BUFFER_ERROR, MQPUT, connection, object, md, GOOD(MQPMO), 1, NULL);
    EXPECT(MQRC_BUFFER_LENGTH_ERROR, MQPUT, connection, object, md, GOOD(MQPMO), -1, "");
    EXPECT(MQRC_BUFFER_ERROR, MQGET, connection, object, md, GOOD(MQGMO), 1, NULL, &length);
    EXPECT(MQRC_BUFFER_LENGTH_ERROR, MQGET, connection, object, md, GOOD(MQGMO), -1, md, &length);
    EXPECT(MQRC_DATA_LENGTH_ERROR, MQGET, connection, object, md, GOOD(MQGMO), 0, NULL, NULL);
    EXPECT(MQRC_SELECTOR_COUNT_ERROR, MQINQ, connection, object, -1, NULL, 0, NULL, 0, NULL);
    EXPECT(MQRC_STAT_TYPE_ERROR, MQSTAT, connection, 99, GOOD(MQSTS));
    EXPECT(MQRC_OPERATION_ERROR, MQCTL, connection, 99, GOOD(MQCTLO));

    mq_disconnect(stale);
    MQHCONN successor = mq_connect(&venue.daemon);
    const MQLONG handles[] = {0, -1, INT32_MIN, INT32_MAX, stale};
    for (size_t i = 0; i < QM_COUNT(handles); i++) {
        EXPECT(MQRC_HCONN_ERROR, MQCMIT, handles[i]);
        EXPECT(MQRC_HOBJ_ERROR, MQPUT, connection, handles[i], md, GOOD(MQPMO), 0, NULL);
        EXPECT(MQRC_HOBJ_ERROR, MQGET, connection, handles[i], md, GOOD(MQGMO), 0, NULL, &length);
    }
    MQCMIT(successor, NULL, NULL);
    mq_disconnect(successor);
    venue_stop(&venue, connection);
}
