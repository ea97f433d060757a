#include "qmgr/queue/bloom.h"

#include "base/memory.h"

#include <endian.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { BITS_AN_ID = 28, BLOCK_BITS = 64 * BLOOM_BLOCK_WORDS, ID_BYTES = sizeof(MQBYTE24) };

static const size_t offsets[BLOOM_FIELD_COUNT] = {
    [BLOOM_MESSAGE_ID] = offsetof(MQMD, MsgId),
    [BLOOM_CORRELATION_ID] = offsetof(MQMD, CorrelId),
    [BLOOM_GROUP_ID] = offsetof(MQMD, GroupId),
};

static bool is_none(const MQBYTE *id)
{
    return memcmp(id, (MQBYTE24){0}, ID_BYTES) == 0;
}

bool bloom_probe(struct bloom_probe *probe, enum bloom_field field, const MQBYTE24 id)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(id, ID_BYTES, field);
    uint64_t halves[BLOOM_BLOCKS_AN_ID] = {hash.low64, hash.high64};
    for (size_t i = 0; i < BLOOM_BLOCKS_AN_ID; i++) {
        probe->choices[i] = (uint32_t)(halves[i] >> 48);
        for (size_t word = 0; word < BLOOM_BLOCK_WORDS; word++)
            probe->bits[i].words[word] = htole64(UINT64_C(1) << (halves[i] >> 6 * word) % 64);
    }
    return !is_none(id);
}

static struct bloom_block *chosen_block(struct bloom filter, uint32_t choice)
{
    return &filter.blocks[choice * filter.block_count >> 16];
}

/* NULL for an id that adds nothing. Neighbours often share a CorrelId or a GroupId. */
static const MQBYTE *fresh_id(const MQMD *const *descriptors, size_t position,
                              enum bloom_field field)
{
    const MQBYTE *id = (const MQBYTE *)descriptors[position] + offsets[field];
    bool is_repeated =
        position > 0 &&
        memcmp(id, (const MQBYTE *)descriptors[position - 1] + offsets[field], ID_BYTES) == 0;
    return is_repeated || is_none(id) ? NULL : id;
}

static void add(struct bloom filter, const struct bloom_probe *probe)
{
    for (size_t i = 0; i < BLOOM_BLOCKS_AN_ID; i++) {
        struct bloom_block *block = chosen_block(filter, probe->choices[i]);
        for (size_t word = 0; word < BLOOM_BLOCK_WORDS; word++)
            block->words[word] |= probe->bits[i].words[word];
    }
}

struct bloom bloom_of(const MQMD *const *descriptors, size_t count)
{
    size_t id_count = 0;
    for (size_t i = 0; i < count; i++)
        for (enum bloom_field field = 0; field < BLOOM_FIELD_COUNT; field++)
            id_count += fresh_id(descriptors, i, field) != NULL;
    struct bloom filter = {.block_count = id_count * BITS_AN_ID / BLOCK_BITS + 1};
    filter.blocks = memory_zeroed(filter.block_count * sizeof *filter.blocks);
    for (size_t i = 0; i < count; i++) {
        for (enum bloom_field field = 0; field < BLOOM_FIELD_COUNT; field++) {
            const MQBYTE *id = fresh_id(descriptors, i, field);
            struct bloom_probe probe;
            if (id != NULL && bloom_probe(&probe, field, id))
                add(filter, &probe);
        }
    }
    return filter;
}

struct bloom bloom_decode(struct span bytes)
{
    if (bytes.length == 0 || bytes.length % sizeof(struct bloom_block) != 0)
        return (struct bloom){0};
    return (struct bloom){memory_copy(bytes.bytes, bytes.length),
                          bytes.length / sizeof(struct bloom_block)};
}

struct span bloom_bytes(struct bloom filter)
{
    return span_of(filter.blocks, filter.block_count * sizeof *filter.blocks);
}

void bloom_free(struct bloom *filter)
{
    free(filter->blocks);
    *filter = (struct bloom){0};
}

bool bloom_passes(struct bloom filter, const struct bloom_probe *probe)
{
    uint64_t missing = 0;
    for (size_t i = 0; filter.blocks != NULL && missing == 0 && i < BLOOM_BLOCKS_AN_ID; i++) {
        const struct bloom_block *block = chosen_block(filter, probe->choices[i]);
        for (size_t word = 0; word < BLOOM_BLOCK_WORDS; word++)
            missing |= probe->bits[i].words[word] & ~block->words[word];
    }
    return missing == 0;
}

void bloom_prefetch(struct bloom filter, const struct bloom_probe *probe)
{
    if (filter.blocks == NULL)
        return;
    const struct bloom_block *block = chosen_block(filter, probe->choices[0]);
    __builtin_prefetch(&block->words[0]);
    __builtin_prefetch(&block->words[BLOOM_BLOCK_WORDS - 1]);
}
