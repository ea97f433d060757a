#include "replica/control/request.h"

#include "base/file/file.h"
#include "base/memory.h"
#include "wire/frame.h"
#include "wire/home.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 10 };

static qm_status exchange(int socket, enum request_type type, const char *operand,
                          struct writer *answer, struct fault *fault)
{
    struct writer out = {0};
    write_u32(&out, (uint32_t)strlen(operand));
    write_u32(&out, type);
    write_bytes(&out, operand, strlen(operand));
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    qm_status status = send(socket, out.bytes, out.length, MSG_NOSIGNAL) == (ssize_t)out.length
                           ? file_read_stream(socket, "the member's answer", MIB, answer, fault)
                           : fault_from_errno(fault, "cannot reach the member");
    writer_free(&out);
    return status;
}

static qm_status decode(struct span answer, json_t **out, struct fault *fault)
{
    struct reader in = reader_of(answer);
    uint32_t length = read_u32(&in);
    qm_status status = read_u32(&in);
    const char *body = (const char *)read_take(&in, length);
    if (in.failed)
        return fault_set(fault, QM_IO, "the member gave no answer");
    if (status != QM_OK)
        return fault_set(fault, status, "%.*s", (int)length, body);
    *out = json_loadb(body, length, 0, NULL);
    return *out != NULL ? QM_OK : fault_set(fault, QM_MALFORMED, "the member's answer is not JSON");
}

qm_status request_make(const char *qmgr_folder, enum request_type type, const char *operand,
                       json_t **out, struct fault *fault)
{
    char *folder = memory_format("%s/" REQUEST_FOLDER, qmgr_folder);
    struct writer answer = {0};
    int socket = -1;
    qm_status status = home_connect(folder, &socket, fault);
    if (status == QM_OK) {
        status = exchange(socket, type, operand, &answer, fault);
        close(socket);
    }
    status = status == QM_OK ? decode(writer_span(&answer), out, fault) : QM_IO;
    writer_free(&answer);
    free(folder);
    return status;
}
