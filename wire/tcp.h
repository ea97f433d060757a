/* tcp - addresses as MQSC writes them, and the sockets for them. All sockets are non-blocking. */
#ifndef WIRE_TCP_H
#define WIRE_TCP_H

#include "base/status.h"

#include <netdb.h>
#include <stdbool.h>
#include <stdint.h>

enum { DEFAULT_PORT = 1414, HOST_BYTES = 256, ADDRESS_TEXT_BYTES = 64 };

struct endpoint {
    char host[HOST_BYTES];
    uint16_t port;
};

/* Reads "host" or "host(port)". */
QM_MUST_USE qm_status endpoint_parse(const char *text, struct endpoint *out, struct fault *fault);

/* The same for a list between commas, counted from 0. */
size_t endpoint_count(const char *list);
QM_MUST_USE qm_status endpoint_parse_nth(const char *list, size_t position, struct endpoint *out,
                                         struct fault *fault);

bool endpoint_is_numeric(const struct endpoint *endpoint);

/* Unless it is numeric, it may block. The caller frees the list with freeaddrinfo(). */
QM_MUST_USE qm_status endpoint_resolve(const struct endpoint *endpoint, struct addrinfo **out,
                                       struct fault *fault);

/* Whether only this machine can reach a listener there. It may block likewise. */
QM_MUST_USE qm_status endpoint_check_loopback(const struct endpoint *endpoint, bool *is_loopback,
                                              struct fault *fault);

/* A blank host means every address, IPv4 and IPv6. A backlog of 0 is the system's largest. */
QM_MUST_USE qm_status tcp_listen(const struct endpoint *endpoint, int backlog, int *out,
                                 struct fault *fault);

/* Once the socket is writable, tcp_connect_result() says how it went. */
QM_MUST_USE qm_status tcp_connect(const struct addrinfo *address, int *out, struct fault *fault);
QM_MUST_USE qm_status tcp_connect_result(int socket, struct fault *fault);

/* We gather our own writes, so the kernel should not delay them. */
void tcp_tune(int socket);

/* While corked, the kernel holds a part-filled packet for up to 200 ms. */
void tcp_set_corked(int socket, bool is_corked);

/* 0 leaves a buffer to the kernel. Returns false if the kernel granted less than was asked. */
bool tcp_set_buffers(int socket, size_t send_bytes, size_t receive_bytes);

/* Linux doubles what it grants, to allow for its bookkeeping, and tells the double. */
size_t tcp_buffer_bytes(int socket, bool for_sending);

void tcp_peer_text(int socket, char text[ADDRESS_TEXT_BYTES]);

#endif
