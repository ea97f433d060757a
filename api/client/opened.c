#include "api/client/opened.h"

#include "api/client/cause.h"

#include <stdlib.h>
#include <string.h>

struct opened *opened_add(struct list *all, const struct mqi_opened *facts, MQLONG options)
{
    struct opened *opened = calloc(1, sizeof *opened);
    if (opened == NULL)
        return NULL;
    opened->facts = *facts;
    opened->options = options;
    list_insert_before(all, all->first, &opened->node);
    return opened;
}

/* The one found moves to the front, as it is likely to be wanted again. */
MQLONG opened_find(struct list *all, MQHOBJ handle, struct opened **out)
{
    LIST_EACH (opened, all, struct opened, node) {
        if (opened->facts.handle != handle)
            continue;
        list_remove(&opened->node);
        list_insert_before(all, all->first, &opened->node);
        *out = opened;
        return MQRC_NONE;
    }
    return refuse(MQRC_HOBJ_ERROR, "object handle %d is not open on this connection", handle);
}

void opened_remove(struct opened *opened)
{
    list_remove(&opened->node);
    writer_free(&opened->ahead);
    free(opened->destinations);
    free(opened);
}

void opened_forget_ahead(struct opened *opened)
{
    opened->ahead.length = opened->ahead_offset = 0;
}

bool opened_make_room_ahead(struct opened *opened, size_t bytes)
{
    struct writer *ahead = &opened->ahead;
    ahead->length -= opened->ahead_offset;
    memmove(ahead->bytes, ahead->bytes + opened->ahead_offset, ahead->length);
    opened->ahead_offset = 0;
    bool has_room = write_room(ahead, bytes) != NULL;
    ahead->failed = false;
    return has_room;
}
