#include "admin/console/gate/entry.h"

#include "admin/console/gate/routes.h"
#include "admin/console/gate/sessions.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "message/json/values.h"
#include "qmgr/client/audit.h"
#include "qmgr/object/catalog.h"

#include <openssl/hmac.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BASIC_SCHEME "Basic "
#define TOKEN_HEADER "X-CSRF-Token"

/* A browser would answer a challenge with a dialogue of its own, so the page gets none. */
static void turn_away(struct web_request *request, const char *cause)
{
    request->is_prompt = true;
    if (http_header(request->call, "Sec-Fetch-Mode")[0] == '\0')
        http_add_header(request->call, "WWW-Authenticate", "Basic realm=\"ferry\"");
    web_refuse(request, STATUS_UNAUTHORIZED, "%s", cause);
}

static void check_password(struct web_request *request, struct span user, struct span password,
                           login_callback *finished)
{
    struct qmgr *qmgr = request->console->qmgr;
    struct credentials credentials = {
        .application = "ferry console", .has_password = true, .channel = CONSOLE_CHANNEL_NAME};
    if (catalog_qmgr(qmgr) == NULL) {
        web_refuse(request, STATUS_UNAVAILABLE, "this member has no users yet");
    } else if (user.length == 0 || user.length >= sizeof credentials.user || password.length == 0 ||
               password.length > sizeof credentials.password ||
               memchr(user.bytes, '\0', user.length) != NULL) {
        turn_away(request, "no user can have that name and password");
    } else {
        memcpy(credentials.user, user.bytes, user.length);
        memcpy(credentials.password, password.bytes, password.length);
        credentials.password_bytes = password.length;
        TEXT_COPY(credentials.asserted_user, credentials.user);
        TEXT_COPY(credentials.address, request->call->address);
        request->login = login_start(qmgr, &credentials, NO_CHANNEL, finished, request);
    }
}

/* Gives false if it has turned the caller away. */
static bool conclude_login(struct web_request *request, MQLONG reason)
{
    request->login = NULL;
    if (reason != MQRC_NONE)
        turn_away(request, "the login was refused; the queue manager's log says why");
    return reason == MQRC_NONE;
}

static void proceed(struct web_request *request, const struct web_session *session)
{
    web_request_act_as(request, session->client);
    routes_run(request);
}

/* ---- Programs, with HTTP's basic scheme ---- */

/* The address counts, as channel rules may depend on it. */
static void derive_key(const struct web_request *request, uint8_t key[SESSION_KEY_BYTES])
{
    const struct console *console = request->console;
    struct writer proof = {0};
    write_text(&proof, request->call->address);
    write_text(&proof, http_header(request->call, "Authorization"));
    if (proof.failed || HMAC(EVP_sha256(), console->secret, sizeof console->secret, proof.bytes,
                             proof.length, key, NULL) == NULL)
        random_fill(key, SESSION_KEY_BYTES);
    writer_wipe(&proof);
}

static void on_program_judged(void *owner, struct client *client, MQLONG reason)
{
    struct web_request *request = owner;
    if (!conclude_login(request, reason))
        return;
    uint8_t key[SESSION_KEY_BYTES];
    derive_key(request, key);
    proceed(request, web_session_begin(request->console, client, key));
}

static void admit_program(struct web_request *request, const char *digits)
{
    uint8_t key[SESSION_KEY_BYTES];
    derive_key(request, key);
    const struct web_session *session = web_session_find(request->console, key);
    if (session != NULL) {
        proceed(request, session);
        return;
    }
    struct writer pair = {0};
    const uint8_t *colon = bytes_from_base64(digits, strlen(digits), &pair)
                               ? memchr(pair.bytes, ':', pair.length)
                               : NULL;
    size_t user_bytes = colon == NULL ? 0 : (size_t)(colon - pair.bytes);
    if (colon == NULL)
        turn_away(request, "the Authorization header must hold USER:PASSWORD, in base 64");
    else
        check_password(request, span_of(pair.bytes, user_bytes),
                       span_of(colon + 1, pair.length - user_bytes - 1), on_program_judged);
    writer_wipe(&pair);
}

/* ---- Browsers, with a cookie and a token ---- */

/* A browser sends a host's cookies to all its ports, so each console names its own. */
struct cookie_name {
    char text[16];
};

static struct cookie_name cookie_name(const struct console *console)
{
    struct cookie_name name;
    snprintf(name.text, sizeof name.text, "ferry-%u=", console->settings.listen.port);
    return name;
}

static void set_cookie(struct web_request *request, const char *value)
{
    char *cookie = memory_format(
        "%s%s; Path=/; HttpOnly; SameSite=Strict%s%s", cookie_name(request->console).text, value,
        request->console->tls == NULL ? "" : "; Secure", value[0] == '\0' ? "; Max-Age=0" : "");
    http_add_header(request->call, "Set-Cookie", cookie);
    free(cookie);
}

static struct web_session *session_of_cookie(const struct web_request *request)
{
    struct cookie_name name = cookie_name(request->console);
    const char *cookie = strstr(http_header(request->call, "Cookie"), name.text);
    char digits[SESSION_TEXT_BYTES];
    uint8_t key[SESSION_KEY_BYTES];
    TEXT_COPY(digits, cookie == NULL ? "" : cookie + strlen(name.text));
    return text_to_bytes(digits, key, sizeof key) ? web_session_find(request->console, key) : NULL;
}

/* Even a read needs the token, since a server on another port may have been sent the cookie. */
static void admit_browser(struct web_request *request)
{
    const struct web_session *session = session_of_cookie(request);
    const char *token = http_header(request->call, TOKEN_HEADER);
    if (session == NULL)
        turn_away(request, "log in first");
    else if (strlen(token) != strlen(session->token) ||
             CRYPTO_memcmp(token, session->token, strlen(token)) != 0)
        turn_away(request, "the " TOKEN_HEADER " header must hold the token that the login gave");
    else
        proceed(request, session);
}

void entry_admit(struct web_request *request)
{
    const char *authorization = http_header(request->call, "Authorization");
    if (strncasecmp(authorization, BASIC_SCHEME, strlen(BASIC_SCHEME)) == 0)
        admit_program(request, authorization + strlen(BASIC_SCHEME));
    else
        admit_browser(request);
}

static void on_browser_judged(void *owner, struct client *client, MQLONG reason)
{
    struct web_request *request = owner;
    if (!conclude_login(request, reason))
        return;
    uint8_t key[SESSION_KEY_BYTES];
    char digits[SESSION_TEXT_BYTES];
    random_fill(key, sizeof key);
    text_from_bytes(digits, key, sizeof key);
    const struct web_session *session = web_session_begin(request->console, client, key);
    set_cookie(request, digits);
    web_answer(request, json_pack("{ss}", "token", session->token));
}

void entry_log_in(struct web_request *request)
{
    check_password(request, span_of_text(web_parameter(request, "user")),
                   span_of_text(web_parameter(request, "password")), on_browser_judged);
}

void entry_log_out(struct web_request *request)
{
    struct web_session *session = session_of_cookie(request);
    if (session != NULL) {
        audit(session->client, "logged out");
        web_session_end(session);
    }
    set_cookie(request, "");
    web_answer(request, json_object());
}
