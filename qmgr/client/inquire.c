#include "qmgr/client/inquire.h"

#include "base/text.h"
#include "qmgr/client/audit.h"
#include "qmgr/object/catalog.h"
#include "qmgr/object/reading.h"

#include <stdlib.h>
#include <string.h>

/* Stars stand for a value that does not apply. */
static void add_field(struct writer *characters, size_t field_bytes, const char *text,
                      size_t length)
{
    uint8_t *field = write_room(characters, field_bytes);
    if (field == NULL)
        return;
    memset(field, text == NULL ? '*' : ' ', field_bytes);
    if (text != NULL)
        memcpy(field, text, QM_MIN(length, field_bytes));
    characters->length += field_bytes;
}

static void add_answer(const struct handle *handle, enum attribute_id id, struct inquiry *answers)
{
    const struct object *object = path_first(&handle->path);
    struct reading_space space;
    struct value value = {MQIAV_NOT_APPLICABLE, NULL};
    if (object_has(object, id))
        value = object_read(handle->client->qmgr, object, id, &space);
    if (!attribute_is_text(id))
        *ARRAY_ADD(&answers->integers) = value.number;
    else if (attributes[id].type != TYPE_NAMES || value.text == NULL)
        add_field(&answers->characters, (size_t)attributes[id].maximum, value.text,
                  value.text == NULL ? 0 : strlen(value.text));
    else
        for (const char *name = value.text; *name != '\0';
             name += strcspn(name, ","), name += *name == ',')
            add_field(&answers->characters, NAME_LENGTH, name, strcspn(name, ","));
}

MQLONG inquire(struct handle *handle, const MQLONG *selectors, size_t count,
               struct inquiry *answers)
{
    struct client *client = handle->client;
    MQLONG reason = handle_check(handle, MQOO_INQUIRE, MQRC_NOT_OPEN_FOR_INQUIRE);
    if (reason != MQRC_NONE)
        return reason;
    const struct object *object = path_first(&handle->path);
    const char *noun = family_defs[object_family(object)].noun;
    client_reveal_after_all(client);
    for (size_t i = 0; i < count; i++) {
        enum attribute_id id = attribute_selected(KIND_BIT(object->kind), selectors[i]);
        if (id == ATTRIBUTE_COUNT)
            id = attribute_selected(family_kinds(object_family(object)), selectors[i]);
        if (id == ATTRIBUTE_COUNT)
            return client_refuse(client, MQRC_SELECTOR_ERROR,
                                 "a %s has no attribute with selector %d", noun, selectors[i]);
        if (!object_has(object, id))
            reason = client_refuse(client, MQRC_SELECTOR_NOT_FOR_TYPE, "a %s has no %s",
                                   kind_defs[object->kind].word, attributes[id].name);
        add_answer(handle, id, answers);
    }
    if (answers->characters.failed)
        return client_refuse(client, MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    return reason;
}

/* The reason for a bad value of an attribute that programs may set; MQRC_NONE for the others. */
static MQLONG reason_for_bad(enum attribute_id id)
{
    static const MQLONG reasons[ATTRIBUTE_COUNT] = {
        [ATTR_GET] = MQRC_INHIBIT_VALUE_ERROR,
        [ATTR_PUT] = MQRC_INHIBIT_VALUE_ERROR,
        [ATTR_TRIGGER] = MQRC_TRIGGER_CONTROL_ERROR,
        [ATTR_TRIGDPTH] = MQRC_TRIGGER_DEPTH_ERROR,
        [ATTR_TRIGTYPE] = MQRC_TRIGGER_TYPE_ERROR,
        [ATTR_TRIGMPRI] = MQRC_TRIGGER_MSG_PRIORITY_ERR,
        [ATTR_TRIGDATA] = MQRC_CHAR_ATTRS_ERROR,
        [ATTR_DISTL] = MQRC_SELECTOR_ERROR,
    };
    return id == ATTRIBUTE_COUNT ? MQRC_NONE : reasons[id];
}

struct setter {
    struct client *client;
    struct object *draft;
    const struct new_values *values;
    size_t integers_used;
    struct reader characters;
};

static MQLONG set_one(struct setter *setter, MQLONG selector)
{
    enum attribute_id id = attribute_selected(KIND_BIT(setter->draft->kind), selector);
    if (reason_for_bad(id) == MQRC_NONE)
        return client_refuse(setter->client, MQRC_SELECTOR_ERROR,
                             "MQSET cannot change selector %d of a %s", selector,
                             kind_defs[setter->draft->kind].word);
    char text[MQ_TRIGGER_DATA_LENGTH + 1] = "";
    struct value value = {0, text};
    if (attribute_is_text(id)) {
        const uint8_t *field = read_take(&setter->characters, MQ_TRIGGER_DATA_LENGTH);
        if (field == NULL)
            return client_refuse(setter->client, MQRC_CHAR_ATTR_LENGTH_ERROR,
                                 "CharAttrs is too short");
        text_from_field(text, sizeof text, (const char *)field, MQ_TRIGGER_DATA_LENGTH);
        text_make_printable(text);
    } else if (setter->integers_used == setter->values->integer_count) {
        return client_refuse(setter->client, MQRC_INT_ATTR_COUNT_ERROR, "IntAttrs is too short");
    } else {
        value.number = setter->values->integers[setter->integers_used++];
    }
    if (!attribute_allows(id, value.number) || attribute_refusal(id, value) != NULL)
        return client_refuse(setter->client, reason_for_bad(id), "%s cannot be %d",
                             attributes[id].name, value.number);
    object_set(setter->draft, id, value);
    return MQRC_NONE;
}

static void audit_changes(const struct handle *handle, const struct object *draft)
{
    struct writer changes = {0};
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        if (object_agrees(path_first(&handle->path), draft, id))
            continue;
        write_format(&changes, " ");
        attribute_format(id, object_value(draft, id), &changes);
    }
    if (changes.length > 0)
        audit(handle->client, "changed %s with MQSET:%s", draft->name, writer_text(&changes));
    writer_free(&changes);
}

MQLONG set_attributes(struct handle *handle, const MQLONG *selectors, size_t count,
                      const struct new_values *values)
{
    MQLONG reason = handle_check(handle, MQOO_SET, MQRC_NOT_OPEN_FOR_SET);
    if (reason != MQRC_NONE || count == 0)
        return reason;
    struct setter setter = {handle->client, object_copy(path_first(&handle->path)), values, 0,
                            reader_of(values->characters)};
    for (size_t i = 0; reason == MQRC_NONE && i < count; i++)
        reason = set_one(&setter, selectors[i]);
    if (reason == MQRC_NONE) {
        audit_changes(handle, setter.draft);
        catalog_save(handle->client->qmgr, setter.draft);
    } else {
        object_free(setter.draft);
    }
    client_reveal_after_all(handle->client);
    return reason;
}

void inquiry_free(struct inquiry *answers)
{
    free(answers->integers.items);
    writer_free(&answers->characters);
}
