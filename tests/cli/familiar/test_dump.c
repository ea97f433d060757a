/* dmpmqcfg: what it prints rebuilds the queue manager. */
#include "admin/dump/wording.h"
#include "base/text.h"
#include "tests/support/failure.h"
#include "tests/support/scenes/venue.h"

#include <stdlib.h>

static const char awkward_script[] =
    "ALTER QMGR DESCR('Zoë''s \"café\" 注文 🚢') DEADQ('dead') CONNAUTH(' ') MAXMSGL(8000000)\n"
    "DEFINE QLOCAL(BEFORE) DESCR('  a; END * (b) + \tc -')\n"
    "ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(9) DEFPSIST(YES) NOSHARE DESCR('template')\n"
    "DEFINE QLOCAL('after/%_.x') TRIGGER TRIGDATA('''')\n"
    "ALTER QLOCAL(SYSTEM.DEAD.LETTER.QUEUE) DESCR(' ')\n"
    "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP) AUTHTYPE(IDPWLDAP) CHCKCLNT(OPTIONAL)\n"
    "DEFINE AUTHINFO(LDAP) AUTHTYPE(IDPWLDAP) LDAPPWD('hunter2')\n"
    "DEFINE QALIAS(ALIAS) TARGET('after/%_.x')\n"
    "DEFINE QREMOTE(FAR) RNAME(R) RQMNAME('qm.far')\n"
    "DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)\n"
    "DEFINE CHANNEL(OUT) CHLTYPE(SDR) CONNAME('127.0.0.1(1415)') XMITQ(X) MSGDATA('a b', ' c''d')\n"
    "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app') COMPHDR('system',NONE)\n"
    "DEFINE CHANNEL(APP) CHLTYPE(CLNTCONN) CONNAME('127.0.0.1(1),127.0.0.1(2)')\n"
    "DEFINE PROCESS(RUN) APPLICID('/opt/my app/run') USERDATA('$HOME `x` \\n')\n"
    "DEFINE NAMELIST(LIST) NAMES(A, 'b', C)\n"
    "DEFINE LISTENER(EAR) PORT(1415) IPADDR('127.0.0.1')\n";

/* By DISPLAY, which shares no code with the dump; only identity and dates may differ. */
static const char *all_displayed(const char *qmgr)
{
    write_file("display.mqsc",
               "DIS QMGR ALL; DIS Q(*) ALL; DIS CHL(*) ALL; DIS PROCESS(*) ALL; DIS NL(*) ALL\n"
               "DIS LISTENER(*) ALL; DIS SERVICE(*) ALL; DIS AUTHINFO(*) ALL\n");
    return output_of(
        "ferry mqsc -m %s display.mqsc | "
        "sed -E 's/(ALTDATE|ALTTIME|CRDATE|CRTIME|QMID)\\([^)]*\\) *//g; s/QMNAME\\(%s\\)//'",
        qmgr, qmgr);
}

static void expect_same_after_reloading(const char *flags)
{
    struct daemon copy = daemon_start("NEW", "");
    output_of("dmpmqcfg -m OLD %s >old.mqsc && runmqsc NEW <old.mqsc", flags);
    output_of("dmpmqcfg -m NEW %s | sed '1s/NEW/OLD/' | diff old.mqsc - >&2", flags);
    write_file("old.shown", all_displayed("OLD"));
    write_file("new.shown", all_displayed("NEW"));
    output_of("diff old.shown new.shown >&2 && runmqsc NEW <old.mqsc && ferry check old.mqsc");
    daemon_stop(&copy);
}

static const char *const forms[] = {"", "-a", "-o 1line", "-a -o 2line -t all -x all"};

TEST_EACH(a_dump_rebuilds_awkward_definitions, forms)
{
    daemon_start("OLD", awkward_script);
    expect_same_after_reloading(forms[_i]);
    ASSERT_CONTAINS(read_file("new.shown"), "DESCR(Zoë's \"café\" 注文 🚢)");
    ASSERT_LACKS(read_file("old.mqsc"), "hunter2");
}

/* An allowed value other than the initial one, where there is any. */
static struct value other_value(enum attribute_id id)
{
    const struct attribute *attribute = &attributes[id];
    struct value value = {attribute->initial == attribute->maximum ? attribute->minimum
                                                                   : attribute->maximum,
                          attribute->type == TYPE_TEXT ? "'" : "x"};
    if (text_equal(attribute->name, "SSLPEER"))
        value.text = "CN=QM*, O=O'Neil";
    if (id == ATTR_CLUSNL || id == ATTR_REPOSNL || id == ATTR_USAGE) /* Not beside a CLUSTER. */
        return attribute_initial(id);
    if (id == ATTR_AMQPARGS)
        value.text = "{\"x-dead-letter-exchange\":\"'\"}";
    if (id == ATTR_AMQPNAME)
        value.text = kind_defs[KIND_QLOCAL].template_name;
    for (const struct choice *choice = attribute->choices; choice != NULL && choice->word != NULL;
         choice++)
        if (choice->refusal == NULL &&
            (choice->number != attribute->initial || choice == attribute->choices))
            value = (struct value){choice->number, choice->word};
    return value;
}

TEST(a_dump_rebuilds_every_attribute_of_every_kind)
{
    struct daemon daemon = daemon_start("OLD", "");
    struct writer script = {0};
    size_t count = 0;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const char *name = kind == KIND_QMGR ? "OLD" : kind_defs[kind].template_name;
        if (name == NULL || kind_defs[kind].refusal != NULL)
            continue;
        struct object *object = object_new(kind, name);
        for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
            if (!object_has(object, id) || attributes[id].class > CLASS_HARMLESS)
                continue;
            object_set(object, id, other_value(id));
            count++;
        }
        ck_assert(word_object(object, NULL, &(struct wording){LAYOUT_ONE_LINE, true}, &script));
        object_free(object);
    }
    ck_assert_uint_gt(count, 200);
    write_file("all.mqsc", writer_text(&script));
    writer_free(&script);
    output_of("ferry mqsc all.mqsc >all.out || ! grep -A1 ^AMQ....E all.out");
    mqsc(&daemon, "DEFINE QLOCAL(HEIR); DEFINE CHANNEL(HEIR) CHLTYPE(RCVR)");
    expect_same_after_reloading("");
}

TEST(flags_choose_the_objects_and_the_layout)
{
    daemon_start(
        "QM",
        "DEFINE QLOCAL(APP.A) MAXDEPTH(7) DESCR('a'); DEFINE QALIAS(APP.B); DEFINE QLOCAL(C)\n"
        "DEFINE NAMELIST(APP.A) NAMES(X Y)");
    ck_assert_str_eq(output_of("dmpmqcfg -t q -n APP.A | tail -n +2"),
                     "DEFINE QLOCAL('APP.A') +\n   DESCR('a') +\n   MAXDEPTH(7) +\n   REPLACE\n");
    ck_assert_str_eq(output_of("dmpmqcfg -t QUEUE -n APP.A -o 2line | tail -n +2"),
                     "DEFINE QLOCAL('APP.A') +\n   DESCR('a') MAXDEPTH(7) REPLACE\n");
    ck_assert_str_eq(output_of("dmpmqcfg -x object -n 'APP.*' -o 1line | tail -n +2"),
                     "DEFINE QLOCAL('APP.A') DESCR('a') MAXDEPTH(7) REPLACE\n"
                     "DEFINE QALIAS('APP.B') REPLACE\n"
                     "DEFINE NAMELIST('APP.A') NAMES('X','Y') REPLACE\n");
    ASSERT_CONTAINS(output_of("dmpmqcfg -a -n C -o 1line"), " MAXDEPTH(5000) ");
    ck_assert_str_eq(output_of("dmpmqcfg -t qmgr -o 1line | tail -n +2 | cut -c 1-10"),
                     "ALTER QMGR\n");
    ck_assert_str_eq(output_of("dmpmqcfg -x sub -w 5 -z 2>&1 | tail -n +2 | grep -v '^ '"),
                     "DEFINE SUB('SYSTEM.DEFAULT.SUB') +\n");
}

TEST(a_temporary_queue_is_left_out_and_a_permanent_one_is_defined)
{
    struct daemon daemon =
        daemon_start("QM", "DEFINE QMODEL(TEMPORARY); DEFINE QMODEL(PERMANENT) DEFTYPE(PERMDYN)");
    MQHCONN connection = mq_connect(&daemon);
    static const char *const models[] = {"TEMPORARY", "PERMANENT"};
    for (size_t i = 0; i < QM_COUNT(models); i++) {
        MQOD object = object_named(models[i]);
        TEXT_TO_FIELD(object.DynamicQName, format("MADE.%s", models[i]));
        struct queue_handle queue;
        ck_assert_int_eq(try_open(connection, &object, MQOO_OUTPUT, &queue), MQRC_NONE);
    }
    ck_assert_str_eq(output_of("dmpmqcfg -n 'MADE.*' -o 1line | tail -n +2"),
                     "DEFINE QLOCAL('MADE.PERMANENT') REPLACE\n");
}

static const struct {
    const char *text;
    int status;
} stored_texts[] = {{"x')\nDELETE QLOCAL(KEPT)\n", 0}, {"no\xc2\xa0space", 10}};

TEST_EACH(text_that_a_program_stored_stays_text, stored_texts)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QLOCAL(A); DEFINE QLOCAL(KEPT)");
    struct queue_handle queue = mq_open(mq_connect(&daemon), "A", MQOO_SET);
    MQCHAR64 data;
    TEXT_TO_FIELD(data, stored_texts[_i].text);
    ck_assert_int_eq(REASON_OF(MQSET, queue.connection, queue.object, 1,
                               (MQLONG[]){MQCA_TRIGGER_DATA}, 0, NULL, sizeof data, data),
                     MQRC_NONE);
    ASSERT_FAILS(shell("dmpmqcfg -n A >dump"), stored_texts[_i].status,
                 stored_texts[_i].status == 0 ? "" : "A has text that MQSC cannot hold exactly");
    ASSERT_CONTAINS(output_of("runmqsc <dump"), "\nOne MQSC command read.");
    ck_assert_int_eq(depth_of(&daemon, "KEPT"), 0);
}

TEST(a_dump_that_fails_gives_20_and_prints_nothing)
{
    static const char *const mistakes[][2] = {
        {"-m OTHER", "AMQ8118E"},
        {"-t qlocal", "-t qlocal is not supported; ferry has: all authinfo"},
        {"-x nothing", "-x nothing is not supported"},
        {"-o grtmqmaut", "-o grtmqmaut is not supported"},
        {"-n 'A*B'", "-n must be a name"},
        {"-n ''", "-n must be a name"},
        {"-c 'DEFINE CHANNEL(A)'", "-c must be 'default'"},
        {"-r FAR", "-r is not supported"},
        {">/dev/full", "cannot write the output"},
    };
    struct daemon daemon = daemon_start("QM", "");
    for (size_t i = 0; i < QM_COUNT(mistakes); i++) {
        struct ran ran = shell("dmpmqcfg %s", mistakes[i][0]);
        ASSERT_FAILS(ran, 20, mistakes[i][1]);
        ck_assert_str_eq(ran.out, "");
    }
    daemon_stop(&daemon);
    ASSERT_FAILS(shell("dmpmqcfg"), 20, "AMQ8146E");
}
