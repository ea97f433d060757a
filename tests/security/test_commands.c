/* The commands that keep authority records and channel rules. */
#include "tests/support/failure.h"
#include "tests/support/scenes/guarded.h"

#define ORDERS "PROFILE('ORDERS.**') OBJTYPE(QUEUE) "
#define BLOCKED "SET CHLAUTH(APP) TYPE(BLOCKUSER) "
#define LOCAL_MAP "SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('127.*') "

TEST(records_are_set_shown_and_deleted)
{
    struct venue venue = guarded_start("");
    const struct daemon *hub = &venue.daemon;
    guarded_add_user(&venue, "ann --group sales");
    mqsc(hub,
         "SET AUTHREC " ORDERS "PRINCIPAL('ann') AUTHADD(ALLMQI) AUTHRMV(ALL)\n"
         "SET AUTHREC " ORDERS "PRINCIPAL('ann') AUTHRMV(SET,SETALL,SETID,PASSALL,PASSID,INQ)\n"
         "SET AUTHREC PROFILE(**) OBJTYPE(QUEUE) GROUP('sales') AUTHADD(DSP)\n"
         "SET AUTHREC PROFILE('@class') OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(CRT)");
    daemon_kill(&venue.daemon);
    daemon_resume(&venue.daemon);
    ck_assert_str_eq(shown(hub, "AUTHREC " ORDERS "MATCH(EXACT)", "AUTHLIST"), "BROWSE,GET,PUT");
    ck_assert_str_eq(
        shown(hub, "ENTAUTH PRINCIPAL('ann') OBJNAME(ORDERS) OBJTYPE(QUEUE)", "AUTHLIST"),
        "BROWSE,CRT,DSP,GET,PUT");
    ck_assert_str_eq(shown(hub, "ENTAUTH GROUP('sales') OBJNAME(A) OBJTYPE(QUEUE)", "AUTHLIST"),
                     "DSP");
    ck_assert_str_eq(shown(hub, "ENTAUTH PRINCIPAL('bob') OBJTYPE(QMGR)", "AUTHLIST"), "NONE");
    ASSERT_LACKS(mqsc(hub, "DISPLAY AUTHREC PROFILE(ORDERS.NEW) PRINCIPAL('ann')"), "sales");
    ASSERT_CONTAINS(mqsc(hub, "DISPLAY AUTHREC PRINCIPAL('ann') MATCH(MEMBERSHIP)"),
                    "ENTITY(sales)");
    ASSERT_LACKS(mqsc(hub, "DISPLAY AUTHREC WHERE(ENTTYPE EQ GROUP)"), "ann");
    mqsc(hub, "DELETE AUTHREC " ORDERS "PRINCIPAL('ann')");
    ASSERT_CONTAINS(try_mqsc(hub, "DELETE AUTHREC " ORDERS "PRINCIPAL('ann')").out, "AMQ8459E");
    daemon_stop(&venue.daemon);
}

TEST(rules_are_added_replaced_checked_and_removed)
{
    struct daemon hub = daemon_start("HUB", BLOCKED "USERLIST('a','b')\n" LOCAL_MAP "MCAUSER('x')");
    mqsc(&hub, BLOCKED "USERLIST('c','a')\n" BLOCKED "USERLIST('b') ACTION(REMOVE)");
    ck_assert_str_eq(shown(&hub, "CHLAUTH(A*) TYPE(BLOCKUSER)", "USERLIST"), "a,c");
    ASSERT_CONTAINS(try_mqsc(&hub, LOCAL_MAP "MCAUSER('y')").out, "AMQ8883E");
    mqsc(&hub, LOCAL_MAP "MCAUSER('y') ACTION(REPLACE)");
    const char *check = "DISPLAY CHLAUTH(APP) MATCH(RUNCHECK) ADDRESS";
    ASSERT_CONTAINS(mqsc(&hub, "%s('127.0.0.9') CLNTUSER('b')", check), "MCAUSER(y)");
    ASSERT_CONTAINS(mqsc(&hub, "%s('127.0.0.9') CLNTUSER('c')", check), "TYPE(BLOCKUSER)");
    ASSERT_CONTAINS(mqsc(&hub, "%s('10.0.0.9') QMNAME(SHOP)", check), "No channel rule applies");
    mqsc(&hub, LOCAL_MAP "ACTION(REMOVE)\n" BLOCKED "ACTION(REMOVEALL)\n"
                         "SET CHLAUTH(*) TYPE(BLOCKUSER) USERLIST(*MQADMIN) ACTION(REMOVE)");
    ASSERT_CONTAINS(try_mqsc(&hub, LOCAL_MAP "ACTION(REMOVE)").out, "AMQ8884E");
    ASSERT_CONTAINS(try_mqsc(&hub, "DISPLAY CHLAUTH(*)").out, "AMQ8884E");
    daemon_stop(&hub);
}

TEST(a_slip_is_found_without_a_queue_manager)
{
    static const char *const slips[][2] = {
        {"SET AUTHREC " ORDERS "AUTHADD(PUT)", "PRINCIPAL or GROUP"},
        {"SET AUTHREC OBJTYPE(QUEUE) GROUP(G) AUTHADD(PUT)", "PROFILE"},
        {"SET AUTHREC " ORDERS "GROUP(G)", "AUTHADD or AUTHRMV"},
        {"SET AUTHREC " ORDERS "GROUP(G) PRINCIPAL(P) AUTHADD(PUT)", "not both"},
        {"SET AUTHREC " ORDERS "GROUP(G,H) AUTHADD(PUT)", "one name"},
        {"SET AUTHREC " ORDERS "GROUP(G) AUTHADD(CONNECT)", "no right over a QUEUE"},
        {"SET AUTHREC " ORDERS "GROUP(G) AUTHADD(PUT) AUTHADD(GET)", "twice"},
        {"SET AUTHREC PROFILE(A**) OBJTYPE(QUEUE) GROUP(G) AUTHADD(PUT)", "whole qualifier"},
        {"SET CHLAUTH(APP) ADDRESS(*)", "TYPE"},
        {LOCAL_MAP, "needs MCAUSER"},
        {LOCAL_MAP "USERSRC(NOACCESS) MCAUSER(X)", "only with USERSRC(MAP)"},
        {LOCAL_MAP "MCAUSER(X) QMNAME(Q)", "QMNAME: TYPE(ADDRESSMAP) has none"},
        {"SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('a.example') MCAUSER(X)", "host names"},
        {"SET CHLAUTH(APP) TYPE(USERMAP) MCAUSER(X)", "needs CLNTUSER"},
        {"SET CHLAUTH(APP) TYPE(BLOCKADDR) ADDRLIST(*)", "every channel"},
        {"SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER(ANN) MCAUSER(X)", "SSLPEER: "},
    };
    for (size_t i = 0; i < QM_COUNT(slips); i++) {
        write_file("slip.mqsc", slips[i][0]);
        struct ran ran = shell("ferry check slip.mqsc 2>&1");
        ck_assert_msg(ran.status == 1, "%s passed", slips[i][0]);
        ASSERT_CONTAINS(ran.out, slips[i][1]);
    }
}

TEST(scripts_are_rehearsed_and_may_be_repeated)
{
    struct daemon hub = daemon_start("HUB", LOCAL_MAP "MCAUSER('x')\n");
    write_file("more.mqsc", LOCAL_MAP "MCAUSER('y') DESCR('it''s')\n"
                                      "DELETE AUTHREC OBJTYPE(QMGR) GROUP(GONE)\n"
                                      "SET AUTHREC " ORDERS "GROUP(G) AUTHADD(PUT)\n"
                                      "SET AUTHREC " ORDERS "GROUP(G) AUTHADD(GET)\n");
    ASSERT_CONTAINS(
        output_of("ferry apply --dry-run more.mqsc"),
        "- SET CHLAUTH('APP') TYPE(ADDRESSMAP) ADDRESS('127.*') MCAUSER('x') ACTION(REPLACE)\n"
        "+ SET CHLAUTH('APP') TYPE(ADDRESSMAP) ADDRESS('127.*') MCAUSER('y') "
        "DESCR('it''s') ACTION(REPLACE)\n"
        "+ SET AUTHREC " ORDERS "GROUP('G') AUTHADD(GET,PUT)\n");
    ck_assert_str_eq(shown(&hub, "CHLAUTH(APP)", "MCAUSER"), "x");
    output_of("ferry apply more.mqsc");
    ck_assert_str_eq(shown(&hub, "CHLAUTH(APP)", "MCAUSER"), "y");
    ASSERT_LACKS(output_of("ferry apply more.mqsc"), "SET");
    ASSERT_CONTAINS(daemon_log(&hub), ": applied /");
    daemon_stop(&hub);
}

TEST(setmqaut_and_dspmqaut_keep_the_same_records)
{
    static const struct {
        const char *arguments;
        int status;
    } wrong[] = {{"-n A -p ann +put", 147},           {"-t z -n A -p ann +put", 148},
                 {"-t q -p ann +put", 146},           {"-t q -n A +put", 149},
                 {"-t q -n A -p ann", 150},           {"-t q -n A -p ann -puts", 151},
                 {"-t q -n A -p \"a') b\" +put", 36}, {"-t q -n B -p ann -remove", 133}};
    struct daemon hub = daemon_start("HUB", "");
    output_of("setmqaut -m HUB -t q -n 'A.**' -p ann -g sales +allmqi -all +put +get -get +browse");
    output_of("setmqaut -t qmgr -p qmgr:SHOP +connect");
    ck_assert_str_eq(
        output_of("dspmqaut -m HUB -t queue -n A.B -p ann"),
        "Entity ann has the following authorizations for object A.B:\n\tbrowse\n\tput\n");
    output_of("setmqaut -t q -n 'A.**' -g sales -put");
    ck_assert_str_eq(shown(&hub, "AUTHREC GROUP('sales')", "AUTHLIST"), "BROWSE");
    output_of("setmqaut -t q -n 'A.**' -p ann -remove");
    ASSERT_LACKS(output_of("dspmqaut -t q -n A.B -p ann"), "\t");
    ASSERT_CONTAINS(output_of("dspmqaut -t qmgr -p $(id -un)"), "\tconnect\n");
    for (size_t i = 0; i < QM_COUNT(wrong); i++)
        ck_assert_int_eq(shell("setmqaut %s", wrong[i].arguments).status, wrong[i].status);
    daemon_stop(&hub);
}

TEST(a_dump_gives_another_queue_manager_the_same_records_and_rules)
{
    struct daemon hub = daemon_start(
        "HUB", BLOCKED "USERLIST('a b','*MQADMIN') WARN(YES)\n"
                       "SET CHLAUTH(A*) TYPE(SSLPEERMAP) SSLPEER('CN=ann, O=\"A, B\"') +\n"
                       "    MCAUSER('x') DESCR('it''s')\n"
                       "SET AUTHREC " ORDERS "GROUP('g') AUTHADD(NONE)\n"
                       "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('qmgr:SHOP') AUTHADD(ALL)");
    struct daemon copy = daemon_start("COPY", output_of("dmpmqcfg -m HUB"));
    const char *display = "DISPLAY CHLAUTH(*) ALL\nDISPLAY AUTHREC";
    ck_assert_str_eq(mqsc(&copy, "%s", display), mqsc(&hub, "%s", display));
    ck_assert_str_eq(output_of("dmpmqcfg -m HUB -x authrec -t q | sed 1d"),
                     "SET AUTHREC " ORDERS "GROUP('g') AUTHADD(NONE)\n");
    ck_assert_str_eq(output_of("dmpmqcfg -m HUB -x chlauth | grep -c SET"), "2\n");
    ASSERT_LACKS(output_of("dmpmqcfg -m HUB -x object"), "\nSET ");
    daemon_stop(&hub);
    daemon_stop(&copy);
}

TEST(a_remote_administrator_gives_runmqsc_a_password)
{
    struct venue venue =
        guarded_start("SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('nobody') MCAUSER('mqm')");
    const char *runmqsc =
        format("MQSERVER='APP/TCP/%s' runmqsc -c -u nobody HUB", address_of(venue.port));
    ASSERT_CONTAINS(shell("printf 'guess\\nDEFINE QLOCAL(B)\\n' | %s", runmqsc).out, "AMQ8135E");
    ASSERT_LACKS(output_of("printf '" SECRET "\\nDEFINE QLOCAL(B)\\n' | %s", runmqsc), SECRET);
    ck_assert_int_eq(depth_of(&venue.daemon, "B"), 0);
    ASSERT_CONTAINS(daemon_log(&venue.daemon),
                    "user mqm (nobody), channel APP from 127.0.0.1: ran");
    daemon_stop(&venue.daemon);
}

TEST(dmpmqcfg_and_runmqdlq_take_a_password_too)
{
    struct venue venue =
        guarded_start("SET CHLAUTH(APP) TYPE(USERMAP) CLNTUSER('nobody') MCAUSER('mqm')");
    const char *server = format("MQSERVER='APP/TCP/%s'", address_of(venue.port));
    const char *dump = format("%s dmpmqcfg -m HUB -c default -u nobody", server);
    const char *handle = format("%s runmqdlq -c -u nobody A HUB", server);
    ASSERT_FAILS(shell("echo guess | %s", dump), 20, "AMQ8135E");
    ASSERT_CONTAINS(output_of("echo '" SECRET "' | %s", dump), "DEFINE QLOCAL('A')");
    ASSERT_FAILS(shell("printf 'guess\\nWAIT(NO)\\nACTION(IGNORE)\\n' | %s", handle), 1,
                 "AMQ8135E");
    output_of("printf '" SECRET "\\nWAIT(NO)\\nACTION(IGNORE)\\n' | %s", handle);
    daemon_stop(&venue.daemon);
}

TEST(why_tells_beforehand_what_a_user_may_do_and_its_commands_work)
{
    struct venue venue =
        guarded_start("SET AUTHREC PROFILE(*) OBJTYPE(QUEUE) GROUP('sales') AUTHADD(PUT)");
    guarded_add_user(&venue, "shopper --group sales");
    const char *out = output_of("ferry why --user shopper A");
    ASSERT_CONTAINS(out,
                    "shopper, with a password, in sales:\n  CONNECT  no   no authority record");
    ASSERT_CONTAINS(out, "PUT      yes  PROFILE('*') gives group sales PUT\n  GET      no");
    output_of("ferry why --user shopper A | grep 'SET AUTHREC' | ferry mqsc");
    ASSERT_LACKS(output_of("ferry why --user shopper A"), " no ");
    MQHCONN connection = must_visit(&venue, (struct visitor){"APP", "shopper", .password = SECRET});
    mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE);
    ASSERT_CONTAINS(output_of("ferry why --user $(id -un) A"), "an administrator has full rights");
    ASSERT_CONTAINS(output_of("ferry why --user qmgr:SHOP SYSTEM.DEAD.LETTER.QUEUE"),
                    "no   a partner may not put to a SYSTEM queue");
    mqsc(&venue.daemon, "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL(ann) AUTHADD(CONNECT)");
    ASSERT_CONTAINS(output_of("ferry why --user ann A"), "name in capitals");
    ck_assert_int_eq(shell("ferry why --user shopper MISSING").status, 1);
    ck_assert_int_eq(shell("ferry why --user \"a'b\" A").status, 1);
    venue_stop(&venue, connection);
}
