#include "admin/console/api/put.h"

#include "admin/console/api/handlers.h"
#include "admin/console/api/reading.h"
#include "base/text.h"
#include "message/json/form.h"
#include "qmgr/client/audit.h"
#include "qmgr/client/protection.h"
#include "qmgr/client/put/put.h"

MQLONG web_open_to_put(struct client *client, const struct route *name, MQLONG options,
                       struct handle **out)
{
    MQLONG reason = web_open(client, name, put_open_options(options), out);
    return reason == MQRC_NONE ? protection_adopt(*out) : reason;
}

MQLONG web_put(struct handle *handle, MQLONG options, struct message *message)
{
    MQLONG reason = MQRC_NONE;
    if (message == NULL)
        reason = client_refuse(handle->client, MQRC_STORAGE_NOT_AVAILABLE,
                               "the queue manager is out of memory");
    else if (protection_check_put(handle, &message->descriptor) != MQRC_NONE)
        reason = client_refuse(handle->client, MQRC_SECURITY_ERROR,
                               "the queue has a policy, and the console has no key to meet it");
    else
        reason = put_message(handle, options, MQHO_NONE, message);
    message_release(message);
    return reason_completion(reason) == MQCC_FAILED || reason == MQRC_NO_SUBS_MATCHED ? reason
                                                                                      : MQRC_NONE;
}

static struct message *message_of(const struct whole_message *whole)
{
    struct message *message = message_new(&whole->descriptor, writer_span(&whole->body), NULL);
    if (message == NULL || slice_keep(&message->properties, writer_span(&whole->properties), NULL))
        return message;
    message_release(message);
    return NULL;
}

static void put_whole(struct web_request *request, const char *name,
                      const struct whole_message *whole)
{
    struct route route = {0};
    struct handle *handle = NULL;
    struct message *message = message_of(whole);
    TEXT_COPY(route.queue, name);
    MQLONG reason = web_open_to_put(request->client, &route, MQPMO_NO_SYNCPOINT, &handle);
    if (reason == MQRC_NONE)
        reason =
            web_put(handle, MQPMO_NO_SYNCPOINT, message == NULL ? NULL : message_retain(message));
    if (reason == MQRC_NONE && message != NULL) {
        audit(request->client, "put a message to %s", name);
        web_answer(request,
                   json_pack("{so}", "descriptor", form_of_descriptor(&message->descriptor)));
    } else {
        web_refuse_reason(request, reason);
    }
    message_release(message);
}

void api_put(struct web_request *request)
{
    const char *name = web_name(request, "queue");
    json_t *form = json_object_get(request->parameters, "message");
    struct whole_message whole = {0};
    struct fault fault = {"\"message\" is missing"};
    if (name == NULL)
        return;
    if (form != NULL && form_read_value(form, &whole, &fault) == QM_OK)
        put_whole(request, name, &whole);
    else
        web_refuse(request, STATUS_BAD_REQUEST, "%s", fault.text);
    whole_message_free(&whole);
}
