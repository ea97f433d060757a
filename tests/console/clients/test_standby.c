/* The console of a replica, in headless Chromium. */
#include "tests/console/rig/site.h"

TEST(a_standby_shows_its_group)
{
    struct trio trio;
    struct site sites[TRIO];
    const struct member *standby = trio_other(&trio, site_start_trio(&trio, sites), 1);
    const struct site *site = &sites[standby - trio.members];
    AWAIT(site_get(site, "/api/status").status == 200);
    site_run_journey("standby.js", format("%s %s", site->url, standby->name));
    trio_stop(&trio);
}
