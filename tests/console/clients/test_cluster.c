/* The map of a cluster, in headless Chromium. */
#include "tests/console/rig/site.h"
#include "tests/support/scenes/league.h"

TEST(the_map_shows_a_member_go_down)
{
    int port = free_port();
    struct site site =
        site_start(format("ALTER QMGR REPOS(C)\n%s", league_receiver("HUB", port, "")), "");
    struct node hub = {site.daemon, port};
    struct node east = league_join(&hub, "EAST", "", SHARED_ORDERS);
    struct node west = league_join(&hub, "WEST", "", SHARED_ORDERS);
    struct node till = league_join(&hub, "TILL", "", "DEFINE QLOCAL(REPLIES) CLUSTER(C)");
    site_run_journey("cluster.js", format("%s %d", site.url, (int)east.daemon.process));
    ck_assert_int_eq(await_exit(east.daemon.process), 0);
    daemon_stop(&till.daemon);
    daemon_stop(&west.daemon);
    daemon_stop(&site.daemon);
}
