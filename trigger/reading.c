#include "trigger/reading.h"

#include "base/text.h"
#include "message/descriptor.h"
#include "message/name.h"

#include <string.h>

MQLONG trigger_read(struct span body, MQTM *trigger, struct fault *fault)
{
    struct reader in = reader_of(body);
    read_bytes(&in, trigger, sizeof *trigger);
    if (read_finished(&in) && trigger->Version == MQTM_VERSION_1 &&
        memcmp(trigger->StrucId, MQTM_STRUC_ID, sizeof trigger->StrucId) == 0)
        return MQFB_NONE;
    fault_set(fault, QM_MALFORMED, "it is no trigger message");
    return MQFB_TM_ERROR;
}

bool trigger_would_circle(const MQMD *descriptor, struct span body, const char *dead_queue)
{
    MQTM trigger;
    struct fault fault;
    if (trigger_read(body, &trigger, &fault) != MQFB_NONE)
        return descriptor_has_format(descriptor, MQFMT_DEAD_LETTER_HEADER);
    char queue[NAME_BYTES];
    TEXT_FROM_FIELD(queue, trigger.QName);
    return queue[0] != '\0' && text_equal(queue, dead_queue);
}
