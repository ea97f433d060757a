#include "admin/programs/settings.h"

#include "base/text.h"
#include "qmgr/client/trigger/triggering.h"

#include <string.h>

#define SEPARATORS ", \t"

struct trigger_settings trigger_default_settings(void)
{
    return (struct trigger_settings){.max_running = 16};
}

void trigger_settings_free(struct trigger_settings *settings)
{
    map_free(&settings->queues);
}

qm_status trigger_settings_list(struct trigger_settings *settings, const char *names,
                                struct fault *fault)
{
    while (*(names += strspn(names, SEPARATORS)) != '\0') {
        size_t length = strcspn(names, SEPARATORS);
        char name[2 * NAME_BYTES];
        text_from_field(name, sizeof name, names, length);
        if (!name_is_valid(name, NAME_LENGTH))
            return fault_set(fault, QM_INVALID, "'%s' cannot name a queue: use 1 to %d %s", name,
                             NAME_LENGTH, NAME_RULE);
        if (text_equal(name, CHANNEL_INITIATION_QUEUE))
            return fault_set(fault, QM_INVALID, "%s starts channels, not programs; leave it out",
                             name);
        if (map_get(&settings->queues, span_of_text(name)) == NULL)
            map_add(&settings->queues, span_of_text(name), settings);
        names += length;
    }
    return QM_OK;
}

bool trigger_settings_cover(const struct trigger_settings *settings, const char *name)
{
    if (!settings->has_monitor || text_equal(name, CHANNEL_INITIATION_QUEUE))
        return false;
    return settings->queues.count == 0 || map_get(&settings->queues, span_of_text(name)) != NULL;
}
