#include "qmgr/queue/bloom.h"
#include "tests/support/test.h"

enum { FILTERS = 100, MESSAGES = 256 };

static struct bloom_racks racks;

static struct bloom filter_from(uint32_t first_number)
{
    static MQMD descriptors[MESSAGES];
    const MQMD *pointers[MESSAGES];
    for (uint32_t i = 0; i < MESSAGES; i++) {
        store_u32(descriptors[i].CorrelId, first_number + i);
        pointers[i] = &descriptors[i];
    }
    return bloom_of(&racks, pointers, MESSAGES);
}

static struct bloom_probe probe_of(uint32_t number)
{
    MQBYTE24 id = {0};
    struct bloom_probe probe;
    store_u32(id, number);
    ck_assert(bloom_probe(&probe, BLOOM_CORRELATION_ID, id));
    return probe;
}

TEST(filters_that_share_racks_pass_their_own_ids_and_few_others)
{
    struct bloom filters[FILTERS];
    for (uint32_t i = 0; i < FILTERS; i++)
        filters[i] = filter_from(1000000);
    size_t bytes = racks.bytes;
    for (uint32_t i = 0; i < FILTERS; i++) {
        bloom_free(&racks, filters[i]);
        filters[i] = filter_from(1 + i * MESSAGES);
    }
    ck_assert_uint_eq(racks.bytes, bytes);

    size_t own = 0, others = 0;
    for (uint32_t number = 1; number <= FILTERS * MESSAGES; number++) {
        struct bloom_probe probe = probe_of(number);
        for (uint32_t i = 0; i < FILTERS; i++)
            *(i == (number - 1) / MESSAGES ? &own : &others) += bloom_passes(filters[i], &probe);
    }
    ck_assert_uint_eq(own, (size_t)FILTERS * MESSAGES);
    ck_assert_uint_le(others, own * FILTERS / 100000);
    for (uint32_t i = 0; i < FILTERS; i++)
        bloom_free(&racks, filters[i]);
    ck_assert_uint_eq(racks.bytes, 0);
}

TEST(a_malformed_filter_rules_nothing_out)
{
    static const uint8_t zeros[(BLOOM_MOST_BLOCKS + 1) * sizeof(struct bloom_block)];
    const size_t lengths[] = {0, sizeof(struct bloom_block) + 1, sizeof zeros};
    struct bloom_probe probe = probe_of(1);
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
        ck_assert(bloom_passes(bloom_decode(&racks, span_of(zeros, lengths[i])), &probe));
}
