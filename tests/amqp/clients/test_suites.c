/* Stock clients, as they are published. `make test-amqp` installs them, and runs this. */
#include "tests/support/scenes/hutch.h"

TEST(amqplib_passes_its_own_suite)
{
    struct hutch hutch = hutch_start("", "");
    const char *report = output_of("cd '%s/amqplib/node_modules/amqplib' && URL='%s' ../.bin/mocha "
                                   "-u tdd -R dot --timeout 20000 --exit test/channel_api.js "
                                   "test/callback_api.js",
                                   test_build_dir(), hutch.url);
    ASSERT_CONTAINS(report, "59 passing");
    daemon_stop(&hutch.daemon);
}
