/* sessions - who has logged in. Each session is a client, so DISPLAY CONN shows it and STOP CONN
 * ends it. It also ends with a new password, the loss of the right to connect, or disuse.
 * A browser proves its session with a cookie and a token. A program sends its password each time,
 * and its session only spares the daemon another hash. */
#ifndef ADMIN_CONSOLE_GATE_SESSIONS_H
#define ADMIN_CONSOLE_GATE_SESSIONS_H

#include "admin/console/state.h"

enum { SESSION_KEY_BYTES = 32, SESSION_TEXT_BYTES = 2 * SESSION_KEY_BYTES + 1 };

struct web_session {
    struct console *console;
    struct list_node node;
    uint8_t key[SESSION_KEY_BYTES];
    char token[SESSION_TEXT_BYTES];
    struct client *client;
    struct password_hash hash; /* That its user had at the login. */
    int64_t end_ms;
    struct timer expiry;
};

/* Takes over the client. */
struct web_session *web_session_begin(struct console *console, struct client *client,
                                      const uint8_t key[SESSION_KEY_BYTES]);

/* NULL unless there is one that still holds. It then counts as used. */
struct web_session *web_session_find(struct console *console, const uint8_t key[SESSION_KEY_BYTES]);
void web_session_end(struct web_session *session);
void web_sessions_end_all(struct console *console);

#endif
