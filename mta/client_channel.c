#include "mta/client_channel.h"

#include "base/text.h"
#include "mta/trust/caller.h"
#include "qmgr/object/catalog.h"
#include "qmgr/server/server.h"

enum { MAX_HEARTBEAT_SECONDS = 999999 };

static void ignore_status(void *context, const struct channel_status *status)
{
    (void)context, (void)status;
}

/* The client that asks is counted too. */
static MQLONG agree(struct client *client, struct admission *admission)
{
    struct mta *mta = admission->context;
    const struct object *channel = catalog_find(mta->qmgr, FAMILY_CHANNEL, client->channel);
    size_t limit = (size_t)object_number(channel, ATTR_MAXINST);
    if (channel_wish(mta, channel->name) == WISH_STOPPED)
        return client_refuse(client, MQRC_CHANNEL_NOT_AVAILABLE, "channel %s is stopped",
                             channel->name);
    if (mta->qmgr->clients.count > limit &&
        client_channel_report(mta, channel, ignore_status, NULL) > limit)
        return client_refuse(client, MQRC_CHANNEL_NOT_AVAILABLE,
                             "channel %s has reached MAXINST(%zu)", channel->name, limit);
    struct terms terms = channel_terms(mta, channel);
    admission->max_message_bytes = (MQLONG)terms.max_message_bytes;
    admission->heartbeat_seconds =
        QM_MAX((MQLONG)terms.heartbeat_seconds,
               QM_MIN(admission->heartbeat_seconds, MAX_HEARTBEAT_SECONDS));
    return MQRC_NONE;
}

void client_channel_admit(struct mta *mta, struct link *link)
{
    struct credentials credentials = {0};
    struct admission admission = {.agree = agree, .context = mta};
    caller_describe_client(mta, link_stream(link), &credentials);
    TEXT_COPY(admission.address, credentials.address);
    server_adopt(mta->server, link, &admission, &credentials);
}

void client_channel_end(struct mta *mta, const char *name, const char *cause)
{
    LIST_EACH (client, &mta->qmgr->clients, struct client, node)
        if (text_equal(client->channel, name))
            client->evict(client->owner, cause);
}

size_t client_channel_report(struct mta *mta, const struct object *channel, channel_visitor *visit,
                             void *context)
{
    size_t count = 0;
    LIST_EACH (client, &mta->qmgr->clients, struct client, node) {
        if (!text_equal(client->channel, channel->name))
            continue;
        visit(context, &(struct channel_status){.definition = channel,
                                                .state = CHANNEL_RUNNING,
                                                .partner = "",
                                                .address = client->address,
                                                .last_error = "",
                                                .messages = client->origin.operation_number});
        count++;
    }
    return count;
}
