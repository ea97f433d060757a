#include "api/client/password.h"

#include "api/client/cause.h"
#include "api/client/structure.h"
#include "base/file/saved_text.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Programs often give the length of a whole buffer, so each ends at a NUL. */
static MQLONG fill(struct mqi_connect *hello, struct span user, struct span password)
{
    user.length = user.length == 0 ? 0 : text_field_length((const char *)user.bytes, user.length);
    password.length =
        password.length == 0 ? 0 : strnlen((const char *)password.bytes, password.length);
    if (user.length >= sizeof hello->password_user || password.length > sizeof hello->password)
        return refuse(MQRC_CSP_ERROR, "a user's name may have %zu bytes, and a password %zu",
                      sizeof hello->password_user - 1, sizeof hello->password);
    hello->has_password = user.length + password.length > 0;
    hello->password_bytes = (MQLONG)password.length;
    if (user.length > 0)
        memcpy(hello->password_user, user.bytes, user.length);
    if (password.length > 0)
        memcpy(hello->password, password.bytes, password.length);
    return MQRC_NONE;
}

static MQLONG from_structure(const MQCSP *security, const void *theirs, struct mqi_connect *hello)
{
    const void *user = structure_follow(theirs, security->CSPUserIdPtr, security->CSPUserIdOffset);
    const void *password =
        structure_follow(theirs, security->CSPPasswordPtr, security->CSPPasswordOffset);
    if (security->AuthenticationType != MQCSP_AUTH_USER_ID_AND_PWD)
        return refuse(MQRC_CSP_ERROR, "the MQCSP's AuthenticationType must be MQCSP_AUTH_NONE or "
                                      "MQCSP_AUTH_USER_ID_AND_PWD; ferry takes no tokens");
    if (security->CSPUserIdLength < 0 || (user == NULL && security->CSPUserIdLength > 0) ||
        security->CSPPasswordLength < 0 || (password == NULL && security->CSPPasswordLength > 0))
        return refuse(MQRC_CSP_ERROR, "the MQCSP has a negative length, or one with no pointer");
    return fill(hello, span_of(user, (size_t)security->CSPUserIdLength),
                span_of(password, (size_t)security->CSPPasswordLength));
}

static MQLONG from_environment(struct mqi_connect *hello)
{
    const char *user = secure_getenv("FERRY_USER"), *password = secure_getenv("FERRY_PASSWORD");
    const char *path = secure_getenv("FERRY_PASSWORD_FILE");
    if (user == NULL || user[0] == '\0')
        return MQRC_NONE;
    if (password != NULL)
        return fill(hello, span_of_text(user), span_of_text(password));
    if (path == NULL)
        return refuse(MQRC_CSP_ERROR, "FERRY_USER needs FERRY_PASSWORD or FERRY_PASSWORD_FILE");
    struct writer text = {0};
    struct fault fault;
    struct span line = {0};
    qm_status status = saved_text_read(path, 4 * KIB, &text, &fault);
    struct reader in = reader_of(writer_span(&text));
    saved_text_next_line(&in, &line);
    MQLONG reason = status == QM_OK ? fill(hello, span_of_text(user), line)
                                    : refuse(MQRC_CSP_ERROR, "FERRY_PASSWORD_FILE: %s", fault.text);
    writer_wipe(&text);
    return reason;
}

MQLONG password_add_to_hello(const MQCNO *options, const void *theirs, struct mqi_connect *hello)
{
    const void *their_security =
        structure_follow(theirs, options->SecurityParmsPtr, options->SecurityParmsOffset);
    MQCSP security = {MQCSP_DEFAULT};
    MQLONG reason = their_security == NULL
                        ? MQRC_NONE
                        : structure_read(&mqcsp_structure, their_security, &security);
    if (reason == MQRC_NONE && security.AuthenticationType != MQCSP_AUTH_NONE)
        reason = from_structure(&security, their_security, hello);
    return reason == MQRC_NONE && !hello->has_password ? from_environment(hello) : reason;
}
