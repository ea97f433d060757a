/* Each content is cut into parts, keyed by id (8) and part number (4), big-endian.
 * A part is a checksum (8) of the rest, seeded with its key; the whole length (8); and bytes. */
#include "qmgr/store/volume.h"

#include "base/text.h"
#include "qmgr/store/database.h"
#include "qmgr/store/plumbing.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define PART_BYTES (512 * KIB)
#define USUAL_RECORD_BYTES (320 * KIB)
#define PAGE_BYTES (16 * KIB)
#define CACHE_BYTES (256 * KIB)
#define FLUSH_STEP_BYTES (2 * MIB)
#define UNFINISHED_PREFIX "__db." /* Berkeley DB's, while it makes a file. */
enum { PART_HEADER_BYTES = 16, KEY_BYTES = 12 };

struct part_key {
    uint8_t bytes[KEY_BYTES];
};

static const char *const prefixes[STORE_AREA_COUNT] = {"contents-", "scratch-"};

void volume_free(struct volume *volume)
{
    if (volume != NULL)
        free(volume->items.items);
    free(volume);
}

static int compare_id(const void *id, const void *item)
{
    uint64_t wanted = *(const uint64_t *)id, found = ((const struct volume_item *)item)->id;
    return (wanted > found) - (wanted < found);
}

struct volume_item *volume_find(const struct volume *volume, uint64_t id)
{
    struct volume_item *item =
        bsearch(&id, volume->items.items, volume->items.count, sizeof *item, compare_id);
    return item == NULL || item->bytes == 0 ? NULL : item;
}

char *volume_path(const struct store *store, const struct volume *volume)
{
    return memory_format("%s/%s%" PRIu64 ".db", store->folder, prefixes[volume->area],
                         volume->number);
}

bool volume_parse_name(const char *name, struct volume *out)
{
    if (text_starts_with(name, UNFINISHED_PREFIX))
        name += strlen(UNFINISHED_PREFIX);
    for (out->area = 0; out->area < STORE_AREA_COUNT; out->area++) {
        if (!text_starts_with(name, prefixes[out->area]))
            continue;
        char *end;
        out->number = strtoull(name + strlen(prefixes[out->area]), &end, 10);
        return text_equal(end, ".db");
    }
    return false;
}

static qm_status check(const struct volume_file *file, int result, const char *verb,
                       struct fault *fault)
{
    char *action = memory_format("%s %s", verb, file->name);
    qm_status status = database_check(file->store, result, action, fault);
    free(action);
    return status;
}

static qm_status open_file(struct store *store, const struct volume *volume, uint32_t flags,
                           struct volume_file *file, struct fault *fault)
{
    char *path = volume_path(store, volume);
    *file = (struct volume_file){.store = store};
    TEXT_COPY(file->name, strrchr(path, '/') + 1);
    free(path);
    int result = database_new_environment(CACHE_BYTES, &file->environment);
    DB_ENV *environment = file->environment;
    if (result == 0)
        result = environment->open(environment, store->home, DB_CREATE | DB_PRIVATE | DB_INIT_MPOOL,
                                   0600);
    if (result == 0)
        result = database_open_file(environment, file->name, PAGE_BYTES, flags, &file->database);
    return check(file, result, "open", fault);
}

qm_status volume_open(struct store *store, const struct volume *volume, struct volume_file *file,
                      struct fault *fault)
{
    return open_file(store, volume, DB_RDONLY, file, fault);
}

void volume_close(struct volume_file *file)
{
    if (file->environment != NULL) /* Else it would free nothing after a bad page. */
        file->environment->set_flags(file->environment, DB_NOPANIC, 1);
    if (file->database != NULL)
        file->database->close(file->database, DB_NOSYNC);
    if (file->environment != NULL)
        file->environment->close(file->environment, 0);
    *file = (struct volume_file){0};
}

static struct part_key part_key(uint64_t id, size_t offset)
{
    struct part_key key;
    uint64_t big_id = htobe64(id);
    uint32_t big_number = htobe32((uint32_t)(offset / PART_BYTES));
    memcpy(key.bytes, &big_id, sizeof big_id);
    memcpy(key.bytes + sizeof big_id, &big_number, sizeof big_number);
    return key;
}

static uint64_t part_checksum(const struct part_key *key, struct span part)
{
    return XXH3_64bits_withSeed(part.bytes + 8, part.length - 8, XXH3_64bits(key, sizeof *key));
}

/* Adds the part at `offset` to the content, which the first part allocates. */
static qm_status read_part(struct volume_file *file, uint64_t id, size_t offset,
                           struct blob **content, struct fault *fault)
{
    struct part_key wanted = part_key(id, offset);
    DBT key = database_thing(span_of(&wanted, sizeof wanted));
    DBT value = {0}; /* The handle owns the bytes. */
    plumbing_expect_record(USUAL_RECORD_BYTES);
    int result = file->database->get(file->database, NULL, &key, &value, 0);
    plumbing_expect_record(0);
    if (result != 0)
        return check(file, result, "read", fault);

    struct span part = span_of(value.data, value.size);
    struct reader in = reader_of(part);
    uint64_t checksum = read_u64(&in);
    size_t whole_length = read_u64(&in);
    struct span bytes = read_rest(&in);
    if (in.failed || checksum != part_checksum(&wanted, part) ||
        (*content != NULL && (*content)->length != whole_length) ||
        bytes.length != QM_MIN(PART_BYTES, whole_length - offset))
        return fault_set(fault, QM_DAMAGED, "%s/%s is damaged at content %" PRIu64 ", offset %zu",
                         file->store->folder, file->name, id, offset);
    if (*content == NULL && (*content = blob_new(whole_length)) == NULL)
        return fault_set(fault, QM_NO_MEMORY, "out of memory for %zu bytes", whole_length);
    memcpy((*content)->bytes + offset, bytes.bytes, bytes.length);
    return QM_OK;
}

qm_status volume_read(struct volume_file *file, uint64_t id, struct blob **out, struct fault *fault)
{
    struct blob *content = NULL;
    for (size_t offset = 0; content == NULL || offset < content->length; offset += PART_BYTES) {
        qm_status status = read_part(file, id, offset, &content, fault);
        if (status != QM_OK) {
            blob_release(content);
            return status;
        }
    }
    *out = content;
    return QM_OK;
}

qm_status volume_read_labels(struct store *store, const struct volume *volume, struct blob **out,
                             struct fault *fault)
{
    struct volume_file file;
    qm_status status = volume_open(store, volume, &file, fault);
    if (status == QM_OK)
        status = volume_read(&file, VOLUME_LABELS_ID, out, fault);
    volume_close(&file);
    return status;
}

void volume_each_label(struct store *store, const struct volume *volume, label_visitor *visit,
                       void *context)
{
    struct blob *labels = NULL;
    struct fault ignored;
    if (volume_read_labels(store, volume, &labels, &ignored) == QM_OK) {
        for (struct reader in = reader_of(span_of(labels->bytes, labels->length));
             !in.failed && in.left > 0;) {
            uint64_t id = read_number(&in);
            struct span label = read_span(&in);
            if (!in.failed && volume_find(volume, id) != NULL)
                visit(context, id, label);
        }
    }
    blob_release(labels);
}

qm_status draft_begin(struct store *store, enum store_area area, struct draft *draft,
                      struct fault *fault)
{
    *draft = (struct draft){.volume = NEW(struct volume)};
    draft->volume->area = area;
    draft->volume->number = ++store->last_volume_number;
    return open_file(store, draft->volume, DB_CREATE | DB_EXCL, &draft->file, fault);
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

/* Has the kernel write as we go, so that the final sync does not hold up the journal's for long. */
static void pace(struct draft *draft, size_t bytes)
{
    DB *database = draft->file.database;
    int descriptor;
    draft->unflushed_bytes += bytes;
    if (draft->unflushed_bytes < FLUSH_STEP_BYTES || draft->volume->area != STORE_DURABLE)
        return;
    draft->unflushed_bytes = 0;
    if (database->fd(database, &descriptor) == 0)
        sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static qm_status put_parts(struct draft *draft, uint64_t id, const struct rope *content,
                           struct fault *fault)
{
    DB *database = draft->file.database;
    struct writer part = {.failed = content->own.failed};
    int result = 0;
    for (size_t offset = 0; result == 0 && offset < rope_length(content); offset += PART_BYTES) {
        struct part_key name = part_key(id, offset);
        build_part(&part, &name, content, offset);
        DBT key = database_thing(span_of(&name, sizeof name));
        DBT value = database_thing(writer_span(&part));
        result = part.failed ? ENOMEM : database->put(database, NULL, &key, &value, 0);
        pace(draft, part.length);
    }
    writer_free(&part);
    return check(&draft->file, result, "write", fault);
}

qm_status draft_add(struct draft *draft, uint64_t id, const struct rope *content,
                    struct fault *fault)
{
    struct volume *volume = draft->volume;
    *ARRAY_ADD(&volume->items) = (struct volume_item){id, rope_length(content)};
    volume->written_bytes += rope_length(content);
    volume->live_bytes = volume->written_bytes;
    return put_parts(draft, id, content, fault);
}

void draft_label(void *draft, uint64_t id, struct span label)
{
    struct writer *labels = &((struct draft *)draft)->labels.own;
    write_number(labels, id);
    write_span(labels, label);
}

static int flush(const struct draft *draft)
{
    DB *database = draft->file.database;
    DB_ENV *environment = draft->file.environment;
    int descriptor;
    struct stat facts;
    int result = draft->volume->area == STORE_DURABLE
                     ? database->sync(database, 0)
                     : environment->memp_trickle(environment, 100, NULL);
    if (result == 0)
        result = database->fd(database, &descriptor);
    if (result != 0)
        return result;
    if (fstat(descriptor, &facts) != 0)
        return errno;
    draft->volume->file_bytes = (uint64_t)facts.st_size;
    return 0;
}

qm_status draft_finish(struct draft *draft, struct volume **out, struct fault *fault)
{
    qm_status status = put_parts(draft, VOLUME_LABELS_ID, &draft->labels, fault);
    if (status == QM_OK)
        status = check(&draft->file, flush(draft), "write", fault);
    if (status == QM_OK) {
        *out = draft->volume;
        draft->volume = NULL;
    }
    draft_abandon(draft);
    return status;
}

void draft_abandon(struct draft *draft)
{
    volume_close(&draft->file);
    volume_free(draft->volume);
    rope_free(&draft->labels);
    *draft = (struct draft){0};
}
