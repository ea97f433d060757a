#include "mta/trust.h"

#include "base/map.h"
#include "qmgr/state/unit.h"
#include "security/identity.h"

#define TRUST_TABLE "trust" /* From a fingerprint to its certificate, as PEM. */

static qm_status describe(const X509 *certificate, char name[NAME_BYTES],
                          uint8_t fingerprint[FINGERPRINT_BYTES], struct fault *fault)
{
    if (certificate == NULL)
        return fault_set(fault, QM_NOT_AUTHORIZED, "the partner showed no certificate");
    if (!certificate_name(certificate, name, NAME_BYTES) || !name_is_valid(name, NAME_LENGTH) ||
        !certificate_fingerprint(certificate, fingerprint))
        return fault_set(fault, QM_NOT_AUTHORIZED,
                         "the certificate's common name is not the name of a queue manager");
    return QM_OK;
}

qm_status trust_add(struct qmgr *qmgr, X509 *certificate, char name[NAME_BYTES],
                    struct fault *fault)
{
    uint8_t fingerprint[FINGERPRINT_BYTES];
    qm_status status = describe(certificate, name, fingerprint, fault);
    if (status != QM_OK)
        return status;
    struct writer encoded = {0};
    certificate_encode(certificate, &encoded);
    struct span pem = writer_span(&encoded);
    if (encoded.failed)
        status = fault_set(fault, QM_NO_MEMORY, "out of memory for the certificate");
    else
        unit_change_record(qmgr, TRUST_TABLE, MAP_KEY(fingerprint), &pem);
    writer_free(&encoded);
    return status;
}

qm_status trust_check(const struct qmgr *qmgr, const X509 *certificate, char name[NAME_BYTES],
                      struct fault *fault)
{
    uint8_t fingerprint[FINGERPRINT_BYTES];
    struct span pem;
    qm_status status = describe(certificate, name, fingerprint, fault);
    if (status == QM_OK && !table_get(qmgr, TRUST_TABLE, MAP_KEY(fingerprint), &pem))
        status = fault_set(fault, QM_NOT_AUTHORIZED,
                           "%s does not trust this certificate of %s; to trust it, give the output "
                           "of 'ferry cert -m %s' to 'ferry trust -m %s'",
                           qmgr->name, name, name, qmgr->name);
    return status;
}
