/* notices - plays the service manager to which a daemon sends its state. */
#ifndef TESTS_SUPPORT_PEERS_NOTICES_H
#define TESTS_SUPPORT_PEERS_NOTICES_H

/* The address is a value for NOTIFY_SOCKET. Returns the socket. */
int notices_listen(const char *address);

const char *notices_next(int socket); /* Waits for it. */

#endif
