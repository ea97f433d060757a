#include "replica/net/secret.h"

#include "base/file/disk.h"
#include "base/file/file.h"
#include "base/file/saved_text.h"

#include <sys/stat.h>

qm_status secret_create(const char *path, struct fault *fault)
{
    if (file_exists(path))
        return fault_set(fault, QM_IN_USE, "%s exists, and a group may depend on it", path);
    struct identity identity = {0};
    struct writer pem = {0};
    qm_status status = identity_create("ferry replicas", &identity, fault);
    if (status == QM_OK)
        status = identity_encode(&identity, &pem, fault);
    if (status == QM_OK)
        status = disk_replace_file(path, writer_span(&pem), 0600, fault);
    writer_wipe(&pem);
    identity_free(&identity);
    return status;
}

qm_status secret_read(const char *path, struct identity *out, struct fault *fault)
{
    struct writer pem = {0};
    struct stat facts;
    qm_status status = saved_text_read(path, 64 * KIB, &pem, fault);
    if (status == QM_OK && identity_decode(writer_span(&pem), out, fault) != QM_OK)
        status = fault_set(fault, QM_INVALID, "%s was not made by 'ferry replica keygen'", path);
    if (status == QM_OK && stat(path, &facts) == 0 && (facts.st_mode & S_IRWXO) != 0)
        status = fault_set(fault, QM_INVALID,
                           "every user can open %s, which gives all of the group's data; run "
                           "chmod 600 on it",
                           path);
    writer_wipe(&pem);
    return status;
}
