/* The store's contents. Each is cut into parts, keyed by id (8) and part number (4), big-endian.
 * A part is a checksum (8) of the rest, seeded with its key; the whole length (8); and bytes. */
#include "qmgr/store/database.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define PART_BYTES (512 * KIB)
#define MOVABLE_BYTES \
    (8 * MIB) /* Reads wait while a file shrinks, so little may be left to move. */
#define WORTH_SHRINKING_BYTES (2 * MIB)
enum { PART_HEADER_BYTES = 16, KEY_BYTES = 12 };

struct part_key {
    uint8_t bytes[KEY_BYTES];
};

static const char *const file_names[STORE_AREA_COUNT] = {"contents.db", "scratch.db"};

static struct part_key part_key(uint64_t id, size_t offset)
{
    struct part_key key;
    uint64_t big_id = htobe64(id);
    uint32_t big_number = htobe32((uint32_t)(offset / PART_BYTES));
    memcpy(key.bytes, &big_id, sizeof big_id);
    memcpy(key.bytes + sizeof big_id, &big_number, sizeof big_number);
    return key;
}

/* A long value has pages to itself, each with a header; a short one shares a page. */
static uint64_t space_for(size_t part_bytes)
{
    return part_bytes + part_bytes / 64 + QM_MIN(part_bytes, 4 * KIB);
}

static uint64_t part_checksum(const struct part_key *key, struct span part)
{
    return XXH3_64bits_withSeed(part.bytes + 8, part.length - 8, XXH3_64bits(key, sizeof *key));
}

static void build_part(struct writer *part, const struct part_key *key, const struct rope *content,
                       size_t offset)
{
    size_t end = QM_MIN(offset + PART_BYTES, rope_length(content));
    part->length = 0;
    write_room(part, PART_HEADER_BYTES + end - offset);
    write_u64(part, 0);
    write_u64(part, rope_length(content));
    while (offset < end) {
        struct span piece = rope_piece(content, offset);
        write_bytes(part, piece.bytes, QM_MIN(piece.length, end - offset));
        offset += piece.length;
    }
    if (!part->failed)
        store_u64(part->bytes, part_checksum(key, writer_span(part)));
}

static qm_status put_part(struct store *store, enum store_area area,
                          const struct part_key *part_key, const struct writer *part,
                          struct fault *fault)
{
    DBT key = database_thing(span_of(part_key, sizeof *part_key));
    DBT value = database_thing(writer_span(part));
    qm_status status = QM_OK;
    pthread_mutex_lock(&store->lock);
    if (store->contents[area] == NULL)
        status = database_open_scratch(store, fault);
    DB *file = store->contents[area];
    if (status == QM_OK)
        status =
            database_check(store, part->failed ? ENOMEM : file->put(file, NULL, &key, &value, 0),
                           "write messages", fault);
    store->idle_bytes[area] -= QM_MIN(store->idle_bytes[area], space_for(part->length));
    pthread_mutex_unlock(&store->lock);
    if (status == QM_OK && area == STORE_DURABLE)
        status = database_pace(store, part->length, fault);
    return status;
}

qm_status store_write_content(struct store *store, enum store_area area, uint64_t id,
                              const struct rope *content, struct fault *fault)
{
    struct writer part = {.failed = content->own.failed};
    qm_status status = QM_OK;
    for (size_t offset = 0; status == QM_OK && offset < rope_length(content);
         offset += PART_BYTES) {
        struct part_key key = part_key(id, offset);
        build_part(&part, &key, content, offset);
        status = put_part(store, area, &key, &part, fault);
    }
    writer_free(&part);
    return status;
}

/* Adds the part at `offset` to the content, which the first part allocates. */
static qm_status read_part(struct store *store, enum store_area area, uint64_t id, size_t offset,
                           struct blob **content, struct fault *fault)
{
    struct part_key wanted = part_key(id, offset);
    DBT key = database_thing(span_of(&wanted, sizeof wanted));
    DBT value = {.flags = DB_DBT_MALLOC};
    pthread_mutex_lock(&store->lock);
    DB *file = store->contents[area];
    int result = file == NULL ? DB_NOTFOUND : file->get(file, NULL, &key, &value, 0);
    pthread_mutex_unlock(&store->lock);
    if (result != 0) {
        free(value.data); /* A bad page may come half way through a value. */
        return database_check(store, result, "read messages", fault);
    }

    struct span part = span_of(value.data, value.size);
    struct reader in = reader_of(part);
    uint64_t checksum = read_u64(&in);
    size_t whole_length = read_u64(&in);
    struct span bytes = read_rest(&in);
    qm_status status = QM_OK;
    if (in.failed || checksum != part_checksum(&wanted, part) ||
        (*content != NULL && (*content)->length != whole_length) ||
        bytes.length != QM_MIN(PART_BYTES, whole_length - offset))
        status = fault_set(fault, QM_DAMAGED, "%s/%s is damaged at content %" PRIu64 ", offset %zu",
                           store->folder, file_names[area], id, offset);
    else if (*content == NULL && (*content = blob_new(whole_length)) == NULL)
        status = fault_set(fault, QM_NO_MEMORY, "out of memory for %zu bytes", whole_length);
    else
        memcpy((*content)->bytes + offset, bytes.bytes, bytes.length);
    free(value.data);
    return status;
}

qm_status store_read_content(struct store *store, enum store_area area, uint64_t id,
                             struct blob **out, struct fault *fault)
{
    struct blob *content = NULL;
    for (size_t offset = 0; content == NULL || offset < content->length; offset += PART_BYTES) {
        qm_status status = read_part(store, area, id, offset, &content, fault);
        if (status != QM_OK) {
            blob_release(content);
            return status;
        }
    }
    *out = content;
    return QM_OK;
}

/* Moves a cursor as `how` says, and gives the key that it lands on without reading the part. */
static int find_key(DB *file, uint32_t how, struct part_key *found, uint64_t *id)
{
    DBT key = {.data = found, .size = KEY_BYTES, .ulen = KEY_BYTES, .flags = DB_DBT_USERMEM};
    DBT nothing = {.flags = DB_DBT_PARTIAL | DB_DBT_USERMEM};
    DBC *cursor = NULL;
    int result = file->cursor(file, NULL, &cursor, 0);
    if (result != 0)
        return result;
    result = cursor->get(cursor, &key, &nothing, how);
    cursor->close(cursor);
    memcpy(id, found->bytes, sizeof *id);
    *id = be64toh(*id);
    return result;
}

static int remove_first_part(struct store *store, enum store_area area, uint64_t id)
{
    struct part_key found = part_key(id, 0);
    DBT key = database_thing(span_of(&found, sizeof found));
    uint64_t found_id = 0;
    pthread_mutex_lock(&store->lock);
    DB *file = store->contents[area];
    int result = file == NULL ? DB_NOTFOUND : find_key(file, DB_SET_RANGE, &found, &found_id);
    if (result == 0)
        result = found_id == id ? file->del(file, NULL, &key, 0) : DB_NOTFOUND;
    pthread_mutex_unlock(&store->lock);
    return result;
}

qm_status store_remove_content(struct store *store, enum store_area area, uint64_t id,
                               struct fault *fault)
{
    qm_status status = QM_OK;
    for (int result;
         status == QM_OK && (result = remove_first_part(store, area, id)) != DB_NOTFOUND;) {
        status = database_check(store, result, "remove messages", fault);
        if (status == QM_OK && area == STORE_DURABLE)
            status = database_pace(store, PART_BYTES / 2, fault);
    }
    return status;
}

/* Reads one page of each part, and lets other reads in between. Stops once past the limit. */
static int measure_contents(struct store *store, DB *file, uint64_t limit_bytes, uint64_t *bytes)
{
    struct part_key found;
    uint8_t header[PART_HEADER_BYTES];
    DBT key = {.data = &found, .ulen = KEY_BYTES, .flags = DB_DBT_USERMEM};
    DBT value = {.data = header,
                 .ulen = sizeof header,
                 .dlen = sizeof header,
                 .flags = DB_DBT_PARTIAL | DB_DBT_USERMEM};
    DBC *cursor = NULL;
    int result = file->cursor(file, NULL, &cursor, 0);
    for (*bytes = 0; result == 0 && *bytes <= limit_bytes;) {
        pthread_mutex_lock(&store->lock);
        result = cursor->get(cursor, &key, &value, DB_NEXT);
        pthread_mutex_unlock(&store->lock);
        if (result != 0)
            break;
        uint32_t number;
        memcpy(&number, found.bytes + sizeof(uint64_t), sizeof number);
        struct reader in = reader_of(span_of(header + 8, 8));
        uint64_t rest_bytes = read_u64(&in) - be32toh(number) * PART_BYTES;
        *bytes += space_for(QM_MIN(rest_bytes, PART_BYTES));
    }
    if (cursor != NULL)
        cursor->close(cursor);
    return result == DB_NOTFOUND ? 0 : result;
}

static uint64_t bytes_beyond(DB *file, uint64_t used_bytes)
{
    int descriptor;
    struct stat facts;
    if (file->fd(file, &descriptor) != 0 || fstat(descriptor, &facts) != 0)
        return 0;
    return (uint64_t)facts.st_size - QM_MIN((uint64_t)facts.st_size, used_bytes);
}

static int tidy_area(struct store *store, enum store_area area, uint64_t limit_bytes,
                     bool *has_shrunk)
{
    DB *file = store->contents[area];
    uint64_t used_bytes = 0;
    int result = file == NULL ? 0 : measure_contents(store, file, limit_bytes, &used_bytes);
    if (file == NULL || result != 0 || used_bytes > limit_bytes)
        return result;
    if (used_bytes <= MOVABLE_BYTES &&
        bytes_beyond(file, used_bytes) >= used_bytes + WORTH_SHRINKING_BYTES) {
        pthread_mutex_lock(&store->lock);
        result = file->compact(file, NULL, NULL, NULL, NULL, DB_FREE_SPACE, NULL);
        pthread_mutex_unlock(&store->lock);
        *has_shrunk = true;
    }
    store->idle_bytes[area] = bytes_beyond(file, used_bytes);
    return result;
}

qm_status store_tidy(struct store *store, bool surveys, struct fault *fault)
{
    bool has_shrunk = false;
    int result = 0;
    for (enum store_area area = 0; result == 0 && area < STORE_AREA_COUNT; area++)
        result = tidy_area(store, area, surveys ? UINT64_MAX : MOVABLE_BYTES, &has_shrunk);
    qm_status status = database_check(store, result, "give back space", fault);
    return status == QM_OK && has_shrunk ? database_checkpoint(store, fault) : status;
}

uint64_t store_idle_bytes(const struct store *store)
{
    return store->idle_bytes[STORE_DURABLE] + store->idle_bytes[STORE_SCRATCH];
}

qm_status store_last_content(struct store *store, uint64_t *id, struct fault *fault)
{
    struct part_key found = {0};
    int result = find_key(store->contents[STORE_DURABLE], DB_LAST, &found, id);
    return database_check(store, result == DB_NOTFOUND ? 0 : result, "read contents.db", fault);
}
