#include "admin/certificates.h"

#include "base/json.h"
#include "base/text.h"
#include "mta/liaison.h"
#include "mta/trust/pins.h"
#include "mta/trust/trust.h"
#include "qmgr/client/audit.h"
#include "security/peer_name.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SHOWN_DIGITS = 16, FEWEST_DIGITS = 8 };

struct errand {
    struct mta *mta;
    struct qmgr *qmgr;
    const struct client *client;
    enum certificate_request request;
    const char *text;
    struct writer *answer;
    struct fault fault;
};

static qm_status add_pin(struct errand *errand)
{
    enum pin_role role = errand->request == CERTIFICATE_PIN_CLIENT ? PIN_CLIENT : PIN_PARTNER;
    X509 *certificate;
    qm_status status = certificate_decode(span_of_text(errand->text), &certificate, &errand->fault);
    if (status != QM_OK) {
        struct fault cause = errand->fault;
        return fault_set(&errand->fault, status,
                         "%s; give it what 'ferry cert' prints at the partner", cause.text);
    }
    struct pin pin = pin_of(errand->qmgr, certificate);
    status = pin_set(errand->qmgr, &pin, role, &errand->fault);
    if (status == QM_OK) {
        const char *limit = role == PIN_CLIENT ? " as a client" : "";
        write_format(errand->answer, "%s now trusts %s%s.\n", errand->qmgr->name, pin.name, limit);
        audit(errand->client, "trusted a certificate of %s%s, %.*s", pin.name, limit, SHOWN_DIGITS,
              pin.fingerprint);
        if (keyring_judge(certificate, true, X509_V_OK, &errand->fault) != QM_OK)
            write_format(errand->answer, "Note: the certificate will be refused, as %s.\n",
                         errand->fault.text);
        if (role < pin.role)
            trust_review(errand->mta, pin.name);
        errand->mta->liaison->trust_changed(errand->mta->liaison);
    }
    X509_free(certificate);
    return status;
}

static qm_status list_pins(struct errand *errand)
{
    static const char row[] = "%-16.16s  %-7s  %-20s  %s\n";
    struct pins pins = pins_list(errand->qmgr);
    write_format(errand->answer, row, "FINGERPRINT", "AS", "EXPIRES", "SUBJECT");
    for (size_t i = 0; i < pins.count; i++) {
        const struct pin *pin = &pins.items[i];
        char date[DATE_TEXT_BYTES], subject[PEER_NAME_BYTES];
        peer_name_of_subject(pin->certificate, subject);
        write_format(errand->answer, row, pin->fingerprint,
                     pin->role == PIN_CLIENT ? "client" : "partner",
                     certificate_date(certificate_end_ms(pin->certificate), date), subject);
    }
    pins_free(&pins);
    return QM_OK;
}

static qm_status list_pins_as_json(struct errand *errand)
{
    struct pins pins = pins_list(errand->qmgr);
    json_t *list = json_array();
    for (const struct pin *pin = pins.items; pin != NULL && pin < pins.items + pins.count; pin++) {
        char subject[PEER_NAME_BYTES];
        peer_name_of_subject(pin->certificate, subject);
        json_array_append_new(
            list, json_pack("{so ss ss sI so}", "name", json_text(pin->name), "fingerprint",
                            pin->fingerprint, "as", pin->role == PIN_CLIENT ? "client" : "partner",
                            "expires_ms", (json_int_t)certificate_end_ms(pin->certificate),
                            "subject", json_text(subject)));
    }
    pins_free(&pins);
    json_write(list, JSON_INDENT(2), errand->answer);
    write_u8(errand->answer, '\n');
    return QM_OK;
}

/* OpenSSL prints a fingerprint with colons. */
static bool is_meant(const struct pin *pin, const char *wanted)
{
    size_t count = 0;
    const char *next = wanted;
    for (; *next != '\0' && strncasecmp(next, pin->fingerprint + count, 1) == 0; count++)
        next += 1 + (next[1] == ':');
    return text_equal(pin->name, wanted) || (*next == '\0' && count >= FEWEST_DIGITS);
}

static qm_status remove_pins(struct errand *errand)
{
    struct pins pins = pins_list(errand->qmgr);
    qm_status status = fault_set(&errand->fault, QM_NOT_FOUND,
                                 "no pinned certificate has the name or fingerprint '%.100s'; "
                                 "'ferry trust --list' shows them",
                                 errand->text);
    for (size_t i = 0; i < pins.count; i++) {
        const struct pin *pin = &pins.items[i];
        if (!is_meant(pin, errand->text))
            continue;
        if ((status = pin_set(errand->qmgr, pin, PIN_NONE, &errand->fault)) != QM_OK)
            break;
        write_format(errand->answer, "%s no longer trusts certificate %.*s of %s.\n",
                     errand->qmgr->name, SHOWN_DIGITS, pin->fingerprint, pin->name);
        audit(errand->client, "ended the trust in a certificate of %s, %.*s", pin->name,
              SHOWN_DIGITS, pin->fingerprint);
        trust_review(errand->mta, pin->name);
    }
    pins_free(&pins);
    return status;
}

static qm_status request_for(struct errand *errand, const struct identity *identity)
{
    return identity_request(identity, errand->qmgr->name, errand->text, errand->answer,
                            &errand->fault);
}

static qm_status request_for_current(struct errand *errand)
{
    return request_for(errand, credentials_identity(errand->mta->credentials));
}

static qm_status show_next(struct errand *errand)
{
    struct identity next = {0};
    qm_status status = credentials_next(errand->mta->credentials, &next, &errand->fault);
    if (status == QM_OK && errand->request == CERTIFICATE_NEXT_CSR)
        status = request_for(errand, &next);
    else if (status == QM_OK)
        certificate_encode(next.certificate, errand->answer);
    identity_free(&next);
    return status;
}

static qm_status activate(struct errand *errand)
{
    qm_status status = credentials_activate(errand->mta->credentials, &errand->fault);
    if (status != QM_OK)
        return status;
    errand->mta->liaison->trust_changed(errand->mta->liaison);
    struct pin own =
        pin_of(errand->qmgr, credentials_identity(errand->mta->credentials)->certificate);
    write_format(errand->answer, "%s now shows certificate %.*s.\n", errand->qmgr->name,
                 SHOWN_DIGITS, own.fingerprint);
    audit(errand->client, "activated the next certificate, %.*s", SHOWN_DIGITS, own.fingerprint);
    return QM_OK;
}

static qm_status (*const errands[CERTIFICATE_REQUEST_COUNT])(struct errand *errand) = {
    [CERTIFICATE_PIN_PARTNER] = add_pin,
    [CERTIFICATE_PIN_CLIENT] = add_pin,
    [CERTIFICATE_LIST_PINS] = list_pins,
    [CERTIFICATE_UNPIN] = remove_pins,
    [CERTIFICATE_CSR] = request_for_current,
    [CERTIFICATE_NEXT_CSR] = show_next,
    [CERTIFICATE_NEXT] = show_next,
    [CERTIFICATE_ACTIVATE] = activate,
    [CERTIFICATE_LIST_PINS_AS_JSON] = list_pins_as_json,
};

int32_t certificates_serve(void *context, struct client *client, struct span request,
                           struct writer *answer)
{
    const struct admin *admin = context;
    if (request.length == 0 || request.bytes[0] >= CERTIFICATE_REQUEST_COUNT) {
        write_format(answer, "the queue manager does not know this request");
        return OUTCOME_FAILED;
    }
    char *text = memory_copy(request.bytes + 1, request.length - 1);
    struct errand errand = {admin->mta,       admin->qmgr, client,
                            request.bytes[0], text,        .answer = answer};
    qm_status status = errands[errand.request](&errand);
    free(text);
    if (status == QM_OK)
        return OUTCOME_DONE;
    answer->length = 0;
    write_format(answer, "%s", errand.fault.text);
    return OUTCOME_FAILED;
}
