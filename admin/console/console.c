#include "admin/console/gate/routes.h"
#include "admin/console/gate/sessions.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "security/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

static bool has_own_certificate(const struct console_settings *settings)
{
    return settings->certificate[0] != '\0';
}

static const struct identity *identity_to_show(struct console *console)
{
    struct fault fault;
    if (console->admin != NULL && !has_own_certificate(&console->settings))
        return credentials_identity(console->admin->mta->credentials);
    if (console->identity.key == NULL &&
        credentials_peek(console->qmgr, &console->files, &console->identity, &fault) != QM_OK)
        log_warning(HTTP_LOG_SUBJECT, "has no certificate to show: %s", fault.text);
    return &console->identity;
}

/* Without an identity the handshake fails, as it should. */
static SSL *secure(void *context)
{
    struct console *console = context;
    const struct identity *identity = identity_to_show(console);
    SSL *tls = SSL_new(console->tls);
    if (tls != NULL && identity->key != NULL && !tls_show(tls, identity))
        log_warning(HTTP_LOG_SUBJECT, "TLS cannot use its certificate: %s",
                    ERR_reason_error_string(ERR_get_error()));
    return tls;
}

static qm_status prepare_tls(struct console *console, struct fault *fault)
{
    const struct console_settings *settings = &console->settings;
    qm_status status = endpoint_check_loopback(&settings->listen, &console->is_on_loopback, fault);
    if (status != QM_OK || (console->is_on_loopback && !has_own_certificate(settings)))
        return status;
    status = console_settings_identity(settings, &console->identity, fault);
    if (status == QM_OK)
        status = tls_context_new(NULL, &console->tls, fault);
    if (status != QM_OK)
        return status;
    SSL_CTX_set_verify(console->tls, SSL_VERIFY_NONE, NULL); /* A browser would ask its user. */
    SSL_CTX_set_read_ahead(console->tls, 0); /* libevent would not see what had been read. */
    return QM_OK;
}

static qm_status start_listening(struct console *console, struct fault *fault)
{
    const struct endpoint *endpoint = &console->settings.listen;
    struct http_handler handler = {.called = routes_dispatch,
                                   .secure = console->tls == NULL ? NULL : secure,
                                   .context = console,
                                   .patience_ms = (int64_t)console->settings.timeout_us / 1000};
    qm_status status = http_listen(console->qmgr->loop, endpoint, &handler, &console->http, fault);
    if (status != QM_OK) {
        fault_prefix(fault, "[console] listen");
        return status;
    }
    bool is_ipv6 = strchr(endpoint->host, ':') != NULL;
    log_info(HTTP_LOG_SUBJECT, "listening on http%s://%s%s%s:%u/", console->tls == NULL ? "" : "s",
             is_ipv6 ? "[" : "", endpoint->host, is_ipv6 ? "]" : "", endpoint->port);
    return QM_OK;
}

qm_status console_open(struct qmgr *qmgr, const struct console_settings *settings,
                       const struct tls_files *files, struct console_group group,
                       struct console **out, struct fault *fault)
{
    if (settings->listen.port == 0)
        return QM_OK;
    struct console *console = NEW(struct console);
    console->qmgr = qmgr;
    console->settings = *settings;
    console->files = *files;
    console->group = group;
    random_fill(console->secret, sizeof console->secret);
    qm_status status = prepare_tls(console, fault);
    if (status == QM_OK)
        status = start_listening(console, fault);
    if (status == QM_OK)
        *out = console;
    else
        console_close(console);
    return status;
}

void console_serve(struct console *console, struct admin *admin)
{
    if (console != NULL)
        console->admin = admin;
}

static bool needs_restart(const struct console *console, const struct console_settings *wanted)
{
    if (console == NULL)
        return wanted->listen.port != 0;
    const struct console_settings *now = &console->settings;
    return now->listen.port != wanted->listen.port || now->timeout_us != wanted->timeout_us ||
           !text_equal(now->listen.host, wanted->listen.host) ||
           has_own_certificate(now) != has_own_certificate(wanted);
}

void console_reload(struct console *console, const struct console_settings *settings)
{
    struct identity renewed = {0};
    struct fault fault;
    if (needs_restart(console, settings)) {
        log_warning(HTTP_LOG_SUBJECT, "its new settings take effect at the next start");
    } else if (console_settings_identity(settings, &renewed, &fault) != QM_OK) {
        log_error(HTTP_LOG_SUBJECT, "keeps its certificate: %s", fault.text);
    } else if (console != NULL) {
        identity_free(&console->identity);
        console->identity = renewed;
        console->settings = *settings;
    }
}

json_t *console_describe_group(const struct console *console)
{
    if (console->group.replica == NULL)
        return NULL;
    char *text = console->group.describe(console->group.replica);
    json_t *group = json_loads(text, 0, NULL);
    free(text);
    return group;
}

void console_close(struct console *console)
{
    if (console == NULL)
        return;
    http_close(console->http);
    web_sessions_end_all(console);
    identity_free(&console->identity);
    SSL_CTX_free(console->tls);
    free(console);
}
