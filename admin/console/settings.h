/* settings - the [console] section of qm.ini. */
#ifndef ADMIN_CONSOLE_SETTINGS_H
#define ADMIN_CONSOLE_SETTINGS_H

#include "security/identity.h"
#include "wire/tcp.h"

#include <limits.h>

struct console_settings {
    struct endpoint listen; /* Port 0 for none. */
    char certificate[PATH_MAX], key[PATH_MAX];
    size_t timeout_us, session_us;
};

struct console_settings console_default_settings(void);

/* Reads the certificate and key that they name. With none, `*out` stays zeroed. */
QM_MUST_USE qm_status console_settings_identity(const struct console_settings *settings,
                                                struct identity *out, struct fault *fault);

/* Whether they may be used, as far as can be told without listening. */
QM_MUST_USE qm_status console_settings_check(const struct console_settings *settings,
                                             struct fault *fault);

#endif
