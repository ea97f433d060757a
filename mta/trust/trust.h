/* trust - whether to believe the certificate that a peer showed.
 * It must be in date and not revoked, and be pinned or come from one of the authorities. A
 * partner's must also name a queue manager and match the channel's SSLPEER, without which an
 * authority's word is not enough. On a cluster channel, the directory's word counts as a pin. */
#ifndef MTA_TRUST_TRUST_H
#define MTA_TRUST_TRUST_H

#include "mta/mta.h"
#include "wire/stream.h"

/* Gives the name of the partner. The channel need not exist, and the cause does not tell. */
QM_MUST_USE qm_status trust_check(const struct mta *mta, const struct stream *stream,
                                  const char *channel, char name[NAME_BYTES], struct fault *fault);

/* For a partner that has passed: whether it would have without the directory. */
bool trust_is_direct(const struct mta *mta, const struct stream *stream, const char *channel);

/* For a remote program; SSLPEER is the caller's to check. QM_NOT_FOUND if it showed none. */
QM_MUST_USE qm_status trust_check_client(const struct mta *mta, const struct stream *stream,
                                         struct fault *fault);

/* Reads the files again. If authorities or revocations have changed, channels connect afresh. */
QM_MUST_USE qm_status trust_load(struct mta *mta, const struct tls_files *files,
                                 struct fault *fault);

/* Makes the channels to and from a partner connect afresh, and so be judged again; "*" for all. */
void trust_review(struct mta *mta, const char *partner);

#endif
