/* The npm package ibmmq, as it is published. `make test-node` installs it, and runs this. */
#include "tests/support/scenes/venue.h"

static const struct {
    enum transport transport;
    const char *environment;
} runs[] = {{OVER_SOCKET, ""}, {OVER_TLS, ""}, {OVER_SOCKET, "MQIJS_NOUSECTL=1"}};

TEST_EACH(ibmmq_puts_gets_and_consumes, runs)
{
    struct venue venue = venue_start("");
    const char *address = runs[_i].transport == OVER_TLS ? address_of(venue.port) : "";
    ck_assert_str_eq(output_of("%s LD_LIBRARY_PATH='%s/lib' NODE_PATH='%s/node/node_modules' "
                               "node '%s/tests/api/node/exercise.js' '%s'",
                               runs[_i].environment, test_build_dir(), test_build_dir(),
                               test_source_dir(), address),
                     "done\n");
    ck_assert_str_eq(output_of("ferry get -m HUB B"), "re: one\nre: two\nre: three\n");
    daemon_stop(&venue.daemon);
}
