#include "bench/tune/setting.h"

#include <string.h>

#define AT(member) offsetof(struct tuning, member)
#define BUFFERS                                   \
    5,                                            \
    {                                             \
        0, 128 * KIB, 512 * KIB, 2 * MIB, 8 * MIB \
    }

const struct setting_facts setting_table[SETTING_COUNT] = {
    [SETTING_BLOCK] = {"Block size",
                       "block_size",
                       "BLOCKSIZE",
                       "The size at which a batch is full, unless BATCHSZ ends it first.",
                       AT(block_bytes),
                       words_of_size,
                       4,
                       {16 * KIB, 256 * KIB, MIB, 4 * MIB}},
    [SETTING_SOCKETS] = {"Sockets",
                         "count",
                         "SOCKETS",
                         "Parallel connections, which the batches take in turn.",
                         AT(sockets),
                         words_of_count,
                         4,
                         {1, 2, 4, 8}},
    [SETTING_RECEIVE_BUFFER] = {"Receive buffer", "receive_buffer", "RCVBUF",
                                "Of each socket, at the partner. 0 leaves it to the kernel.",
                                AT(receive_buffer_bytes), words_of_size, BUFFERS},
    [SETTING_SEND_BUFFER] = {"Send buffer", "send_buffer", "SNDBUF",
                             "Of each socket, at the sender. 0 leaves it to the kernel.",
                             AT(send_buffer_bytes), words_of_size, BUFFERS},
    [SETTING_DELAY] = {"Send delay",
                       "delay",
                       "SENDDELAY",
                       "How long a part-filled batch may wait. A backlog leaves none part-filled.",
                       AT(delay_us),
                       words_of_delay,
                       4,
                       {0, 200, 1000, 5000}},
};

size_t setting_value(enum setting_id setting, const struct tuning *tuning)
{
    size_t value;
    memcpy(&value, (const char *)tuning + setting_table[setting].offset, sizeof value);
    return value;
}

void setting_set(enum setting_id setting, struct tuning *tuning, size_t value)
{
    memcpy((char *)tuning + setting_table[setting].offset, &value, sizeof value);
}

struct recipe recipe_in_force(const struct trial_facts *facts)
{
    size_t agreed = QM_MIN(facts->batch_messages, facts->partner_batch_messages);
    return (struct recipe){facts->tuning, QM_MIN(agreed, facts->most_batch_messages)};
}

bool recipe_equal(const struct recipe *one, const struct recipe *other)
{
    return memcmp(one, other, sizeof *one) == 0;
}

size_t recipe_block_messages(const struct recipe *recipe, const struct trial_facts *facts)
{
    return (recipe->tuning.block_bytes - 1) / facts->message_footprint_bytes + 1;
}

static struct recipe variant_of(const struct recipe *base, enum setting_id setting, size_t value,
                                const struct trial_facts *facts)
{
    struct recipe variant = *base;
    setting_set(setting, &variant.tuning, value);
    size_t filling = QM_MIN(recipe_block_messages(&variant, facts), facts->most_batch_messages);
    if (setting == SETTING_BLOCK)
        variant.batch_messages = QM_MAX(variant.batch_messages, filling);
    return variant;
}

size_t setting_candidates(enum setting_id setting, const struct recipe *base,
                          const struct trial_facts *facts, struct recipe out[MAX_CANDIDATES])
{
    const struct setting_facts *row = &setting_table[setting];
    size_t count = 0;
    bool has_base = false;
    for (size_t i = 0; i < row->count; i++) {
        struct recipe variant = variant_of(base, setting, row->values[i], facts);
        if (!has_base && row->values[i] >= setting_value(setting, &base->tuning)) {
            out[count++] = *base;
            has_base = true;
        }
        if (!recipe_equal(&variant, base))
            out[count++] = variant;
    }
    if (!has_base)
        out[count++] = *base;
    return count;
}
