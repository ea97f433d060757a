#include "api/client/remote/dial.h"

#include "api/client/cause.h"
#include "base/clock.h"
#include "base/file/file.h"
#include "base/file/saved_text.h"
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

static bool await(int socket, short events, int64_t deadline_ms, struct fault *fault)
{
    int ready;
    do
        ready = poll(&(struct pollfd){socket, events, 0}, 1,
                     (int)QM_MAX(deadline_ms - clock_steady_ms(), 0));
    while (ready < 0 && errno == EINTR);
    if (ready <= 0)
        fault_set(fault, QM_IO, "no answer within %d seconds", LOGIN_TIME_MS / 1000);
    return ready > 0;
}

static bool connect_to(const struct endpoint *endpoint, struct stream *stream, struct fault *fault)
{
    struct addrinfo *addresses = NULL;
    if (endpoint_resolve(endpoint, &addresses, fault) != QM_OK)
        return false;
    for (const struct addrinfo *address = addresses; address != NULL && stream->socket < 0;
         address = address->ai_next)
        if (tcp_connect(address, &stream->socket, fault) != QM_OK ||
            !await(stream->socket, POLLOUT, clock_steady_ms() + LOGIN_TIME_MS, fault) ||
            tcp_connect_result(stream->socket, fault) != QM_OK)
            stream_close(stream);
    freeaddrinfo(addresses);
    return stream->socket >= 0;
}

static bool shake_hands(struct stream *stream, struct fault *fault)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_context);
    if (stream_begin_tls(stream, shared_context, false, fault) != QM_OK)
        return false;
    int64_t deadline_ms = clock_steady_ms() + LOGIN_TIME_MS;
    for (enum stream_result result; (result = stream_handshake(stream, fault)) != STREAM_DONE;)
        if (result == STREAM_ENDED ||
            !await(stream->socket, result == STREAM_WANTS_READ ? POLLIN : POLLOUT, deadline_ms,
                   fault))
            return false;
    return true;
}

static qm_status check_file(const char *path, const struct stream *stream, struct fault *fault)
{
    struct writer pem = {0};
    qm_status status = saved_text_read(path, 4 * MIB, &pem, fault);
    if (status == QM_OK &&
        (status = tls_check_peer(stream->tls, writer_span(&pem), fault)) != QM_OK)
        fault_prefix(fault, "%s", path);
    writer_free(&pem);
    return status;
}

static bool is_neighbour(const struct stream *stream, const char *name)
{
    struct abode abode;
    struct fault fault;
    char path[sizeof abode.folder + sizeof HOME_CERTIFICATE_FILE];
    if (home_find(name, &abode, &fault) != QM_OK)
        return false;
    snprintf(path, sizeof path, "%s/" HOME_CERTIFICATE_FILE, abode.folder);
    return check_file(path, stream, &fault) == QM_OK;
}

static MQLONG judge(const struct stream *stream, const char *key_repository, char name[NAME_BYTES])
{
    const X509 *certificate = stream_peer_certificate(stream);
    if (certificate == NULL || !certificate_name(certificate, name, NAME_BYTES) ||
        !name_is_valid(name, NAME_LENGTH))
        return refuse(MQRC_SSL_INITIALIZATION_ERROR,
                      "the server's certificate names no queue manager");
    if (is_neighbour(stream, name))
        return MQRC_NONE;
    if (key_repository[0] == '\0')
        return refuse(MQRC_KEY_REPOSITORY_ERROR,
                      "nothing says to trust %s; save what 'ferry cert -m %s' prints there, and "
                      "name the file in MQSSLKEYR",
                      name, name);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.pem", key_repository);
    struct fault fault;
    qm_status status =
        check_file(file_exists(key_repository) ? key_repository : path, stream, &fault);
    if (status == QM_OK)
        return MQRC_NONE;
    return refuse(status == QM_NOT_AUTHORIZED ? MQRC_SSL_INITIALIZATION_ERROR
                                              : MQRC_KEY_REPOSITORY_ERROR,
                  "cannot trust %s: %s", name, fault.text);
}

MQLONG dial(const struct endpoint *endpoint, const char *key_repository, struct stream *stream,
            char certified_name[NAME_BYTES])
{
    struct fault fault;
    if (!connect_to(endpoint, stream, &fault))
        return refuse(MQRC_HOST_NOT_AVAILABLE, "%s(%u): %s", endpoint->host, endpoint->port,
                      fault.text);
    if (!shake_hands(stream, &fault))
        return refuse(MQRC_SSL_INITIALIZATION_ERROR, "%s(%u), in the TLS handshake: %s",
                      endpoint->host, endpoint->port, fault.text);
    return judge(stream, key_repository, certified_name);
}
