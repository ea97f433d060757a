#include "mta/trust/credentials.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/state/unit.h"
#include "security/signature.h"
#include "security/tls.h"
#include "wire/home.h"

#include <openssl/ssl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

#define IDENTITY_TABLE "identity"
#define CURRENT "current"
#define NEXT "next"

struct credentials {
    struct qmgr *qmgr;
    struct tls_files files;
    SSL_CTX *tls;
    bool is_published;

    pthread_mutex_t lock; /* The core changes what follows, and handshakes read it. */
    struct identity identity;
    struct keyring *authorities;
};

static int show_identity(SSL *tls, void *context)
{
    struct credentials *credentials = context;
    pthread_mutex_lock(&credentials->lock);
    struct identity identity = identity_share(&credentials->identity);
    pthread_mutex_unlock(&credentials->lock);
    bool is_shown = tls_show(tls, &identity);
    identity_free(&identity);
    return is_shown;
}

/* The arithmetic is done here, off the core, which later decides what follows from it. */
static int note_verdict(X509_STORE_CTX *check, void *context)
{
    struct credentials *credentials = context;
    pthread_mutex_lock(&credentials->lock);
    struct keyring *authorities = keyring_share(credentials->authorities);
    pthread_mutex_unlock(&credentials->lock);
    X509_STORE_CTX_set_error(check, keyring_verify(authorities, X509_STORE_CTX_get0_cert(check),
                                                   X509_STORE_CTX_get0_untrusted(check)));
    keyring_release(authorities);
    return 1;
}

static qm_status stored_identity(const struct qmgr *qmgr, const char *which, struct identity *out,
                                 struct fault *fault)
{
    struct span pem;
    return table_get(qmgr, IDENTITY_TABLE, span_of_text(which), &pem)
               ? identity_decode(pem, out, fault)
               : QM_NOT_FOUND;
}

static qm_status find_or_make(struct qmgr *qmgr, const char *which, struct identity *out,
                              struct fault *fault)
{
    qm_status status = stored_identity(qmgr, which, out, fault);
    if (status != QM_NOT_FOUND)
        return status;
    struct writer encoded = {0};
    status = identity_create(qmgr->name, out, fault);
    if (status == QM_OK)
        status = identity_encode(out, &encoded, fault);
    struct span pem = writer_span(&encoded);
    if (status == QM_OK)
        unit_change_record(qmgr, IDENTITY_TABLE, span_of_text(which), &pem);
    writer_free(&encoded);
    return status;
}

qm_status credentials_new(struct qmgr *qmgr, struct credentials **out, struct fault *fault)
{
    struct credentials *credentials = NEW(struct credentials);
    credentials->qmgr = qmgr;
    pthread_mutex_init(&credentials->lock, NULL);
    qm_status status = find_or_make(qmgr, CURRENT, &credentials->identity, fault);
    if (status == QM_OK)
        status = tls_context_new(NULL, &credentials->tls, fault);
    if (status != QM_OK) {
        credentials_free(credentials);
        return status;
    }
    SSL_CTX_set_cert_cb(credentials->tls, show_identity, credentials);
    SSL_CTX_set_cert_verify_callback(credentials->tls, note_verdict, credentials);
    *out = credentials;
    return QM_OK;
}

void credentials_free(struct credentials *credentials)
{
    if (credentials == NULL)
        return;
    SSL_CTX_free(credentials->tls);
    identity_free(&credentials->identity);
    keyring_release(credentials->authorities);
    pthread_mutex_destroy(&credentials->lock);
    free(credentials);
}

SSL_CTX *credentials_tls(const struct credentials *credentials)
{
    return credentials->tls;
}

const struct identity *credentials_identity(const struct credentials *credentials)
{
    return &credentials->identity;
}

struct keyring *credentials_authorities(const struct credentials *credentials)
{
    return credentials->authorities;
}

const struct tls_files *credentials_files(const struct credentials *credentials)
{
    return &credentials->files;
}

static qm_status add_stored_key(const struct qmgr *qmgr, const char *which, struct keyring *keyring,
                                struct fault *fault)
{
    struct identity stored = {0};
    qm_status status = stored_identity(qmgr, which, &stored, fault);
    if (status == QM_OK && !keyring_add_key(keyring, stored.key))
        status = fault_set(fault, QM_TOO_BIG, "there are too many keys");
    identity_free(&stored);
    return status == QM_NOT_FOUND ? QM_OK : status;
}

static void warn_if_exposed(const struct qmgr *qmgr, const char *key_path)
{
    struct stat file;
    if (stat(key_path, &file) == 0 && (file.st_mode & S_IROTH))
        log_warning(qmgr->name, "every user may read the key in %s; chmod 600 hides it", key_path);
}

static qm_status add_identity_files(const struct tls_files *files, struct keyring *keyring,
                                    struct fault *fault)
{
    bool has_key_file = files->key[0] != '\0';
    if (files->certificate[0] == '\0')
        return has_key_file ? fault_set(fault, QM_INVALID, "[tls] has a key, and so needs a cert")
                            : QM_OK;
    qm_status status = keyring_add_file(keyring, files->certificate, fault);
    if (status == QM_OK && sk_X509_num(keyring->certificates) == 0)
        return fault_set(fault, QM_INVALID, "%s holds no certificate", files->certificate);
    return status == QM_OK && has_key_file ? keyring_add_file(keyring, files->key, fault) : status;
}

static qm_status choose_identity(const struct keyring *keyring, struct identity *out,
                                 struct fault *fault)
{
    qm_status status = keyring_identity(keyring, out, fault);
    return status == QM_OK && !signature_suits(out->key)
               ? fault_set(fault, QM_INVALID, "the key must be " SIGNATURE_KEY_KINDS)
               : status;
}

static qm_status check_fitness(const struct credentials *credentials,
                               const struct identity *identity, struct fault *fault)
{
    char name[256];
    const char *wanted = credentials->qmgr->name;
    if (!certificate_name(identity->certificate, name, sizeof name))
        return fault_set(fault, QM_INVALID, "the certificate needs one common name, CN=%s", wanted);
    if (!text_equal(name, wanted))
        return fault_set(fault, QM_INVALID, "the certificate is for CN=%s, and must be for CN=%s",
                         name, wanted);
    SSL *trial = SSL_new(credentials->tls);
    bool is_usable = trial != NULL && tls_show(trial, identity);
    SSL_free(trial);
    return is_usable ? QM_OK : fault_from_openssl(fault, QM_INVALID, "TLS cannot use it");
}

/* The next key will do too, or a restart between the two steps of a rotation would fail. */
static qm_status read_identity(const struct credentials *credentials, const struct tls_files *files,
                               const char *which, struct identity *out, struct fault *fault)
{
    const struct qmgr *qmgr = credentials->qmgr;
    bool has_key_file = files->key[0] != '\0';
    if (files->certificate[0] == '\0' && !has_key_file)
        return stored_identity(qmgr, which, out, fault);
    struct keyring *keyring = keyring_new();
    qm_status status = add_identity_files(files, keyring, fault);
    if (status == QM_OK && has_key_file)
        warn_if_exposed(qmgr, files->key);
    else if (status == QM_OK)
        status = add_stored_key(qmgr, which, keyring, fault);
    if (status == QM_OK && !has_key_file)
        status = add_stored_key(qmgr, NEXT, keyring, fault);
    if (status == QM_OK && ((status = choose_identity(keyring, out, fault)) != QM_OK ||
                            (status = check_fitness(credentials, out, fault)) != QM_OK))
        fault_prefix(fault, "%s, with %s%s%s", files->certificate,
                     has_key_file ? files->key : "its ", has_key_file ? "" : which,
                     has_key_file ? "" : " key");
    keyring_release(keyring);
    return status;
}

static qm_status read_authorities(const struct tls_files *files, struct keyring **out,
                                  struct fault *fault)
{
    bool has_list = files->revocations[0] != '\0';
    if (files->authorities[0] == '\0')
        return has_list ? fault_set(fault, QM_INVALID, "[tls] has a crl, and so needs a ca")
                        : QM_OK;
    struct keyring *keyring = *out = keyring_new();
    qm_status status = keyring_add_file(keyring, files->authorities, fault);
    if (status != QM_OK)
        return status;
    int count = sk_X509_num(keyring->certificates);
    if (count == 0)
        return fault_set(fault, QM_INVALID, "%s holds no certificate", files->authorities);
    if (!has_list || (status = keyring_add_file(keyring, files->revocations, fault)) != QM_OK)
        return status;
    if (sk_X509_CRL_num(keyring->revocations) == 0 || sk_X509_num(keyring->certificates) > count)
        return fault_set(fault, QM_INVALID, "%s must hold revocation lists, and only those",
                         files->revocations);
    return QM_OK;
}

qm_status credentials_check_files(const struct tls_files *files, struct fault *fault)
{
    struct keyring *keyring = keyring_new(), *authorities = NULL;
    struct identity identity = {0};
    qm_status status = add_identity_files(files, keyring, fault);
    if (status == QM_OK && files->key[0] != '\0' &&
        (status = choose_identity(keyring, &identity, fault)) != QM_OK)
        fault_prefix(fault, "%s, with %s", files->certificate, files->key);
    if (status == QM_OK)
        status = read_authorities(files, &authorities, fault);
    identity_free(&identity);
    keyring_release(authorities);
    keyring_release(keyring);
    return status;
}

static qm_status publish_at(const char *path, X509 *certificate, struct fault *fault)
{
    struct writer current = {0}, published = {0};
    certificate_encode(certificate, &current);
    qm_status status = file_read(path, MIB, &published, fault);
    if (status != QM_OK || !span_equal(writer_span(&current), writer_span(&published)))
        status = disk_replace_file(path, writer_span(&current), 0644, fault);
    writer_free(&current);
    writer_free(&published);
    return status;
}

static qm_status publish(const struct credentials *credentials, X509 *certificate,
                         struct fault *fault)
{
    char *path = memory_format("%s/" HOME_CERTIFICATE_FILE, credentials->qmgr->folder);
    qm_status status = credentials->files.copy[0] == '\0'
                           ? QM_OK
                           : publish_at(credentials->files.copy, certificate, fault);
    if (status == QM_OK)
        status = publish_at(path, certificate, fault);
    free(path);
    return status;
}

qm_status credentials_publish(struct credentials *credentials, struct fault *fault)
{
    credentials->is_published = true;
    return publish(credentials, credentials->identity.certificate, fault);
}

/* Exchanges the two identities. */
static qm_status adopt(struct credentials *credentials, struct identity *identity,
                       struct fault *fault)
{
    qm_status status =
        credentials->is_published ? publish(credentials, identity->certificate, fault) : QM_OK;
    if (status != QM_OK)
        return status;
    struct identity previous = credentials->identity;
    pthread_mutex_lock(&credentials->lock);
    credentials->identity = *identity;
    pthread_mutex_unlock(&credentials->lock);
    *identity = previous;
    return QM_OK;
}

qm_status credentials_load(struct credentials *credentials, const struct tls_files *files,
                           struct fault *fault)
{
    struct identity identity = {0};
    struct keyring *authorities = NULL;
    qm_status status = read_identity(credentials, files, CURRENT, &identity, fault);
    if (status == QM_OK)
        status = read_authorities(files, &authorities, fault);
    if (status == QM_OK)
        status = adopt(credentials, &identity, fault);
    if (status == QM_OK) {
        struct keyring *previous = credentials->authorities;
        pthread_mutex_lock(&credentials->lock);
        credentials->authorities = authorities;
        pthread_mutex_unlock(&credentials->lock);
        authorities = previous;
        credentials->files = *files;
    }
    identity_free(&identity);
    keyring_release(authorities);
    return status;
}

static qm_status check_key_is_own(const struct credentials *credentials, struct fault *fault)
{
    if (credentials->files.key[0] == '\0')
        return QM_OK;
    return fault_set(fault, QM_INVALID,
                     "its key is in %s; replace that and the certificate, and then REFRESH "
                     "SECURITY TYPE(SSL)",
                     credentials->files.key);
}

qm_status credentials_next(struct credentials *credentials, struct identity *out,
                           struct fault *fault)
{
    qm_status status = check_key_is_own(credentials, fault);
    return status == QM_OK ? find_or_make(credentials->qmgr, NEXT, out, fault) : status;
}

qm_status credentials_activate(struct credentials *credentials, struct fault *fault)
{
    struct qmgr *qmgr = credentials->qmgr;
    struct identity identity = {0};
    struct span pem;
    qm_status status = check_key_is_own(credentials, fault);
    if (status == QM_OK && !table_get(qmgr, IDENTITY_TABLE, span_of_text(NEXT), &pem))
        return fault_set(fault, QM_NOT_FOUND,
                         "it has no next certificate; 'ferry cert --next' makes one");
    if (status == QM_OK)
        status = read_identity(credentials, &credentials->files, NEXT, &identity, fault);
    if (status == QM_OK)
        status = adopt(credentials, &identity, fault);
    if (status == QM_OK) {
        struct unit *unit = unit_new(qmgr);
        unit_set(unit, IDENTITY_TABLE, span_of_text(CURRENT), pem);
        unit_erase(unit, IDENTITY_TABLE, span_of_text(NEXT));
        unit_commit(unit, (struct origin){0});
        unit_free(unit);
    }
    identity_free(&identity);
    return status;
}

qm_status credentials_peek(struct qmgr *qmgr, const struct tls_files *files, struct identity *out,
                           struct fault *fault)
{
    struct span pem;
    if (!table_get(qmgr, IDENTITY_TABLE, span_of_text(CURRENT), &pem))
        return fault_set(fault, QM_NOT_FOUND, "%s has no key yet", qmgr->name);
    struct credentials *credentials = NULL;
    qm_status status = credentials_new(qmgr, &credentials, fault);
    if (credentials != NULL && (status = credentials_load(credentials, files, fault)) == QM_OK)
        *out = identity_share(&credentials->identity);
    credentials_free(credentials);
    return status;
}

void credentials_follow(struct qmgr *qmgr, const struct tls_files *files, uint64_t *label)
{
    struct span pem;
    if (!table_get(qmgr, IDENTITY_TABLE, span_of_text(CURRENT), &pem) ||
        XXH3_64bits(pem.bytes, pem.length) == *label)
        return;
    *label = XXH3_64bits(pem.bytes, pem.length);
    struct credentials *credentials = NULL;
    struct fault fault;
    if (credentials_new(qmgr, &credentials, &fault) != QM_OK ||
        credentials_load(credentials, files, &fault) != QM_OK ||
        credentials_publish(credentials, &fault) != QM_OK)
        log_error(qmgr->name, "could not show its certificate if it took over: %s", fault.text);
    credentials_free(credentials);
}
