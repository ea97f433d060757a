/* choice - which host gets the next message. It touches nothing but the hosts' credit.
 * Of the hosts that take puts, those of the highest rank remain; of them the fittest; and of them
 * those of the highest priority. These take turns, smoothly, in proportion to their weights. */
#ifndef CLUSTER_ROUTING_CHOICE_H
#define CLUSTER_ROUTING_CHOICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From worst to best. */
enum fitness {
    FITNESS_DOWN,
    FITNESS_SUSPENDED,
    FITNESS_FULL,
    FITNESS_UNHEARD, /* As good as ready, except for a message that could not be moved. */
    FITNESS_READY,
};

struct contender {
    bool takes_puts;
    unsigned rank, priority;
    enum fitness fitness;
    unsigned weight;
    unsigned backlog; /* Each level beyond one above the lowest halves the weight, up to 6 times. */
    int64_t credit;   /* Starts at 0. */
};

/* Gives `count` if none takes puts. */
size_t choose_host(struct contender *hosts, size_t count, bool binds);

/* The fitness of the host that would be chosen, without using up a turn. */
enum fitness best_fitness(const struct contender *hosts, size_t count);

/* Rises by one as a backlog doubles, both in age and in depth for the host's weight. So hosts that
 * are fed by weight stay level for as long as they consume alike, or not at all. */
unsigned backlog_level(size_t depth, int64_t age_ms, unsigned weight);

#endif
