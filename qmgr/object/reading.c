#include "qmgr/object/reading.h"

#include "base/clock.h"
#include "base/text.h"
#include "qmgr/object/defaults.h"
#include "qmgr/queue/queue.h"

#include <stdio.h>

static struct value count(size_t number)
{
    return (struct value){(MQLONG)QM_MIN(number, (size_t)INT32_MAX), ""};
}

static struct value moment(int64_t wall_ms, bool as_date, struct reading_space *space)
{
    struct tm parts = clock_local(wall_ms);
    strftime(space->text, sizeof space->text, as_date ? "%Y-%m-%d" : "%H.%M.%S", &parts);
    return (struct value){0, space->text};
}

static struct value identifier(const struct qmgr *qmgr, struct reading_space *space)
{
    char uuid[2 * UUID_BYTES + 1];
    text_from_bytes(uuid, qmgr->uuid, UUID_BYTES);
    snprintf(space->text, sizeof space->text, "%.15s_%s", qmgr->name, uuid);
    return (struct value){0, space->text};
}

static struct value version(struct reading_space *space)
{
    int level = MQCMDL_CURRENT_LEVEL;
    snprintf(space->text, sizeof space->text, "%02d%02d%02d00", level / 100, level / 10 % 10,
             level % 10);
    return (struct value){0, space->text};
}

static size_t count_names(const char *names)
{
    size_t total = names[0] != '\0';
    for (; *names != '\0'; names++)
        total += *names == ',';
    return total;
}

struct value object_read(const struct qmgr *qmgr, const struct object *object, enum attribute_id id,
                         struct reading_space *space)
{
    if (attributes[id].class == CLASS_IDENTITY)
        return (struct value){kind_defs[object->kind].subtype, object_full_name(object)};
    switch (id) {
    case ATTR_ALTDATE:
    case ATTR_ALTTIME:
        return moment(object->altered_ms, id == ATTR_ALTDATE, space);
    case ATTR_CRDATE:
    case ATTR_CRTIME:
        return moment(object->created_ms, id == ATTR_CRDATE, space);
    case ATTR_CURDEPTH:
        return count(object->queue->depth);
    case ATTR_IPPROCS:
        return count(object->queue->input_handles);
    case ATTR_OPPROCS:
        return count(object->queue->output_handles);
    case ATTR_NAMCOUNT:
        return count(count_names(object_text(object, ATTR_NAMES)));
    case ATTR_COMMANDQ:
        return (struct value){0, COMMAND_QUEUE};
    case ATTR_QMID:
        return identifier(qmgr, space);
    case ATTR_VERSION:
        return version(space);
    default:
        return object_value(object, id);
    }
}
