#include "api/client/cause.h"
#include "base/memory.h"
#include "base/text.h"
#include "bench/load/driver.h"

#include <cmqc.h>
#include <stdlib.h>

struct mqi_endpoint {
    struct endpoint base;
    MQHCONN connection;
    MQHOBJ output, input;
    unsigned unconfirmed;
    void *buffer;
};

static struct mqi_endpoint *own(struct endpoint *endpoint)
{
    return QM_OWNER(endpoint, struct mqi_endpoint, base);
}

static bool check(struct endpoint *endpoint, const char *action, MQLONG reason)
{
    return reason == MQRC_NONE || endpoint_fail(endpoint, "cannot %s: %s (%d %s)", action,
                                                last_cause(), reason, reason_name(reason));
}

static bool open_queue(struct endpoint *endpoint, const char *name, MQLONG options, MQHOBJ *handle)
{
    if (name == NULL)
        return true;
    MQOD object = {MQOD_DEFAULT};
    MQLONG completion, reason;
    TEXT_TO_FIELD(object.ObjectName, name);
    MQOPEN(own(endpoint)->connection, &object, options, handle, &completion, &reason);
    return check(endpoint, "open the queue", reason);
}

static bool open_endpoint(struct endpoint *endpoint)
{
    struct mqi_endpoint *mqi = own(endpoint);
    const struct endpoint_terms *terms = &endpoint->terms;
    MQCHAR48 qmgr;
    MQCNO options = {MQCNO_DEFAULT};
    MQLONG completion, reason;
    TEXT_TO_FIELD(qmgr, terms->address);
    options.Options = MQCNO_HANDLE_SHARE_BLOCK;
    mqi->buffer = memory_zeroed(terms->message_bytes);
    MQCONNX(qmgr, &options, &mqi->connection, &completion, &reason);
    MQLONG reading = terms->batch > 1 ? MQOO_READ_AHEAD : MQOO_NO_READ_AHEAD;
    return check(endpoint, "connect", reason) &&
           open_queue(endpoint, terms->put_queue, MQOO_OUTPUT, &mqi->output) &&
           open_queue(endpoint, terms->get_queue, MQOO_INPUT_SHARED | reading, &mqi->input);
}

static bool commit(struct endpoint *endpoint)
{
    MQLONG completion, reason;
    MQCMIT(own(endpoint)->connection, &completion, &reason);
    return check(endpoint, "commit", reason);
}

/* A commit says only that it backed out. MQSTAT knows which put failed, and why. */
static bool explain_lost_put(struct endpoint *endpoint)
{
    MQSTS status = {MQSTS_DEFAULT};
    MQLONG completion, reason;
    MQSTAT(own(endpoint)->connection, MQSTAT_TYPE_ASYNC_ERROR, &status, &completion, &reason);
    if (reason != MQRC_NONE || status.Reason == MQRC_NONE)
        return false;
    return endpoint_fail(endpoint, "a put failed with %d %s; 'ferry reason %d' explains that",
                         status.Reason, reason_name(status.Reason), status.Reason);
}

static bool flush(struct endpoint *endpoint)
{
    if (own(endpoint)->unconfirmed == 0)
        return true;
    own(endpoint)->unconfirmed = 0;
    return commit(endpoint) || explain_lost_put(endpoint);
}

static bool put(struct endpoint *endpoint, struct span body)
{
    struct mqi_endpoint *mqi = own(endpoint);
    unsigned window = endpoint->terms.window;
    MQMD descriptor = {MQMD_DEFAULT};
    MQPMO options = {MQPMO_DEFAULT};
    MQLONG completion, reason;
    descriptor.Persistence = endpoint->terms.is_durable ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
    options.Options = (window == 1 ? MQPMO_SYNC_RESPONSE : MQPMO_ASYNC_RESPONSE) |
                      (window > 1 ? MQPMO_SYNCPOINT : MQPMO_NO_SYNCPOINT);
    MQPUT(mqi->connection, mqi->output, &descriptor, &options, (MQLONG)body.length,
          (void *)body.bytes, &completion, &reason);
    if (!check(endpoint, "put", reason))
        return false;
    return window <= 1 || ++mqi->unconfirmed < window || flush(endpoint);
}

static bool get(struct endpoint *endpoint, struct span *body)
{
    struct mqi_endpoint *mqi = own(endpoint);
    MQMD descriptor = {MQMD_DEFAULT};
    MQGMO options = {MQGMO_DEFAULT};
    MQLONG length, completion, reason;
    options.Options =
        MQGMO_WAIT | (endpoint->terms.batch > 0 ? MQGMO_SYNCPOINT : MQGMO_NO_SYNCPOINT);
    options.WaitInterval = LOAD_WAIT_MS;
    MQGET(mqi->connection, mqi->input, &descriptor, &options, (MQLONG)endpoint->terms.message_bytes,
          mqi->buffer, &length, &completion, &reason);
    if (reason == MQRC_NONE)
        *body = span_of(mqi->buffer, (size_t)length);
    return reason == MQRC_NO_MSG_AVAILABLE || check(endpoint, "get", reason);
}

static void close_endpoint(struct endpoint *endpoint)
{
    struct mqi_endpoint *mqi = own(endpoint);
    MQLONG completion, reason;
    MQBACK(mqi->connection, &completion, &reason);
    MQDISC(&mqi->connection, &completion, &reason);
    free(mqi->buffer);
}

const struct driver mqi_driver = {
    .name = "mqi",
    .endpoint_bytes = sizeof(struct mqi_endpoint),
    .open = open_endpoint,
    .put = put,
    .flush = flush,
    .get = get,
    .commit = commit,
    .close = close_endpoint,
};
