#include "security/protection/keys.h"

#include "base/file/folder.h"
#include "base/text.h"
#include "security/peer_name.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool has_ending(const char *name, const char *ending)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL && strcasecmp(dot, ending) == 0;
}

/* NULL for a file that is none of our business. */
static struct keyring *keyring_for(const struct protection_keys *keys, const char *name)
{
    static const char *const endings[] = {".pem", ".crt", ".cer", ".key", ".crl"};
    bool is_authority = strncasecmp(name, "ca.", 3) == 0 || strncasecmp(name, "ca-", 3) == 0 ||
                        has_ending(name, ".crl");
    for (size_t i = 0; name[0] != '.' && i < QM_COUNT(endings); i++)
        if (has_ending(name, endings[i]))
            return is_authority ? keys->authorities : keys->people;
    return NULL;
}

static qm_status read_files(const char *path, struct protection_keys *keys, struct fault *fault)
{
    struct folder folder;
    qm_status status = folder_list(&folder, path, fault);
    for (size_t i = 0; status == QM_OK && i < folder.count; i++) {
        char file[PATH_MAX];
        struct keyring *keyring = keyring_for(keys, folder_name(&folder, i));
        snprintf(file, sizeof file, "%s/%s", path, folder_name(&folder, i));
        if (keyring != NULL)
            status = keyring_add_file(keyring, file, fault);
    }
    folder_free(&folder);
    return status;
}

static qm_status check_contents(struct protection_keys *keys, struct fault *fault)
{
    bool has_authority = sk_X509_num(keys->authorities->certificates) > 0;
    if (sk_X509_CRL_num(keys->people->revocations) > 0)
        return fault_set(fault, QM_INVALID, "a revocation list belongs in a .crl file");
    if (!has_authority && sk_X509_CRL_num(keys->authorities->revocations) > 0)
        return fault_set(fault, QM_INVALID, "a revocation list needs its authority, in ca.pem");
    if (!has_authority && sk_X509_num(keys->people->certificates) == 0)
        return fault_set(fault, QM_INVALID, "no .pem or .crt file there holds a certificate");
    return keys->people->key_count == 0 ? QM_OK : keyring_identity(keys->people, &keys->own, fault);
}

qm_status protection_keys_read(const char *folder, struct protection_keys *keys,
                               struct fault *fault)
{
    *keys = (struct protection_keys){.people = keyring_new(), .authorities = keyring_new()};
    if (keys->people == NULL || keys->authorities == NULL)
        return fault_set(fault, QM_NO_MEMORY, "out of memory");
    qm_status status = read_files(folder, keys, fault);
    if (status == QM_OK && (status = check_contents(keys, fault)) != QM_OK)
        fault_prefix(fault, "%s", folder);
    return status;
}

void protection_keys_free(struct protection_keys *keys)
{
    keyring_release(keys->people);
    keyring_release(keys->authorities);
    identity_free(&keys->own);
    *keys = (struct protection_keys){0};
}

qm_status protection_keys_judge(const struct protection_keys *keys, X509 *certificate,
                                STACK_OF(X509) * chain, struct fault *fault)
{
    bool is_pinned = keyring_holds(keys->people, certificate);
    int verdict = keyring_verify(keys->authorities, certificate,
                                 is_pinned ? keys->people->certificates : chain);
    qm_status status = keyring_judge(certificate, is_pinned, verdict, fault);
    if (status != QM_OK) {
        char name[PEER_NAME_BYTES];
        peer_name_of_subject(certificate, name);
        fault_prefix(fault, "the certificate of %.200s is not trusted", name);
    }
    return status;
}
