#include "admin/console/request.h"

#include "admin/reasons/advice.h"
#include "base/text.h"
#include "qmgr/client/authority.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void on_ended(void *owner)
{
    struct web_request *request = owner;
    loop_cancel_deferred(&request->answering);
    loop_cancel_deferred(&request->eviction);
    commit_wait_cancel(&request->commit);
    login_cancel(request->login);
    if (request->work != NULL)
        request->free_work(request->work);
    client_close(request->client);
    json_decref(request->parameters);
    writer_free(&request->body);
    free(request);
}

struct web_request *web_request_new(struct console *console, struct http_call *call)
{
    struct web_request *request = NEW(struct web_request);
    request->console = console;
    request->call = call;
    call->owner = request;
    call->ended = on_ended;
    return request;
}

static void on_eviction(struct task *task)
{
    http_hang_up(QM_OWNER(task, struct web_request, eviction)->call);
}

/* Later, as its own command may be the cause. */
static void evict(void *owner, const char *cause)
{
    (void)cause;
    struct web_request *request = owner;
    loop_defer(request->console->qmgr->loop, &request->eviction, on_eviction);
}

void web_request_act_as(struct web_request *request, const struct client *model)
{
    struct client *client = client_open(model->qmgr, &model->principal, model->application);
    TEXT_COPY(client->proved_user, model->proved_user);
    TEXT_COPY(client->channel, model->channel);
    TEXT_COPY(client->address, request->call->address);
    client->gave_password = true;
    client->evict = evict;
    client->owner = request;
    request->client = client;
}

bool web_client_is_a_requests(const struct client *client)
{
    return client->evict == evict;
}

const char *web_parameter(const struct web_request *request, const char *name)
{
    return json_text_at(request->parameters, name);
}

const char *web_name(struct web_request *request, const char *name)
{
    if (queue_name_is_valid(web_parameter(request, name)))
        return web_parameter(request, name);
    web_refuse(request, STATUS_BAD_REQUEST, "\"%s\" must be a name of 1 to %d %s", name,
               NAME_LENGTH, NAME_RULE);
    return NULL;
}

bool web_may_display_qmgr(struct web_request *request)
{
    if (request->client == NULL ||
        authority_check(request->client, OBJTYPE_QMGR, "", RIGHT_DSP) == MQRC_NONE)
        return true;
    web_refuse_reason(request, MQRC_NOT_AUTHORIZED);
    return false;
}

static void on_committed(struct commit_wait *wait)
{
    struct web_request *request = QM_OWNER(wait, struct web_request, commit);
    if (request->body.failed)
        http_hang_up(request->call);
    else if (request->produce != NULL)
        http_stream(request->call, request->produce, request->work);
    else
        http_reply(request->call, request->status, writer_span(&request->body));
}

/* A standby's memory holds only what has committed. */
static void on_answering(struct task *task)
{
    struct web_request *request = QM_OWNER(task, struct web_request, answering);
    struct qmgr *qmgr = request->console->qmgr;
    if (request->is_prompt || !qmgr->is_active ||
        !appender_await(qmgr->appender, &request->commit, units_last_commit_index(qmgr),
                        on_committed))
        on_committed(&request->commit);
}

static void answer_soon(struct web_request *request, enum http_status status, const char *type)
{
    request->status = status;
    http_add_header(request->call, "Content-Type", type);
    loop_defer(request->console->qmgr->loop, &request->answering, on_answering);
}

void web_answer_as(struct web_request *request, enum http_status status, json_t *answer)
{
    json_write(answer, JSON_COMPACT, &request->body);
    write_u8(&request->body, '\n');
    answer_soon(request, status, "application/json");
}

void web_answer(struct web_request *request, json_t *answer)
{
    web_answer_as(request, STATUS_OK, answer);
}

void web_answer_bytes(struct web_request *request, const char *type, struct span bytes)
{
    write_bytes(&request->body, bytes.bytes, bytes.length);
    answer_soon(request, STATUS_OK, type);
}

void web_stream(struct web_request *request, const char *type, http_producer *produce)
{
    request->produce = produce;
    answer_soon(request, STATUS_OK, type);
}

void web_refuse(struct web_request *request, enum http_status status, const char *format, ...)
{
    struct fault cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    web_answer_as(request, status, json_pack("{so}", "error", json_text(cause.text)));
}

json_t *web_describe_reason(MQLONG reason, const char *cause)
{
    const struct advice *advice = advice_find(reason_code(reason));
    if (cause == NULL)
        cause = advice == NULL ? "" : advice->meaning;
    return json_pack("{so si ss* ss*}", "error", json_text(cause), "reason", reason_code(reason),
                     "reason_name", reason_lookup(reason_code(reason)), "remedy",
                     advice == NULL ? NULL : advice->remedy);
}

void web_refuse_reason(struct web_request *request, MQLONG reason)
{
    enum http_status status = STATUS_CONFLICT;
    if (reason == MQRC_NOT_AUTHORIZED)
        status = STATUS_FORBIDDEN;
    else if (reason == MQRC_UNKNOWN_OBJECT_NAME || reason == MQRC_NO_MSG_AVAILABLE)
        status = STATUS_NOT_FOUND;
    web_answer_as(request, status, web_describe_reason(reason, client_cause(request->client)));
}
