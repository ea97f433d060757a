#include "mta/client_channel.h"

#include "base/text.h"
#include "mta/trust.h"
#include "qmgr/object/catalog.h"
#include "qmgr/server/server.h"
#include "security/peer_name.h"
#include "wire/mqi.h"
#include "wire/tcp.h"

#include <cmqxc.h>

enum { MAX_HEARTBEAT_SECONDS = 999999 };

static void ignore_status(void *context, const struct channel_status *status)
{
    (void)context, (void)status;
}

static bool certificate_suffices(const struct mta *mta, const struct object *channel,
                                 const struct stream *stream, struct fault *why)
{
    const char *pattern = object_text(channel, ATTR_SSLPEER);
    bool is_required = object_text(channel, ATTR_SSLCIPH)[0] != '\0' &&
                       object_number(channel, ATTR_SSLCAUTH) == MQSCA_REQUIRED;
    if (!is_required && pattern[0] == '\0')
        return true;
    if (trust_check_client(mta, stream, why) != QM_OK)
        return false;
    char subject[PEER_NAME_BYTES];
    peer_name_of_subject(stream_peer_certificate(stream), subject);
    fault_set(why, QM_NOT_AUTHORIZED, "%s does not match the SSLPEER of channel %s", subject,
              channel->name);
    return peer_name_matches(pattern, subject);
}

/* The question of who is asking comes first, so that a stranger learns nothing of the channels. */
static MQLONG judge(struct mta *mta, const char *name, const struct object *channel,
                    const struct stream *stream, struct fault *why)
{
    const struct object *qmgr = catalog_qmgr(mta->qmgr);
    if (object_number(qmgr, ATTR_CHLAUTH) || object_text(qmgr, ATTR_CONNAUTH)[0] != '\0') {
        fault_set(why, QM_INVALID,
                  "remote clients cannot be identified yet; to admit all, ALTER QMGR "
                  "CHLAUTH(DISABLED) CONNAUTH(' ')");
        return MQRC_NOT_AUTHORIZED;
    }
    if (channel == NULL || channel->kind != KIND_SVRCONN) {
        fault_set(why, QM_INVALID, "%s has no channel %s with CHLTYPE(SVRCONN)", mta->self.name,
                  name);
        return MQRC_UNKNOWN_CHANNEL_NAME;
    }
    if (!certificate_suffices(mta, channel, stream, why))
        return MQRC_NOT_AUTHORIZED;
    if (channel_wish(mta, name) == WISH_STOPPED) {
        fault_set(why, QM_INVALID, "channel %s is stopped", name);
        return MQRC_CHANNEL_NOT_AVAILABLE;
    }
    size_t limit = (size_t)object_number(channel, ATTR_MAXINST);
    fault_set(why, QM_INVALID, "channel %s has reached MAXINST(%zu)", name, limit);
    bool is_full = mta->qmgr->clients.count >= limit &&
                   client_channel_report(mta, channel, ignore_status, NULL) >= limit;
    return is_full ? MQRC_CHANNEL_NOT_AVAILABLE : MQRC_NONE;
}

static void agree(struct mta *mta, const struct object *channel, const struct mqi_connect *hello,
                  struct admission *admission)
{
    const char *user = object_text(channel, ATTR_MCAUSER);
    struct principal *principal = &admission->principal;
    principal->standing =
        text_equal(user, ADMINISTRATOR_NAME) ? STANDING_ADMINISTRATOR : STANDING_APPLICATION;
    TEXT_COPY(principal->name, user);
    if (user[0] == '\0')
        TEXT_FROM_FIELD(principal->name, hello->user);
    text_make_printable(principal->name);
    struct terms terms = channel_terms(mta, channel);
    admission->max_message_bytes = (MQLONG)terms.max_message_bytes;
    admission->heartbeat_seconds = QM_MAX((MQLONG)terms.heartbeat_seconds,
                                          QM_MIN(hello->heartbeat_seconds, MAX_HEARTBEAT_SECONDS));
}

/* The server reads the frame again, and deals with one that is malformed. */
void client_channel_admit(struct mta *mta, struct link *link)
{
    struct admission admission = {.reason = MQRC_NOT_AUTHORIZED};
    struct frame frame;
    struct mqi_connect hello;
    tcp_peer_text(link_stream(link)->socket, admission.address);
    if (link_peek(link, &frame) && mqi_decode_connect(frame.body, &hello) == QM_OK) {
        char name[CHANNEL_NAME_BYTES];
        TEXT_FROM_FIELD(name, hello.channel);
        const struct object *channel = catalog_find(mta->qmgr, FAMILY_CHANNEL, name);
        admission.reason = judge(mta, name, channel, link_stream(link), &admission.cause);
        if (admission.reason == MQRC_NONE)
            agree(mta, channel, &hello, &admission);
    }
    server_adopt(mta->server, link, &admission);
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
        visit(context, &(struct channel_status){channel, CHANNEL_RUNNING, "", client->address, "",
                                                client->origin.operation_number, 0, 0});
        count++;
    }
    return count;
}
