#include "mta/transport/far_end.h"

#include "mta/channel.h"
#include "mta/trust/caller.h"
#include "mta/trust/trust.h"
#include "qmgr/object/catalog.h"

qm_status far_end_identify(struct far_end *far_end, const struct mta *mta,
                           const struct stream *stream, const char *channel, struct fault *fault)
{
    tcp_peer_text(stream->socket, far_end->address);
    qm_status status = trust_check(mta, stream, channel, far_end->name, fault);
    const struct object *definition = catalog_find(mta->qmgr, FAMILY_CHANNEL, channel);
    far_end->is_only_vouched_for = status == QM_OK && channel_is_of_cluster(definition) &&
                                   !trust_is_direct(mta, stream, channel);
    bool is_our_own_call_to_send = far_end->dialled_port != 0 && channel_sends(definition);
    if (status == QM_OK && !is_our_own_call_to_send)
        status =
            caller_admit_partner(mta, stream, channel, far_end->name, &far_end->principal, fault);
    return status;
}
