/* format-1.tar.gz holds two queue managers, as a crash left them. Every later version must find all
 * that is in them. `make fixture` writes it anew, which is right only while format 1 may change. */
#include "base/clock.h"
#include "base/text.h"
#include "tests/faults/rig/sabotage.h"
#include "tests/support/scenes/desk.h"
#include "tests/support/scenes/pair.h"
#include "tests/support/scenes/venue.h"

#include <stdlib.h>

#define PASSWORD "open sesame"
#define SUBSCRIBE "ferry subscribe -m SHOP 'prices/#' --show-topic --wait 0"
#define PUBLICATIONS "prices/early\tearly price\nprices/late\tlate price\n"
#define PROPERTY "\"name\":\"size\",\"type\":\"i4\",\"value\":\"12\""
enum { LONG_BODY_BYTES = 600000, YEAR_TENTHS = 315360000, ORDERS_A_BATCH = 2 };

static const char definitions[] =
    "ALTER QMGR DESCR('format one')\n"
    "DEFINE QLOCAL(KEPT) DESCR('café') MAXDEPTH(77)\nDEFINE QLOCAL(LONG)\nDEFINE QLOCAL(DOOMED)\n"
    "DEFINE QALIAS(OTHER) TARGET(KEPT)\nDEFINE NAMELIST(BOTH) NAMES(KEPT, LONG)\n"
    "DEFINE PROCESS(JOB) APPLICID('true')\n"
    "DEFINE TOPIC(PRICES) TOPICSTR('prices') DEFPRTY(6)\nDEFINE QLOCAL(TILLS)\n"
    "DEFINE SUB(TILLS) TOPICSTR('prices/+') DEST(TILLS)\n"
    "SET AUTHREC OBJTYPE(QMGR) GROUP('sales') AUTHADD(CONNECT)\n"
    "SET CHLAUTH(NONE.SUCH) TYPE(ADDRESSMAP) ADDRESS('192.0.2.*') USERSRC(NOACCESS)\n";

static const struct {
    const char *object, *attribute, *value;
} attributes[] = {
    {"QMGR", "DESCR", "format one"},     {"QLOCAL(KEPT)", "DESCR", "café"},
    {"QLOCAL(KEPT)", "MAXDEPTH", "78"},  {"QALIAS(OTHER)", "TARGET", "KEPT"},
    {"NAMELIST(BOTH)", "NAMCOUNT", "2"}, {"PROCESS(JOB)", "APPLICID", "true"},
    {"QLOCAL(DOOMED)", "MAXDEPTH", ""},  {"CHLAUTH(NONE.SUCH)", "ADDRESS", "192.0.2.*"},
    {"TOPIC(PRICES)", "DEFPRTY", "6"},   {"SUB(TILLS)", "DEST", "TILLS"},
};

/* What KEPT must give, in order. The early ones are in the store, and the late in the journal. */
static const struct kept {
    const char *text;
    MQLONG priority, backout_count;
} kept[] = {{"early, urgent", 9, 0},     {"late, urgent", 9, 0}, {"early, held", 4, 1},
            {"early, backed out", 4, 1}, {"late, held", 4, 1},   {"late, backed out", 4, 1}};

static void put_kept(struct queue_handle queue, const char *text, MQLONG priority, MQLONG options)
{
    struct letter letter = letter_of(text);
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.md.Priority = priority;
    letter.md.Expiry = YEAR_TENTHS;
    letter.pmo.Options = options;
    TEXT_TO_FIELD(letter.md.ReplyToQ, "ANSWERS");
    memcpy(letter.md.CorrelId, text, QM_MIN(strlen(text), sizeof letter.md.CorrelId));
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
}

static void get_kept(struct queue_handle queue, const char *text, MQLONG options)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = options;
    memcpy(letter.md.CorrelId, text, strlen(text));
    ASSERT_REASON(try_get(queue, &letter), MQRC_NONE);
}

/* Leaves a unit open, with a get and a put; a batch in doubt; and a retained publication. */
static void write_era(struct pair *pair, const char *era)
{
    struct queue_handle queue =
        mq_open(mq_connect(&pair->shop), "KEPT", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_kept(queue, format("%s, held", era), 4, 0);
    put_kept(queue, format("%s, backed out", era), 4, 0);
    put_kept(queue, format("%s, taken", era), 4, 0);
    put_kept(queue, format("%s, urgent", era), 9, 0);
    get_kept(queue, format("%s, taken", era), 0);
    get_kept(queue, format("%s, backed out", era), MQGMO_SYNCPOINT);
    mq_back_out(queue.connection);
    get_kept(queue, format("%s, held", era), MQGMO_SYNCPOINT);
    put_kept(queue, format("%s, uncommitted", era), 4, MQPMO_SYNCPOINT);
    pair_put_orders(pair, ORDERS_A_BATCH);
    AWAIT(depth_of(&pair->shop, "DEPOT") == 0);
    write_file("line", "{\"properties\":[{" PROPERTY "}],\"body\":\"\"}\n");
    output_of("ferry import -m SHOP SCRAP line");
    output_of("ferry publish -m SHOP --retain prices/%s '%s price'", era, era);
}

static void write_fixture(const char *path)
{
    struct pair pair = pair_start("checkpoint = 256K");
    mqsc(&pair.shop, "%s", definitions);
    output_of("echo '" PASSWORD "' | ferry user add -m SHOP ann --group sales");
    output_of(SUBSCRIBE " --durable LEDGER");
    pair_run(&pair);
    pair_expect_all(&pair);
    proxy_swallow(pair.proxy, PROXY_HOMEWARD);
    write_era(&pair, "early");
    AWAIT(depth_of(&pair.depot, "ORDERS") == ORDERS_A_BATCH);
    long long early_end = status_number(&pair.shop, "journal", "appended");
    output_of("head -c %d /dev/zero | tr '\\0' x | ferry put -m SHOP LONG", LONG_BODY_BYTES);
    AWAIT(status_number(&pair.shop, "journal", "checkpointed") >= early_end);
    long long late_start = status_number(&pair.shop, "journal", "appended");

    proxy_swallow(pair.proxy, PROXY_OUTWARD);
    write_era(&pair, "late");
    mqsc(&pair.shop,
         "ALTER QLOCAL(KEPT) MAXDEPTH(78)\nDELETE QLOCAL(DOOMED)\n" STOP_CHANNEL " MODE(FORCE)");
    ck_assert_int_le(status_number(&pair.shop, "journal", "checkpointed"), late_start);
    daemon_kill(&pair.shop);
    ASSERT_CONTAINS(output_of("ferry journal -m SHOP --from %lld", late_start + 1),
                    "with the body of");
    daemon_stop(&pair.depot);
    proxy_stop(pair.proxy);
    output_of("date +%%s >made && tar --exclude=reserve --exclude='spare-*' --exclude=blank "
              "--owner=0 --group=0 -czf '%s' made home/*/data && rm -r home",
              path);
}

static void check_user(void)
{
    ASSERT_CONTAINS(output_of("ferry user list -m SHOP"), "sales");
    MQCSP password = {MQCSP_DEFAULT};
    password.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
    password.CSPUserIdPtr = "ann";
    password.CSPUserIdLength = 3;
    password.CSPPasswordPtr = PASSWORD;
    password.CSPPasswordLength = sizeof PASSWORD - 1;
    MQCNO options = {MQCNO_DEFAULT};
    options.Version = MQCNO_VERSION_5;
    options.SecurityParmsPtr = &password;
    MQHCONN connection;
    ASSERT_REASON(REASON_OF(MQCONNX, "SHOP", &options, &connection), MQRC_NONE);
    mq_disconnect(connection);
}

static void check_messages(const struct daemon *shop)
{
    struct queue_handle queue = mq_open(mq_connect(shop), "OTHER", MQOO_INPUT_SHARED);
    for (size_t i = 0; i < QM_COUNT(kept); i++) {
        struct letter letter = take_letter(queue);
        ck_assert_str_eq(letter.body, kept[i].text);
        ck_assert_str_eq((char *)letter.md.CorrelId, kept[i].text);
        ck_assert_int_eq(letter.md.Priority, kept[i].priority);
        ck_assert_int_eq(letter.md.BackoutCount, kept[i].backout_count);
        ck_assert(letter.md.Expiry > YEAR_TENTHS / 2 && letter.md.Expiry < YEAR_TENTHS + 100);
        ASSERT_PADDED(letter.md.ReplyToQ, "ANSWERS");
    }
    ck_assert_str_eq(get_text(queue, 0), "(2033)");
    mq_disconnect(queue.connection);
    const char *body = output_of("ferry get -m SHOP LONG");
    ck_assert(strspn(body, "x") == LONG_BODY_BYTES && strlen(body) == LONG_BODY_BYTES + 1);
    ck_assert_str_eq(output_of("ferry export -m SHOP SCRAP | grep -cF '" PROPERTY "'"), "2\n");
}

/* The journal has the late one's body once, and a copy for the second subscription. */
static void check_publications(void)
{
    ck_assert_str_eq(output_of("ferry get -m SHOP TILLS"), "early price\nlate price\n");
    ck_assert_str_eq(output_of(SUBSCRIBE " --durable LEDGER"), PUBLICATIONS);
    ck_assert_str_eq(output_of(SUBSCRIBE " | sort"), PUBLICATIONS);
}

/* The clocks go back to the day of its making, when nothing in it had expired. The new ports are
 * defined before a listener or a channel starts. */
static void check_fixture(const char *path)
{
    output_of("tar --no-same-owner -xzf '%s' && ferry verify -m SHOP && ferry verify -m DEPOT",
              path);
    int64_t offset_seconds = strtoll(read_file("made"), NULL, 10) + 1 - clock_wall_ms() / 1000;
    sabotage_prepare("SHOP")->wall_offset_seconds = offset_seconds;
    sabotage_prepare("DEPOT")->wall_offset_seconds = offset_seconds;
    struct pair pair = pair_start_as_strangers("");
    for (size_t i = 0; i < QM_COUNT(attributes); i++)
        ck_assert_str_eq(shown(&pair.shop, attributes[i].object, attributes[i].attribute),
                         attributes[i].value);
    ASSERT_CONTAINS(mqsc(&pair.shop, "DISPLAY AUTHREC OBJTYPE(QMGR) GROUP('sales')"), "CONNECT");
    check_user();
    check_messages(&pair.shop);
    check_publications();

    /* This needs both keys, both pins, and both ends' records of their batches. */
    ck_assert_str_eq(pair_status(&pair.shop, "INDOUBT"), "YES");
    pair.orders_taken = 1;
    pair.orders_put = 1 + 2 * ORDERS_A_BATCH;
    pair_run(&pair);
    pair_expect_all(&pair);
    ASSERT_LACKS(daemon_log(&pair.shop), "restored or rebuilt");
    pair_stop(&pair);
}

TEST(what_this_version_writes_has_every_item)
{
    write_fixture("new.tar.gz");
    check_fixture("new.tar.gz");
    if (getenv("FIXTURE") != NULL)
        output_of("cp new.tar.gz \"$FIXTURE\"");
}

TEST(the_kept_queue_managers_of_format_1_have_every_item)
{
    check_fixture(format("%s/tests/faults/format-1.tar.gz", test_source_dir()));
}
