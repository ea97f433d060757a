/* bloom - a Bloom filter of the ids in one run, so that a get by id need not read the others.
 * It is blocks of eight words. An id sets one bit in each word of two blocks, so a probe that fails
 * nearly always touches one block. At 28 bits an id, about one probe in 200,000 passes wrongly. */
#ifndef QMGR_QUEUE_BLOOM_H
#define QMGR_QUEUE_BLOOM_H

#include "base/bytes.h"
#include "message/descriptor.h"

enum { BLOOM_BLOCK_WORDS = 8, BLOOM_BLOCKS_AN_ID = 2 };
enum bloom_field { BLOOM_MESSAGE_ID, BLOOM_CORRELATION_ID, BLOOM_GROUP_ID, BLOOM_FIELD_COUNT };

struct bloom_block {
    uint64_t words[BLOOM_BLOCK_WORDS]; /* Little-endian, as stored. */
};

/* Zeroed means none, which passes every probe. */
struct bloom {
    struct bloom_block *blocks;
    size_t block_count;
};

/* One id, ready to be tried on many filters. */
struct bloom_probe {
    uint32_t choices[BLOOM_BLOCKS_AN_ID];
    struct bloom_block bits[BLOOM_BLOCKS_AN_ID];
};

/* Filters leave out ids of zeros, so for those it returns false. */
bool bloom_probe(struct bloom_probe *probe, enum bloom_field field, const MQBYTE24 id);

struct bloom bloom_of(const MQMD *const *descriptors, size_t count);
struct bloom bloom_decode(struct span bytes); /* None, if they are not whole blocks. */
struct span bloom_bytes(struct bloom filter);
void bloom_free(struct bloom *filter);

bool bloom_passes(struct bloom filter, const struct bloom_probe *probe);
void bloom_prefetch(struct bloom filter, const struct bloom_probe *probe);

#endif
