#include "tests/support/peers/notices.h"

#include "tests/support/shell.h"

#include <sys/socket.h>
#include <sys/un.h>

int notices_listen(const char *address)
{
    struct sockaddr_un place = {.sun_family = AF_UNIX};
    size_t length = strlen(address);
    if (length >= sizeof place.sun_path)
        test_skip("TMPDIR is too long for the address of a socket");
    memcpy(place.sun_path, address, length);
    if (address[0] == '@')
        place.sun_path[0] = '\0';
    int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(manager, (struct sockaddr *)&place,
                          (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)),
                     0);
    return manager;
}

const char *notices_next(int socket)
{
    char text[256];
    ssize_t length;
    AWAIT((length = recv(socket, text, sizeof text, MSG_DONTWAIT)) >= 0);
    return format("%.*s", (int)length, text);
}
