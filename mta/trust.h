/* trust - the certificates that this queue manager has pinned, several to a partner's name. */
#ifndef MTA_TRUST_H
#define MTA_TRUST_H

#include "qmgr/qmgr.h"

#include <openssl/types.h>

/* Gives the name that the certificate is now trusted for. */
QM_MUST_USE qm_status trust_add(struct qmgr *qmgr, X509 *certificate, char name[NAME_BYTES],
                                struct fault *fault);

/* Gives the name of the partner, if its certificate is trusted. It may have shown none. */
QM_MUST_USE qm_status trust_check(const struct qmgr *qmgr, const X509 *certificate,
                                  char name[NAME_BYTES], struct fault *fault);

#endif
