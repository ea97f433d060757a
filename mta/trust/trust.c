#include "mta/trust/trust.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "mta/channel.h"
#include "mta/liaison.h"
#include "mta/trust/pins.h"
#include "qmgr/object/catalog.h"
#include "security/peer_name.h"

#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)
enum { CERTIFICATE_WARNING_DAYS = 30, REVOCATIONS_WARNING_DAYS = 2 };

/* A partner is told the cause, and need not learn the folder. */
static const char *deciding_file(const struct mta *mta, long verdict)
{
    const struct tls_files *files = credentials_files(mta->credentials);
    bool concerns_list = verdict == X509_V_ERR_CERT_REVOKED ||
                         verdict == X509_V_ERR_CRL_HAS_EXPIRED ||
                         verdict == X509_V_ERR_UNABLE_TO_GET_CRL;
    return basename(concerns_list && files->revocations[0] != '\0' ? files->revocations
                                                                   : files->authorities);
}

static qm_status judge(const struct mta *mta, const struct stream *stream, bool is_pinned,
                       struct fault *fault)
{
    long verdict = SSL_get_verify_result(stream->tls);
    qm_status status =
        keyring_judge(stream_peer_certificate(stream), is_pinned, (int)verdict, fault);
    const char *file = deciding_file(mta, verdict);
    if (status != QM_OK && file[0] != '\0' && (!is_pinned || verdict == X509_V_ERR_CERT_REVOKED))
        fault_prefix(fault, "checked against %s", file);
    return status;
}

static qm_status match_channel(const struct mta *mta, const struct pin *pin, const char *name,
                               struct fault *fault)
{
    const struct object *channel = catalog_find(mta->qmgr, FAMILY_CHANNEL, name);
    const char *pattern = channel == NULL ? "" : object_text(channel, ATTR_SSLPEER);
    char subject[PEER_NAME_BYTES];
    peer_name_of_subject(pin->certificate, subject);
    if (pattern[strspn(pattern, " ")] == '\0' && pin->role != PIN_PARTNER)
        return fault_set(fault, QM_NOT_AUTHORIZED,
                         "a certificate from an authority counts only on a channel that has "
                         "SSLPEER, such as SSLPEER('CN=%s')",
                         pin->name);
    if (!peer_name_matches(pattern, subject))
        return fault_set(fault, QM_NOT_AUTHORIZED,
                         "%.200s does not match the SSLPEER of channel %s", subject, name);
    return QM_OK;
}

bool trust_is_direct(const struct mta *mta, const struct stream *stream, const char *channel)
{
    struct pin pin = pin_of(mta->qmgr, stream_peer_certificate(stream));
    struct fault fault;
    return judge(mta, stream, pin.role == PIN_PARTNER, &fault) == QM_OK &&
           match_channel(mta, &pin, channel, &fault) == QM_OK;
}

static qm_status consult_directory(const struct mta *mta, const char *channel_name,
                                   const char *partner, struct pin *pin, struct fault *fault)
{
    const struct object *channel = catalog_find(mta->qmgr, FAMILY_CHANNEL, channel_name);
    bool is_vouched_for = false;
    if (!channel_is_of_cluster(channel))
        return QM_OK;
    qm_status status = mta->liaison->vouch(mta->liaison, channel, partner, pin->fingerprint,
                                           &is_vouched_for, fault);
    if (is_vouched_for)
        pin->role = PIN_PARTNER;
    return status;
}

qm_status trust_check(const struct mta *mta, const struct stream *stream, const char *channel,
                      char name[NAME_BYTES], struct fault *fault)
{
    X509 *certificate = stream_peer_certificate(stream);
    if (certificate == NULL)
        return fault_set(fault, QM_NOT_AUTHORIZED, "the partner showed no certificate");
    struct pin pin = pin_of(mta->qmgr, certificate);
    if (!certificate_name(certificate, name, NAME_BYTES) || !name_is_valid(name, NAME_LENGTH))
        return fault_set(fault, QM_NOT_AUTHORIZED,
                         "the certificate's common name, '%s', is not the name of a queue manager",
                         pin.name);
    const char *self = mta->self.name;
    qm_status status = consult_directory(mta, channel, name, &pin, fault);
    if (status != QM_OK)
        return status;
    status = judge(mta, stream, pin.role == PIN_PARTNER, fault);
    if (status != QM_OK && pin.role != PIN_PARTNER &&
        (credentials_authorities(mta->credentials) == NULL ||
         X509_self_signed(certificate, 0) == 1))
        fault_set(fault, status,
                  "to trust it, give the output of 'ferry cert -m %s' to 'ferry trust -m %s'", name,
                  self);
    if (status == QM_OK)
        status = match_channel(mta, &pin, channel, fault);
    if (status != QM_OK)
        fault_prefix(fault, "%s does not trust this certificate of %s", self, name);
    return status;
}

qm_status trust_check_client(const struct mta *mta, const struct stream *stream,
                             struct fault *fault)
{
    X509 *certificate = stream_peer_certificate(stream);
    if (certificate == NULL)
        return fault_set(fault, QM_NOT_FOUND, "the client showed no certificate");
    qm_status status = judge(mta, stream, pin_of(mta->qmgr, certificate).role != PIN_NONE, fault);
    char subject[PEER_NAME_BYTES];
    peer_name_of_subject(certificate, subject);
    if (status != QM_OK)
        fault_prefix(fault, "the client's certificate, %.200s, is not trusted", subject);
    return status;
}

struct review {
    const char *partner;
    bool is_concerned;
};

static void note_partner(void *context, const struct channel_status *status)
{
    struct review *review = context;
    bool is_idle = status->state == CHANNEL_INACTIVE || status->state == CHANNEL_STOPPED;
    review->is_concerned |=
        !is_idle && status->partner[0] != '\0' && name_matches(review->partner, status->partner);
}

void trust_review(struct mta *mta, const char *partner)
{
    struct object_list channels = catalog_list(mta->qmgr, FAMILY_CHANNEL, "*");
    for (size_t i = 0; i < channels.count; i++) {
        struct review review = {.partner = partner};
        channel_each_status(mta, channels.items[i], note_partner, &review);
        if (review.is_concerned)
            channel_renew(mta, channels.items[i], "the trusted certificates have changed");
    }
    free(channels.items);
}

static void watch_dates(struct mta *mta);

qm_status trust_load(struct mta *mta, const struct tls_files *files, struct fault *fault)
{
    struct keyring *previous = keyring_share(credentials_authorities(mta->credentials));
    qm_status status = credentials_load(mta->credentials, files, fault);
    if (!keyring_equal(previous, credentials_authorities(mta->credentials)))
        trust_review(mta, "*");
    keyring_release(previous);
    if (status == QM_OK)
        watch_dates(mta);
    if (mta->liaison != NULL)
        mta->liaison->trust_changed(mta->liaison);
    return status;
}

static void warn(const struct mta *mta, const char *what, const char *whose, int64_t end_ms,
                 int days, const char *advice)
{
    char date[DATE_TEXT_BYTES];
    int64_t left_ms = end_ms - clock_wall_ms();
    if (left_ms < days * DAY_MS)
        log_warning(mta->self.name, "%s %s %s on %s; %s", what, whose,
                    left_ms < 0 ? "expired" : "expires", certificate_date(end_ms, date), advice);
}

static void warn_of_authorities(const struct mta *mta, const struct keyring *authorities)
{
    static const char advice[] = "replace it, and then REFRESH SECURITY TYPE(SSL)";
    const struct tls_files *files = credentials_files(mta->credentials);
    for (int i = 0; i < sk_X509_num(authorities->certificates); i++)
        warn(mta, "an authority in", files->authorities,
             certificate_end_ms(sk_X509_value(authorities->certificates, i)),
             CERTIFICATE_WARNING_DAYS, advice);
    for (int i = 0; i < sk_X509_CRL_num(authorities->revocations); i++) {
        const ASN1_TIME *end =
            X509_CRL_get0_nextUpdate(sk_X509_CRL_value(authorities->revocations, i));
        if (end != NULL)
            warn(mta, "a revocation list in",
                 files->revocations[0] == '\0' ? files->authorities : files->revocations,
                 certificate_time_ms(end), REVOCATIONS_WARNING_DAYS, advice);
    }
}

static void on_new_day(struct timer *timer)
{
    watch_dates(QM_OWNER(timer, struct mta, date_watch));
}

/* Logs what will soon expire, or has: now, and then daily. */
static void watch_dates(struct mta *mta)
{
    const char *file = credentials_files(mta->credentials)->certificate;
    warn(mta, "its own certificate in", file[0] == '\0' ? mta->qmgr->folder : file,
         certificate_end_ms(credentials_identity(mta->credentials)->certificate),
         CERTIFICATE_WARNING_DAYS, "'ferry cert --help' tells how to renew it");
    struct pins pins = pins_list(mta->qmgr);
    for (size_t i = 0; i < pins.count; i++)
        warn(mta, "a pinned certificate of", pins.items[i].name,
             certificate_end_ms(pins.items[i].certificate), CERTIFICATE_WARNING_DAYS,
             "pin its successor, and then use 'ferry trust --remove'");
    pins_free(&pins);
    if (credentials_authorities(mta->credentials) != NULL)
        warn_of_authorities(mta, credentials_authorities(mta->credentials));
    timer_set(&mta->date_watch, mta->qmgr->loop, DAY_MS, on_new_day);
}
