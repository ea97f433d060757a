#include "admin/channel_table.h"

#include "base/log.h"
#include "qmgr/object/catalog.h"
#include "wire/tcp.h"

#include <cmqxc.h>
#include <jansson.h>
#include <stdlib.h>

static qm_status check_exits(const struct object *channel, struct fault *fault)
{
    static const enum attribute_id exits[] = {ATTR_CLIENT_RCVEXIT, ATTR_CLIENT_SCYEXIT,
                                              ATTR_CLIENT_SENDEXIT};
    for (size_t i = 0; i < QM_COUNT(exits); i++)
        if (object_text(channel, exits[i])[0] != '\0')
            return fault_set(fault, QM_INVALID, "clients run no exits, so %s must be blank",
                             attributes[exits[i]].name);
    return QM_OK;
}

static qm_status add_addresses(const char *list, json_t *addresses, struct fault *fault)
{
    for (size_t i = 0; i < endpoint_count(list); i++) {
        struct endpoint endpoint;
        if (endpoint_parse_nth(list, i, &endpoint, fault) != QM_OK)
            return QM_INVALID;
        if (json_array_append_new(
                addresses, json_pack("{ss si}", "host", endpoint.host, "port", endpoint.port)) != 0)
            return fault_set(fault, QM_INVALID, "its CONNAME is not UTF-8");
    }
    return QM_OK;
}

static qm_status add_channel(const struct object *channel, json_t *channels, struct fault *fault)
{
    static const char *const modes[] = {[MQRCN_NO] = "no",
                                        [MQRCN_YES] = "yes",
                                        [MQRCN_Q_MGR] = "qmgr",
                                        [MQRCN_DISABLED] = "disabled"};
    json_t *addresses = json_array();
    json_t *entry = json_pack(
        "{ss ss s{ss so} s{ss si} s{si} s{ss}}", "name", channel->name, "type", "clientConnection",
        "clientConnection", "queueManager", object_text(channel, ATTR_CLIENT_QMNAME), "connection",
        addresses, "connectionManagement", "defaultReconnect",
        modes[object_number(channel, ATTR_DEFRECON)], "heartbeatInterval",
        object_number(channel, ATTR_CLIENT_HBINT), "general", "maximumMessageLength",
        object_number(channel, ATTR_CLIENT_MAXMSGL), "transmissionSecurity", "certificatePeerName",
        object_text(channel, ATTR_CLIENT_SSLPEER));
    if (json_array_append_new(channels, entry) != 0)
        return fault_set(fault, QM_INVALID, "its QMNAME or SSLPEER is not UTF-8");
    qm_status status = check_exits(channel, fault);
    return status == QM_OK
               ? add_addresses(object_text(channel, ATTR_CLIENT_CONNAME), addresses, fault)
               : status;
}

static qm_status add_channels(const struct qmgr *qmgr, json_t *channels, struct fault *fault)
{
    struct object_list list = catalog_list(qmgr, FAMILY_CLIENT_CHANNEL, "*");
    qm_status status = QM_OK;
    for (size_t i = 0; status == QM_OK && i < list.count; i++)
        if (!object_is_template(list.items[i]) &&
            (status = add_channel(list.items[i], channels, fault)) != QM_OK)
            fault_prefix(fault, "channel %s", list.items[i]->name);
    free(list.items);
    if (status == QM_OK && json_array_size(channels) == 0)
        return fault_set(fault, QM_NOT_FOUND,
                         "%s has no client channel; define one with CHLTYPE(CLNTCONN) and CONNAME",
                         qmgr->name);
    return status;
}

int32_t channel_table_serve(void *admin, struct client *client, struct span request,
                            struct writer *answer)
{
    (void)client, (void)request;
    json_t *channels = json_array(), *table = json_pack("{so}", "channel", channels);
    struct fault fault;
    if (table == NULL)
        qm_fatal("out of memory for the channel table");
    char *text = NULL;
    if (add_channels(((struct admin *)admin)->qmgr, channels, &fault) == QM_OK &&
        (text = json_dumps(table, JSON_INDENT(2))) == NULL)
        qm_fatal("out of memory for the channel table");
    write_format(answer, "%s", text == NULL ? fault.text : text);
    int32_t outcome = text == NULL ? OUTCOME_FAILED : OUTCOME_DONE;
    free(text);
    json_decref(table);
    return outcome;
}
