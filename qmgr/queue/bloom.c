#include "qmgr/queue/bloom.h"

#include "base/memory.h"

#include <endian.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { BITS_AN_ID = 28, BLOCK_BITS = 64 * BLOOM_BLOCK_WORDS, ID_BYTES = sizeof(MQBYTE24) };

enum { RACK_PLACES = 32 };

struct bloom_rack {
    struct list_node node;
    uint32_t taken; /* A bit for each place. */
    struct bloom_block blocks[][RACK_PLACES];
};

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

static size_t chosen_block(size_t block_count, uint32_t choice)
{
    return choice * block_count >> 16;
}

static size_t rack_bytes(size_t block_count)
{
    return sizeof(struct bloom_rack) + block_count * RACK_PLACES * sizeof(struct bloom_block);
}

struct bloom bloom_decode(struct bloom_racks *racks, struct span bytes)
{
    size_t block_bytes = sizeof(struct bloom_block), block_count = bytes.length / block_bytes;
    if (block_count == 0 || block_count > BLOOM_MOST_BLOCKS || bytes.length % block_bytes != 0)
        return (struct bloom){0};
    struct list *with_room = &racks->with_room[block_count];
    struct bloom_rack *rack = LIST_HEAD_OF(with_room, struct bloom_rack, node);
    if (rack == NULL) {
        rack = memory_zeroed(rack_bytes(block_count));
        racks->bytes += rack_bytes(block_count);
        list_append(with_room, &rack->node);
    }
    unsigned place = (unsigned)__builtin_ctz(~rack->taken);
    rack->taken |= UINT32_C(1) << place;
    if (rack->taken == UINT32_MAX)
        list_remove(&rack->node);
    for (size_t i = 0; i < block_count; i++)
        memcpy(&rack->blocks[i][place], bytes.bytes + i * block_bytes, block_bytes);
    return (struct bloom){rack, (uint16_t)place, (uint16_t)block_count};
}

void bloom_encode(struct bloom filter, struct writer *out)
{
    for (size_t i = 0; i < filter.block_count; i++)
        write_bytes(out, &filter.rack->blocks[i][filter.place], sizeof(struct bloom_block));
}

void bloom_free(struct bloom_racks *racks, struct bloom filter)
{
    struct bloom_rack *rack = filter.rack;
    if (rack == NULL)
        return;
    if (rack->taken == UINT32_MAX)
        list_append(&racks->with_room[filter.block_count], &rack->node);
    rack->taken &= ~(UINT32_C(1) << filter.place);
    if (rack->taken != 0)
        return;
    list_remove(&rack->node);
    racks->bytes -= rack_bytes(filter.block_count);
    free(rack);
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

static void add(struct bloom_block *blocks, size_t block_count, const struct bloom_probe *probe)
{
    for (size_t i = 0; i < BLOOM_BLOCKS_AN_ID; i++) {
        struct bloom_block *block = &blocks[chosen_block(block_count, probe->choices[i])];
        for (size_t word = 0; word < BLOOM_BLOCK_WORDS; word++)
            block->words[word] |= probe->bits[i].words[word];
    }
}

struct bloom bloom_of(struct bloom_racks *racks, const MQMD *const *descriptors, size_t count)
{
    size_t id_count = 0;
    for (size_t i = 0; i < count; i++)
        for (enum bloom_field field = 0; field < BLOOM_FIELD_COUNT; field++)
            id_count += fresh_id(descriptors, i, field) != NULL;
    size_t block_count = QM_MIN(id_count * BITS_AN_ID / BLOCK_BITS + 1, (size_t)BLOOM_MOST_BLOCKS);
    struct bloom_block blocks[BLOOM_MOST_BLOCKS] = {0};
    for (size_t i = 0; i < count; i++) {
        for (enum bloom_field field = 0; field < BLOOM_FIELD_COUNT; field++) {
            const MQBYTE *id = fresh_id(descriptors, i, field);
            struct bloom_probe probe;
            if (id != NULL && bloom_probe(&probe, field, id))
                add(blocks, block_count, &probe);
        }
    }
    return bloom_decode(racks, span_of(blocks, block_count * sizeof *blocks));
}

bool bloom_passes(struct bloom filter, const struct bloom_probe *probe)
{
    uint64_t missing = 0;
    for (size_t i = 0; filter.rack != NULL && missing == 0 && i < BLOOM_BLOCKS_AN_ID; i++) {
        const struct bloom_block *block =
            &filter.rack->blocks[chosen_block(filter.block_count, probe->choices[i])][filter.place];
        for (size_t word = 0; word < BLOOM_BLOCK_WORDS; word++)
            missing |= probe->bits[i].words[word] & ~block->words[word];
    }
    return missing == 0;
}
