/* bloom - a Bloom filter of the ids in one run, so that a get by id need not read the others.
 * It is blocks of eight words. An id sets one bit in each word of two blocks, so a probe that fails
 * nearly always touches one block. At 28 bits an id, about one probe in 200,000 passes wrongly.
 * A search tries the same block of thousands of filters, and would miss the cache for each. So
 * those of one size are kept in racks, where their matching blocks lie side by side. */
#ifndef QMGR_QUEUE_BLOOM_H
#define QMGR_QUEUE_BLOOM_H

#include "base/bytes.h"
#include "base/list.h"
#include "message/descriptor.h"

enum { BLOOM_BLOCK_WORDS = 8, BLOOM_BLOCKS_AN_ID = 2, BLOOM_MOST_BLOCKS = 64 };
enum bloom_field { BLOOM_MESSAGE_ID, BLOOM_CORRELATION_ID, BLOOM_GROUP_ID, BLOOM_FIELD_COUNT };

struct bloom_block {
    uint64_t words[BLOOM_BLOCK_WORDS]; /* Little-endian, as stored. */
};

/* Zeroed means none, which passes every probe. */
struct bloom {
    struct bloom_rack *rack;
    uint16_t place; /* In the rack. */
    uint16_t block_count;
};

/* Zeroed means empty. */
struct bloom_racks {
    struct list with_room[BLOOM_MOST_BLOCKS + 1]; /* By the size of their filters. */
    size_t bytes;
};

/* One id, ready to be tried on many filters. */
struct bloom_probe {
    uint32_t choices[BLOOM_BLOCKS_AN_ID];
    struct bloom_block bits[BLOOM_BLOCKS_AN_ID];
};

/* Filters leave out ids of zeros, so for those it returns false. */
bool bloom_probe(struct bloom_probe *probe, enum bloom_field field, const MQBYTE24 id);

struct bloom bloom_of(struct bloom_racks *racks, const MQMD *const *descriptors, size_t count);
struct bloom bloom_decode(struct bloom_racks *racks, struct span bytes); /* None, if malformed. */
void bloom_encode(struct bloom filter, struct writer *out);
void bloom_free(struct bloom_racks *racks, struct bloom filter);

bool bloom_passes(struct bloom filter, const struct bloom_probe *probe);

#endif
