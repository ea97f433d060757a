/* A script in the form of IBM MQ's `dmpmqcfg -a`. */
#include "tests/support/daemon.h"

TEST(a_full_dump_loads_and_ferrys_own_dump_of_it_does_too)
{
    const char *script = output_of("sed 's/21414/%d/; s/21415/%d/' %s/tests/admin/full_dump.mqsc",
                                   free_port(), free_port(), test_source_dir());
    struct daemon daemon = daemon_start("QM", script);
    write_file("again.mqsc", script);
    ASSERT_LACKS(output_of("runmqsc QM <again.mqsc"), "E: ");
    ck_assert_str_eq(shown(&daemon, "CLUSQMGR(QM) CLUSTER(STOCK)", "QMTYPE"), "REPOS");
    ck_assert_str_eq(shown(&daemon, "QCLUSTER(ORDERS.IN) CLUSTER(STOCK)", "DEFBIND"), "GROUP");
    ck_assert_str_eq(shown(&daemon, "TCLUSTER(PRICES)", "CLUSTER"), "SALES");
    const char *dump = output_of("dmpmqcfg -m QM -a");
    daemon_stop(&daemon);

    output_of("rm -r home/QM");
    daemon = daemon_start("QM", dump);
    ck_assert_str_eq(output_of("dmpmqcfg -m QM -a"), dump);
    daemon_stop(&daemon);
}
