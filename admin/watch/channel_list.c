#include "admin/watch/channel_list.h"

#include "base/text.h"
#include "mta/channel.h"
#include "qmgr/client/authority.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>

struct summary_of_channel {
    enum channel_state state;
    char partner[NAME_BYTES], address[320];
    struct fault problem;
    uint64_t instances, messages, batches_in_doubt;
};

/* The first instance speaks for all, unless a later one has a problem. */
static void add_instance(void *context, const struct channel_status *status)
{
    struct summary_of_channel *sum = context;
    if (sum->instances == 0 || status->last_error[0] != '\0') {
        sum->state = status->state;
        TEXT_COPY(sum->partner, status->partner);
        TEXT_COPY(sum->address, status->address);
        TEXT_COPY(sum->problem.text, status->last_error);
    }
    sum->instances += status->state != CHANNEL_STOPPED && status->state != CHANNEL_INACTIVE;
    sum->messages += status->messages;
    sum->batches_in_doubt += status->batches_in_doubt;
}

static json_t *describe(const struct admin *admin, const struct object *channel)
{
    struct summary_of_channel sum = {.state = CHANNEL_INACTIVE};
    channel_each_status(admin->mta, channel, add_instance, &sum);
    struct queue_name queue = channel_queue_name(channel);
    return json_pack("{ss ss ss so so so so so so so}", "name", channel->name, "type",
                     kind_defs[channel->kind].word, "state", channel_state_name(sum.state),
                     "instances", json_count(sum.instances), "partner", json_text(sum.partner),
                     "address", json_text(sum.address), "transmission_queue", json_text(queue.text),
                     "messages", json_count(sum.messages), "batches_in_doubt",
                     json_count(sum.batches_in_doubt), "last_error", json_text(sum.problem.text));
}

static void ignore(void *context, const struct channel_status *status)
{
    (void)context, (void)status;
}

static bool is_listed(const struct admin *admin, const struct client *viewer,
                      const struct paging *paging, const struct object *channel)
{
    return paging_admits(paging, channel->name) &&
           (viewer == NULL ||
            authority_allows(viewer, OBJTYPE_CHANNEL, channel->name, RIGHT_DSP)) &&
           (paging->shows_system || !text_starts_with(channel->name, "SYSTEM.") ||
            channel_each_status(admin->mta, channel, ignore, NULL) > 0);
}

json_t *channel_list(const struct admin *admin, const struct client *viewer,
                     const struct paging *paging)
{
    json_t *rows = json_array();
    size_t total = 0;
    struct object_list channels = catalog_list(admin->qmgr, FAMILY_CHANNEL, "*");
    for (size_t i = 0; i < channels.count; i++)
        if (is_listed(admin, viewer, paging, channels.items[i]) && paging_includes(paging, total++))
            json_array_append_new(rows, describe(admin, channels.items[i]));
    free(channels.items);
    return paging_answer(paging, total, "channels", rows);
}
