/* verdict - whether someone may log in, and as whom. It touches no state.
 * A password is costly to check, so the verdict may ask for that, and is then sought again. */
#ifndef SECURITY_LOGIN_VERDICT_H
#define SECURITY_LOGIN_VERDICT_H

#include "security/login/screening.h"

/* As CHCKCLNT and CHCKLOCL say, from lax to strict. */
enum checking { CHECKING_NONE, CHECKING_OPTIONAL, CHECKING_REQDADM, CHECKING_REQUIRED };

enum password_state { PASSWORD_ABSENT, PASSWORD_UNCHECKED, PASSWORD_RIGHT, PASSWORD_WRONG };

struct login_facts {
    enum checking checking;
    bool adopts_user; /* ADOPTCTX */
    enum password_state password;
    const char *password_user;

    const struct principal *local; /* NULL for a remote client, which the rest is about. */
    struct caller caller;          /* Its user is the certificate's, if there is one. */
    const struct channel_rules *rules;
    const char *mcauser, *sslpeer;
    bool needs_certificate;
};

struct verdict {
    enum { VERDICT_REFUSE, VERDICT_CHECK_PASSWORD, VERDICT_ADMIT } outcome;
    const char *why; /* Of a refusal; or, if it is admitted, how it was known. */
    struct screening screening;
    struct principal principal;
};

struct verdict verdict_on_login(const struct login_facts *facts);

/* For a queue manager whose certificate is trusted. */
struct verdict verdict_on_partner(const struct channel_rules *rules, const struct caller *caller,
                                  const char *mcauser);

#endif
