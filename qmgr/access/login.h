/* login - the one way in: weighs credentials against users, rules and records, and logs the result.
 * Look-ups and hashes run in the pool. A wrong password is answered late, and holds back further
 * tries of that name from that place.
 * Promise: whoever is refused is told only the reason code. */
#ifndef QMGR_ACCESS_LOGIN_H
#define QMGR_ACCESS_LOGIN_H

#include "qmgr/client/client.h"
#include "qmgr/object/kind.h"
#include "security/login/local_user.h"
#include "security/login/password.h"
#include "security/peer_name.h"

/* Zeroed, but for what the caller has. */
struct credentials {
    char application[MQ_APPL_NAME_LENGTH + 1];
    bool has_password;
    char user[PRINCIPAL_BYTES];
    uint8_t password[PASSWORD_MAX_BYTES];
    size_t password_bytes;

    bool is_local;
    struct local_user local; /* Its three numbers. */

    char channel[CHANNEL_NAME_BYTES];
    char address[64];
    char asserted_user[PRINCIPAL_BYTES];
    char subject[PEER_NAME_BYTES], issuer[PEER_NAME_BYTES]; /* Of a trusted certificate, */
    char certified_user[PRINCIPAL_BYTES];                   /* and its common name. */
    struct fault distrust;                                  /* Of one that is not trusted. */
};

/* AMQP clients and the console's users log in with this kind, and always with a password. They
 * have no channel, but channel rules know them by these names. */
#define NO_CHANNEL KIND_COUNT
#define AMQP_CHANNEL_NAME "AMQP"
#define CONSOLE_CHANNEL_NAME "CONSOLE"

struct login;

/* The client is the owner's to close; or there is none, and a reason. */
typedef void login_callback(void *owner, struct client *client, MQLONG reason);

/* Wipes the credentials. The callback comes once and later, unless the login is cancelled first; it
 * may not be cancelled afterwards. A remote client's channel must be of that kind. */
struct login *login_start(struct qmgr *qmgr, struct credentials *credentials,
                          enum kind channel_kind, login_callback *finished, void *owner);
void login_cancel(struct login *login);

/* Whether the channel rules would still let in this client of NO_CHANNEL, as the same user. */
bool login_still_stands(const struct client *client);

/* For a queue manager whose certificate is trusted. Its name is in `asserted_user`. */
QM_MUST_USE qm_status login_partner(struct qmgr *qmgr, const struct credentials *credentials,
                                    struct principal *out, struct fault *fault);

#endif
