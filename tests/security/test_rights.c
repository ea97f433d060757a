/* Every verb and command, with and without its right: as another Unix user, and as a client. */
#include "admin/mqsc/commands.h"
#include "base/text.h"
#include "security/authority/rights.h"
#include "tests/support/scenes/getting.h"
#include "tests/support/scenes/guarded.h"

#define GRANT "SET AUTHREC PRINCIPAL('nobody') "
#define GRANT_ON(profile) GRANT "OBJTYPE(QUEUE) PROFILE(" profile ") "

static MQLONG use_put(struct queue_handle handle)
{
    struct letter letter = letter_of("text");
    return try_put(handle, &letter);
}

static MQLONG get_with(struct queue_handle handle, MQLONG options)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = options;
    MQLONG reason = try_get(handle, &letter);
    return reason == MQRC_NO_MSG_AVAILABLE ? MQRC_NONE : reason;
}

static MQLONG use_get(struct queue_handle handle)
{
    return get_with(handle, MQGMO_NO_WAIT);
}

static MQLONG use_browse(struct queue_handle handle)
{
    return get_with(handle, MQGMO_BROWSE_FIRST);
}

static MQLONG use_inquire(struct queue_handle handle)
{
    return REASON_OF(MQINQ, handle.connection, handle.object, 0, NULL, 0, NULL, 0, NULL);
}

static MQLONG use_set(struct queue_handle handle)
{
    MQLONG selector = MQIA_TRIGGER_DEPTH, value = 7;
    return REASON_OF(MQSET, handle.connection, handle.object, 1, &selector, 1, &value, 0, NULL);
}

#define QUEUE_A "OBJTYPE(QUEUE) PROFILE(A)"

/* `without` is the right and those that imply it. */
static const struct use {
    MQLONG type;
    const char *name, *qmgr;
    MQLONG options;
    MQLONG (*use)(struct queue_handle handle);
    const char *record, *with, *without;
} uses[] = {
    {MQOT_Q, "A", "", MQOO_OUTPUT, use_put, QUEUE_A, "PUT", "PUT"},
    {MQOT_Q, "A", "", MQOO_INPUT_SHARED, use_get, QUEUE_A, "GET", "GET"},
    {MQOT_Q, "A", "", MQOO_INPUT_AS_Q_DEF, use_get, QUEUE_A, "GET", "GET"},
    {MQOT_Q, "A", "", MQOO_INPUT_EXCLUSIVE, use_get, QUEUE_A, "GET", "GET"},
    {MQOT_Q, "A", "", MQOO_BROWSE, use_browse, QUEUE_A, "BROWSE", "BROWSE"},
    {MQOT_Q, "A", "", MQOO_INQUIRE, use_inquire, QUEUE_A, "INQ", "INQ"},
    {MQOT_Q, "A", "", MQOO_SET, use_set, QUEUE_A, "SET", "SET"},
    {MQOT_Q, "A", "", MQOO_OUTPUT | MQOO_SET_ALL_CONTEXT, use_put, QUEUE_A, "PUT,SETALL", "SETALL"},
    {MQOT_Q, "A", "", MQOO_OUTPUT | MQOO_SET_IDENTITY_CONTEXT, use_put, QUEUE_A, "PUT,SETID",
     "SETID,SETALL"},
    {MQOT_Q, "A", "", MQOO_OUTPUT | MQOO_PASS_ALL_CONTEXT, use_put, QUEUE_A, "PUT,PASSALL",
     "PASSALL,SETALL"},
    {MQOT_Q, "A", "", MQOO_OUTPUT | MQOO_PASS_IDENTITY_CONTEXT, use_put, QUEUE_A, "PUT,PASSID",
     "PASSID,PASSALL,SETID,SETALL"},
    {MQOT_Q, "ALIAS", "", MQOO_OUTPUT, use_put, "OBJTYPE(QUEUE) PROFILE(ALIAS)", "PUT", "PUT"},
    {MQOT_Q, "AWAY", "", MQOO_OUTPUT, use_put, "OBJTYPE(QUEUE) PROFILE(AWAY)", "PUT", "PUT"},
    {MQOT_Q, "A", "HERE", MQOO_OUTPUT, use_put, QUEUE_A, "PUT", "PUT"},
    {MQOT_Q, "ANY", "FAR", MQOO_OUTPUT, use_put, "OBJTYPE(RQMNAME) PROFILE(FAR)", "PUT", "PUT"},
    {MQOT_Q, "ANY", "FAR", MQOO_OUTPUT, use_put, "OBJTYPE(QUEUE) PROFILE(FAR)", "PUT", "PUT"},
    {MQOT_Q, "MODEL", "", MQOO_OUTPUT, NULL, "OBJTYPE(QUEUE) PROFILE(MODEL)", "PUT", "PUT"},
    {MQOT_Q_MGR, "", "", MQOO_INQUIRE, use_inquire, "OBJTYPE(QMGR)", "INQ,CONNECT", "INQ"},
    {MQOT_PROCESS, "P", "", MQOO_INQUIRE, use_inquire, "OBJTYPE(PROCESS) PROFILE(P)", "INQ", "INQ"},
    {MQOT_NAMELIST, "N", "", MQOO_INQUIRE, use_inquire, "OBJTYPE(NAMELIST) PROFILE(*)", "INQ",
     "INQ"},
};

static void try_use(const struct venue *venue, MQHCONN connection, const struct use *use)
{
    struct queue_handle handle, second;
    MQOD object = object_named(use->name), again;
    object.ObjectType = use->type;
    TEXT_TO_FIELD(object.ObjectQMgrName, use->qmgr);
    again = object;
    mqsc(&venue->daemon, GRANT "%s AUTHRMV(ALL) AUTHADD(%s)", use->record, use->with);
    ASSERT_REASON(try_open(connection, &object, use->options, &handle), MQRC_NONE);
    if (use->use != NULL)
        ASSERT_REASON(use->use(handle), MQRC_NONE);
    mqsc(&venue->daemon, GRANT "%s AUTHADD(ALL)\n" GRANT "%s AUTHRMV(%s)", use->record, use->record,
         use->without);
    if (use->use != NULL)
        ASSERT_REASON(use->use(handle), MQRC_NOT_AUTHORIZED);
    ASSERT_REASON(try_close(handle, MQCO_NONE), MQRC_NONE);
    ASSERT_REASON(try_open(connection, &again, use->options, &second), MQRC_NOT_AUTHORIZED);
}

TEST_BOTH(each_use_of_an_object_needs_its_right_even_once_it_is_open)
{
    struct venue venue = guarded_start(
        MAY_CONNECT("nobody") "DEFINE QALIAS(ALIAS) TARGET(A)\nDEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                              "DEFINE QREMOTE(AWAY) RNAME(X) RQMNAME(FAR)\nDEFINE QMODEL(MODEL)\n"
                              "DEFINE QREMOTE(HERE) RQMNAME(HUB)\n"
                              "DEFINE PROCESS(P)\nDEFINE NAMELIST(N)");
    MQHCONN connection = must_visit(&venue, nobody_by(_i));
    for (size_t i = 0; i < QM_COUNT(uses); i++)
        try_use(&venue, connection, &uses[i]);
    mqsc(&venue.daemon, GRANT "OBJTYPE(QMGR) AUTHRMV(CONNECT)");
    ASSERT_REASON(REASON_OF(MQCMIT, connection), MQRC_CONNECTION_BROKEN);
    ASSERT_REASON(REASON_OF(MQDISC, &connection), MQRC_CONNECTION_BROKEN);
    ASSERT_REASON(try_visit(&venue, nobody_by(_i), &connection), MQRC_NOT_AUTHORIZED);
    daemon_stop(&venue.daemon);
}

static MQLONG put_one(MQHCONN connection, const char *queue, MQLONG options, const char *alternate)
{
    MQOD object = object_named(queue);
    struct letter letter = letter_of("text");
    TEXT_TO_FIELD(object.AlternateUserId, alternate);
    letter.pmo.Options = options;
    return REASON_OF(MQPUT1, connection, &object, &letter.md, &letter.pmo, 4, letter.body);
}

TEST_BOTH(mqput1_and_alternate_users_need_their_rights)
{
    const MQLONG as_other = MQPMO_ALTERNATE_USER_AUTHORITY;
    struct venue venue = guarded_start(MAY_CONNECT("nobody") "SET AUTHREC " QUEUE_A
                                                             " PRINCIPAL('ann') AUTHADD(PUT)");
    MQHCONN connection = must_visit(&venue, nobody_by(_i));
    ASSERT_REASON(put_one(connection, "A", 0, "ann"), MQRC_NOT_AUTHORIZED);
    ASSERT_REASON(put_one(connection, "A", as_other, "ann"), MQRC_NOT_AUTHORIZED);
    mqsc(&venue.daemon, GRANT "OBJTYPE(QMGR) AUTHADD(ALTUSR)\n" GRANT_ON("A") "AUTHADD(PUT)");
    ASSERT_REASON(put_one(connection, "A", as_other, "ann"), MQRC_NONE);
    ASSERT_REASON(put_one(connection, "A", as_other, "bob"), MQRC_NOT_AUTHORIZED);
    ASSERT_REASON(put_one(connection, "A", as_other, "mqm"), MQRC_NOT_AUTHORIZED);
    ASSERT_REASON(put_one(connection, "A", 0, ""), MQRC_NONE);
    ASSERT_REASON(put_one(connection, "A", MQPMO_SET_ALL_CONTEXT, ""), MQRC_NOT_AUTHORIZED);
    ck_assert_int_eq(depth_of(&venue.daemon, "A"), 2);
    venue_stop(&venue, connection);
}

static const char *right_for(const struct command_def *def)
{
    static const char *const rights[][2] = {{"DEFINE EXCHANGE", NULL},
                                            {"DELETE EXCHANGE", NULL},
                                            {"DEFINE BINDING", NULL},
                                            {"DELETE BINDING", NULL},
                                            {"DELETE AUTHREC", NULL},
                                            {"DELETE POLICY", NULL},
                                            {"SET", NULL},
                                            {"START CHINIT", NULL},
                                            {"REFRESH CLUSTER", NULL},
                                            {"RESET CLUSTER", NULL},
                                            {"RESUME", NULL},
                                            {"SUSPEND", NULL},
                                            {"DEFINE", "CRT"},
                                            {"ALTER", "CHG"},
                                            {"DELETE", "DLT"},
                                            {"DISPLAY", "DSP"},
                                            {"PING QMGR", "DSP"},
                                            {"CLEAR", "CLR"},
                                            {"START", "CTRL"},
                                            {"STOP", "CTRL"},
                                            {"PING", "CTRL"},
                                            {"RESET QMGR", "CHG"},
                                            {"RESET", "CTRLX"},
                                            {"RESOLVE", "CTRLX"},
                                            {"REFRESH", "CHG"}};
    for (size_t i = 0; i < QM_COUNT(rights); i++)
        if (text_starts_with(format("%s %s", def->verb, def->target), rights[i][0]))
            return rights[i][1] == NULL ? "" : rights[i][1];
    ck_abort_msg("which right does %s %s need?", def->verb, def->target);
    return NULL;
}

static const char *example_of(const struct command_def *def)
{
    static const char *const endings[][2] = {
        {"DEFINE CHANNEL", "(X) CHLTYPE(RCVR)"},
        {"DEFINE AUTHINFO", "(X) AUTHTYPE(IDPWOS)"},
        {"DEFINE EXCHANGE", "(X) TYPE(TOPIC)"},
        {"DEFINE BINDING", "(X) TOQUEUE(X)"},
        {"DELETE BINDING", "(X) TOQUEUE(X)"},
        {"SET AUTHREC", " OBJTYPE(QMGR) GROUP(X) AUTHADD(ALL)"},
        {"DELETE AUTHREC", " OBJTYPE(QMGR) GROUP(X)"},
        {"DISPLAY AUTHREC", ""},
        {"DISPLAY ENTAUTH", " OBJTYPE(QMGR) GROUP(X)"},
        {"RESET CLUSTER", "(X) QMNAME(X) ACTION(FORCEREMOVE)"},
        {"RESUME QMGR", " CLUSTER(X)"},
        {"SUSPEND QMGR", " CLUSTER(X)"},
        {"SET CHLAUTH", "(X) TYPE(BLOCKUSER) USERLIST(X)"}};
    const char *start = format("%s %s", def->verb, def->target);
    for (size_t i = 0; i < QM_COUNT(endings); i++)
        if (text_equal(start, endings[i][0]))
            return format("%s%s", start, endings[i][1]);
    return format("%s%s", start, def->family == FAMILY_QMGR ? "" : "(X)");
}

/* Over every type of object: that right alone, or all but that one. */
static void grant_everywhere(const struct venue *venue, const char *word, bool is_alone)
{
    struct writer script = {0};
    for (enum object_type type = 0; type < OBJTYPE_COUNT; type++) {
        unsigned right = 0;
        struct fault fault;
        if (rights_add_named(&right, word, type, &fault) != QM_OK)
            right = 0;
        write_format(&script, GRANT "PROFILE(**) OBJTYPE(%s) AUTHRMV(ALL) AUTHADD(%s",
                     object_type_defs[type].word, type == OBJTYPE_QMGR ? "CONNECT," : "");
        rights_format(is_alone ? right : object_type_defs[type].rights & ~right, &script);
        write_format(&script, ")\n");
    }
    mqsc(&venue->daemon, "%s", writer_text(&script));
    writer_free(&script);
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)) != NULL; text++)
        count++;
    return count;
}

TEST_BOTH(each_command_needs_its_right)
{
    static const char *const rights[] = {"CHG", "CLR", "CTRL", "CTRLX", "DLT", "DSP", "CRT", ""};
    struct venue venue = guarded_start("");
    const char *ferry = ferry_as_nobody(&venue, _i);
    for (size_t i = 0; i < QM_COUNT(rights); i++) {
        const char *script = "";
        for (const struct command_def *def = command_defs; def < command_defs + command_def_count;
             def++)
            if (def->run != NULL && text_equal(right_for(def), rights[i]))
                script = format("%s%s\n", script, example_of(def));
        write_file("commands", script);
        grant_everywhere(&venue, rights[i], false);
        const char *out = shell("%s mqsc <commands 2>&1", ferry).out;
        ck_assert_msg(count_of(out, "AMQ8135E") == count_of(script, "\n"), "%.3000s", out);
        if (rights[i][0] == '\0')
            continue;
        grant_everywhere(&venue, rights[i], true);
        out = shell("%s mqsc <commands 2>&1", ferry).out;
        ASSERT_LACKS(out, "AMQ8135E");
        ck_assert_int_ge(count_of(out, "AMQ"), 1);
    }
    static const char *const others[] = {"status", "user list",        "trust --list", "apply",
                                         "why A",  "why --user ann A", "cert --next"};
    for (size_t i = 0; i < QM_COUNT(others); i++)
        ASSERT_CONTAINS(shell("%s %s", ferry, others[i]).err, "2035");
    daemon_stop(&venue.daemon);
}

TEST(a_generic_display_shows_only_what_may_be_seen)
{
    struct venue venue = guarded_start(
        MAY_CONNECT("nobody") "DEFINE QLOCAL(SEEN)\n" GRANT_ON("SEEN") "AUTHADD(DSP,CRT)");
    const char *ferry = ferry_as_nobody(&venue, OVER_TLS);
    const char *out = output_of("printf 'DIS Q(*)\\nDIS QSTATUS(*)\\n' | %s mqsc", ferry);
    ck_assert_int_eq(count_of(out, "QUEUE(SEEN)"), 2);
    ck_assert_int_eq(count_of(out, "QUEUE("), 2);
    out =
        shell("printf 'DEF QL(SEEN) REPLACE\\nDEF QL(SEEN) LIKE(A)\\n' | %s mqsc 2>&1", ferry).out;
    ck_assert_int_eq(count_of(out, "AMQ8135E"), 2);
    daemon_stop(&venue.daemon);
}

TEST(what_a_user_is_allowed_to_declare_leads_to_no_other_queue)
{
    static const char *const commands[] = {
        "DEFINE QALIAS(MY.Q) TARGET(A)", "DEFINE QREMOTE(MY.Q) RNAME(A) RQMNAME(HUB)",
        ("DEFINE QLOCAL(MY.Q) AMQPARGS('{\"x-max-length\":0,\"x-dead-letter-exchange\":\"\","
         "\"x-dead-letter-routing-key\":\"A\"}')")};
    struct venue venue = guarded_start("");
    guarded_add_user(&venue, "nobody --allow 'MY.**'");
    const char *ferry = ferry_as_nobody(&venue, OVER_TLS);
    for (size_t i = 0; i < QM_COUNT(commands); i++) {
        write_file("commands", commands[i]);
        ASSERT_CONTAINS(shell("%s mqsc <commands", ferry).out, "AMQ8135E");
    }
    output_of("echo 'DEFINE QLOCAL(MY.Q)' | %s mqsc", ferry);
    daemon_stop(&venue.daemon);
}

TEST_BOTH(the_most_specific_record_of_each_holder_counts)
{
    struct venue venue =
        guarded_start(MAY_CONNECT("nobody") "DEFINE QLOCAL(A.B)\nDEFINE QLOCAL(A.C)\n" GRANT_ON(
            "A.**") "AUTHADD(PUT)\n" GRANT_ON("A.C") "AUTHADD(NONE)");
    MQHCONN connection = must_visit(&venue, nobody_by(_i));
    ASSERT_REASON(put_one(connection, "A.B", 0, ""), MQRC_NONE);
    ASSERT_REASON(put_one(connection, "A.C", 0, ""), MQRC_NOT_AUTHORIZED);
    mqsc(&venue.daemon, "SET AUTHREC PROFILE(**) OBJTYPE(QUEUE) GROUP('%.*s') AUTHADD(PUT)",
         (int)strlen(output_of("id -gn nobody")) - 1, output_of("id -gn nobody"));
    ASSERT_REASON(put_one(connection, "A.C", 0, ""),
                  _i == OVER_SOCKET ? MQRC_NONE : MQRC_NOT_AUTHORIZED);
    guarded_add_user(&venue, "nobody --group $(id -gn nobody)");
    ASSERT_REASON(put_one(connection, "A.C", 0, ""), MQRC_NONE);
    venue_stop(&venue, connection);
}

TEST(a_waiting_get_ends_when_its_right_does)
{
    struct venue venue = guarded_start(MAY_CONNECT("nobody") GRANT_ON("A") "AUTHADD(GET)");
    MQHCONN connection = must_visit(&venue, nobody_by(OVER_TLS));
    struct waiter waiter;
    waiter_start(&waiter, mq_open(connection, "A", MQOO_INPUT_SHARED), asking(MQGMO_WAIT));
    mqsc(&venue.daemon, "DELETE AUTHREC " QUEUE_A " PRINCIPAL('nobody')");
    ck_assert_str_eq(waiter_finish(&waiter), "(2035)");
    venue_stop(&venue, connection);
}

TEST(a_dynamic_queue_is_its_makers_even_after_a_restart)
{
    struct venue venue = guarded_start(
        MAY_CONNECT("nobody") MAY_CONNECT("ann") "DEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)\n" GRANT_ON(
            "MODEL") "AUTHADD(GET)\n"
                     "SET AUTHREC PROFILE(MINE) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)");
    guarded_add_user(&venue, "ann");
    MQOD model = object_named("MODEL");
    struct queue_handle made;
    TEXT_TO_FIELD(model.DynamicQName, "MINE");
    MQHCONN maker = must_visit(&venue, nobody_by(OVER_TLS));
    ASSERT_REASON(try_open(maker, &model, MQOO_INPUT_SHARED, &made), MQRC_NONE);
    mqsc(&venue.daemon, "ALTER QLOCAL(MINE) MAXDEPTH(9)");
    venue_stop(&venue, maker);
    daemon_resume(&venue.daemon);
    MQHCONN ann = must_visit(&venue, (struct visitor){"APP", "ann", .password = SECRET});
    ASSERT_REASON(try_close(mq_open(ann, "MINE", MQOO_OUTPUT), MQCO_DELETE), MQRC_NOT_AUTHORIZED);
    mq_disconnect(ann);
    const char *ferry = ferry_as_nobody(&venue, OVER_TLS);
    ASSERT_CONTAINS(shell("echo 'ALTER QLOCAL(MINE) BOQNAME(A)' | %s mqsc", ferry).out, "AMQ8135E");
    maker = must_visit(&venue, nobody_by(OVER_TLS));
    ASSERT_REASON(try_close(mq_open(maker, "MINE", EVERY_USE), MQCO_DELETE), MQRC_NONE);
    model = object_named("MODEL");
    TEXT_TO_FIELD(model.DynamicQName, "MINE");
    ASSERT_REASON(try_open(maker, &model, MQOO_INPUT_SHARED, &made), MQRC_NONE);
    mqsc(&venue.daemon, "DEFINE QLOCAL(MINE) REPLACE");
    ASSERT_REASON(use_get(made), MQRC_NOT_AUTHORIZED);
    venue_stop(&venue, maker);
}

TEST_BOTH(a_trigger_message_cannot_be_forged)
{
    struct venue venue = guarded_start(
        MAY_CONNECT("nobody") "DEFINE QLOCAL(STARTS)\nDEFINE QALIAS(DISGUISE) TARGET(STARTS)\n"
                              "DEFINE QLOCAL(REPLIES)\n" GRANT_ON("**") "AUTHADD(ALLMQI)");
    MQHCONN connection = must_visit(&venue, nobody_by(_i));
    struct queue_handle early = mq_open(connection, "STARTS", MQOO_OUTPUT);
    mqsc(&venue.daemon, "DEFINE QLOCAL(WORK) INITQ(STARTS)");
    ASSERT_REASON(use_put(early), MQRC_NOT_AUTHORIZED);
    ASSERT_CONTAINS(fresh_log(&venue.daemon),
                    "no generic profile grants PUT to an initiation queue");
    ASSERT_REASON(put_one(connection, "DISGUISE", 0, ""), MQRC_NOT_AUTHORIZED);
    ASSERT_REASON(put_one(connection, "SYSTEM.DEFAULT.INITIATION.QUEUE", 0, ""),
                  MQRC_NOT_AUTHORIZED);

    struct queue_handle queue = mq_open(connection, "A", MQOO_OUTPUT);
    for (int i = 0; i < 2; i++) {
        struct letter letter = letter_of("TM  ");
        letter.md.Report = MQRO_COA_WITH_FULL_DATA | MQRO_COD_WITH_FULL_DATA;
        TEXT_TO_FIELD(letter.md.Format, MQFMT_TRIGGER);
        TEXT_TO_FIELD(letter.md.ReplyToQ, i == 0 ? "STARTS" : "REPLIES");
        put_letter(queue, letter);
    }
    output_of("ferry get A");
    ck_assert_int_eq(depth_of(&venue.daemon, "STARTS"), 0);
    ck_assert_int_eq(depth_of(&venue.daemon, "REPLIES"), 2);
    mqsc(&venue.daemon, GRANT_ON("STARTS") "AUTHADD(PUT)");
    ASSERT_REASON(use_put(early), MQRC_NONE);
    venue_stop(&venue, connection);
}

TEST_BOTH(a_refusal_is_explained_to_the_log_alone_and_its_remedy_works)
{
    struct venue venue = guarded_start(MAY_CONNECT("nobody") GRANT_ON("**") "AUTHADD(DSP,BROWSE)");
    const char *ferry = ferry_as_nobody(&venue, _i);
    MQHCONN connection = must_visit(&venue, nobody_by(_i));
    MQOD object = object_named("A");
    struct queue_handle queue;
    struct ran refused = shell("%s put A text", ferry);
    ASSERT_CONTAINS(refused.err, "2035");
    ASSERT_LACKS(refused.err, "PUT");
    fresh_log(&venue.daemon);
    ASSERT_REASON(try_open(connection, &object, EVERY_USE, &queue), MQRC_NOT_AUTHORIZED);
    const char *log = fresh_log(&venue.daemon);
    ASSERT_CONTAINS(log, _i == OVER_TLS ? "user nobody, channel APP from 127.0.0.1"
                                        : "user nobody, process ");
    ASSERT_CONTAINS(log, "lacks GET,PUT on QUEUE A: PROFILE('**') gives user nobody BROWSE,DSP");
    mqsc(&venue.daemon, "%s", strstr(log, "SET AUTHREC"));
    ASSERT_REASON(try_open(connection, &object, EVERY_USE, &queue), MQRC_NONE);
    venue_stop(&venue, connection);
}
