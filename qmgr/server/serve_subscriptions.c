/* The requests that subscribe, and that ask for retained publications. */
#include "qmgr/client/topic/subscribe.h"
#include "qmgr/client/topic/terms.h"
#include "qmgr/server/serve_objects.h"
#include "qmgr/topic/subscription.h"

static void describe(const struct subscribed *subscribed, struct writer *out)
{
    const struct object *object = path_first(&subscribed->subscription->path);
    struct mqi_subscribed answer = {.handle = subscribed->subscription->number,
                                    .terms = terms_of(object),
                                    .pattern = span_of_text(subscription_pattern(object))};
    if (subscribed->queue != NULL)
        answer.queue = describe_opened(subscribed->queue);
    mqi_encode_subscribed(&answer, out);
}

bool serve_subscribe(struct connection *connection, struct request *request)
{
    struct mqi_subscription asked;
    mqi_decode_subscription(&request->in, &asked);
    if (!read_finished(&request->in))
        return false;
    struct subscribed subscribed;
    MQLONG reason = subscribe(connection->client, &asked, &subscribed);
    struct rope *out = connection_begin_reply(connection, reason);
    if (reason == MQRC_NONE)
        describe(&subscribed, &out->own);
    connection_end_reply(connection);
    return true;
}

bool serve_retained(struct connection *connection, struct request *request)
{
    MQHOBJ number = read_signed(&request->in);
    MQLONG options = read_signed(&request->in);
    if (!read_finished(&request->in))
        return false;
    struct handle *handle = NULL;
    size_t count = 0;
    MQLONG reason = handle_find(connection->client, number, &handle);
    if (reason == MQRC_NONE)
        reason = subscribe_request_retained(handle, options, &count);
    struct rope *out = connection_begin_reply(connection, reason);
    if (reason == MQRC_NONE)
        write_number(&out->own, count);
    connection_end_reply(connection);
    return true;
}
