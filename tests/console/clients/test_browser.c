/* The console in headless Chromium. `make test-console` installs what it needs, and runs this. */
#include "tests/console/rig/site.h"
#include "tests/support/peers/speaker.h"

/* Only AMQP can give a queue such a name. */
static void declare_queues_of_html(const struct site *site, int port)
{
    site_add_user("HUB", "app --allow '**'");
    struct speaker speaker = speaker_log_in(port, "app", "sesame");
    speaker_open(&speaker, 0);
    declare_queue(&speaker, "<i>Q</i>", "");
    declare_queue(&speaker, "<img class=planted src=x>", "");
    speaker_close(&speaker);
    mqsc(&site->daemon, "ALTER QLOCAL('<i>Q</i>') DESCR('<i>described</i>')");
}

TEST(a_user_does_each_action_and_html_stays_text)
{
    int port = free_port(), amqp_port = free_port();
    struct daemon depot = pair_start_receiver("DEPOT", port, "");
    mqsc(&depot, "DEFINE CHANNEL(HUB.TO.DEPOT) CHLTYPE(RCVR)");
    struct site site = site_start(
        format("%s"
               "DEFINE QREMOTE(ORDERS) RNAME(ORDERS) RQMNAME(DEPOT)\n"
               "DEFINE QLOCAL(DEPOT) USAGE(XMITQ)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
               "DEFINE CHANNEL(HUB.TO.DEPOT) CHLTYPE(SDR) XMITQ(DEPOT) CONNAME('127.0.0.1(%d)')\n",
               output_of("seq -f 'DEFINE QLOCAL(TILL.%%02g)' 60"), port),
        format("[amqp]\nlisten = 127.0.0.1:%d", amqp_port));
    declare_queues_of_html(&site, amqp_port);
    daemon_trust(&depot, &site.daemon);
    daemon_trust(&site.daemon, &depot);
    site_bury(&site, "<i>too late</i>", "A", MQRC_Q_FULL);
    site_bury(&site, "astray", "<i>gone</i>", MQRC_UNKNOWN_OBJECT_NAME);
    pid_t till = spawn("MQAPPLNAME='<i>till</i>' exec ferry get -m HUB TILL.01 --wait 60 2>&-");
    site_run_journey("actions.js", site.url);
    ck_assert_int_eq(await_exit(till), 1);
    daemon_stop(&site.daemon);
    daemon_stop(&depot);
}
