#include "wire/tcp.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

qm_status endpoint_parse(const char *text, struct endpoint *out, struct fault *fault)
{
    char port[8] = "";
    int end = 0;
    int64_t number = DEFAULT_PORT;
    *out = (struct endpoint){0};
    bool is_valid = sscanf(text, " %255[^(), ] %n", out->host, &end) == 1;
    if (is_valid && text[end] != '\0') {
        int port_end = 0;
        is_valid = sscanf(text + end, "( %7[0-9] ) %n", port, &port_end) == 1 && port_end > 0 &&
                   text[end + port_end] == '\0' && text_to_number(port, 1, UINT16_MAX, &number);
    }
    /* One colon is "host:port"; an IPv6 address has more. */
    const char *colon = strchr(out->host, ':');
    if (!is_valid || (colon != NULL && strchr(colon + 1, ':') == NULL))
        return fault_set(fault, QM_INVALID, "'%s' is not an address: write host(port)", text);
    out->port = (uint16_t)number;
    return QM_OK;
}

size_t endpoint_count(const char *list)
{
    size_t count = 1;
    for (; *list != '\0'; list++)
        count += *list == ',';
    return count;
}

qm_status endpoint_parse_nth(const char *list, size_t position, struct endpoint *out,
                             struct fault *fault)
{
    for (; position > 0 && *list != '\0'; list++)
        position -= *list == ',';
    char text[HOST_BYTES + 16];
    text_copy(text, QM_MIN(sizeof text, strcspn(list, ",") + 1), list);
    return endpoint_parse(text, out, fault);
}

bool endpoint_is_numeric(const struct endpoint *endpoint)
{
    struct in6_addr address;
    return inet_pton(AF_INET, endpoint->host, &address) == 1 ||
           inet_pton(AF_INET6, endpoint->host, &address) == 1;
}

qm_status endpoint_resolve(const struct endpoint *endpoint, struct addrinfo **out,
                           struct fault *fault)
{
    char port[8];
    snprintf(port, sizeof port, "%u", endpoint->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int result = getaddrinfo(endpoint->host, port, &hints, out);
    if (result != 0)
        return fault_set(fault, QM_NOT_FOUND, "cannot find host %s: %s", endpoint->host,
                         gai_strerror(result));
    return QM_OK;
}

static int new_socket(const struct addrinfo *address)
{
    return socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static qm_status listen_at(const struct endpoint *endpoint, int backlog, int *out,
                           struct fault *fault)
{
    struct addrinfo *addresses = NULL;
    qm_status status = endpoint_resolve(endpoint, &addresses, fault);
    if (status != QM_OK)
        return status;
    int socket = new_socket(addresses);
    if (socket >= 0) {
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
        if (addresses->ai_family == AF_INET6)
            setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    }
    if (socket < 0 || bind(socket, addresses->ai_addr, addresses->ai_addrlen) != 0 ||
        listen(socket, backlog == 0 ? SOMAXCONN : backlog) != 0)
        status = fault_from_errno(fault, "cannot listen on %s(%u)", endpoint->host, endpoint->port);
    freeaddrinfo(addresses);
    if (status == QM_OK)
        *out = socket;
    else if (socket >= 0)
        close(socket);
    return status;
}

qm_status tcp_listen(const struct endpoint *endpoint, int backlog, int *out, struct fault *fault)
{
    if (endpoint->host[0] != '\0')
        return listen_at(endpoint, backlog, out, fault);
    qm_status status = listen_at(&(struct endpoint){"::", endpoint->port}, backlog, out, fault);
    if (status == QM_OK || status == QM_IN_USE)
        return status;
    return listen_at(&(struct endpoint){"0.0.0.0", endpoint->port}, backlog, out, fault);
}

qm_status tcp_connect(const struct addrinfo *address, int *out, struct fault *fault)
{
    int socket = new_socket(address);
    if (socket < 0)
        return fault_from_errno(fault, "cannot make a socket");
    tcp_tune(socket);
    if (connect(socket, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS) {
        qm_status status = fault_from_errno(fault, "cannot connect");
        close(socket);
        return status;
    }
    *out = socket;
    return QM_OK;
}

qm_status tcp_connect_result(int socket, struct fault *fault)
{
    int error = 0;
    socklen_t length = sizeof error;
    if (getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &length) == 0)
        errno = error;
    return errno == 0 ? QM_OK : fault_from_errno(fault, "cannot connect");
}

void tcp_tune(int socket)
{
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
}

void tcp_set_corked(int socket, bool is_corked)
{
    setsockopt(socket, IPPROTO_TCP, TCP_CORK, &(int){is_corked}, sizeof(int));
}

size_t tcp_buffer_bytes(int socket, bool for_sending)
{
    int bytes = 0;
    getsockopt(socket, SOL_SOCKET, for_sending ? SO_SNDBUF : SO_RCVBUF, &bytes,
               &(socklen_t){sizeof bytes});
    return (size_t)bytes;
}

bool tcp_set_buffers(int socket, size_t send_bytes, size_t receive_bytes)
{
    if (send_bytes > 0)
        setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){(int)send_bytes}, sizeof(int));
    if (receive_bytes > 0) {
        setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &(int){(int)receive_bytes}, sizeof(int));
        /* Or a connected socket would keep the window that its first buffer allowed. */
        setsockopt(socket, IPPROTO_TCP, TCP_WINDOW_CLAMP,
                   &(int){(int)tcp_buffer_bytes(socket, false)}, sizeof(int));
    }
    return tcp_buffer_bytes(socket, true) / 2 >= send_bytes &&
           tcp_buffer_bytes(socket, false) / 2 >= receive_bytes;
}

void tcp_peer_text(int socket, char text[ADDRESS_TEXT_BYTES])
{
    static const char mapped[] = "::ffff:";
    struct sockaddr_storage address;
    socklen_t length = sizeof address;
    if (getpeername(socket, (struct sockaddr *)&address, &length) != 0 ||
        getnameinfo((struct sockaddr *)&address, length, text, ADDRESS_TEXT_BYTES, NULL, 0,
                    NI_NUMERICHOST) != 0)
        text_copy(text, ADDRESS_TEXT_BYTES, "an unknown address");
    if (text_starts_with(text, mapped))
        text_copy(text, ADDRESS_TEXT_BYTES, text + strlen(mapped));
}

static bool address_is_loopback(const struct sockaddr *address)
{
    const void *any = address;
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)any)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)any)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

qm_status endpoint_check_loopback(const struct endpoint *endpoint, bool *is_loopback,
                                  struct fault *fault)
{
    struct addrinfo *addresses = NULL;
    qm_status status =
        endpoint->host[0] == '\0' ? QM_OK : endpoint_resolve(endpoint, &addresses, fault);
    *is_loopback = addresses != NULL && address_is_loopback(addresses->ai_addr);
    if (addresses != NULL)
        freeaddrinfo(addresses);
    return status;
}
