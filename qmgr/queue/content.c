#include "qmgr/queue/content.h"

#include "base/memory.h"

#include <stdlib.h>

struct content content_gather(const struct run *run, enum store_area area)
{
    struct content content = {area, run->content_ids[area], .slots = run_members(run, area)};
    if (area == STORE_DURABLE)
        bloom_encode(run->filter, &content.filter);
    content.messages = memory_zeroed(bitmap_count(content.slots) * sizeof(struct message *));
    struct message **next = content.messages;
    BITMAP_EACH (slot, &content.slots)
        *next++ = message_retain(run->slots[slot].message);
    return content;
}

qm_status content_write(struct store *store, const struct content *content, struct fault *fault)
{
    struct rope bytes = {.own.failed = content->filter.failed};
    struct message **next = content->messages;
    BITMAP_EACH (slot, &content->slots) {
        write_u8(&bytes.own, (uint8_t)slot);
        message_encode_head(*next, &bytes.own);
        rope_add(&bytes, (*next++)->body);
    }
    qm_status status = store_write_content(store, content->area, content->id, &bytes,
                                           writer_span(&content->filter), fault);
    rope_free(&bytes);
    return status;
}

void content_free(struct content *content)
{
    for (unsigned i = bitmap_count(content->slots); i-- > 0;)
        message_release(content->messages[i]);
    free(content->messages);
    writer_free(&content->filter);
    *content = (struct content){0};
}

qm_status content_read(struct store *store, enum store_area area, uint64_t id,
                       struct message *messages[RUN_SLOTS], struct fault *fault)
{
    struct blob *bytes = NULL;
    qm_status status = store_read_content(store, area, id, &bytes, fault);
    if (status != QM_OK)
        return status;
    struct reader in = reader_of(span_of(bytes->bytes, bytes->length));
    while (status == QM_OK && in.left > 0) {
        uint8_t slot = read_u8(&in);
        message_release(messages[slot]);
        messages[slot] = message_decode(&in, bytes);
        if (messages[slot] == NULL)
            status = in.failed
                         ? fault_set(fault, QM_DAMAGED, "a stored message is malformed")
                         : fault_set(fault, QM_NO_MEMORY, "out of memory for a stored message");
    }
    blob_release(bytes);
    return status;
}
