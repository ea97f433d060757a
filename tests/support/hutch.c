#include "tests/support/hutch.h"

const char *hutch_settings(int port)
{
    return format("[amqp]\nlisten = 127.0.0.1:%d\n[qmgr]\n", port);
}

struct hutch hutch_adopt(struct daemon daemon, int port)
{
    output_of("echo " HUTCH_PASSWORD " | ferry user add -m %s " HUTCH_USER " --allow '**'",
              daemon.name);
    return (struct hutch){daemon, port,
                          format("amqp://" HUTCH_USER ":" HUTCH_PASSWORD "@127.0.0.1:%d", port)};
}

struct hutch hutch_start(const char *script, const char *settings)
{
    int port = free_port();
    return hutch_adopt(
        daemon_start_with("HUB", script, format("%s\n%s", settings, hutch_settings(port))), port);
}
