#include "security/authority/grant.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/text.h"
#include "security/authority/profile.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    struct grant grant;
    struct list_node node; /* In its holder's list, if it is generic. */
};

/* For the index, which an open consults for each group, and which must not allocate. */
struct key {
    uint8_t bytes[2 + PRINCIPAL_BYTES + NAME_BYTES];
    struct span whole, of_holder;
};

static void make_key(const struct grant *grant, struct key *key)
{
    size_t holder_bytes = strlen(grant->holder) + 1, profile_bytes = strlen(grant->profile);
    key->bytes[0] = (uint8_t)grant->type;
    key->bytes[1] = grant->is_group;
    memcpy(key->bytes + 2, grant->holder, holder_bytes);
    memcpy(key->bytes + 2 + holder_bytes, grant->profile, profile_bytes);
    key->of_holder = span_of(key->bytes, 2 + holder_bytes);
    key->whole = span_of(key->bytes, 2 + holder_bytes + profile_bytes);
}

void grant_encode_key(const struct grant *grant, struct writer *out)
{
    write_text(out, object_type_defs[grant->type].word);
    write_u8(out, grant->is_group);
    write_text(out, grant->holder);
    write_text(out, grant->profile);
}

bool grant_decode(struct span key, struct span value, struct grant *out)
{
    char word[16];
    struct reader in = reader_of(key), rights = reader_of(value);
    READ_TEXT(&in, word);
    out->type = object_type_named(word);
    out->is_group = read_u8(&in);
    READ_TEXT(&in, out->holder);
    READ_TEXT(&in, out->profile);
    out->rights = value.length == 0 ? 0 : (unsigned)read_number_up_to(&rights, RIGHT_FULL - 1);
    return read_finished(&in) && read_finished(&rights) && out->type != OBJTYPE_COUNT;
}

void grant_format_key(const struct grant *grant, struct writer *out)
{
    if (grant->type != OBJTYPE_QMGR)
        write_format(out, "PROFILE('%s') ", grant->profile);
    write_format(out, "OBJTYPE(%s) %s('%s')", object_type_defs[grant->type].word,
                 grant->is_group ? "GROUP" : "PRINCIPAL", grant->holder);
}

void grant_format_command(const struct grant *grant, struct writer *out)
{
    write_format(out, "SET AUTHREC ");
    grant_format_key(grant, out);
    write_format(out, " AUTHADD(");
    rights_format(grant->rights, out);
    write_format(out, ")");
}

void grants_put(struct grants *grants, const struct grant *which)
{
    struct key key;
    make_key(which, &key);
    grants_remove(grants, which);
    struct entry *entry = NEW(struct entry);
    entry->grant = *which;
    map_add(&grants->by_key, key.whole, entry);
    if (!profile_is_generic(which->profile))
        return;
    struct list *generic = map_get(&grants->generic_by_holder, key.of_holder);
    if (generic == NULL)
        map_add(&grants->generic_by_holder, key.of_holder, generic = NEW(struct list));
    list_append(generic, &entry->node);
}

void grants_remove(struct grants *grants, const struct grant *which)
{
    struct key key;
    make_key(which, &key);
    struct entry *entry = map_remove(&grants->by_key, key.whole);
    if (entry == NULL)
        return;
    const struct list *generic = entry->node.list;
    list_remove(&entry->node);
    if (generic != NULL && generic->count == 0)
        free(map_remove(&grants->generic_by_holder, key.of_holder));
    free(entry);
}

const struct grant *grants_find(const struct grants *grants, const struct grant *which)
{
    struct key key;
    make_key(which, &key);
    const struct entry *entry = map_get(&grants->by_key, key.whole);
    return entry == NULL ? NULL : &entry->grant;
}

const struct grant *grants_find_deciding(const struct grants *grants, const struct grant *which,
                                         const char *name)
{
    struct key key;
    make_key(which, &key);
    const struct grant *best = grants_find(grants, which);
    const struct list *generic = map_get(&grants->generic_by_holder, key.of_holder);
    if (best != NULL || generic == NULL)
        return best;
    LIST_EACH (entry, generic, struct entry, node)
        if (profile_matches(entry->grant.profile, name) &&
            (best == NULL || profile_compare(entry->grant.profile, best->profile) > 0))
            best = &entry->grant;
    return best;
}

static int in_order(const void *first_item, const void *second_item)
{
    const struct grant *first = *(const struct grant *const *)first_item;
    const struct grant *second = *(const struct grant *const *)second_item;
    int order = (int)first->type - (int)second->type;
    if (order == 0)
        order = strcmp(first->profile, second->profile);
    if (order == 0)
        order = strcmp(first->holder, second->holder);
    return order == 0 ? first->is_group - second->is_group : order;
}

const struct grant **grants_list(const struct grants *grants, size_t *count)
{
    const struct grant **items = memory_zeroed((grants->by_key.count + 1) * sizeof(struct grant *));
    struct map_cursor cursor = {0};
    *count = 0;
    for (const struct entry *entry; (entry = map_next(&grants->by_key, &cursor)) != NULL;)
        items[(*count)++] = &entry->grant;
    qsort((void *)items, *count, sizeof(struct grant *), in_order);
    return items;
}

static void free_with_values(struct map *map)
{
    struct map_cursor cursor = {0};
    for (void *value; (value = map_next(map, &cursor)) != NULL;)
        free(value);
    map_free(map);
}

void grants_free(struct grants *grants)
{
    free_with_values(&grants->by_key);
    free_with_values(&grants->generic_by_holder);
}
