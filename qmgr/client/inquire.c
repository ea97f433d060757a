#include "qmgr/client/inquire.h"

#include "base/text.h"
#include "qmgr/object/reading.h"

#include <stdlib.h>
#include <string.h>

static void add_answer(const struct handle *handle, enum attribute_id id, struct inquiry *answers)
{
    const struct object *object = path_first(&handle->path);
    struct reading_space space;
    struct value value = {MQIAV_NOT_APPLICABLE, NULL};
    if (object_has(object, id))
        value = object_read(handle->client->qmgr, object, id, &space);
    if (!attribute_is_text(id)) {
        *ARRAY_ADD(&answers->integers) = value.number;
        return;
    }
    size_t length = (size_t)attributes[id].maximum;
    uint8_t *field = write_room(&answers->characters, length);
    if (field == NULL)
        return;
    if (value.text == NULL)
        memset(field, '*', length);
    else
        text_to_field((char *)field, length, value.text);
    answers->characters.length += length;
}

MQLONG inquire(struct handle *handle, const MQLONG *selectors, size_t count,
               struct inquiry *answers)
{
    struct client *client = handle->client;
    const struct object *object = path_first(&handle->path);
    const char *noun = family_defs[object_family(object)].noun;
    if (!(handle->options & MQOO_INQUIRE))
        return client_refuse(client, MQRC_NOT_OPEN_FOR_INQUIRE, "the handle lacks MQOO_INQUIRE");
    client_reveal_after_all(client);
    MQLONG reason = MQRC_NONE;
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

void inquiry_free(struct inquiry *answers)
{
    free(answers->integers.items);
    writer_free(&answers->characters);
}
