/* Joining, leaving, being removed, and coming back. */
#include "base/text.h"
#include "cluster/directory/listing.h"
#include "cluster/directory/note.h"
#include "tests/support/peers/partner.h"
#include "tests/support/scenes/league.h"

static void await_log(const struct node *node, const char *text)
{
    AWAIT(strstr(daemon_log(&node->daemon), text) != NULL);
}

static void expect_arrival(const char *from, const char *to, const char *queue)
{
    output_of("ferry put -m %s %s hello", from, queue);
    ck_assert_str_eq(output_of("ferry get -m %s %s --count 1 --wait 30", to, queue), "hello\n");
}

static void check_rights_of_a_member(const struct node *east, const struct node *west)
{
    mqsc(&west->daemon,
         "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\nDEFINE CHANNEL(PLAIN) CHLTYPE(RCVR)");
    mqsc(&east->daemon,
         "DEFINE QREMOTE(INITQ) RNAME(SYSTEM.CHANNEL.INITQ) RQMNAME(WEST)\n"
         "DEFINE QLOCAL(OUT) USAGE(XMITQ)\n"
         "DEFINE CHANNEL(PLAIN) CHLTYPE(SDR) XMITQ(OUT) CONNAME('127.0.0.1(%d)')",
         west->port);
    output_of("ferry put -m EAST INITQ start");
    AWAIT(depth_of(&west->daemon, "SYSTEM.DEAD.LETTER.QUEUE") == 1);
    ASSERT_CONTAINS(try_mqsc(&east->daemon, "PING CHANNEL(PLAIN)").out, "does not trust");
    ASSERT_CONTAINS(
        try_mqsc(&east->daemon, "RESET CLUSTER(C) QMNAME(WEST) ACTION(FORCEREMOVE)").out,
        "Only a name server");
}

TEST(removing_a_member_ends_its_access_until_it_is_readmitted)
{
    struct node hub = league_start_name_server("HUB", "");
    struct node east = league_join(&hub, "EAST", "", "DEFINE QLOCAL(E) CLUSTER(C)");
    struct node west = league_join(&hub, "WEST", "", "DEFINE QLOCAL(W) CLUSTER(C)");
    AWAIT_QUEUE(east, "WEST", "W", "UP");
    expect_arrival("EAST", "WEST", "W");
    expect_arrival("WEST", "EAST", "E");
    check_rights_of_a_member(&east, &west);

    mqsc(&hub.daemon, "RESET CLUSTER(C) QMID('%s') ACTION(FORCEREMOVE) QUEUES(YES)",
         shown(&east.daemon, "QMGR", "QMID"));
    AWAIT_FACT(west, "EAST", "state", "REMOVED");
    AWAIT(strstr(league_fact(&east.daemon, "WEST", "problem"), "has been removed") != NULL);
    ASSERT_CONTAINS(shell("ferry put -m WEST E hello").err, "2085");
    AWAIT(try_mqsc(&west.daemon, "DISPLAY CHANNEL(TO.EAST)").status != 0);
    daemon_kill(&hub.daemon);
    daemon_resume(&hub.daemon);
    output_of("ferry put -m EAST W held");
    AWAIT(strstr(league_fact(&east.daemon, "HUB", "problem"), "has been removed") != NULL);
    ck_assert_str_eq(league_fact(&hub.daemon, "EAST", "state"), "REMOVED");
    ck_assert_int_eq(depth_of(&west.daemon, "W"), 0);

    mqsc(&hub.daemon, "RESET CLUSTER(C) QMNAME(EAST) ACTION(READMIT)");
    AWAIT(depth_of(&west.daemon, "W") == 1);
    AWAIT_QUEUE(west, "EAST", "E", "UP");
    mqsc(&east.daemon, "ALTER CHANNEL(TO.EAST) CLUSTER(' ')");
    AWAIT_FACT(west, "EAST", "state", "");
    daemon_stop(&east.daemon);
    daemon_stop(&west.daemon);
    daemon_stop(&hub.daemon);
}

TEST(a_replacement_gets_in_and_a_missed_removal_is_made_good)
{
    struct node hub = league_start_name_server("HUB", "");
    struct node east = league_join(&hub, "EAST", "", "DEFINE QLOCAL(E) CLUSTER(C)");
    struct node west = league_join(&hub, "WEST", "", "");
    AWAIT_QUEUE(west, "EAST", "E", "UP");
    daemon_stop(&east.daemon);
    daemon_stop(&west.daemon);
    struct node heir =
        league_join(&hub, "HEIR", "", "DEFINE CHANNEL(TO.EAST) CHLTYPE(CLUSRCVR) LIKE(TO.HEIR)");
    await_log(&heir, "has a CLUSRCVR named TO.EAST already");
    ASSERT_CONTAINS(
        mqsc(&hub.daemon, "RESET CLUSTER(C) QMNAME(EAST) ACTION(FORCEREMOVE) QUEUES(NO)"),
        "Note: ferry removes a member's queues");
    AWAIT_FACT(hub, "HEIR", "state", "UP");

    mqsc(&hub.daemon, "RESET CLUSTER(C) QMNAME(EAST) ACTION(READMIT)\n"
                      "RESET CLUSTER(C) QMNAME(HEIR) ACTION(READMIT)");
    daemon_resume(&west.daemon);
    AWAIT_FACT(west, "HEIR", "state", "UP");
    AWAIT_FACT(west, "EAST", "state", "");
    mqsc(&hub.daemon, "RESET CLUSTER(C) QMNAME(HEIR) ACTION(READMIT)\nDEFINE QLOCAL(H) CLUSTER(C)");
    AWAIT_QUEUE(west, "HUB", "H", "UP");
    AWAIT_FACT(west, "HEIR", "state", "UP");
    daemon_stop(&heir.daemon);
    daemon_stop(&west.daemon);
    daemon_stop(&hub.daemon);
}

/* The name server of cluster B has never answered, so nothing shows who is behind its channel. */
TEST(a_channel_of_another_cluster_is_not_used_for_its_name)
{
    struct node hub = league_start_name_server("HUB", "DEFINE QLOCAL(H) CLUSTER(C)");
    mqsc(&hub.daemon, "DEFINE CHANNEL(SHARED.NAME) CHLTYPE(CLUSRCVR) LIKE(TO.HUB) NETPRTY(9)");
    struct node east = league_join(
        &hub, "EAST", "",
        format("DEFINE CHANNEL(SHARED.NAME) CHLTYPE(CLUSSDR) CLUSTER(B) CONNAME('127.0.0.1(%d)')",
               free_port()));
    ASSERT_CONTAINS(output_of("ferry cluster status -m EAST"),
                    "another channel here has that name");
    expect_arrival("EAST", "HUB", "H");
    daemon_stop(&east.daemon);
    daemon_stop(&hub.daemon);
}

static void rebuild(struct node *node)
{
    daemon_stop(&node->daemon);
    output_of("rm -r home/%s", node->daemon.name);
    daemon_resume(&node->daemon);
}

static void trust_each_other(const struct node *one, const struct node *other)
{
    daemon_trust(&one->daemon, &other->daemon);
    daemon_trust(&other->daemon, &one->daemon);
}

TEST(a_restored_or_rebuilt_queue_manager_registers_again)
{
    struct node hub = league_start_name_server("HUB", "");
    struct node east = league_join(&hub, "EAST", "", "DEFINE QLOCAL(E) CLUSTER(C)");
    struct node west = league_join(&hub, "WEST", "", "");
    output_of("ferry backup -m EAST copy");
    mqsc(&east.daemon, "DEFINE QLOCAL(LATER) CLUSTER(C)");
    AWAIT_QUEUE(west, "EAST", "LATER", "UP");
    daemon_stop(&east.daemon);
    AWAIT_FACT(west, "EAST", "state", "DOWN");
    output_of("rm -r home/EAST && ferry restore copy");
    daemon_resume(&east.daemon);
    AWAIT_QUEUE(west, "EAST", "LATER", "");
    expect_arrival("WEST", "EAST", "E");

    output_of("ferry cert -m EAST --next | ferry trust -m HUB && ferry cert -m EAST --activate");
    mqsc(&west.daemon, "RESET CHANNEL(TO.EAST)");
    expect_arrival("WEST", "EAST", "E");

    rebuild(&east);
    trust_each_other(&hub, &east);
    expect_arrival("WEST", "EAST", "E");

    mqsc(&west.daemon, "DEFINE QLOCAL(W) CLUSTER(C)");
    AWAIT_QUEUE(east, "WEST", "W", "UP");
    expect_arrival("EAST", "WEST", "W");
    rebuild(&hub);
    trust_each_other(&hub, &west);
    AWAIT_FACT(hub, "WEST", "state", "UP");
    ck_assert_str_ne(league_fact(&west.daemon, "EAST", "state"), "");
    ASSERT_CONTAINS(mqsc(&west.daemon, "REFRESH CLUSTER(C) REPOS(YES)"), "makes no difference");
    AWAIT_FACT(west, "EAST", "state", "");
    AWAIT(strstr(league_fact(&east.daemon, "WEST", "problem"), "does not trust") != NULL);
    daemon_stop(&east.daemon);
    ck_assert_str_eq(league_fact(&west.daemon, "HUB", "state"), "UP");
    daemon_stop(&west.daemon);
    daemon_stop(&hub.daemon);
}

TEST(two_name_servers_share_what_they_know_and_either_will_do)
{
    struct node hub = league_start_name_server("HUB", "");
    struct node spare =
        league_join(&hub, "SPARE", "", "DEFINE NAMELIST(L) NAMES(B,C)\nALTER QMGR REPOSNL(L)");
    mqsc(&hub.daemon, "%s", league_sender("SPARE", spare.port));
    struct node east =
        league_join(&spare, "EAST", "", "DEFINE NAMELIST(L) NAMES(B)\nDEFINE QLOCAL(E) CLUSNL(L)");
    struct node west = league_join(&hub, "WEST", "", league_sender("SPARE", spare.port));
    AWAIT(strstr(league_fact(&west.daemon, "SPARE", "problem"), "ferry trust -m WEST") != NULL);
    daemon_trust(&west.daemon, &spare.daemon);
    AWAIT(strstr(league_fact(&west.daemon, "SPARE", "problem"), "ferry trust -m SPARE") != NULL);
    AWAIT(league_fact(&west.daemon, "EAST", "state")[0] != '\0');
    ck_assert_str_eq(league_queue_fact(&west.daemon, "EAST", "E", "state"), "");

    daemon_trust(&spare.daemon, &west.daemon);
    daemon_kill(&hub.daemon);
    mqsc(&east.daemon, "ALTER NAMELIST(L) NAMES(B,C)");
    AWAIT_QUEUE(west, "EAST", "E", "UP");
    expect_arrival("WEST", "EAST", "E");
    daemon_resume(&hub.daemon);
    AWAIT(league_queue_fact(&hub.daemon, "EAST", "E", "state")[0] != '\0');
    mqsc(&hub.daemon, "RESET CLUSTER(C) QMNAME(EAST) ACTION(FORCEREMOVE)");
    AWAIT_FACT(spare, "EAST", "state", "REMOVED");
    await_log(&east, "EAST has been removed from cluster C");
    daemon_stop(&east.daemon);
    daemon_stop(&west.daemon);
    daemon_stop(&spare.daemon);
    daemon_stop(&hub.daemon);
}

static void say(struct partner *partner, struct note head, struct item item)
{
    struct writer bytes = {0};
    struct packet packet = {.type = PACKET_NOTE, .id = partner->id};
    TEXT_COPY(head.cluster, "C");
    note_begin(&head, &bytes);
    if (item.number != 0)
        note_add(&bytes, item);
    ck_assert(slice_keep(&packet.note, writer_span(&bytes), NULL));
    writer_free(&bytes);
    partner_send(partner, packet);
}

/* Returns the body of its first item. */
static const char *await_note(struct partner *partner, enum note_type type)
{
    for (;;) {
        struct packet packet = partner_receive(partner);
        struct note note;
        struct item item = {.body = span_of_text("")};
        ck_assert_int_eq(packet.type, PACKET_NOTE);
        ck_assert_int_eq(note_decode(packet.note.span, &note, &(struct fault){0}), QM_OK);
        note_next(&note.items, &item);
        const char *body = format("%.*s", (int)item.body.length, (const char *)item.body.bytes);
        packet_clear(&packet);
        if (note.type == type)
            return body;
    }
}

static void check_message_for_no_queue_manager(struct partner *member, const struct node *hub)
{
    struct packet batch = partner_batch(member, 1, "stowaway");
    ck_assert(message_set_route(batch.messages.items[0], &(struct route){"E", ""}));
    mqsc(&hub->daemon, "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)");
    partner_send(member, batch);
    AWAIT(depth_of(&hub->daemon, "SYSTEM.DEAD.LETTER.QUEUE") == 1);
}

/* It asks again and again for its own listings, which are long, and reads no answer. */
static void check_member_that_does_not_read(struct partner *member, const struct node *hub)
{
    const char *pattern = format("0%0*d", MQ_TOPIC_STR_LENGTH, 0);
    say(member, (struct note){NOTE_SUMMARY, .member = "LIAR"}, (struct item){0});
    say(member, (struct note){NOTE_CHANGE, .member = "LIAR", .to = 1},
        (struct item){LISTING_SUBSCRIPTION, span_of_text(pattern), 1, {0}});
    for (int i = 0; i < 4000; i++)
        say(member, (struct note){NOTE_WANT, .member = "LIAR"}, (struct item){0});
    await_log(hub, "it does not read the notes that it is sent");
}

TEST(a_member_speaks_only_for_itself)
{
    struct node hub = league_start_name_server("HUB", "");
    struct node east = league_join(&hub, "EAST", "", "DEFINE QLOCAL(E) CLUSTER(C)");
    struct partner liar = partner_new("LIAR");
    struct object receiver = {.kind = KIND_CLUSRCVR};
    struct writer body = {0};
    listing_encode_object(LISTING_RECEIVER, &receiver, &body);
    const struct {
        struct note head;
        struct item item;
        const char *refusal;
    } lies[] = {
        {{NOTE_CHANGE, .member = "EAST", .to = INT64_MAX}, {0}, "LIAR cannot speak for EAST"},
        {{NOTE_STANDING, .member = "EAST", .to = INT64_MAX}, {0}, "out of place"},
        {{NOTE_CHANGE, .member = "LIAR", .to = 1},
         {LISTING_RECEIVER, span_of_text("TO.EAST"), 1, writer_span(&body)},
         "member EAST has a CLUSRCVR named TO.EAST already"},
        {{NOTE_CHANGE, .member = "LIAR", .to = 1},
         {LISTING_QUEUE, span_of_text("Q"), 1, {0}},
         "malformed"},
    };
    partner_be_trusted(&liar, &hub.daemon);
    AWAIT_QUEUE(hub, "EAST", "E", "UP");
    partner_dial(&liar, hub.port);
    struct packet hello = partner_greeting(&liar, PACKET_HELLO);
    TEXT_COPY(hello.channel, "TO.HUB");
    partner_send(&liar, hello);
    struct packet accept = partner_receive(&liar);
    ck_assert_int_eq(accept.type, PACKET_ACCEPT);
    liar.seal = (struct seal){"TO.HUB", liar.self, accept.from, liar.identity.key, NULL};
    for (size_t i = 0; i < QM_COUNT(lies); i++) {
        say(&liar, (struct note){NOTE_SUMMARY, .member = "LIAR"}, (struct item){0});
        await_note(&liar, NOTE_WELCOME);
        say(&liar, lies[i].head, lies[i].item);
        ASSERT_CONTAINS(await_note(&liar, NOTE_REFUSAL), lies[i].refusal);
    }
    ck_assert_str_eq(league_queue_fact(&hub.daemon, "EAST", "E", "state"), "UP");
    check_message_for_no_queue_manager(&liar, &hub);
    check_member_that_does_not_read(&liar, &hub);
    writer_free(&body);
    partner_free(&liar);
    daemon_stop(&east.daemon);
    daemon_stop(&hub.daemon);
}

TEST(commands_that_cannot_work_say_why)
{
    static const char *const cases[][2] = {
        {"DEFINE QLOCAL(A) CLUSTER(C) CLUSNL(L)", "cannot both be set"},
        {"DEFINE QLOCAL(A) CLUSTER(C) USAGE(XMITQ)", "transmission queue cannot be in a cluster"},
        {"DEFINE CHANNEL(A) CHLTYPE(CLUSRCVR) CLUSTER(C)", "needs the CONNAME"},
        {"ALTER QMGR REPOSNL(L)", "cannot both be set"},
        {"DEFINE CHANNEL(QUEUE) CHLTYPE(CLUSRCVR) LIKE(TO.HUB)", "a supplied queue"},
        {"DEFINE QLOCAL(B) CLUSTER(TYPO)", "nothing is shared in cluster TYPO"},
        {"DEFINE QLOCAL(C) CLUSNL(L)", "no effect until namelist L is defined"},
        {"ALTER CHANNEL(SYSTEM.DEF.CLUSSDR) CLWLWGHT(9)", "that of the member's CLUSRCVR"},
        {"SUSPEND QMGR", "needs one name"},
        {"SUSPEND QMGR CLUSTER(OTHER)", "no member of cluster OTHER"},
        {"RESUME QMGR CLUSNL(L)", "Namelist L not found"},
        {"REFRESH CLUSTER", "needs the cluster's name"},
        {"RESET CLUSTER(C) QMNAME(A)", "needs ACTION"},
        {"RESET CLUSTER(C) QMNAME(A) ACTION(FORCEREMOVE)", "has no member A"},
        {"RESET CLUSTER(C) QMNAME(HUB) ACTION(FORCEREMOVE)", "cannot remove or readmit itself"},
    };
    struct node hub = league_start_name_server("HUB", "");
    for (size_t i = 0; i < QM_COUNT(cases); i++)
        ASSERT_CONTAINS(try_mqsc(&hub.daemon, cases[i][0]).out, cases[i][1]);
    mqsc(&hub.daemon, "SUSPEND QMGR CLUSTER(C) MODE(FORCE)");
    daemon_kill(&hub.daemon);
    daemon_resume(&hub.daemon);
    ck_assert_str_eq(shown(&hub.daemon, "CLUSQMGR(HUB)", "SUSPEND"), "YES");
    ck_assert_str_eq(shown(&hub.daemon, "CHSTATUS(TO.HUB)", "STATUS"), "STOPPED");
    mqsc(&hub.daemon, "RESUME QMGR CLUSTER(C)");
    ck_assert_str_eq(shown(&hub.daemon, "CHSTATUS(TO.HUB)", "STATUS"), "");
    daemon_stop(&hub.daemon);
}
