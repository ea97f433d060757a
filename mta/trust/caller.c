#include "mta/trust/caller.h"

#include "base/text.h"
#include "mta/trust/trust.h"
#include "wire/tcp.h"

static void describe(const struct stream *stream, struct credentials *credentials)
{
    const X509 *certificate = stream_peer_certificate(stream);
    tcp_peer_text(stream->socket, credentials->address);
    peer_name_of_subject(certificate, credentials->subject);
    peer_name_of_issuer(certificate, credentials->issuer);
}

void caller_describe_client(const struct mta *mta, const struct stream *stream,
                            struct credentials *credentials)
{
    const X509 *certificate = stream_peer_certificate(stream);
    char *user = credentials->certified_user;
    struct fault fault;
    describe(stream, credentials);
    if (certificate == NULL)
        return;
    if (trust_check_client(mta, stream, &fault) != QM_OK)
        credentials->distrust = fault;
    else if (!certificate_name(certificate, user, PRINCIPAL_BYTES) ||
             !principal_name_is_valid(user))
        user[0] = '\0';
}

qm_status caller_admit_partner(const struct mta *mta, const struct stream *stream,
                               const char *channel, const char *partner, struct principal *out,
                               struct fault *fault)
{
    struct credentials credentials = {0};
    describe(stream, &credentials);
    TEXT_COPY(credentials.channel, channel);
    TEXT_COPY(credentials.asserted_user, partner);
    return login_partner(mta->qmgr, &credentials, out, fault);
}
