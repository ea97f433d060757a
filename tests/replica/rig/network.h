/* network - a network namespace for the test, and one for each member, joined by a bridge.
 * Nothing in them can reach the machine's own network. */
#ifndef TESTS_REPLICA_RIG_NETWORK_H
#define TESTS_REPLICA_RIG_NETWORK_H

#include "tests/replica/rig/trio.h"

#define TEST_HOST "192.0.2.254"
#define ALL_MEMBERS "192.0.2.1(1414),192.0.2.2(1414),192.0.2.3(1414)"

/* Moves the test into its namespace, and gives the members their addresses and launchers. */
void network_build(struct trio *trio);
const char *network_host(const struct member *member);

/* The member stops hearing one other, or everyone if that is NULL. */
void network_deafen(const struct member *member, const struct member *to);

/* Nobody hears the member. */
void network_mute(const struct member *member);
void network_heal(const struct member *member);

#endif
