/* pins - the certificates that an administrator has trusted one by one, several to a name. */
#ifndef MTA_TRUST_PINS_H
#define MTA_TRUST_PINS_H

#include "qmgr/qmgr.h"
#include "security/identity.h"

/* A partner's pin serves a remote program too, but not the other way round. */
enum pin_role { PIN_NONE, PIN_CLIENT, PIN_PARTNER };

struct pin {
    X509 *certificate;
    enum pin_role role;
    char name[256]; /* Its common name. */
    char fingerprint[2 * FINGERPRINT_BYTES + 1];
};

struct pins {
    struct pin *items;
    size_t count, capacity;
};

/* Describes the certificate, which it borrows, and gives the role that it now has. */
struct pin pin_of(const struct qmgr *qmgr, X509 *certificate);

/* PIN_NONE removes it. */
QM_MUST_USE qm_status pin_set(struct qmgr *qmgr, const struct pin *pin, enum pin_role role,
                              struct fault *fault);

/* By name, and then oldest first. */
struct pins pins_list(const struct qmgr *qmgr);
void pins_free(struct pins *pins);

#endif
