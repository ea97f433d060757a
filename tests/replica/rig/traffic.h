/* traffic - programs that keep a group busy, each a process, all reporting to one checker.
 * Work flows from PARTNER over a channel to the group's IN, is moved there to a remote queue, and
 * returns over another channel to PARTNER's DONE. Besides, a witness stays with each member and
 * puts to LOCAL whenever that member will let it, noting the times; and a remote program that
 * reconnects puts and gets on FOLLOWED. It trusts qm.pem. */
#ifndef TESTS_REPLICA_RIG_TRAFFIC_H
#define TESTS_REPLICA_RIG_TRAFFIC_H

#include "tests/replica/rig/trio.h"
#include "tests/support/checker.h"

struct traffic;

struct traffic *traffic_start(struct trio *trio, unsigned seed);

/* Each fails the test if a program has met a reason that no fault explains. */
unsigned traffic_acknowledged(const struct traffic *traffic, const struct member *member);
unsigned traffic_round_trips(const struct traffic *traffic);
unsigned traffic_followed(const struct traffic *traffic); /* By a remote program that reconnects. */

void traffic_stop_producing(struct traffic *traffic);

/* Once the queues are empty. It asserts that no two members acknowledged at the same time. */
struct checker_verdict traffic_finish(struct traffic *traffic, unsigned *reign_count);

#endif
