/* Walks the table of attributes, so that a new row is tested as soon as it is written. */
#include "base/text.h"
#include "qmgr/object/attribute.h"
#include "tests/support/failure.h"
#include "tests/support/mqi.h"

#define SECRET "SESAME"

static bool belongs(enum attribute_id id, enum kind kind)
{
    return attributes[id].kinds & KIND_BIT(kind);
}

static bool can_be_set(enum attribute_id id, enum kind kind)
{
    return belongs(id, kind) && attribute_is_settable(id);
}

/* A policy is only ever SET, which test_policies.c covers. */
static bool can_be_altered(enum kind kind)
{
    return kind_defs[kind].refusal == NULL && kind != KIND_POLICY;
}

/* The kind's template, as a command names it. */
static const char *subject(enum kind kind)
{
    const struct kind_def *def = &kind_defs[kind];
    if (kind == KIND_QMGR)
        return "QMGR";
    if (def->family == FAMILY_CHANNEL || def->family == FAMILY_CLIENT_CHANNEL)
        return format("CHANNEL(%s) CHLTYPE(%s)", def->template_name, def->word);
    if (def->family == FAMILY_AUTHINFO)
        return format("AUTHINFO(%s) AUTHTYPE(%s)", def->template_name, def->word);
    return format("%s(%s)", def->word, def->template_name);
}

static const char *written(enum attribute_id id, struct value value)
{
    struct writer out = {0};
    attribute_format(id, value, &out);
    const char *text = format("%s", writer_text(&out));
    writer_free(&out);
    return text;
}

/* The template of listeners, and that of services, really start with these. */
static const char *other_text(enum attribute_id id)
{
    if (id == ATTR_IPADDR)
        return "127.0.0.1";
    if (id == ATTR_AMQPARGS)
        return "{\"x-max-length\":1}";
    if (id == ATTR_AMQPNAME)
        return kind_defs[KIND_QLOCAL].template_name;
    if (id == ATTR_SSLPEER)
        return "CN=OTHER";
    if (id == ATTR_STARTCMD || id == ATTR_STOPCMD)
        return "/bin/true";
    if (attributes[id].choices != NULL)
        return format("%s,%s", attributes[id].choices[1].word, attributes[id].choices[0].word);
    return attributes[id].type == TYPE_NAMES ? "ONE,TWO" : "OTHER";
}

static MQLONG other_number(enum attribute_id id)
{
    const struct attribute *attribute = &attributes[id];
    if (attribute->type != TYPE_CHOICE)
        return attribute->initial == attribute->maximum ? attribute->minimum : attribute->maximum;
    for (const struct choice *choice = attribute->choices; choice->word != NULL; choice++)
        if (choice->number != attribute->initial && choice->refusal == NULL)
            return choice->number;
    return attribute->initial;
}

static struct value other_value(enum attribute_id id, int port)
{
    if (attribute_is_text(id))
        return (struct value){0, attributes[id].is_secret ? SECRET : other_text(id)};
    return (struct value){id == ATTR_PORT ? port : other_number(id), ""};
}

/* With a port, the other values, but for those that cannot be kept. Without, the initial ones. */
static struct value setting(enum attribute_id id, int port)
{
    bool has_rival =
        id == ATTR_CLUSNL || id == ATTR_REPOSNL || id == ATTR_USAGE; /* Of a CLUSTER. */
    bool stays =
        port == 0 || has_rival || attributes[id].class == CLASS_UNSAFE || attributes[id].is_secret;
    return stays ? attribute_initial(id) : other_value(id, port);
}

static const char *assignment(enum attribute_id id, struct value value)
{
    if (attributes[id].type == TYPE_TEXT)
        return format("%s('%s')", attributes[id].name, value.text);
    return written(id, value);
}

static const char *alter_all(const struct daemon *daemon, enum kind kind, int port)
{
    const char *command = format("ALTER %s", subject(kind));
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        if (can_be_set(id, kind))
            command = format("%s +\n %s", command, assignment(id, setting(id, port)));
    return mqsc(daemon, "%s", command);
}

static void expect_all(const struct daemon *daemon, enum kind kind, int port)
{
    const char *display = mqsc(daemon, "DISPLAY %s ALL", subject(kind));
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        if (can_be_set(id, kind))
            ASSERT_CONTAINS(display, format(" %s", written(id, setting(id, port))));
}

static void expect_refused(const struct daemon *daemon, enum kind kind, enum attribute_id id,
                           struct value value, const char *why)
{
    ASSERT_MQSC_FAILS(daemon, format("ALTER %s %s", subject(kind), written(id, value)),
                      format("%s is refused: %s", attributes[id].name, why));
}

static void expect_refusals(const struct daemon *daemon, enum kind kind, enum attribute_id id)
{
    if (attributes[id].class == CLASS_UNSAFE)
        expect_refused(daemon, kind, id, other_value(id, 0), attributes[id].help);
    for (const struct choice *choice = attributes[id].choices;
         choice != NULL && choice->word != NULL; choice++)
        if (choice->refusal != NULL)
            expect_refused(daemon, kind, id, (struct value){choice->number, ""}, choice->refusal);
}

TEST(every_attribute_takes_its_default_and_keeps_or_refuses_another_value)
{
    struct daemon daemon = daemon_start("QM", "");
    int port = free_port();
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!can_be_altered(kind))
            continue;
        ASSERT_LACKS(alter_all(&daemon, kind, 0), "Note:");
        expect_all(&daemon, kind, 0);
        alter_all(&daemon, kind, port);
        for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
            if (can_be_set(id, kind))
                expect_refusals(&daemon, kind, id);
    }
    daemon_stop(&daemon);
    daemon_resume(&daemon);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (can_be_altered(kind))
            expect_all(&daemon, kind, port);
    daemon_stop(&daemon);
}

TEST(no_kind_has_a_name_or_a_selector_twice)
{
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        const struct attribute *row = &attributes[id];
        ck_assert_msg(attribute_named(row->kinds, row->name) == id, "%s twice", row->name);
        ck_assert_msg(row->selector == 0 || attribute_selected(row->kinds, row->selector) == id,
                      "the selector of %s twice", row->name);
    }
}

TEST(every_initial_value_is_well_formed)
{
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        struct value initial = attribute_initial(id), parsed;
        struct fault fault;
        bool is_good = attribute_is_text(id)
                           ? attribute_parse(id, initial.text, &parsed, &fault) == QM_OK
                           : attribute_allows(id, initial.number);
        ck_assert_msg(is_good || !attribute_is_settable(id), "%s", attributes[id].name);
    }
}

static void expect_answer(struct queue_handle handle, enum attribute_id id, const char *display)
{
    MQLONG selector = attributes[id].selector, number = 0, completion, reason;
    char field[512] = "", text[sizeof field + 1];
    ck_assert_int_eq(selector >= MQCA_FIRST, attribute_is_text(id));
    MQINQ(handle.connection, handle.object, 1, &selector, 1, &number, sizeof field, field,
          &completion, &reason);
    ck_assert_msg(reason == MQRC_NONE, "%s gives %d", attributes[id].name, reason);
    TEXT_FROM_FIELD(text, field);
    ASSERT_CONTAINS(display, written(id, (struct value){number, text}));
}

/* Opening a model makes a local queue, so a model cannot be asked. */
static const enum kind inquirable[] = {KIND_QMGR,    KIND_QLOCAL,  KIND_QALIAS,
                                       KIND_QREMOTE, KIND_PROCESS, KIND_NAMELIST};

TEST_EACH(every_selector_answers_as_display_does, inquirable)
{
    enum kind kind = inquirable[_i];
    struct daemon daemon =
        daemon_start("QM", "DEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                           "ALTER QALIAS(SYSTEM.DEFAULT.ALIAS.QUEUE) TARGET(FAR)\n"
                           "ALTER QREMOTE(SYSTEM.DEFAULT.REMOTE.QUEUE) RNAME(Q) RQMNAME(FAR)\n");
    const char *display = mqsc(&daemon, "DISPLAY %s ALL", subject(kind));
    MQOD object = object_named(kind == KIND_QMGR ? "" : kind_defs[kind].template_name);
    object.ObjectType = family_defs[kind_defs[kind].family].object_type;
    struct queue_handle handle;
    ASSERT_REASON(try_open(mq_connect(&daemon), &object, MQOO_INQUIRE, &handle), MQRC_NONE);
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        if (belongs(id, kind) && attributes[id].selector != 0)
            expect_answer(handle, id, display);
    mq_disconnect(handle.connection);
    daemon_stop(&daemon);
}

TEST(harmless_attributes_share_one_note)
{
    struct daemon daemon = daemon_start("QM", "");
    const char *out =
        mqsc(&daemon, "DEFINE QLOCAL(A) MONQ(HIGH) MAXDEPTH(9) STATQ(QMGR) QDPHIEV(ENABLED)");
    ASSERT_CONTAINS(out, "without effect in ferry: MONQ QDPHIEV.\n");
    ASSERT_LACKS(strstr(out, "Note:") + 1, "Note:");
    daemon_stop(&daemon);
}

TEST(some_values_are_numbers_or_words_or_lists)
{
    struct daemon daemon = daemon_start(
        "QM", "DEFINE PROCESS(P) APPLTYPE(6)\n"
              "DEFINE CHANNEL(C) CHLTYPE(RCVR) KAINT(5) COMPMSG(RLE, ANY) MSGDATA('a b', 'c')\n");
    ck_assert_str_eq(shown(&daemon, "PROCESS(P)", "APPLTYPE"), "UNIX");
    ck_assert_str_eq(shown(&daemon, "CHANNEL(C)", "COMPMSG"), "RLE,ANY");
    ck_assert_str_eq(shown(&daemon, "CHANNEL(C)", "MSGDATA"), "a b,c");
    ASSERT_MQSC_FAILS(&daemon, "ALTER CHANNEL(C) KAINT(SOON)", "from 0 to 99999 or AUTO, not");
    ASSERT_MQSC_FAILS(&daemon, "ALTER CHANNEL(C) COMPHDR(NONE,RLE)", "NONE or SYSTEM, not 'RLE'");
    mqsc(&daemon, "ALTER QMGR SUITEB('none')");
    daemon_stop(&daemon);
}

TEST(passwords_are_neither_shown_nor_stored)
{
    struct daemon daemon = daemon_start("QM", "");
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
            if (kind_defs[kind].refusal != NULL || !belongs(id, kind) ||
                !attributes[id].is_secret || attributes[id].class == CLASS_UNSAFE)
                continue;
            mqsc(&daemon, "ALTER %s %s(" SECRET ")", subject(kind), attributes[id].name);
            ASSERT_LACKS(mqsc(&daemon, "DISPLAY %s ALL", subject(kind)), SECRET);
        }
    }
    mqsc(&daemon, "ALTER QMGR DESCR(FINDABLE)");
    daemon_stop(&daemon);
    ck_assert_int_eq(shell("grep -rq FINDABLE home").status, 0);
    ck_assert_int_eq(shell("grep -rq " SECRET " home QM.log").status, 1);
    ck_assert(attributes[ATTR_LDAPPWD].is_secret && attributes[ATTR_KEYRPWD].is_secret &&
              attributes[ATTR_PASSWORD].is_secret);
}

TEST(connauth_may_not_name_what_ferry_would_ignore)
{
    struct daemon daemon =
        daemon_start("QM", "DEFINE AUTHINFO(LDAP) AUTHTYPE(IDPWLDAP) CHCKLOCL(REQUIRED)\n"
                           "ALTER QMGR CONNAUTH(LATER)\n");
    ASSERT_MQSC_FAILS(&daemon, "ALTER QMGR CONNAUTH(LDAP)", "an LDAP AUTHINFO");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE AUTHINFO(LATER) AUTHTYPE(IDPWLDAP)", "an LDAP AUTHINFO");
    ASSERT_MQSC_FAILS(&daemon, "DEFINE AUTHINFO(LATER) AUTHTYPE(OCSP)", "AUTHTYPE(IDPWOS)");
    mqsc(&daemon, "DEFINE AUTHINFO(LATER) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED)");
    daemon_stop(&daemon);
}

TEST(the_usual_system_objects_exist)
{
    struct daemon daemon =
        daemon_start("QM", "ALTER CHANNEL(SYSTEM.AUTO.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('nobody')\n"
                           "ALTER CHANNEL(SYSTEM.AUTO.RECEIVER) CHLTYPE(RCVR) HBINT(5)\n"
                           "ALTER QMODEL(SYSTEM.MQEXPLORER.REPLY.MODEL) MAXDEPTH(9)\n"
                           "ALTER QLOCAL(SYSTEM.ADMIN.QMGR.EVENT) MAXDEPTH(9)\n");
    ck_assert_str_eq(shown(&daemon, "QMODEL(SYSTEM.MQSC.REPLY.QUEUE)", "DEFTYPE"), "PERMDYN");
    ck_assert_str_eq(shown(&daemon, "QLOCAL(SYSTEM.ADMIN.COMMAND.QUEUE)", "PUT"), "DISABLED");
    ck_assert_str_eq(shown(&daemon, "TOPIC(SYSTEM.BASE.TOPIC)", "PMSGDLV"), "ALLDUR");
    daemon_stop(&daemon);
}

TEST(the_reference_page_is_current)
{
    struct ran ran = shell("'%s/tools/mqsc_reference' | cmp - '%s/docs/mqsc-reference.md'",
                           test_build_dir(), test_source_dir());
    ck_assert_msg(ran.status == 0, "docs/mqsc-reference.md is stale; run `make docs`");
}
