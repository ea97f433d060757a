/* Reads a client channel definition table in JSON. */
#include "api/client/cause.h"
#include "api/client/reconnect/setting.h"
#include "api/client/remote/directory.h"
#include "base/file/saved_text.h"
#include "base/text.h"

#include <jansson.h>
#include <stdio.h>

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text == NULL ? "" : text;
}

static MQLONG number_at(const json_t *object, const char *group, const char *key)
{
    json_int_t number = json_integer_value(json_object_get(json_object_get(object, group), key));
    return (MQLONG)QM_MAX(0, QM_MIN(number, INT32_MAX));
}

static MQLONG add_channel(const json_t *channel, struct targets *out)
{
    const json_t *addresses =
        json_object_get(json_object_get(channel, "clientConnection"), "connection");
    struct target model = {
        .heartbeat_seconds = number_at(channel, "connectionManagement", "heartbeatInterval"),
        .max_message_bytes = number_at(channel, "general", "maximumMessageLength")};
    if (!name_is_valid(text_at(channel, "name"), CHANNEL_NAME_LENGTH))
        return refuse(MQRC_CCDT_URL_ERROR,
                      "'%.80s' in the channel table is not the name of a channel",
                      text_at(channel, "name"));
    TEXT_COPY(model.channel, text_at(channel, "name"));
    const char *mode =
        text_at(json_object_get(channel, "connectionManagement"), "defaultReconnect");
    if (mode[0] != '\0' && !setting_parse_mode(mode, &model.default_reconnect))
        return refuse(MQRC_CCDT_URL_ERROR,
                      "defaultReconnect is '%.40s'; write yes, no, qmgr or disabled", mode);
    const json_t *security = json_object_get(channel, "transmissionSecurity");
    MQLONG reason = target_expect(&model, span_of_text(text_at(security, "certificatePeerName")));
    for (size_t i = 0; reason == MQRC_NONE && i < json_array_size(addresses); i++) {
        const json_t *address = json_array_get(addresses, i);
        const json_t *port = json_object_get(address, "port");
        char text[HOST_BYTES + 32];
        if (json_is_string(port))
            snprintf(text, sizeof text, "%.255s(%.8s)", text_at(address, "host"),
                     json_string_value(port));
        else
            snprintf(text, sizeof text, "%.255s(%lld)", text_at(address, "host"),
                     port == NULL ? DEFAULT_PORT : (long long)json_integer_value(port));
        reason = targets_add(out, &model, text, MQRC_CCDT_URL_ERROR);
    }
    return reason;
}

/* With no name, the entries that name no queue manager come first, and any other will do otherwise.
 */
static MQLONG add_matching(const json_t *channels, const char *wanted, bool any,
                           struct targets *out)
{
    MQLONG reason = MQRC_NONE;
    for (size_t i = 0; reason == MQRC_NONE && i < json_array_size(channels); i++) {
        const json_t *channel = json_array_get(channels, i);
        if (text_equal(text_at(channel, "type"), "clientConnection") &&
            (any ||
             text_equal(text_at(json_object_get(channel, "clientConnection"), "queueManager"),
                        wanted)))
            reason = add_channel(channel, out);
    }
    return reason;
}

MQLONG channel_table_read(const char *path, const char *qmgr_name, struct targets *out)
{
    struct writer text = {0};
    struct fault fault;
    json_error_t error;
    qm_status status = saved_text_read(path, 16 * MIB, &text, &fault);
    json_t *table = status == QM_OK ? json_loads(writer_text(&text), 0, &error) : NULL;
    writer_free(&text);
    if (status != QM_OK)
        return refuse(MQRC_CCDT_URL_ERROR, "the channel table must be a JSON file: %s", fault.text);
    if (table == NULL)
        return refuse(MQRC_CCDT_URL_ERROR, "%s:%d:%d: %s", path, error.line, error.column,
                      error.text);
    const char *wanted = qmgr_name + (qmgr_name[0] == '*');
    MQLONG reason = add_matching(json_object_get(table, "channel"), wanted, false, out);
    if (reason == MQRC_NONE && out->count == 0 && wanted[0] == '\0')
        reason = add_matching(json_object_get(table, "channel"), wanted, true, out);
    json_decref(table);
    if (reason == MQRC_NONE && out->count == 0)
        reason = refuse(MQRC_Q_MGR_NAME_ERROR, "%s has no clientConnection for queue manager '%s'",
                        path, wanted);
    return reason;
}
