#include "api/client/remote/dial.h"

#include "api/client/cause.h"
#include "base/clock.h"
#include "base/file/file.h"
#include "base/text.h"
#include "security/keyring.h"
#include "security/tls.h"
#include "wire/frame.h"
#include "wire/home.h"

#include <errno.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>

static SSL_CTX *shared_context;

static void make_context(void)
{
    struct fault fault;
    if (tls_context_new(NULL, &shared_context, &fault) != QM_OK)
        shared_context = NULL;
}

static bool await(int socket, short events, int64_t start_ms, int limit_ms, struct fault *fault)
{
    int ready;
    do
        ready = poll(&(struct pollfd){socket, events, 0}, 1,
                     (int)QM_MAX(start_ms + limit_ms - clock_steady_ms(), 0));
    while (ready < 0 && errno == EINTR);
    if (ready <= 0)
        fault_set(fault, QM_IO, "no answer within %g seconds", limit_ms / 1000.0);
    return ready > 0;
}

static bool connect_to(const struct endpoint *endpoint, int limit_ms, struct stream *stream,
                       struct fault *fault)
{
    struct addrinfo *addresses = NULL;
    if (endpoint_resolve(endpoint, &addresses, fault) != QM_OK)
        return false;
    for (const struct addrinfo *address = addresses; address != NULL && stream->socket < 0;
         address = address->ai_next)
        if (tcp_connect(address, &stream->socket, fault) != QM_OK ||
            !await(stream->socket, POLLOUT, clock_steady_ms(), limit_ms, fault) ||
            tcp_connect_result(stream->socket, fault) != QM_OK)
            stream_close(stream);
    freeaddrinfo(addresses);
    return stream->socket >= 0;
}

/* What the program was given to trust and to show. */
struct repository {
    char path[PATH_MAX];
    struct keyring *keyring;
    struct identity identity;
    qm_status status;
    struct fault fault;
};

static void read_repository(const char *name, struct repository *repository)
{
    struct fault *fault = &repository->fault;
    snprintf(repository->path, sizeof repository->path, "%s.pem", name);
    if (!file_exists(repository->path) || file_exists(name))
        TEXT_COPY(repository->path, name);
    repository->keyring = keyring_new();
    repository->status = name[0] == '\0'
                             ? QM_NOT_FOUND
                             : keyring_add_file(repository->keyring, repository->path, fault);
    if (repository->status != QM_OK || repository->keyring->key_count == 0)
        return;
    repository->status = keyring_identity(repository->keyring, &repository->identity, fault);
    if (repository->status != QM_OK)
        fault_prefix(fault, "%s", repository->path);
}

static bool shake_hands(struct stream *stream, const struct identity *identity, int limit_ms,
                        struct fault *fault)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_context);
    if (stream_begin_tls(stream, shared_context, false, fault) != QM_OK)
        return false;
    if (identity->key != NULL && !tls_show(stream->tls, identity)) {
        fault_from_openssl(fault, QM_INVALID, "TLS cannot use the client's certificate");
        return false;
    }
    int64_t start_ms = clock_steady_ms();
    enum stream_result result;
    do
        result = stream_handshake(stream, fault);
    while (result != STREAM_DONE && result != STREAM_ENDED &&
           await(stream->socket, result == STREAM_WANTS_READ ? POLLIN : POLLOUT, start_ms, limit_ms,
                 fault));
    if (result != STREAM_DONE && result != STREAM_ENDED) {
        char peer[ADDRESS_TEXT_BYTES];
        tcp_peer_text(stream->socket, peer);
        fault_prefix(fault, HANDSHAKE_STAGE, peer);
    }
    return result == STREAM_DONE;
}

static bool is_neighbour(const X509 *certificate, const char *name)
{
    struct abode abode;
    struct fault fault;
    char path[sizeof abode.folder + sizeof HOME_CERTIFICATE_FILE];
    if (home_find(name, &abode, &fault) != QM_OK)
        return false;
    snprintf(path, sizeof path, "%s/" HOME_CERTIFICATE_FILE, abode.folder);
    struct keyring *published = keyring_new();
    bool is_same =
        keyring_add_file(published, path, &fault) == QM_OK && keyring_holds(published, certificate);
    keyring_release(published);
    return is_same;
}

static MQLONG judge(const struct stream *stream, const struct repository *repository,
                    char name[NAME_BYTES])
{
    X509 *certificate = stream_peer_certificate(stream);
    if (certificate == NULL || !certificate_name(certificate, name, NAME_BYTES) ||
        !name_is_valid(name, NAME_LENGTH))
        return refuse(MQRC_SSL_INITIALIZATION_ERROR,
                      "the server's certificate names no queue manager");
    bool is_pinned = is_neighbour(certificate, name);
    if (!is_pinned && repository->path[0] == '\0')
        return refuse(MQRC_KEY_REPOSITORY_ERROR,
                      "nothing says to trust %s; save what 'ferry cert -m %s' prints there, and "
                      "name the file in MQSSLKEYR",
                      name, name);
    if (!is_pinned && repository->status != QM_OK)
        return refuse(MQRC_KEY_REPOSITORY_ERROR, "cannot trust %s: %s", name,
                      repository->fault.text);
    struct fault fault;
    int verdict =
        keyring_verify(repository->keyring, certificate, SSL_get_peer_cert_chain(stream->tls));
    if (keyring_judge(certificate, is_pinned || keyring_holds(repository->keyring, certificate),
                      verdict, &fault) == QM_OK)
        return MQRC_NONE;
    return refuse(verdict == X509_V_ERR_CERT_REVOKED ? MQRC_SSL_CERTIFICATE_REVOKED
                                                     : MQRC_SSL_INITIALIZATION_ERROR,
                  "cannot trust the certificate of %s: %s%s%s", name, repository->path,
                  repository->path[0] == '\0' ? "" : ": ", fault.text);
}

static MQLONG reach(const struct target *target, const struct repository *repository, int limit_ms,
                    struct stream *stream, char name[NAME_BYTES])
{
    const struct endpoint *endpoint = &target->endpoint;
    struct fault fault;
    if (!connect_to(endpoint, limit_ms, stream, &fault))
        return refuse(MQRC_HOST_NOT_AVAILABLE, "%s(%u): %s", endpoint->host, endpoint->port,
                      fault.text);
    if (!shake_hands(stream, &repository->identity, limit_ms, &fault))
        return refuse(MQRC_SSL_INITIALIZATION_ERROR, "%s(%u): %s", endpoint->host, endpoint->port,
                      fault.text);
    MQLONG reason = judge(stream, repository, name);
    char subject[PEER_NAME_BYTES];
    peer_name_of_subject(stream_peer_certificate(stream), subject);
    if (reason == MQRC_NONE && !peer_name_matches(target->peer_name, subject))
        return refuse(MQRC_SSL_PEER_NAME_MISMATCH,
                      "%s(%u) showed the certificate of %.300s, not %.300s", endpoint->host,
                      endpoint->port, subject, target->peer_name);
    return reason;
}

MQLONG dial(const struct target *target, const char *key_repository, int limit_ms,
            struct stream *stream, char certified_name[NAME_BYTES])
{
    struct repository repository = {0};
    read_repository(key_repository, &repository);
    /* One that is missing matters only if it turns out to be needed. */
    MQLONG reason = repository.status != QM_OK && file_exists(repository.path)
                        ? refuse(MQRC_KEY_REPOSITORY_ERROR, "%s", repository.fault.text)
                        : reach(target, &repository, limit_ms, stream, certified_name);
    identity_free(&repository.identity);
    keyring_release(repository.keyring);
    return reason;
}
