/* request - one request to the console, and the ways to answer it.
 * Promise: an answer leaves in a later task, and once the journal has committed all that it could
 *          reveal. So a handler may go on using the request until it returns to the loop.
 * Ownership: it is freed when its call ends, answered or not, and `work` with it. */
#ifndef ADMIN_CONSOLE_REQUEST_H
#define ADMIN_CONSOLE_REQUEST_H

#include "admin/console/state.h"
#include "qmgr/access/login.h"

struct web_request {
    struct console *console;
    struct http_call *call;
    const struct route_def *route;
    json_t *parameters;    /* From the query, or from the body of a POST. */
    struct login *login;   /* While its password is being checked. */
    struct client *client; /* Its own, acting as its user; NULL if it needed no login. */
    bool is_prompt;        /* It reveals no state, and need not wait for the journal. */

    /* For a handler that answers in a later turn. */
    void *work;
    void (*free_work)(void *work);

    enum http_status status;
    struct writer body;
    http_producer *produce;
    struct task answering, eviction;
    struct commit_wait commit;
};

typedef void web_handler(struct web_request *request);

struct web_request *web_request_new(struct console *console, struct http_call *call);

/* Gives it a client like that of its session, so that requests share no unit of work. */
void web_request_act_as(struct web_request *request, const struct client *model);
bool web_client_is_a_requests(const struct client *client);

/* The named parameter; "" if it is absent. */
const char *web_parameter(const struct web_request *request, const char *name);

/* The same for a queue's or a channel's name. Gives NULL, having refused, if it cannot be one. */
const char *web_name(struct web_request *request, const char *name);

/* Gives false, having refused, unless the user may display the queue manager. */
bool web_may_display_qmgr(struct web_request *request);

/* A request gets one of these. They take over the JSON. A stream's context is `work`. */
void web_answer(struct web_request *request, json_t *answer);
void web_answer_as(struct web_request *request, enum http_status status, json_t *answer);
void web_answer_bytes(struct web_request *request, const char *type, struct span bytes);
void web_stream(struct web_request *request, const char *type, http_producer *produce);
void web_refuse(struct web_request *request, enum http_status status, const char *format, ...)
    QM_PRINTF(3);
void web_refuse_reason(struct web_request *request, MQLONG reason); /* With the client's cause. */

/* {"error", "reason", "reason_name"} and, if there is one, "remedy". Without a cause, it has the
 * reason's usual meaning. */
json_t *web_describe_reason(MQLONG reason, const char *cause);

#endif
