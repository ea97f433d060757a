#include "admin/console/gate/sessions.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "qmgr/access/login.h"
#include "qmgr/access/users.h"
#include "qmgr/client/audit.h"
#include "qmgr/client/authority.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SESSIONS = 1024, MAX_SESSIONS_A_USER = 64, LONGEST_LIFE_MS = 12 * 3600 * 1000 };

void web_session_end(struct web_session *session)
{
    list_remove(&session->node);
    timer_cancel(&session->expiry);
    client_close(session->client);
    explicit_bzero(session, sizeof *session);
    free(session);
}

static void evict(void *owner, const char *cause)
{
    struct web_session *session = owner;
    audit(session->client, "was logged out: %s", cause);
    web_session_end(session);
}

static void on_expiry(struct timer *timer)
{
    web_session_end(QM_OWNER(timer, struct web_session, expiry));
}

static void note_use(struct web_session *session)
{
    struct console *console = session->console;
    int64_t idle_ms = (int64_t)console->settings.session_us / 1000;
    int64_t left_ms = QM_MAX(session->end_ms - clock_steady_ms(), 0);
    list_remove(&session->node);
    list_append(&console->sessions, &session->node);
    timer_set(&session->expiry, console->qmgr->loop, QM_MIN(idle_ms, left_ms), on_expiry);
}

/* A script that logs in without end pushes out its own user's sessions, and nobody else's. */
static void make_room(struct console *console, const char *user)
{
    struct web_session *oldest = NULL;
    size_t count = 0;
    LIST_EACH (session, &console->sessions, struct web_session, node)
        if (text_equal(session->client->proved_user, user) && count++ == 0)
            oldest = session;
    if (count >= MAX_SESSIONS_A_USER)
        web_session_end(oldest);
    else if (console->sessions.count >= MAX_SESSIONS)
        web_session_end(LIST_HEAD_OF(&console->sessions, struct web_session, node));
}

struct web_session *web_session_begin(struct console *console, struct client *client,
                                      const uint8_t key[SESSION_KEY_BYTES])
{
    make_room(console, client->proved_user);
    struct user user;
    users_find(console->qmgr, client->proved_user, &user);
    struct web_session *session = NEW(struct web_session);
    *session = (struct web_session){.console = console,
                                    .client = client,
                                    .hash = user.hash,
                                    .end_ms = clock_steady_ms() + LONGEST_LIFE_MS};
    memcpy(session->key, key, sizeof session->key);
    uint8_t token[SESSION_KEY_BYTES];
    random_fill(token, sizeof token);
    text_from_bytes(session->token, token, sizeof token);
    client->evict = evict;
    client->owner = session;
    note_use(session);
    return session;
}

/* A standby reviews no clients when the records change, so the right is checked here too. */
static bool still_holds(const struct web_session *session)
{
    struct user user;
    return users_find(session->console->qmgr, session->client->proved_user, &user) &&
           memcmp(&user.hash, &session->hash, sizeof user.hash) == 0 &&
           login_still_stands(session->client) &&
           authority_allows(session->client, OBJTYPE_QMGR, "", RIGHT_CONNECT);
}

struct web_session *web_session_find(struct console *console, const uint8_t key[SESSION_KEY_BYTES])
{
    LIST_EACH (session, &console->sessions, struct web_session, node) {
        if (CRYPTO_memcmp(session->key, key, sizeof session->key) != 0)
            continue;
        if (!still_holds(session)) {
            evict(session, "its user's password, rights or channel rules have changed");
            return NULL;
        }
        note_use(session);
        return session;
    }
    return NULL;
}

void web_sessions_end_all(struct console *console)
{
    LIST_EACH (session, &console->sessions, struct web_session, node)
        web_session_end(session);
}
