#include "journal/entry.h"

#include <string.h>
#include <xxhash.h>

static uint64_t checksum(const uint8_t *start, size_t record_bytes, uint64_t salt)
{
    return XXH3_64bits_withSeed(start + 8, ENTRY_HEADER_BYTES - 8 + record_bytes, salt);
}

void entry_encode(const struct entry *entry, uint64_t synced_index, uint64_t salt, uint8_t *target)
{
    store_u64(target + 8, entry->index);
    store_u64(target + 16, entry->term);
    store_u64(target + 24, synced_index);
    store_u32(target + 32, (uint32_t)entry->records.length);
    store_u32(target + 36, entry->type);
    if (entry->records.length > 0)
        memcpy(target + ENTRY_HEADER_BYTES, entry->records.bytes, entry->records.length);
    store_u64(target, checksum(target, entry->records.length, salt));
}

bool entry_decode(struct span bytes, uint64_t salt, struct entry *entry, uint64_t *synced_index)
{
    struct reader in = reader_of(bytes);
    uint64_t stated_checksum = read_u64(&in);
    entry->index = read_u64(&in);
    entry->term = read_u64(&in);
    *synced_index = read_u64(&in);
    uint32_t length = read_u32(&in);
    uint32_t type = read_u32(&in);
    if (length > ENTRY_MAX_BYTES || type < ENTRY_RECORDS || type >= ENTRY_TYPE_LIMIT)
        return false;
    entry->type = type;
    entry->records = span_of(read_take(&in, length), length);
    return !in.failed && checksum(bytes.bytes, length, salt) == stated_checksum;
}
