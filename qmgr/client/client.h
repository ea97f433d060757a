/* client - whoever puts and gets: a program, a channel, the console. All use the functions in and
 * below this folder, so limits, authority and triggers are applied once.
 * Failure: a function returns an MQI reason code, and leaves the cause, in words, in the client.
 * Promise: the caller reveals nothing that it learned until `reveal_index` has committed. */
#ifndef QMGR_CLIENT_CLIENT_H
#define QMGR_CLIENT_CLIENT_H

#include "base/map.h"
#include "message/reason.h"
#include "qmgr/state/unit.h"
#include "security/authority/principal.h"

struct client {
    struct qmgr *qmgr;
    struct list_node node;
    struct principal principal;
    char proved_user[PRINCIPAL_BYTES]; /* By password or certificate, whomever it acts as. */
    bool gave_password;
    char application[MQ_APPL_NAME_LENGTH + 1];
    int process;      /* Of a local program; else 0. */
    bool is_agent;    /* The queue manager acting for itself, beyond MAXUMSGS and reports. */
    bool speaks_amqp; /* It knows no handles or units of work, so their limits are not for it. */
    struct origin origin; /* The caller may number its operations here. */

    /* For a remote program: how it came, and how to make it go. */
    char channel[CHANNEL_NAME_BYTES];
    char address[64];
    void (*evict)(void *owner, const char *cause);
    void *owner;

    /* For a service whose effect is to end with the connection. */
    void (*on_close)(void *context, const struct client *client);
    void *on_close_context;

    struct map handles;
    MQHOBJ last_handle;
    struct unit *syncpoint; /* Ended by client_commit() or client_back_out(). */
    struct unit *instant;   /* For a call outside syncpoint, which commits it. */
    bool defers_commit;     /* Its owner does that instead, with client_commit_call(). */

    uint64_t unit_serial; /* Rises each time `syncpoint` ends. */

    uint64_t reveal_index;
    char *cause;
};

struct client *client_open(struct qmgr *qmgr, const struct principal *principal,
                           const char *application);

/* Backs out, then closes every handle. */
void client_close(struct client *client);
void client_close_handles(struct client *client);

void client_commit(struct client *client);
void client_back_out(struct client *client);

/* Prepares the unit of work and gives it to the caller to decide. The client starts another. */
struct unit *client_prepare(struct client *client, struct span tag);

/* The same without a word to the journal, for work that need not outlive the daemon. */
struct unit *client_hand_over(struct client *client);

/* MQRC_Q_MGR_QUIESCING if it is, and the call has asked to be told. */
QM_MUST_USE MQLONG client_check_quiescing(struct client *client, bool asked);

/* The unit for one call, with room for that many messages. Follow the call with client_end_call().
 */
QM_MUST_USE MQLONG client_unit(struct client *client, bool under_syncpoint, size_t messages,
                               struct unit **out);
void client_end_call(struct client *client);
void client_commit_call(struct client *client);

void client_reveal_after(struct client *client, uint64_t index);

/* For an answer that depends on state at large, such as a definition or a depth. */
void client_reveal_after_all(struct client *client);

/* For an answer that settles work in doubt. A replica may have been deposed without knowing, and
 * its successor have done that work; only a new commit shows that it has not. */
void client_reveal_if_current(struct client *client);

/* Keeps the cause, and returns the reason. */
#define client_refuse(client, reason, ...) \
    (client_keep_cause(client, __VA_ARGS__), reason_itself(reason))
void client_keep_cause(struct client *client, const char *format, ...) QM_PRINTF(2);
const char *client_cause(const struct client *client);

#endif
