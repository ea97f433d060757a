/* /metrics and the sample alert rules, as Prometheus's own tool judges them. */
#include "tests/console/rig/site.h"

static const char *promtool(const char *arguments)
{
    return output_of("'%s/promtool/promtool' %s 2>&1", test_build_dir(), arguments);
}

TEST(the_metrics_are_sound_and_documented_and_the_rules_use_them)
{
    struct trio trio;
    struct site sites[TRIO];
    const struct member *active = site_start_trio(&trio, sites);
    mqsc(at(active), "DEFINE QLOCAL('odd/%%')\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)");
    output_of("ferry put A aged");
    for (int step = 1; step <= TRIO; step++) { /* The active member comes last. */
        const struct site *site = &sites[trio_other(&trio, active, step) - trio.members];
        ASSERT_ANSWER(site_get(site, "/metrics"), 200, "ferry_info{qmgr=\"QM\"");
        ck_assert_str_eq(promtool("check metrics <body"), "");
    }
    trio_stop(&trio);

    const char *source = test_source_dir();
    ASSERT_CONTAINS(promtool(format("check rules '%s/etc/alerts.yml'", source)), "SUCCESS");
    promtool(format("test rules '%s/tests/console/clients/alerts_test.yml'", source));
    const char *exposed = output_of("grep -o '^ferry_[a-z_]*' body | sort -u | tee exposed");
    ck_assert_str_eq(output_of("grep -o 'ferry_[a-z_]*' '%s/etc/alerts.yml' | sort -u | "
                               "comm -23 - exposed",
                               source),
                     "");
    ck_assert_str_eq(
        output_of("grep -o 'ferry_[a-z][a-z_]*' '%s/docs/monitoring.md' | sort -u", source),
        exposed);
}
