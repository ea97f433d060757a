/* certificates - the services behind `ferry cert` and `ferry trust`.
 * A request is one of these as a byte, and then its text. The answer is for the user to read. */
#ifndef ADMIN_CERTIFICATES_H
#define ADMIN_CERTIFICATES_H

#include "admin/admin.h"

enum certificate_request {
    CERTIFICATE_PIN_PARTNER, /* PEM */
    CERTIFICATE_PIN_CLIENT,  /* PEM */
    CERTIFICATE_LIST_PINS,
    CERTIFICATE_UNPIN,    /* A name, or the start of a fingerprint */
    CERTIFICATE_CSR,      /* The subject, but for its common name */
    CERTIFICATE_NEXT_CSR, /* Likewise */
    CERTIFICATE_NEXT,
    CERTIFICATE_ACTIVATE,
    CERTIFICATE_LIST_PINS_AS_JSON,
    CERTIFICATE_REQUEST_COUNT,
};

service_function certificates_serve;

#endif
