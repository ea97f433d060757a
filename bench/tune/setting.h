/* setting - the five socket settings, and the values of each that are worth a trial. All pure. */
#ifndef BENCH_TUNE_SETTING_H
#define BENCH_TUNE_SETTING_H

#include "bench/tune/wording.h"
#include "mta/trial/plan.h"

/* In the order of the sweep: each is tried with what was chosen for those before it. */
enum setting_id {
    SETTING_BLOCK,
    SETTING_SOCKETS,
    SETTING_RECEIVE_BUFFER,
    SETTING_SEND_BUFFER,
    SETTING_DELAY,
    SETTING_COUNT
};

enum { MAX_VALUES = 5, MAX_CANDIDATES = MAX_VALUES + 1 };

struct setting_facts {
    const char *title, *key, *attribute, *meaning;
    size_t offset;                      /* In a struct tuning. */
    struct words (*text)(size_t value); /* As qm.ini has it. */
    size_t count, values[MAX_VALUES];
};

extern const struct setting_facts setting_table[SETTING_COUNT];

/* A block is a batch, so BATCHSZ is part of what is tried. */
struct recipe {
    struct tuning tuning;
    size_t batch_messages;
};

size_t setting_value(enum setting_id setting, const struct tuning *tuning);
void setting_set(enum setting_id setting, struct tuning *tuning, size_t value);

struct recipe recipe_in_force(const struct trial_facts *facts);
bool recipe_equal(const struct recipe *one, const struct recipe *other);

/* How many of the test messages fill a block. */
size_t recipe_block_messages(const struct recipe *recipe, const struct trial_facts *facts);

/* The base, and its variants in that setting, in rising order. Returns how many. Each variant in
 * block size has a BATCHSZ that lets it fill, as far as MAXUMSGS allows. */
size_t setting_candidates(enum setting_id setting, const struct recipe *base,
                          const struct trial_facts *facts, struct recipe out[MAX_CANDIDATES]);

#endif
