#include "message/transmission.h"

#include "base/text.h"

#include <string.h>

size_t transmission_length(const struct message *message)
{
    return message->body.span.length + (message->route == NULL ? 0 : sizeof(MQXQH));
}

void transmission_wrap(const struct route *route, MQMD *descriptor, MQXQH *header)
{
    *header = (MQXQH){MQXQH_DEFAULT};
    TEXT_TO_FIELD(header->RemoteQName, route->queue);
    TEXT_TO_FIELD(header->RemoteQMgrName, route->qmgr);
    memcpy(&header->MsgDesc, descriptor, sizeof header->MsgDesc);
    header->MsgDesc.Version = MQMD_VERSION_1;
    TEXT_TO_FIELD(descriptor->Format, MQFMT_XMIT_Q_HEADER);
    descriptor->Encoding = MQENC_NATIVE;
    descriptor->CodedCharSetId = CCSID_UTF8;
}

bool transmission_unwrap(struct message *message)
{
    MQXQH header;
    struct reader in = reader_of(message->body.span);
    read_bytes(&in, &header, sizeof header);
    struct route route;
    TEXT_FROM_FIELD(route.queue, header.RemoteQName);
    TEXT_FROM_FIELD(route.qmgr, header.RemoteQMgrName);
    if (memcmp(message->descriptor.Format, MQFMT_XMIT_Q_HEADER, MQ_FORMAT_LENGTH) != 0 ||
        memcmp(header.StrucId, MQXQH_STRUC_ID, sizeof header.StrucId) != 0 ||
        header.Version != MQXQH_VERSION_1 || !name_is_valid(route.queue, NAME_LENGTH) ||
        !name_is_valid(route.qmgr, NAME_LENGTH) || !message_set_route(message, &route))
        return false;
    message->body.span = read_rest(&in);
    memcpy(&message->descriptor, &header.MsgDesc, sizeof header.MsgDesc);
    message->descriptor.Version = MQMD_VERSION_2;
    return true;
}
