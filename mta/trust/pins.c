#include "mta/trust/pins.h"

#include "base/text.h"
#include "qmgr/state/unit.h"

#include <stdlib.h>
#include <string.h>

#define TRUST_TABLE "trust" /* From a fingerprint to a role, and the certificate as PEM. */

struct pin pin_of(const struct qmgr *qmgr, X509 *certificate)
{
    struct pin pin = {.certificate = certificate};
    uint8_t fingerprint[FINGERPRINT_BYTES];
    struct span record;
    if (certificate_name(certificate, pin.name, sizeof pin.name))
        text_make_printable(pin.name);
    if (certificate_fingerprint(certificate, fingerprint))
        text_from_bytes(pin.fingerprint, fingerprint, sizeof fingerprint);
    if (table_get(qmgr, TRUST_TABLE, span_of_text(pin.fingerprint), &record)) {
        struct reader in = reader_of(record);
        pin.role = (enum pin_role)read_number_up_to(&in, PIN_PARTNER);
    }
    return pin;
}

qm_status pin_set(struct qmgr *qmgr, const struct pin *pin, enum pin_role role, struct fault *fault)
{
    if (role == PIN_PARTNER && !name_is_valid(pin->name, NAME_LENGTH))
        return fault_set(fault, QM_INVALID,
                         "the certificate's common name is not the name of a queue manager; for a "
                         "program's certificate, add --client");
    struct writer encoded = {0};
    write_number(&encoded, role);
    certificate_encode(pin->certificate, &encoded);
    struct span record = writer_span(&encoded);
    bool is_whole = !encoded.failed && pin->fingerprint[0] != '\0';
    if (is_whole)
        unit_change_record(qmgr, TRUST_TABLE, span_of_text(pin->fingerprint),
                           role == PIN_NONE ? NULL : &record);
    writer_free(&encoded);
    return is_whole ? QM_OK : fault_set(fault, QM_NO_MEMORY, "out of memory for the certificate");
}

struct listing {
    const struct qmgr *qmgr;
    struct pins pins;
};

static void add_to_list(void *context, const char *table, struct span key, const struct span *value)
{
    (void)table, (void)key;
    struct listing *listing = context;
    struct reader in = reader_of(*value);
    struct fault fault;
    X509 *certificate;
    read_number(&in);
    if (certificate_decode(read_rest(&in), &certificate, &fault) == QM_OK)
        *ARRAY_ADD(&listing->pins) = pin_of(listing->qmgr, certificate);
}

static int compare(const void *first, const void *second)
{
    const struct pin *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order
                      : ASN1_TIME_compare(X509_get0_notBefore(a->certificate),
                                          X509_get0_notBefore(b->certificate));
}

struct pins pins_list(const struct qmgr *qmgr)
{
    struct listing listing = {.qmgr = qmgr};
    table_each(qmgr, TRUST_TABLE, add_to_list, &listing);
    if (listing.pins.count > 0)
        qsort(listing.pins.items, listing.pins.count, sizeof(struct pin), compare);
    return listing.pins;
}

void pins_free(struct pins *pins)
{
    for (size_t i = 0; i < pins->count; i++)
        X509_free(pins->items[i].certificate);
    free(pins->items);
}
