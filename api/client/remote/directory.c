#include "api/client/remote/directory.h"

#include "api/client/cause.h"
#include "api/client/structure.h"
#include "base/text.h"

#include <cmqxc.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FILE_SCHEME "file://"

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value == NULL || value[0] == '\0' ? NULL : value;
}

MQLONG targets_add(struct targets *targets, const struct target *model, const char *addresses,
                   MQLONG reason_if_bad)
{
    if (!name_is_valid(model->channel, CHANNEL_NAME_LENGTH))
        return refuse(reason_if_bad, "'%s' is not the name of a channel", model->channel);
    for (size_t i = 0; i < endpoint_count(addresses); i++) {
        struct target target = *model;
        struct fault fault;
        if (endpoint_parse_nth(addresses, i, &target.endpoint, &fault) != QM_OK)
            return refuse(reason_if_bad, "%s", fault.text);
        struct target *items = reallocarray(targets->items, targets->count + 1, sizeof *items);
        if (items == NULL)
            return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
        items[targets->count++] = target;
        targets->items = items;
    }
    return MQRC_NONE;
}

MQLONG target_expect(struct target *target, struct span peer_name)
{
    struct fault fault;
    if (peer_name.length >= PEER_NAME_BYTES || peer_name.bytes == NULL)
        return refuse(MQRC_SSL_PEER_NAME_ERROR, "the peer name must be text of at most %d bytes",
                      PEER_NAME_BYTES - 1);
    text_from_field(target->peer_name, PEER_NAME_BYTES, (const char *)peer_name.bytes,
                    peer_name.length);
    return peer_name_check_pattern(target->peer_name, &fault) == QM_OK
               ? MQRC_NONE
               : refuse(MQRC_SSL_PEER_NAME_ERROR, "%s", fault.text);
}

/* A version newer than ours only adds fields that we would not read. */
static MQLONG read_definition(const void *theirs, MQCD *definition)
{
    static const size_t lengths[] = {MQCD_LENGTH_1, MQCD_LENGTH_2,  MQCD_LENGTH_3,  MQCD_LENGTH_4,
                                     MQCD_LENGTH_5, MQCD_LENGTH_6,  MQCD_LENGTH_7,  MQCD_LENGTH_8,
                                     MQCD_LENGTH_9, MQCD_LENGTH_10, MQCD_LENGTH_11, MQCD_LENGTH_12};
    *definition = (MQCD){MQCD_CLIENT_CONN_DEFAULT};
    memcpy(definition, theirs, MQCD_LENGTH_1);
    if (definition->Version < 1)
        return refuse(MQRC_CD_ERROR, "the MQCD has an unknown Version");
    memcpy(definition, theirs, lengths[QM_MIN((size_t)definition->Version, QM_COUNT(lengths)) - 1]);
    bool has_exit =
        text_field_length(definition->SecurityExit, sizeof definition->SecurityExit) > 0 ||
        text_field_length(definition->SendExit, sizeof definition->SendExit) > 0 ||
        text_field_length(definition->ReceiveExit, sizeof definition->ReceiveExit) > 0 ||
        definition->SendExitsDefined > 0 || definition->ReceiveExitsDefined > 0;
    if (has_exit)
        return refuse(MQRC_CLIENT_EXIT_LOAD_ERROR, "ferry runs no channel exits");
    if (definition->DefReconnect < MQRCN_NO || definition->DefReconnect > MQRCN_DISABLED)
        return refuse(MQRC_CD_ERROR, "the MQCD's DefReconnect is none of MQRCN_*");
    if (definition->TransportType != MQXPT_TCP)
        return refuse(MQRC_CD_ERROR, "the MQCD's TransportType must be MQXPT_TCP");
    return MQRC_NONE;
}

static MQLONG from_definition(const void *theirs, struct targets *out)
{
    MQCD definition;
    MQLONG reason = read_definition(theirs, &definition);
    if (reason != MQRC_NONE)
        return reason;
    struct target model = {.heartbeat_seconds = definition.HeartbeatInterval,
                           .default_reconnect = definition.DefReconnect,
                           .max_message_bytes = definition.MaxMsgLength};
    char addresses[sizeof definition.ConnectionName + 1];
    TEXT_FROM_FIELD(model.channel, definition.ChannelName);
    TEXT_FROM_FIELD(addresses, definition.ConnectionName);
    if (addresses[0] == '\0')
        TEXT_FROM_FIELD(addresses, definition.ShortConnectionName);
    if (definition.SSLPeerNameLength > 0)
        reason = target_expect(
            &model, span_of(definition.SSLPeerNamePtr, (size_t)definition.SSLPeerNameLength));
    return reason == MQRC_NONE ? targets_add(out, &model, addresses, MQRC_CD_ERROR) : reason;
}

/* A channel's name may hold slashes, so the transport is what shows where it ends. */
static MQLONG from_variable(const char *value, struct targets *out)
{
    struct target model = {0};
    const char *transport = strcasestr(value, "/TCP/");
    if (transport == NULL || transport - value > CHANNEL_NAME_LENGTH)
        return refuse(MQRC_Q_MGR_NAME_ERROR, "MQSERVER is '%.200s'; write CHANNEL/TCP/host(port)",
                      value);
    text_copy(model.channel, (size_t)(transport - value) + 1, value);
    return targets_add(out, &model, transport + strlen("/TCP/"), MQRC_Q_MGR_NAME_ERROR);
}

static MQLONG from_table(const char *qmgr_name, const MQCNO *options, const void *theirs,
                         struct targets *out)
{
    const char *given = structure_follow(theirs, options->CCDTUrlPtr, options->CCDTUrlOffset);
    const char *folder = variable("MQCHLLIB"), *file = variable("MQCHLTAB");
    char place[PATH_MAX];
    if (given != NULL && options->CCDTUrlLength > 0)
        text_from_field(place, sizeof place, given, (size_t)options->CCDTUrlLength);
    else if (variable("MQCCDTURL") != NULL)
        TEXT_COPY(place, variable("MQCCDTURL"));
    else
        snprintf(place, sizeof place, "%s%s%s", folder == NULL ? "" : folder,
                 folder == NULL ? "" : "/", file == NULL ? "AMQCLCHL.TAB" : file);
    const char *path =
        place +
        (strncasecmp(place, FILE_SCHEME, strlen(FILE_SCHEME)) == 0 ? strlen(FILE_SCHEME) : 0);
    if (strstr(path, "://") != NULL)
        return refuse(MQRC_CCDT_URL_ERROR, "a channel table must be a local file, not %.200s",
                      path);
    return channel_table_read(path, qmgr_name, out);
}

bool directory_is_given(const MQCNO *options)
{
    return options->ClientConnPtr != NULL || options->ClientConnOffset != 0 ||
           options->CCDTUrlLength > 0 || variable("MQSERVER") != NULL ||
           variable("MQCCDTURL") != NULL || variable("MQCHLLIB") != NULL ||
           variable("MQCHLTAB") != NULL;
}

MQLONG directory_look_up(const char *qmgr_name, const MQCNO *options, const void *theirs,
                         struct targets *out)
{
    const void *definition =
        structure_follow(theirs, options->ClientConnPtr, options->ClientConnOffset);
    const char *server = variable("MQSERVER");
    if (definition != NULL)
        return from_definition(definition, out);
    if (!directory_is_given(options))
        return refuse(MQRC_Q_MGR_NAME_ERROR,
                      "a client needs an MQCD, MQSERVER or MQCCDTURL to find its queue manager");
    return server != NULL ? from_variable(server, out)
                          : from_table(qmgr_name, options, theirs, out);
}
