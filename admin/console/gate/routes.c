#include "admin/console/gate/routes.h"

#include "admin/console/api/handlers.h"
#include "admin/console/assets.h"
#include "admin/console/gate/entry.h"
#include "admin/console/gate/parameters.h"
#include "admin/console/monitoring/monitoring.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#define GET false
#define POST true
#define PAGING "filter,offset,limit"

static const struct route_def routes[] = {
    {GET, "/healthz", FOR_MONITORS, monitoring_health, "role"},
    {GET, "/metrics", FOR_MONITORS, monitoring_metrics, "filter"},
    {POST, "/api/login", FOR_ANYONE, entry_log_in, "user,password"},
    {POST, "/api/logout", FOR_USERS, entry_log_out, ""},
    {GET, "/api/status", FOR_USERS, api_status, ""},
    {GET, "/api/replicas", FOR_USERS, api_replicas, ""},
    {GET, "/api/cluster", FOR_USERS_IF_ACTIVE, api_cluster, PAGING},
    {GET, "/api/queues", FOR_USERS_IF_ACTIVE, api_queues, PAGING ",system,sort"},
    {GET, "/api/queue", FOR_USERS_IF_ACTIVE, api_queue, "queue"},
    {GET, "/api/why", FOR_USERS_IF_ACTIVE, api_why, "queue"},
    {GET, "/api/messages", FOR_USERS_IF_ACTIVE, api_messages, "queue,after,limit"},
    {GET, "/api/message", FOR_USERS_IF_ACTIVE, api_message, "queue,token"},
    {POST, "/api/put", FOR_USERS_IF_ACTIVE, api_put, "queue,message{}"},
    {POST, "/api/move", FOR_USERS_IF_ACTIVE, api_move, "queue,to,tokens[]"},
    {POST, "/api/retry", FOR_USERS_IF_ACTIVE, api_retry, "queue,tokens[]"},
    {POST, "/api/discard", FOR_USERS_IF_ACTIVE, api_discard, "queue,tokens[]"},
    {POST, "/api/purge", FOR_USERS_IF_ACTIVE, api_purge, "queue"},
    {GET, "/api/channels", FOR_USERS_IF_ACTIVE, api_channels, PAGING ",system"},
    {POST, "/api/channel/start", FOR_USERS_IF_ACTIVE, api_start_channel, "channel"},
    {POST, "/api/channel/stop", FOR_USERS_IF_ACTIVE, api_stop_channel, "channel"},
    {GET, "/api/connections", FOR_USERS_IF_ACTIVE, api_connections, PAGING},
    {POST, "/api/connection/stop", FOR_USERS_IF_ACTIVE, api_stop_connection, "connection"},
};

static const char *const standing_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

/* Any site can point a name of its own at loopback, and so make a browser treat us as that site.
 * It cannot do so with an address. The port may be a tunnel's. */
static bool is_own_host(const struct console *console, const char *header)
{
    char host[HOST_BYTES];
    struct in_addr address;
    text_copy(host, QM_MIN(sizeof host, strcspn(header, ":") + 1), header);
    return header[0] == '\0' || header[0] == '[' || inet_pton(AF_INET, host, &address) == 1 ||
           strcasecmp(host, "localhost") == 0 ||
           strcasecmp(host, console->settings.listen.host) == 0;
}

/* A proxy may change the Host, so the browser's own verdict counts where it gives one. */
static bool is_from_another_site(const struct http_call *call)
{
    const char *site = http_header(call, "Sec-Fetch-Site"), *origin = http_header(call, "Origin");
    const char *host = strstr(origin, "://");
    if (site[0] != '\0')
        return !text_equal(site, "same-origin");
    return origin[0] != '\0' &&
           (host == NULL || strcasecmp(host + strlen("://"), http_header(call, "Host")) != 0);
}

static const struct route_def *find_route(const char *path)
{
    for (size_t i = 0; i < QM_COUNT(routes); i++)
        if (text_equal(routes[i].path, path))
            return &routes[i];
    return NULL;
}

/* Gives false if it has been answered. */
static bool screen(struct web_request *request)
{
    const struct http_call *call = request->call;
    const struct route_def *route = request->route;
    if (request->console->is_on_loopback &&
        !is_own_host(request->console, http_header(call, "Host"))) {
        web_refuse(request, STATUS_FORBIDDEN,
                   "on loopback, the Host header must be localhost or an address");
    } else if (route == NULL) {
        if (call->is_post || !assets_serve(request))
            web_refuse(request, STATUS_NOT_FOUND, "there is nothing at %.200s", call->path);
    } else if (route->is_post != call->is_post) {
        http_add_header(request->call, "Allow", route->is_post ? "POST" : "GET, HEAD");
        web_refuse(request, STATUS_WRONG_METHOD, "%s needs a %s", route->path,
                   route->is_post ? "POST" : "GET");
    } else if (call->is_post && is_from_another_site(call)) {
        web_refuse(request, STATUS_FORBIDDEN, "another site may not send requests here");
    } else {
        return true;
    }
    return false;
}

void routes_run(struct web_request *request)
{
    const struct console *console = request->console;
    if (request->route->audience == FOR_USERS_IF_ACTIVE && console->admin == NULL)
        web_refuse(request, STATUS_UNAVAILABLE,
                   "this member of %s is not active; /api/replicas says which is",
                   console->qmgr->name);
    else if (parameters_read(request))
        request->route->handle(request);
}

void routes_dispatch(void *console, struct http_call *call)
{
    struct web_request *request = web_request_new(console, call);
    for (size_t i = 0; i < QM_COUNT(standing_headers); i++)
        http_add_header(call, standing_headers[i][0], standing_headers[i][1]);
    request->route = find_route(call->path);
    request->is_prompt = !screen(request);
    if (request->is_prompt)
        return;
    enum audience audience = request->route->audience;
    if (audience == FOR_ANYONE || (audience == FOR_MONITORS && request->console->is_on_loopback))
        routes_run(request);
    else
        entry_admit(request);
}
