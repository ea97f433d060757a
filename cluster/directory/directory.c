#include "cluster/directory/directory.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "cluster/parts.h"
#include "qmgr/state/table.h"

#include <stdlib.h>
#include <string.h>

/* Each key starts with the cluster and the member, and each value with the notes' version. */
#define MEMBER_TABLE "cluster.member"   /* To its version and its standing. */
#define LISTING_TABLE "cluster.listing" /* With the listing's kind and name, to its body. */

enum { ITEM_OVERHEAD_BYTES = 8 };

struct directory *directory_find(const struct cluster *cluster, const char *name)
{
    LIST_EACH (directory, &cluster->directories, struct directory, node)
        if (text_equal(directory->name, name))
            return directory;
    return NULL;
}

struct directory *directory_supply(struct cluster *cluster, const char *name)
{
    struct directory *directory = directory_find(cluster, name);
    if (directory != NULL)
        return directory;
    directory = NEW(struct directory);
    directory->cluster = cluster;
    TEXT_COPY(directory->name, name);
    for (enum wildcard_scheme scheme = 0; scheme < SCHEME_COUNT; scheme++)
        directory->subscriptions[scheme] = topic_tree_new(topic_syntaxes[scheme]);
    directory->self = member_supply(directory, cluster->qmgr->name);
    list_append(&cluster->directories, &directory->node);
    return directory;
}

const char *clusters_of(const struct qmgr *qmgr, const struct object *object)
{
    bool is_qmgr = object->kind == KIND_QMGR;
    const char *list_name = object_text(object, is_qmgr ? ATTR_REPOSNL : ATTR_CLUSNL);
    if (object_is_template(object))
        return "";
    if (list_name[0] == '\0')
        return object_text(object, is_qmgr ? ATTR_REPOS : ATTR_CLUSTER);
    const struct object *list = catalog_find(qmgr, FAMILY_NAMELIST, list_name);
    return list == NULL ? "" : object_text(list, ATTR_NAMES);
}

bool topic_lies_under(struct span string, struct span top)
{
    return top.length == 0 ||
           (string.length >= top.length && memcmp(string.bytes, top.bytes, top.length) == 0 &&
            (string.length == top.length || string.bytes[top.length] == '/'));
}

bool directory_covers(const struct directory *directory, struct span topic)
{
    LIST_EACH (listing, &directory->topics, struct listing, topic)
        if (topic_lies_under(topic, span_of_text(object_text(listing->object, ATTR_TOPICSTR))))
            return true;
    return false;
}

struct member *member_find(const struct directory *directory, const char *name)
{
    return map_get(&directory->members, span_of_text(name));
}

struct member *member_supply(struct directory *directory, const char *name)
{
    struct member *member = member_find(directory, name);
    if (member == NULL) {
        member = NEW(struct member);
        member->directory = directory;
        TEXT_COPY(member->name, name);
        map_add(&directory->members, span_of_text(name), member);
    }
    return member;
}

struct listing *member_listing(const struct member *member, enum listing_kind kind,
                               const char *name)
{
    return member == NULL ? NULL : map_get(&member->listings[kind], span_of_text(name));
}

const struct card *member_card(const struct member *member)
{
    const struct listing *listing = member_listing(member, LISTING_CARD, "");
    return listing == NULL ? NULL : listing->card;
}

bool member_is_removed(const struct member *member)
{
    return member != NULL && member->standing % 2 == 1;
}

size_t member_listing_bytes(struct span name, struct span body)
{
    return ITEM_OVERHEAD_BYTES + name.length + body.length;
}

uint64_t version_after(uint64_t version)
{
    return QM_MAX(version + 1, (uint64_t)clock_wall_ms());
}

/* In memory. */

static void enter(struct member *member, struct listing *listing)
{
    struct directory *directory = member->directory;
    listing->member = member;
    member->bytes += member_listing_bytes(span_of_text(listing->name), listing->body);
    map_add(&member->listings[listing->kind], span_of_text(listing->name), listing);
    if (listing->kind == LISTING_TOPIC)
        list_append(&directory->topics, &listing->topic);
    if (listing->kind == LISTING_SUBSCRIPTION && member != directory->self)
        listing->pattern = topic_tree_add(directory->subscriptions[listing_scheme(listing)],
                                          span_of_text(listing->name + 1), listing);
    cluster_note_listing(directory->cluster, listing->kind);
}

static void withdraw(struct listing *listing)
{
    struct member *member = listing->member;
    member->bytes -= member_listing_bytes(span_of_text(listing->name), listing->body);
    map_remove(&member->listings[listing->kind], span_of_text(listing->name));
    list_remove(&listing->topic);
    if (listing->pattern != NULL)
        topic_tree_remove(listing->pattern);
    cluster_note_listing(member->directory->cluster, listing->kind);
    listing_free(listing);
}

static void member_free(struct member *member)
{
    for (enum listing_kind kind = 0; kind < LISTING_KIND_COUNT; kind++) {
        struct map_cursor cursor = {0};
        for (struct listing *listing;
             (listing = map_next(&member->listings[kind], &cursor)) != NULL;)
            withdraw(listing);
        map_free(&member->listings[kind]);
    }
    map_remove(&member->directory->members, span_of_text(member->name));
    free(member);
}

static void directory_free(struct directory *directory, void (*end_member)(struct member *))
{
    struct map_cursor cursor = {0};
    for (struct member *member; (member = map_next(&directory->members, &cursor)) != NULL;)
        end_member(member);
    map_free(&directory->members);
    for (enum wildcard_scheme scheme = 0; scheme < SCHEME_COUNT; scheme++)
        topic_tree_free(directory->subscriptions[scheme]);
    list_remove(&directory->node);
    free(directory);
}

void directories_free(struct cluster *cluster)
{
    LIST_EACH (directory, &cluster->directories, struct directory, node)
        directory_free(directory, member_free);
}

/* In the tables. */

/* The record of the listing or, without one, of the member. No value erases it. */
static void record(struct unit *unit, const struct member *member, const struct listing *listing,
                   const struct span *value)
{
    const char *table = listing == NULL ? MEMBER_TABLE : LISTING_TABLE;
    struct writer key = {0}, bytes = {0};
    write_text(&key, member->directory->name);
    write_text(&key, member->name);
    if (listing != NULL) {
        write_u8(&key, (uint8_t)listing->kind);
        write_text(&key, listing->name);
    }
    write_u8(&bytes, NOTE_VERSION);
    if (value != NULL)
        write_bytes(&bytes, value->bytes, value->length);
    if (key.failed || bytes.failed)
        qm_fatal("out of memory for a cluster's directory");
    if (value == NULL)
        unit_erase(unit, table, writer_span(&key));
    else
        unit_set(unit, table, writer_span(&key), writer_span(&bytes));
    writer_free(&key);
    writer_free(&bytes);
}

static struct unit *begin(const struct member *member)
{
    return unit_new(member->directory->cluster->qmgr);
}

static void commit(struct unit *unit)
{
    unit_commit(unit, (struct origin){0});
    unit_free(unit);
}

static void finish(struct unit *unit, const struct member *member)
{
    uint8_t bytes[2 * NUMBER_MAX_BYTES];
    uint8_t *end = store_number(store_number(bytes, member->version), member->standing);
    record(unit, member, NULL, &(struct span){bytes, (size_t)(end - bytes)});
    commit(unit);
}

static void erase(struct unit *unit, struct listing *listing)
{
    if (listing->kind == LISTING_RECEIVER) /* Another may be waiting for its name. */
        cluster_plan(listing->member->directory->cluster, CHORE_REFUSED);
    record(unit, listing->member, listing, NULL);
    withdraw(listing);
}

/* `kept` has a map of names for each kind, or is NULL. */
static void erase_all_but(struct unit *unit, struct member *member, const struct map *kept)
{
    for (enum listing_kind kind = 0; kind < LISTING_KIND_COUNT; kind++) {
        struct map_cursor cursor = {0};
        for (struct listing *listing;
             (listing = map_next(&member->listings[kind], &cursor)) != NULL;)
            if (kept == NULL || map_get(&kept[kind], cursor.key) == NULL)
                erase(unit, listing);
    }
}

void member_discard(struct member *member)
{
    struct unit *unit = begin(member);
    erase_all_but(unit, member, NULL);
    record(unit, member, NULL, NULL);
    commit(unit);
    member_free(member);
}

void directory_discard(struct directory *directory)
{
    directory_free(directory, member_discard);
}

void member_set_version(struct member *member, uint64_t version)
{
    member->version = version;
    finish(begin(member), member);
}

void member_set_standing(struct member *member, uint64_t standing)
{
    struct unit *unit = begin(member);
    member->standing = standing;
    if (member_is_removed(member)) {
        member->version = 0;
        erase_all_but(unit, member, NULL);
    }
    finish(unit, member);
}

/* Fills in the names of each kind that the change mentions. */
static qm_status check(const struct member *member, const struct note *change, struct map *named,
                       struct fault *fault)
{
    size_t bytes = change->from == 0 ? 0 : member->bytes;
    struct reader items = change->items;
    for (struct item item; note_next(&items, &item);) {
        struct listing *listing =
            item.number == 0 ? NULL : listing_decode(item.kind, item.name, item.body);
        bool is_sound = item.number == 0 ? item.kind < LISTING_KIND_COUNT : listing != NULL;
        listing_free(listing);
        if (!is_sound || map_get(&named[item.kind], item.name) != NULL)
            return fault_set(fault, QM_MALFORMED, "a listing of %s is malformed", member->name);
        map_add(&named[item.kind], item.name, named);
        const struct listing *old = map_get(&member->listings[item.kind], item.name);
        if (old != NULL && change->from != 0)
            bytes -= member_listing_bytes(item.name, old->body);
        bytes += item.number == 0 ? 0 : member_listing_bytes(item.name, item.body);
    }
    if (bytes > MEMBER_MAX_BYTES)
        return fault_set(fault, QM_TOO_BIG, "the listings of %s pass the limit of %zu bytes",
                         member->name, MEMBER_MAX_BYTES);
    return QM_OK;
}

static void apply_item(struct unit *unit, struct member *member, struct item item)
{
    struct listing *old = map_get(&member->listings[item.kind], item.name);
    if (old != NULL && item.number == 0)
        erase(unit, old);
    if (item.number == 0 || (old != NULL && span_equal(old->body, item.body)))
        return;
    if (old != NULL)
        withdraw(old);
    struct listing *listing = listing_decode(item.kind, item.name, item.body);
    enter(member, listing);
    record(unit, member, listing, &listing->body);
}

qm_status member_apply(struct member *member, const struct note *change, struct fault *fault)
{
    struct map named[LISTING_KIND_COUNT] = {0};
    qm_status status = check(member, change, named, fault);
    if (status == QM_OK) {
        struct unit *unit = begin(member);
        struct reader items = change->items;
        if (change->from == 0)
            erase_all_but(unit, member, named);
        for (struct item item; note_next(&items, &item);)
            apply_item(unit, member, item);
        member->version = change->to;
        member->is_doubted = false;
        finish(unit, member);
    }
    for (enum listing_kind kind = 0; kind < LISTING_KIND_COUNT; kind++)
        map_free(&named[kind]);
    return status;
}

void member_write_whole(const struct member *member, struct writer *note)
{
    struct note head = {.type = NOTE_CHANGE, .to = member->version};
    TEXT_COPY(head.cluster, member->directory->name);
    TEXT_COPY(head.member, member->name);
    note_begin(&head, note);
    for (enum listing_kind kind = 0; kind < LISTING_KIND_COUNT; kind++) {
        struct map_cursor cursor = {0};
        for (const struct listing *listing;
             (listing = map_next(&member->listings[kind], &cursor)) != NULL;)
            note_add(note, (struct item){(uint8_t)kind, cursor.key, 1, listing->body});
    }
}

static void load_record(void *cluster, const char *table, struct span key, const struct span *value)
{
    char cluster_name[NAME_BYTES], member_name[NAME_BYTES];
    struct reader names = reader_of(key), in = reader_of(*value);
    READ_TEXT(&names, cluster_name);
    READ_TEXT(&names, member_name);
    struct member *member = member_supply(directory_supply(cluster, cluster_name), member_name);
    in.failed |= read_u8(&in) != NOTE_VERSION;
    if (text_equal(table, MEMBER_TABLE)) {
        member->version = read_number(&in);
        member->standing = read_number(&in);
    } else {
        unsigned kind = read_u8(&names);
        struct span name = read_span(&names);
        struct listing *listing = listing_decode(kind, name, read_rest(&in));
        in.failed |= listing == NULL;
        if (listing != NULL)
            enter(member, listing);
    }
    if (!read_finished(&in) || !read_finished(&names))
        qm_fatal("cannot read the directory of cluster %s; was it stored by a newer ferry?",
                 cluster_name);
}

void directories_load(struct cluster *cluster)
{
    table_each(cluster->qmgr, MEMBER_TABLE, load_record, cluster);
    table_each(cluster->qmgr, LISTING_TABLE, load_record, cluster);
}
