/* state - what the parts of the console share. */
#ifndef ADMIN_CONSOLE_STATE_H
#define ADMIN_CONSOLE_STATE_H

#include "admin/console/console.h"
#include "admin/console/http.h"
#include "base/json.h"

struct console {
    struct qmgr *qmgr;
    struct admin *admin; /* NULL while it does not serve. */
    struct console_settings settings;
    struct console_group group;
    struct http_server *http;
    bool is_on_loopback;

    SSL_CTX *tls;             /* NULL for clear text. */
    struct identity identity; /* Its own, or else a standby's copy of the queue manager's. */
    struct tls_files files;

    struct list sessions; /* The least lately used is first. */
    uint8_t secret[32];
    size_t scrapes; /* Of /metrics, under way. */
};

/* As `ferry replica status --json` has it; NULL for a queue manager that is in no group. */
json_t *console_describe_group(const struct console *console);

#endif
