#include "admin/console/settings.h"

#include "security/keyring.h"

enum { SECOND_US = 1000000 };

struct console_settings console_default_settings(void)
{
    return (struct console_settings){.timeout_us = 30 * SECOND_US,
                                     .session_us = (size_t)30 * 60 * SECOND_US};
}

qm_status console_settings_identity(const struct console_settings *settings, struct identity *out,
                                    struct fault *fault)
{
    bool has_key_file = settings->key[0] != '\0';
    if (settings->certificate[0] == '\0')
        return has_key_file
                   ? fault_set(fault, QM_INVALID, "[console] has a key, and so needs a cert")
                   : QM_OK;
    struct keyring *keyring = keyring_new();
    qm_status status = keyring_add_file(keyring, settings->certificate, fault);
    if (status == QM_OK && has_key_file)
        status = keyring_add_file(keyring, settings->key, fault);
    if (status == QM_OK)
        status = keyring_identity(keyring, out, fault);
    keyring_release(keyring);
    if (status != QM_OK)
        fault_prefix(fault, "[console] cert and key");
    return status;
}

qm_status console_settings_check(const struct console_settings *settings, struct fault *fault)
{
    if (settings->listen.port == 0 && settings->certificate[0] != '\0')
        return fault_set(fault, QM_INVALID, "[console] has a cert, and so needs listen");
    struct identity identity = {0};
    qm_status status = console_settings_identity(settings, &identity, fault);
    identity_free(&identity);
    return status;
}
