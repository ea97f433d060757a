/* The requests that open, close and inquire. */
#include "qmgr/server/serve_objects.h"

#include "base/text.h"
#include "message/reason.h"
#include "qmgr/client/inquire.h"
#include "qmgr/client/protection.h"
#include "qmgr/client/topic/publish.h"

MQLONG open_as_asked(struct client *client, const struct mqi_open *asked, struct span selection,
                     bool can_wait, struct handle **out)
{
    char name[NAME_BYTES], qmgr_name[NAME_BYTES], dynamic_name[NAME_BYTES];
    TEXT_FROM_FIELD(name, asked->names.queue);
    TEXT_FROM_FIELD(qmgr_name, asked->names.qmgr);
    TEXT_FROM_FIELD(dynamic_name, asked->dynamic_name);
    char alternate_user[sizeof asked->alternate_user + 1];
    TEXT_FROM_FIELD(alternate_user, asked->alternate_user);
    struct open_request request = {.object_type = asked->object_type,
                                   .name = name,
                                   .qmgr_name = qmgr_name,
                                   .options = asked->options,
                                   .dynamic_name = dynamic_name,
                                   .selection = selection,
                                   .alternate_user = alternate_user,
                                   .topic = asked->topic,
                                   .takes_topic_alias = true,
                                   .can_wait = can_wait};
    MQLONG reason = handle_open(client, &request, out);
    if (reason == MQRC_NONE && (reason = protection_adopt(*out)) != MQRC_NONE) {
        handle_free(*out);
        *out = NULL;
    }
    return reason;
}

struct mqi_names resolved_names(const struct handle *handle, bool local_queue)
{
    struct route route = handle_resolved_names(handle, local_queue);
    struct mqi_names names;
    TEXT_TO_FIELD(names.queue, route.queue);
    TEXT_TO_FIELD(names.qmgr, route.qmgr);
    return names;
}

struct mqi_opened describe_opened(const struct handle *handle)
{
    const struct object *first = path_first(&handle->path);
    MQLONG read_ahead = object_number(first, ATTR_DEFREADA);
    bool asks = (handle->options & MQOO_READ_AHEAD) ||
                (read_ahead == MQREADA_YES && !(handle->options & MQOO_NO_READ_AHEAD));
    return (struct mqi_opened){
        .handle = handle->number,
        .resolved = resolved_names(handle, handle->options & MQOO_RESOLVE_LOCAL_Q),
        .dynamic_type = handle->made_queue ? object_number(first, ATTR_DEFTYPE) : 0,
        .puts_asynchronously = object_number(first, ATTR_DEFPRESP) == MQPRT_ASYNC_RESPONSE ||
                               (handle->topic != NULL && publish_is_asynchronous(handle)),
        .is_topic = handle->topic != NULL,
        .reads_ahead = asks && read_ahead != MQREADA_DISABLED && !handle->is_protected,
    };
}

bool serve_open(struct connection *connection, struct request *request)
{
    struct mqi_open asked;
    mqi_decode_open(&request->in, &asked);
    struct span selection = read_span(&request->in);
    if (!read_finished(&request->in))
        return false;
    struct handle *handle = NULL;
    bool can_wait = turn_can_poll(&connection->turn);
    MQLONG reason = open_as_asked(connection->client, &asked, selection, can_wait, &handle);
    if (reason == MQRC_CALL_IN_PROGRESS) {
        connection_poll(connection);
        return true;
    }
    struct rope *out = connection_begin_reply(connection, reason);
    if (reason == MQRC_NONE) {
        struct mqi_opened opened = describe_opened(handle);
        layout_encode(&mqi_opened_layout, &opened, &out->own);
        if (opened.is_topic)
            write_text(&out->own, handle->topic);
        protection_describe(handle, &out->own);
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

static size_t read_numbers(struct reader *in, MQLONG numbers[MQI_MAX_SELECTORS])
{
    size_t count = read_number_up_to(in, MQI_MAX_SELECTORS);
    for (size_t i = 0; i < count; i++)
        numbers[i] = read_signed(in);
    return count;
}

bool serve_set(struct connection *connection, struct request *request)
{
    MQLONG selectors[MQI_MAX_SELECTORS], integers[MQI_MAX_SELECTORS];
    MQHOBJ number = read_signed(&request->in);
    size_t count = read_numbers(&request->in, selectors);
    struct new_values values = {.integers = integers,
                                .integer_count = read_numbers(&request->in, integers)};
    values.characters = read_rest(&request->in);
    if (request->in.failed)
        return false;
    struct handle *handle = NULL;
    MQLONG reason = handle_find(connection->client, number, &handle);
    connection_reply(connection, reason == MQRC_NONE
                                     ? set_attributes(handle, selectors, count, &values)
                                     : reason);
    return true;
}

bool serve_inquire(struct connection *connection, struct request *request)
{
    MQLONG selectors[MQI_MAX_SELECTORS];
    MQHOBJ number = read_signed(&request->in);
    size_t count = read_numbers(&request->in, selectors);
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
