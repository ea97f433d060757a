#include "admin/console/gate/parameters.h"

#include "admin/console/gate/routes.h"
#include "base/text.h"

#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <string.h>
#include <strings.h>

#define JSON_TYPE "application/json"
#define MAX_STRANGERS_BYTES (16 * KIB)

static bool read_query(struct web_request *request)
{
    struct evkeyvalq pairs;
    bool is_sound = evhttp_parse_query_str(request->call->query, &pairs) == 0;
    request->parameters = json_object();
    for (const struct evkeyval *pair = pairs.tqh_first; is_sound && pair != NULL;
         pair = pair->next.tqe_next)
        is_sound =
            json_object_set_new(request->parameters, pair->key, json_string(pair->value)) == 0;
    evhttp_clear_headers(&pairs);
    if (!is_sound)
        web_refuse(request, STATUS_BAD_REQUEST, "the query must be name=value pairs, in UTF-8");
    return is_sound;
}

/* No form can send that type, and no other site's script without asking first. */
static bool read_body(struct web_request *request)
{
    struct span body = http_body(request->call);
    const char *type = http_header(request->call, "Content-Type");
    json_error_t error = {.text = "it is an array"};
    if (strncasecmp(type, JSON_TYPE, strlen(JSON_TYPE)) != 0) {
        web_refuse(request, STATUS_WRONG_MEDIA, "a POST needs Content-Type: " JSON_TYPE);
    } else if (request->call->query[0] != '\0') {
        web_refuse(request, STATUS_BAD_REQUEST, "a POST has its parameters in its body");
    } else if (request->client == NULL && body.length > MAX_STRANGERS_BYTES) {
        web_refuse(request, STATUS_TOO_LARGE, "a login may be %zu bytes long", MAX_STRANGERS_BYTES);
    } else {
        request->parameters =
            json_loadb((const char *)body.bytes, body.length, JSON_REJECT_DUPLICATES, &error);
        if (json_is_object(request->parameters))
            return true;
        web_refuse(request, STATUS_BAD_REQUEST, "the body must be a JSON object: %s", error.text);
    }
    return false;
}

static bool check(struct web_request *request, const char *name, const json_t *value)
{
    static const struct {
        const char *suffix, *noun;
        json_type type;
    } forms[] = {{"", "a string", JSON_STRING},
                 {"[]", "an array", JSON_ARRAY},
                 {"{}", "an object", JSON_OBJECT}};
    const char *known = request->route->parameters;
    for (char each[PRINCIPAL_BYTES]; name_list_next(&known, each);) {
        for (size_t i = 0; text_starts_with(each, name) && i < QM_COUNT(forms); i++) {
            if (!text_equal(each + strlen(name), forms[i].suffix))
                continue;
            if (json_typeof(value) != forms[i].type)
                web_refuse(request, STATUS_BAD_REQUEST, "\"%s\" must be %s", name, forms[i].noun);
            return json_typeof(value) == forms[i].type;
        }
    }
    web_refuse(request, STATUS_BAD_REQUEST, "%s has no parameter \"%.80s\"; it takes %s",
               request->route->path, name,
               request->route->parameters[0] == '\0' ? "none" : request->route->parameters);
    return false;
}

bool parameters_read(struct web_request *request)
{
    if (!(request->call->is_post ? read_body : read_query)(request))
        return false;
    for (void *at = json_object_iter(request->parameters); at != NULL;
         at = json_object_iter_next(request->parameters, at))
        if (!check(request, json_object_iter_key(at), json_object_iter_value(at)))
            return false;
    return true;
}
