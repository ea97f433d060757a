/* The requests that open, close and inquire. */
#include "qmgr/server/serve_objects.h"

#include "base/text.h"
#include "message/reason.h"
#include "qmgr/client/inquire.h"

MQLONG open_as_asked(struct client *client, const struct mqi_open *asked, struct handle **out)
{
    char name[NAME_BYTES], qmgr_name[NAME_BYTES];
    TEXT_FROM_FIELD(name, asked->names.queue);
    TEXT_FROM_FIELD(qmgr_name, asked->names.qmgr);
    struct open_request request = {asked->object_type, name, qmgr_name, asked->options};
    return handle_open(client, &request, out);
}

struct mqi_names resolved_names(const struct handle *handle, bool local_queue)
{
    struct route route = handle_resolved_names(handle, local_queue);
    struct mqi_names names;
    TEXT_TO_FIELD(names.queue, route.queue);
    TEXT_TO_FIELD(names.qmgr, route.qmgr);
    return names;
}

bool serve_open(struct connection *connection, struct request *request)
{
    struct mqi_open asked;
    layout_decode(&mqi_open_layout, &request->in, &asked);
    if (!read_finished(&request->in))
        return false;
    struct handle *handle = NULL;
    MQLONG reason = open_as_asked(connection->client, &asked, &handle);
    struct rope *out = connection_begin_reply(connection, reason);
    if (reason == MQRC_NONE) {
        struct mqi_opened opened = {handle->number,
                                    resolved_names(handle, asked.options & MQOO_RESOLVE_LOCAL_Q)};
        layout_encode(&mqi_opened_layout, &opened, &out->own);
    }
    connection_end_reply(connection);
    return true;
}

bool serve_close(struct connection *connection, struct request *request)
{
    struct mqi_close asked;
    layout_decode(&mqi_close_layout, &request->in, &asked);
    if (!read_finished(&request->in))
        return false;
    struct handle *handle = NULL;
    MQLONG reason = handle_find(connection->client, asked.handle, &handle);
    if (reason == MQRC_NONE)
        reason = handle_close(handle, asked.options);
    connection_reply(connection, reason);
    return true;
}

bool serve_inquire(struct connection *connection, struct request *request)
{
    MQLONG selectors[MQI_MAX_SELECTORS];
    MQHOBJ number = read_signed(&request->in);
    size_t count = read_number_up_to(&request->in, MQI_MAX_SELECTORS);
    for (size_t i = 0; i < count; i++)
        selectors[i] = read_signed(&request->in);
    if (!read_finished(&request->in))
        return false;
    struct handle *handle = NULL;
    struct inquiry answers = {0};
    MQLONG reason = handle_find(connection->client, number, &handle);
    if (reason == MQRC_NONE)
        reason = inquire(handle, selectors, count, &answers);
    struct rope *out = connection_begin_reply(connection, reason);
    if (reason_completion(reason) != MQCC_FAILED) {
        write_number(&out->own, answers.integers.count);
        for (size_t i = 0; i < answers.integers.count; i++)
            write_signed(&out->own, answers.integers.items[i]);
        write_bytes(&out->own, answers.characters.bytes, answers.characters.length);
    }
    connection_end_reply(connection);
    inquiry_free(&answers);
    return true;
}
