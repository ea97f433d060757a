#include "mta/trial/gauge.h"

#include "wire/tcp.h"

#include <netinet/tcp.h>
#include <sys/ioctl.h>

size_t gauge_retransmissions(int socket)
{
    struct tcp_info info = {0};
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_total_retrans;
}

size_t gauge_unacknowledged_bytes(int socket)
{
    int bytes = 0;
    ioctl(socket, TIOCOUTQ, &bytes);
    return (size_t)bytes;
}

size_t gauge_granted_bytes(int socket, bool for_sending, size_t asked_bytes)
{
    size_t bytes = tcp_buffer_bytes(socket, for_sending) / 2;
    return QM_MIN(bytes, asked_bytes);
}

void gauge_discard_at_close(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
               sizeof(struct linger));
}
