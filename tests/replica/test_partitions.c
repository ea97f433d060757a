/* Three replicas, each in a network namespace, suffer one harm a round while traffic flows. */
#include "tests/faults/rig/worker.h"
#include "tests/replica/rig/network.h"
#include "tests/replica/rig/traffic.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define CHANNEL_TIMES "BATCHSZ(10) HBINT(1) SHORTRTY(999999) SHORTTMR(0)"
#define TIGHT "election = 500ms\nhistory = 0\n[qmgr]\nmemory = 1M\ncheckpoint = 512K"

enum { SHORT_RUN_ROUNDS = 4, PUTS_A_PHASE = 10 };

static const char group_script[] =
    "DEFINE QLOCAL(IN) MAXDEPTH(999999)\n"
    "DEFINE QLOCAL(LOCAL) MAXDEPTH(999999)\n"
    "DEFINE QLOCAL(FOLLOWED)\n"
    "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MCAUSER('app')\n"
    "ALTER QMGR CONNAUTH(' ')\n"
    "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)\n"
    "SET AUTHREC PROFILE(FOLLOWED) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(PUT,GET)\n"
    "DEFINE QLOCAL(PARTNER) USAGE(XMITQ) MAXDEPTH(999999)\n"
    "DEFINE QREMOTE(DONE) RNAME(DONE) RQMNAME(PARTNER)\n"
    "DEFINE LISTENER(IN) TRPTYPE(TCP) PORT(1414) CONTROL(QMGR)\n"
    "DEFINE CHANNEL(THERE) CHLTYPE(RCVR) HBINT(1)\n"
    "DEFINE CHANNEL(BACK) CHLTYPE(SDR) XMITQ(PARTNER) CONNAME('" TEST_HOST "(1414)') " CHANNEL_TIMES
    "\n";

static const char partner_script[] =
    "DEFINE QLOCAL(DONE) MAXDEPTH(999999)\n"
    "DEFINE QLOCAL(QM) USAGE(XMITQ) MAXDEPTH(999999)\n"
    "DEFINE QREMOTE(IN) RNAME(IN) RQMNAME(QM)\n"
    "DEFINE LISTENER(IN) TRPTYPE(TCP) IPADDR('" TEST_HOST "') PORT(1414) CONTROL(QMGR)\n"
    "DEFINE CHANNEL(BACK) CHLTYPE(RCVR) HBINT(1)\n"
    "DEFINE CHANNEL(THERE) CHLTYPE(SDR) XMITQ(QM) " CHANNEL_TIMES " +\n"
    "       CONNAME('" ALL_MEMBERS "')\n";

static struct trio trio;
static struct traffic *traffic;
static unsigned seed;

static unsigned acknowledged_without(const struct member *absent)
{
    unsigned count = 0;
    for (struct member *member = trio.members; member < trio.members + TRIO; member++) {
        if (member->process != 0)
            member_expect_alive(member);
        count += member == absent ? 0 : traffic_acknowledged(traffic, member);
    }
    return count;
}

static void await_service_without(const struct member *absent)
{
    unsigned goal = acknowledged_without(absent) + 2 + (unsigned)rand_r(&seed) % (2 * PUTS_A_PHASE);
    AWAIT(acknowledged_without(absent) >= goal);
}

static void kill_it(struct member *victim)
{
    member_kill(victim);
    await_service_without(victim);
    member_launch(victim);
}

static void pause_it(struct member *victim)
{
    kill(victim->process, SIGSTOP);
    await_service_without(victim);
    kill(victim->process, SIGCONT);
}

static void isolate(struct member *victim)
{
    network_deafen(victim, NULL);
    network_mute(victim);
    await_service_without(victim);
    network_heal(victim);
}

static void deafen(struct member *victim)
{
    network_deafen(victim, NULL);
    await_service_without(victim);
    network_heal(victim);
}

static void mute(struct member *victim)
{
    network_mute(victim);
    await_service_without(victim);
    network_heal(victim);
}

/* Each still reaches the third, and then the third is lost as well, for a while. */
static void cut_one_link_and_kill(struct member *victim)
{
    struct member *third = trio_other(&trio, victim, 2);
    network_deafen(victim, trio_other(&trio, victim, 1));
    await_service_without(NULL);
    member_kill(third);
    member_launch(third);
    await_service_without(NULL);
    network_heal(victim);
}

/* It dies with entries that nobody else has. */
static void isolate_and_kill(struct member *victim)
{
    network_mute(victim);
    await_service_without(victim);
    member_kill(victim);
    network_heal(victim);
    member_launch(victim);
}

static void kill_all(struct member *victim)
{
    for (int step = 0; step < TRIO; step++)
        member_kill(trio_other(&trio, victim, step));
    for (int step = 1; step < TRIO; step++)
        member_launch(trio_other(&trio, victim, step));
    await_service_without(victim);
    member_launch(victim);
}

static void wipe(struct member *victim)
{
    member_wipe(victim);
    await_service_without(victim);
    member_launch(victim);
}

static void stop_it(struct member *victim)
{
    member_stop(victim);
    await_service_without(victim);
    member_launch(victim);
}

/* The first rounds take these in turn, against the active member. */
static const struct {
    const char *name;
    void (*inflict)(struct member *victim);
} harms[] = {
    {"isolate", isolate},
    {"kill", kill_it},
    {"pause", pause_it},
    {"deafen", deafen},
    {"mute", mute},
    {"cut one link, and kill", cut_one_link_and_kill},
    {"mute, and kill", isolate_and_kill},
    {"kill all", kill_all},
    {"wipe", wipe},
    {"stop", stop_it},
};

static unsigned setting(const char *name, unsigned otherwise)
{
    const char *text = getenv(name);
    return text == NULL ? otherwise : (unsigned)strtoul(text, NULL, 10);
}

static struct daemon start_everything(void)
{
    trio = trio_prepare(group_script);
    network_build(&trio);
    trio_configure(&trio, TRIO, TIGHT);
    struct daemon partner = daemon_start_with("PARTNER", partner_script, "spin = 0");
    for (int i = 0; i < TRIO; i++)
        member_launch(&trio.members[i]);
    const struct daemon *group = at(trio_await(&trio, 2));
    output_of("ferry cert | tee qm.pem | FERRY_HOME=$PWD/home ferry trust && "
              "FERRY_HOME=$PWD/home ferry cert | ferry trust");
    mqsc(group, "START CHANNEL(BACK)");
    at_partner();
    mqsc(&partner, "START CHANNEL(THERE)");
    traffic = traffic_start(&trio, seed);
    return partner;
}

static void await_round_trip(void)
{
    unsigned trips = traffic_round_trips(traffic), followed = traffic_followed(traffic);
    AWAIT(traffic_round_trips(traffic) > trips && traffic_followed(traffic) > followed);
}

static bool is_empty(const struct daemon *daemon, const char *queue)
{
    const char *status = try_mqsc(daemon, format("DISPLAY QSTATUS(%s) CURDEPTH UNCOM", queue)).out;
    return strstr(status, "CURDEPTH(0)") != NULL && strstr(status, "UNCOM(NO)") != NULL;
}

static void await_drained(const struct daemon *partner)
{
    at_partner();
    AWAIT(is_empty(partner, "QM"));
    AWAIT(is_empty(at(trio_await(&trio, 2)), "LOCAL"));
    AWAIT(is_empty(at(trio_await(&trio, 2)), "IN"));
    AWAIT(is_empty(at(trio_await(&trio, 2)), "PARTNER"));
    at_partner();
    AWAIT(is_empty(partner, "DONE"));
}

TEST(nothing_is_lost_or_repeated_and_only_one_member_acknowledges)
{
    seed = setting("SEED", 1);
    struct daemon partner = start_everything();
    for (unsigned round = 0; round < setting("ROUNDS", SHORT_RUN_ROUNDS); round++) {
        await_round_trip();
        bool is_scripted = round < QM_COUNT(harms);
        size_t harm = is_scripted ? round : (size_t)rand_r(&seed) % QM_COUNT(harms);
        int step = is_scripted || rand_r(&seed) % 3 != 0 ? 0 : 1 + rand_r(&seed) % 2;
        struct member *victim = trio_other(&trio, trio_await(&trio, 2), step);
        if (getenv("ROUNDS") != NULL)
            fprintf(stderr, "round %u: %s %s%s\n", round + 1, harms[harm].name, victim->name,
                    step == 0 ? ", the active one" : "");
        harms[harm].inflict(victim);
    }
    await_round_trip();
    traffic_stop_producing(traffic);
    await_drained(&partner);
    ck_assert(is_empty(at(trio_await(&trio, 2)), "FOLLOWED"));
    unsigned reign_count, followed = traffic_followed(traffic);
    struct checker_verdict verdict = traffic_finish(traffic, &reign_count);
    expect_sound(verdict);
    ck_assert_uint_gt(reign_count, 1);
    if (getenv("ROUNDS") != NULL)
        fprintf(stderr,
                "%s; %u more by a reconnecting program; %u spells of service, none overlapping\n",
                verdict.text, followed, reign_count);
    daemon_stop(&partner);
    trio_stop(&trio);
}
