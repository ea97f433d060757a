#include "message/presentation.h"

#include "base/text.h"
#include "message/extension.h"
#include "message/property/rfh2.h"

#include <string.h>

static void prepend(struct writer *front, const void *header, size_t bytes)
{
    if (write_room(front, bytes) == NULL)
        return;
    memmove(front->bytes + bytes, front->bytes, front->length);
    memcpy(front->bytes, header, bytes);
    front->length += bytes;
}

static void wrap(const struct route *route, struct presentation *out)
{
    MQXQH header = {MQXQH_DEFAULT};
    TEXT_TO_FIELD(header.RemoteQName, route->queue);
    TEXT_TO_FIELD(header.RemoteQMgrName, route->qmgr);
    memcpy(&header.MsgDesc, &out->descriptor, sizeof header.MsgDesc);
    header.MsgDesc.Version = MQMD_VERSION_1;
    prepend(&out->front, &header, sizeof header);
    descriptor_announce(&out->descriptor, MQFMT_XMIT_Q_HEADER);
}

void present(const struct message *message, const MQMD *descriptor, enum property_form form,
             MQLONG descriptor_version, struct presentation *out)
{
    struct span properties = message->properties.span;
    *out = (struct presentation){.descriptor = *descriptor, .body = message->body.span};
    if (form == PROPERTIES_APART)
        out->properties = properties;
    else if (properties.length > 0 &&
             (form == PROPERTIES_IN_RFH2 ||
              (form == PROPERTIES_IF_EXPECTED && rfh2_is_expected(properties))))
        rfh2_present(&out->descriptor, &out->body, &out->front, properties);

    MQMDE extension;
    if ((descriptor_version == MQMD_VERSION_1 || message->route != NULL) &&
        extension_extract(&out->descriptor, &extension))
        prepend(&out->front, &extension, sizeof extension);
    if (message->route != NULL)
        wrap(message->route, out);
}

size_t transmission_length(const struct message *message)
{
    return message->body.span.length + (message->route == NULL ? 0 : sizeof(MQXQH));
}

bool transmission_wrap(struct message *message)
{
    struct presentation wrapped;
    struct slice body;
    present(message, &message->descriptor, PROPERTIES_APART, MQMD_VERSION_2, &wrapped);
    write_bytes(&wrapped.front, wrapped.body.bytes, wrapped.body.length);
    bool is_kept = !wrapped.front.failed && slice_keep(&body, writer_span(&wrapped.front), NULL);
    writer_free(&wrapped.front);
    if (!is_kept)
        return false;
    blob_release(message->body.blob);
    message->body = body;
    message->descriptor = wrapped.descriptor;
    return message_set_route(message, NULL);
}

bool transmission_unwrap(struct message *message)
{
    MQXQH header;
    struct reader in = reader_of(message->body.span);
    read_bytes(&in, &header, sizeof header);
    struct route route;
    TEXT_FROM_FIELD(route.queue, header.RemoteQName);
    TEXT_FROM_FIELD(route.qmgr, header.RemoteQMgrName);
    if (!descriptor_has_format(&message->descriptor, MQFMT_XMIT_Q_HEADER) ||
        memcmp(header.StrucId, MQXQH_STRUC_ID, sizeof header.StrucId) != 0 ||
        header.Version != MQXQH_VERSION_1 || !queue_name_is_valid(route.queue) ||
        !name_is_valid(route.qmgr, NAME_LENGTH) || !message_set_route(message, &route))
        return false;
    message->body.span = read_rest(&in);
    message->descriptor = descriptor_initial();
    memcpy(&message->descriptor, &header.MsgDesc, sizeof header.MsgDesc);
    message->descriptor.Version = MQMD_VERSION_2;
    return extension_absorb(&message->descriptor, &message->body.span);
}
