#include "tests/replica/rig/network.h"

#include <stdlib.h>
#include <unistd.h>

const char *network_host(const struct member *member)
{
    return format("192.0.2.%d", member->name[0] - 'a' + 1);
}

static void connect_member(struct member *member)
{
    pid_t holder =
        spawn("exec unshare --net sh -c 'touch %s.net; exec sleep infinity'", member->name);
    AWAIT(access(format("%s.net", member->name), F_OK) == 0);
    member->launcher = format("nsenter --net=/proc/%d/ns/net", (int)holder);
    member->address = format("%s:7001", network_host(member));
    output_of("ip link add name to-%s up master hub type veth peer name wire netns %d",
              member->name, (int)holder);
    output_of("%s sh -c 'ip address add %s/24 dev wire && ip link set wire up'", member->launcher,
              network_host(member));
    output_of("%s nft -f harm.nft", member->launcher);
}

void network_build(struct trio *trio)
{
    setenv("PATH", format("%s:/usr/sbin:/sbin", getenv("PATH")), 1);
    write_file("harm.nft", "table ip harm {\n"
                           "chain in { type filter hook input priority 0; }\n"
                           "chain out { type filter hook output priority 0; }\n"
                           "}\n");
    if (!enter_private_network() ||
        shell("nft --check -f harm.nft && ip link add name hub up type bridge").status != 0)
        trio_skip("this needs network namespaces, bridges and nftables");
    output_of("ip link set lo up && ip address add " TEST_HOST "/24 dev hub");
    for (int i = 0; i < TRIO; i++)
        connect_member(&trio->members[i]);
}

void network_deafen(const struct member *member, const struct member *to)
{
    output_of("%s nft add rule harm in %s drop", member->launcher,
              to == NULL ? "" : format("ip saddr %s", network_host(to)));
}

void network_mute(const struct member *member)
{
    output_of("%s nft add rule harm out drop", member->launcher);
}

void network_heal(const struct member *member)
{
    output_of("%s nft flush table harm", member->launcher);
}
