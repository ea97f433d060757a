/* Redis through hiredis. A queue is a stream with one consumer group, or a list where nothing is
 * confirmed or committed. Commands are pipelined wherever the workload allows. */
#include "base/text.h"
#include "bench/generator/peers.h"

#include <hiredis/hiredis.h>
#include <stdio.h>
#include <string.h>

#define GROUP "bench"
enum { ID_BYTES = 48 };

struct redis_endpoint {
    struct endpoint base;
    redisContext *context;
    unsigned unanswered; /* Commands whose answers only have to be good. */
    bool is_reading;     /* A read follows them. */
    redisReply *reply;   /* To the latest read. */
    const redisReply *entries;
    size_t next_entry;
    char ids[LOAD_WINDOW][ID_BYTES]; /* Got, and not yet committed. */
    size_t id_count;
};

static struct redis_endpoint *own(struct endpoint *endpoint)
{
    return QM_OWNER(endpoint, struct redis_endpoint, base);
}

static bool uses_lists(const struct endpoint *endpoint)
{
    return endpoint->terms.window == 0 && endpoint->terms.batch == 0;
}

static bool check(struct endpoint *endpoint, int status)
{
    return status == REDIS_OK ||
           endpoint_fail(endpoint, "Redis failed: %s", own(endpoint)->context->errstr);
}

/* Sends what has been appended, unless the answer is here already. NULL for a failure. */
static redisReply *next_answer(struct endpoint *endpoint)
{
    redisReply *reply = NULL;
    if (!check(endpoint, redisGetReply(own(endpoint)->context, (void **)&reply)))
        return NULL;
    if (reply->type != REDIS_REPLY_ERROR || text_starts_with(reply->str, "BUSYGROUP"))
        return reply;
    fault_set(&endpoint->fault, QM_IO, "Redis refused: %s", reply->str);
    freeReplyObject(reply);
    return NULL;
}

static bool await_answers(struct endpoint *endpoint, unsigned may_remain)
{
    for (; own(endpoint)->unanswered > may_remain; own(endpoint)->unanswered--) {
        redisReply *reply = next_answer(endpoint);
        if (reply == NULL)
            return false;
        freeReplyObject(reply);
    }
    return true;
}

static bool flush(struct endpoint *endpoint)
{
    return await_answers(endpoint, 0);
}

static bool open_endpoint(struct endpoint *endpoint)
{
    struct redis_endpoint *redis = own(endpoint);
    const struct endpoint_terms *terms = &endpoint->terms;
    redis->context = redisConnect(PEER_HOST, peer_port(endpoint));
    if (redis->context == NULL || redis->context->err != 0)
        return endpoint_fail(endpoint, "cannot connect to Redis on port %s", terms->address);
    redisSetTimeout(redis->context, (struct timeval){.tv_sec = LOAD_STALL_SECONDS});
    redis->context->reader->maxbuf = 0; /* Keeps its buffer from one answer to the next. */
    if (uses_lists(endpoint))
        return true;
    redis->unanswered++;
    return check(endpoint,
                 redisAppendCommand(redis->context, "XGROUP CREATE %s " GROUP " 0 MKSTREAM",
                                    terms->put_queue ? terms->put_queue : terms->get_queue)) &&
           flush(endpoint);
}

static bool append_put(struct endpoint *endpoint, struct span body)
{
    const char *words[5] = {uses_lists(endpoint) ? "LPUSH" : "XADD", endpoint->terms.put_queue, "*",
                            "b"};
    size_t lengths[5], last = uses_lists(endpoint) ? 2 : 4;
    for (size_t i = 0; i < last; i++)
        lengths[i] = strlen(words[i]);
    words[last] = (const char *)body.bytes;
    lengths[last] = body.length;
    own(endpoint)->unanswered++;
    return check(endpoint,
                 redisAppendCommandArgv(own(endpoint)->context, (int)last + 1, words, lengths));
}

/* The window goes in halves, so that Redis has one to work on while the other is composed. */
static bool put(struct endpoint *endpoint, struct span body)
{
    struct redis_endpoint *redis = own(endpoint);
    unsigned window = endpoint->terms.window, half = window / 2;
    if (!append_put(endpoint, body))
        return false;
    if (window == 0 || (redis->unanswered != half && redis->unanswered != window))
        return true;
    for (int is_sent = 0; !is_sent;)
        if (!check(endpoint, redisBufferWrite(redis->context, &is_sent)))
            return false;
    return await_answers(endpoint, half);
}

static bool append_read(struct endpoint *endpoint)
{
    struct redis_endpoint *redis = own(endpoint);
    const char *queue = endpoint->terms.get_queue;
    redis->is_reading = true;
    if (uses_lists(endpoint))
        return check(endpoint,
                     redisAppendCommand(redis->context, "BRPOP %s 0.%03d", queue, LOAD_WAIT_MS));
    return check(endpoint, redisAppendCommand(
                               redis->context,
                               "XREADGROUP GROUP " GROUP " reader COUNT %d BLOCK %d STREAMS %s >",
                               endpoint->terms.batch > 1 ? LOAD_WINDOW : 1, LOAD_WAIT_MS, queue));
}

static bool has_entry(const struct redis_endpoint *redis)
{
    return redis->entries != NULL && redis->next_entry < redis->entries->elements;
}

static bool read_more(struct endpoint *endpoint)
{
    struct redis_endpoint *redis = own(endpoint);
    if (!(redis->is_reading || append_read(endpoint)) || !flush(endpoint))
        return false;
    freeReplyObject(redis->reply);
    redis->is_reading = false;
    redis->entries = NULL;
    redis->next_entry = 0;
    redis->reply = next_answer(endpoint);
    return redis->reply != NULL;
}

static struct span text_of(const redisReply *reply)
{
    return span_of(reply->str, reply->len);
}

/* A list answers [key, body], and a stream [[key, [[id, [field, body]]...]]]. */
static bool get(struct endpoint *endpoint, struct span *body)
{
    struct redis_endpoint *redis = own(endpoint);
    if (!has_entry(redis) && !read_more(endpoint))
        return false;
    if (redis->reply->type == REDIS_REPLY_NIL)
        return true;
    if (uses_lists(endpoint)) {
        *body = text_of(redis->reply->element[1]);
        return true;
    }
    redis->entries = redis->reply->element[0]->element[1];
    const redisReply *entry = redis->entries->element[redis->next_entry++];
    text_copy(redis->ids[redis->id_count++], ID_BYTES, entry->element[0]->str);
    *body = text_of(entry->element[1]->element[1]);
    return true;
}

static bool append_for_ids(struct endpoint *endpoint, const char *command, const char *group)
{
    struct redis_endpoint *redis = own(endpoint);
    const char *words[3 + LOAD_WINDOW] = {command, endpoint->terms.get_queue, group};
    int count = group == NULL ? 2 : 3;
    for (size_t i = 0; i < redis->id_count; i++)
        words[count++] = redis->ids[i];
    redis->unanswered++;
    return check(endpoint, redisAppendCommandArgv(redis->context, count, words, NULL));
}

/* The next read goes in the same write, and so shares the commit's sync. */
static bool commit(struct endpoint *endpoint)
{
    struct redis_endpoint *redis = own(endpoint);
    if (!append_for_ids(endpoint, "XACK", GROUP) || !append_for_ids(endpoint, "XDEL", NULL))
        return false;
    redis->id_count = 0;
    return (has_entry(redis) || append_read(endpoint)) && flush(endpoint);
}

static void close_endpoint(struct endpoint *endpoint)
{
    freeReplyObject(own(endpoint)->reply);
    redisFree(own(endpoint)->context);
}

const struct driver redis_driver = {
    .name = "redis",
    .endpoint_bytes = sizeof(struct redis_endpoint),
    .open = open_endpoint,
    .put = put,
    .flush = flush,
    .get = get,
    .commit = commit,
    .close = close_endpoint,
};
