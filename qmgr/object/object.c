#include "qmgr/object/object.h"

#include "base/clock.h"
#include "base/text.h"

#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 32, KEY_DIGEST_BYTES = 16 };

const char *object_key(enum family family, const char *name, char space[NAME_BYTES])
{
    if (family != FAMILY_SUBSCRIPTION || strlen(name) <= NAME_LENGTH)
        return name;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256((const uint8_t *)name, strlen(name), digest);
    size_t kept = NAME_LENGTH - 2 * KEY_DIGEST_BYTES - 1;
    while (kept > 0 && ((uint8_t)name[kept] & 0xc0) == 0x80)
        kept--;
    memcpy(space, name, kept);
    space[kept] = '~';
    text_from_bytes(space + kept + 1, digest, KEY_DIGEST_BYTES);
    return space;
}

const char *object_full_name(const struct object *object)
{
    const char *name =
        object->kind == KIND_SUBSCRIPTION ? object_text(object, ATTR_SUBSCRIPTION_NAME) : "";
    return name[0] == '\0' ? object->name : name;
}

struct object *object_new(enum kind kind, const char *name)
{
    struct object *object = NEW(struct object);
    object->kind = kind;
    char space[NAME_BYTES];
    const char *key = object_key(kind_defs[kind].family, name, space);
    TEXT_COPY(object->name, key);
    if (key != name)
        object_set_text(object, ATTR_SUBSCRIPTION_NAME, name);
    return object;
}

struct object *object_like(enum kind kind, const char *name, const struct object *model)
{
    struct object *object = object_new(kind, name);
    for (size_t i = 0; model != NULL && i < model->settings.count; i++) {
        enum attribute_id id = model->settings.items[i].id;
        bool is_models_own = id == ATTR_AMQPNAME || id == ATTR_AMQPLIFE;
        if (object_has(object, id) && attribute_is_settable(id) && !is_models_own)
            object_set(object, id, object_value(model, id));
    }
    return object;
}

struct object *object_copy(const struct object *original)
{
    struct object *copy = object_new(original->kind, original->name);
    copy->creator = original->creator == NULL ? NULL : memory_text(original->creator);
    for (size_t i = 0; i < original->settings.count; i++) {
        enum attribute_id id = original->settings.items[i].id;
        object_set(copy, id, object_value(original, id));
    }
    return copy;
}

void object_free(struct object *object)
{
    if (object == NULL)
        return;
    for (size_t i = 0; i < object->settings.count; i++)
        free(object->settings.items[i].text);
    free(object->settings.items);
    free(object->creator);
    free(object);
}

enum family object_family(const struct object *object)
{
    return kind_defs[object->kind].family;
}

bool object_is_template(const struct object *object)
{
    const char *name = kind_defs[object->kind].template_name;
    return name != NULL && text_equal(name, object->name);
}

bool object_is_in_cluster(const struct object *object)
{
    return object_text(object, ATTR_CLUSTER)[0] != '\0' ||
           object_text(object, ATTR_CLUSNL)[0] != '\0';
}

bool object_is_automatic(const struct object *object)
{
    return object_text(object, ATTR_CLUSQMGR)[0] != '\0';
}

bool object_has(const struct object *object, enum attribute_id id)
{
    return attributes[id].kinds & KIND_BIT(object->kind);
}

static struct setting *find_setting(const struct object *object, enum attribute_id id)
{
    for (size_t i = 0; i < object->settings.count; i++)
        if (object->settings.items[i].id == id)
            return &object->settings.items[i];
    return NULL;
}

struct value object_value(const struct object *object, enum attribute_id id)
{
    const struct setting *setting = find_setting(object, id);
    if (setting == NULL)
        return attribute_initial(id);
    return (struct value){setting->number, setting->text == NULL ? "" : setting->text};
}

MQLONG object_number(const struct object *object, enum attribute_id id)
{
    return object_value(object, id).number;
}

const char *object_text(const struct object *object, enum attribute_id id)
{
    return object_value(object, id).text;
}

void object_set(struct object *object, enum attribute_id id, struct value value)
{
    if (attributes[id].is_secret)
        return;
    bool is_initial = attribute_is_initial(id, value);
    char *text = attribute_is_text(id) && !is_initial ? memory_text(value.text) : NULL;
    struct setting *old = find_setting(object, id);
    if (old != NULL) {
        free(old->text);
        *old = object->settings.items[--object->settings.count];
    }
    if (!is_initial)
        *ARRAY_ADD(&object->settings) = (struct setting){id, text == NULL ? value.number : 0, text};
}

void object_set_number(struct object *object, enum attribute_id id, MQLONG number)
{
    object_set(object, id, (struct value){.number = number, .text = ""});
}

void object_set_text(struct object *object, enum attribute_id id, const char *text)
{
    object_set(object, id, (struct value){.text = text});
}

bool object_agrees(const struct object *first, const struct object *second, enum attribute_id id)
{
    struct value one = object_value(first, id);
    struct value other = object_value(second, id);
    return one.number == other.number && text_equal(one.text, other.text);
}

int64_t object_take_token(struct object *object)
{
    MQLONG rate = object_number(object, ATTR_MAXRATE);
    return bucket_take(&object->bucket, rate, rate == 0 ? 0 : clock_steady_ms());
}

void object_encode(const struct object *object, struct writer *out)
{
    write_text(out, kind_defs[object->kind].word);
    write_text(out, object->name);
    write_number(out, object->id);
    write_number(out, (uint64_t)object->created_ms);
    write_number(out, (uint64_t)object->altered_ms);
    write_text(out, object->creator == NULL ? "" : object->creator);
    for (size_t i = 0; i < object->settings.count; i++) {
        const struct setting *setting = &object->settings.items[i];
        write_text(out, attributes[setting->id].name);
        if (attribute_is_text(setting->id))
            write_text(out, setting->text);
        else
            write_signed(out, setting->number);
    }
}

static void decode_setting(struct reader *in, struct object *object)
{
    char name[WORD_BYTES];
    READ_TEXT(in, name);
    enum attribute_id id = attribute_named(KIND_BIT(object->kind), name);
    if (id == ATTRIBUTE_COUNT) {
        in->failed = true;
    } else if (attribute_is_text(id)) {
        struct span bytes = read_span(in);
        char *text = memory_copy(bytes.bytes, bytes.length);
        object_set_text(object, id, text);
        free(text);
    } else {
        object_set_number(object, id, read_signed(in));
    }
}

struct object *object_decode(struct span bytes)
{
    struct reader in = reader_of(bytes);
    char word[WORD_BYTES];
    READ_TEXT(&in, word);
    if (kind_named(word) == KIND_COUNT)
        return NULL;
    struct object *object = object_new(kind_named(word), "");
    READ_TEXT(&in, object->name);
    object->id = read_number(&in);
    object->created_ms = (int64_t)read_number(&in);
    object->altered_ms = (int64_t)read_number(&in);
    struct span creator = read_span(&in);
    object->creator = creator.length == 0 ? NULL : memory_copy(creator.bytes, creator.length);
    while (!in.failed && in.left > 0)
        decode_setting(&in, object);
    if (!in.failed)
        return object;
    object_free(object);
    return NULL;
}
