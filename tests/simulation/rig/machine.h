/* machine - makes a process repeatable: its threads run one at a time, in an order that a seed
 * chooses, and its clock and random numbers are simulated. */
#ifndef TESTS_SIMULATION_RIG_MACHINE_H
#define TESTS_SIMULATION_RIG_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

/* The calling thread becomes the core. There is no way back. */
void machine_start(uint64_t seed);

/* A thread is about to use the disk, so others may overtake it. */
void machine_await_disk(bool is_in_database);

#endif
