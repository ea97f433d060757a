/* caller - what a link that has come in says of who made it, for the login to weigh. */
#ifndef MTA_TRUST_CALLER_H
#define MTA_TRUST_CALLER_H

#include "mta/mta.h"
#include "qmgr/access/login.h"
#include "wire/stream.h"

/* Fills in the address, and what there is to say of the certificate. */
void caller_describe_client(const struct mta *mta, const struct stream *stream,
                            struct credentials *credentials);

/* For a partner whose certificate is trusted: applies the channel rules and MCAUSER. */
QM_MUST_USE qm_status caller_admit_partner(const struct mta *mta, const struct stream *stream,
                                           const char *channel, const char *partner,
                                           struct principal *out, struct fault *fault);

#endif
