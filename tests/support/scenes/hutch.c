#include "tests/support/scenes/hutch.h"

static const char *settings_for(int port)
{
    return format("[amqp]\nlisten = 127.0.0.1:%d\n[qmgr]\n", port);
}

static struct hutch adopt(struct daemon daemon, int port)
{
    output_of("echo " HUTCH_PASSWORD " | ferry user add -m %s " HUTCH_USER " --allow '**'",
              daemon.name);
    return (struct hutch){daemon, port,
                          format("amqp://" HUTCH_USER ":" HUTCH_PASSWORD "@127.0.0.1:%d", port)};
}

struct hutch hutch_start(const char *script, const char *settings)
{
    int port = free_port();
    return adopt(daemon_start_with("HUB", script, format("%s\n%s", settings, settings_for(port))),
                 port);
}

static void open_way_back(const struct pair *pair)
{
    int port = free_port();
    mqsc(&pair->shop,
         "DEFINE CHANNEL(BACK) CHLTYPE(RCVR)\nDEFINE LISTENER(BACK) TRPTYPE(TCP) "
         "IPADDR('127.0.0.1') PORT(%d)\nSTART LISTENER(BACK)",
         port);
    mqsc(&pair->depot,
         "DEFINE QLOCAL(SHOP) USAGE(XMITQ)\nDEFINE CHANNEL(BACK) CHLTYPE(SDR) "
         "CONNAME('127.0.0.1(%d)') XMITQ(SHOP)\nSTART CHANNEL(BACK)",
         port);
}

struct hutch hutch_start_pair(struct pair *pair)
{
    int port = free_port();
    *pair = pair_start("");
    daemon_stop(&pair->shop);
    write_file("SHOP.ini", format("%s%s", read_file("SHOP.ini"), settings_for(port)));
    daemon_resume(&pair->shop);
    pair_run(pair);
    open_way_back(pair);
    return adopt(pair->shop, port);
}
