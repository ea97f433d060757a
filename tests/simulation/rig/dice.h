/* dice - seeded random numbers (SplitMix64). The same seed gives the same throws. */
#ifndef TESTS_SIMULATION_RIG_DICE_H
#define TESTS_SIMULATION_RIG_DICE_H

#include <stdbool.h>
#include <stdint.h>

struct dice {
    uint64_t state;
};

static inline uint64_t dice_throw(struct dice *dice)
{
    uint64_t bits = dice->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline unsigned dice_below(struct dice *dice, unsigned limit)
{
    return (unsigned)(dice_throw(dice) % limit);
}

static inline bool dice_chance(struct dice *dice, unsigned percent)
{
    return dice_below(dice, 100) < percent;
}

#define DICE_PICK(dice, array) ((array)[dice_below(dice, sizeof(array) / sizeof((array)[0]))])

#endif
