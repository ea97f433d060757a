#include "qmgr/access/login.h"

#include "base/log.h"
#include "base/text.h"
#include "qmgr/access/access.h"
#include "qmgr/access/policy.h"
#include "qmgr/access/turnstile.h"
#include "qmgr/access/users.h"
#include "qmgr/client/audit.h"
#include "qmgr/client/authority.h"
#include "qmgr/object/catalog.h"

#include <cmqxc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A refusal must still come within the time that a client waits. */
enum { MAX_ANSWER_DELAY_MS = 5000 };

struct login {
    struct qmgr *qmgr;
    struct credentials credentials;
    enum kind channel_kind;
    login_callback *finished; /* NULL once it is cancelled. */
    void *owner;

    struct task start;
    struct entrant entrant;
    struct timer delay;
    struct password_hash hash;
    enum password_state password;
};

static void login_free(struct login *login)
{
    loop_cancel_deferred(&login->start);
    timer_cancel(&login->delay);
    writer_free(&login->credentials.local.groups);
    explicit_bzero(login, sizeof *login);
    free(login);
}

void login_cancel(struct login *login)
{
    if (login == NULL)
        return;
    login->finished = NULL;
    if (turnstile_withdraw(&login->entrant))
        login_free(login);
}

static void enter(struct login *login)
{
    const struct credentials *from = &login->credentials;
    snprintf(login->entrant.source, sizeof login->entrant.source, "%u %s",
             (unsigned)from->local.user, from->address);
    turnstile_enter(login->qmgr->access->turnstile, &login->entrant);
}

static void finish(struct login *login, struct client *client, MQLONG reason)
{
    if (login->finished != NULL)
        login->finished(login->owner, client, reason);
    login_free(login);
}

static void log_refusal(const struct credentials *from, const char *why,
                        const struct channel_rule *rule)
{
    struct writer line = {0};
    if (from->is_local)
        write_format(&line, "Unix user %s, process %d", from->local.name, (int)from->local.process);
    else
        write_format(&line, "channel %s from %s, calling itself '%s'", from->channel, from->address,
                     from->asserted_user);
    if (from->subject[0] != '\0')
        write_format(&line, ", certificate '%.200s'", from->subject);
    if (from->has_password)
        write_format(&line, ", with a password for '%s'", from->user);
    write_format(&line, ": %s%s", why, rule == NULL ? "" : "; the rule is ");
    if (rule != NULL)
        channel_rule_format(rule, &line);
    log_warning(AUDIT_SUBJECT, "login refused: %s", writer_text(&line));
    writer_free(&line);
}

static void log_verdict(const struct credentials *from, const struct verdict *verdict)
{
    const struct screening *rules = &verdict->screening;
    if (verdict->outcome == VERDICT_REFUSE)
        log_refusal(from, verdict->why, rules->blocker == NULL ? rules->map : rules->blocker);
    if (verdict->outcome != VERDICT_ADMIT || rules->warning == NULL)
        return;
    struct writer rule = {0};
    channel_rule_format(rules->warning, &rule);
    log_warning(AUDIT_SUBJECT,
                "user %s, channel %s from %s, would be blocked but for the WARN of %s",
                verdict->principal.name, from->channel, from->address, writer_text(&rule));
    writer_free(&rule);
}

static struct caller caller_of(const struct credentials *from)
{
    return (struct caller){from->channel,
                           from->address,
                           from->subject,
                           from->issuer,
                           from->certified_user,
                           from->asserted_user,
                           ""};
}

static const struct object *channel_of(const struct login *login)
{
    const struct object *channel =
        catalog_find(login->qmgr, FAMILY_CHANNEL, login->credentials.channel);
    return channel != NULL && channel->kind == login->channel_kind ? channel : NULL;
}

static struct verdict seek_verdict(struct login *login, const struct channel_rules *rules)
{
    struct credentials *from = &login->credentials;
    struct login_policy policy = login_policy_of(login->qmgr);
    if (login->channel_kind == NO_CHANNEL)
        policy = (struct login_policy){.remote = CHECKING_REQUIRED, .adopts_user = true};
    const struct object *channel = channel_of(login);
    struct principal local =
        from->is_local ? local_user_principal(&from->local) : (struct principal){0};
    struct login_facts facts = {
        .checking = from->is_local ? policy.local : policy.remote,
        .adopts_user = policy.adopts_user,
        .password = login->password,
        .password_user = from->user,
        .local = from->is_local ? &local : NULL,
        .caller = caller_of(from),
        .rules = rules,
        .mcauser = channel == NULL ? "" : object_text(channel, ATTR_MCAUSER),
        .sslpeer = channel == NULL ? "" : object_text(channel, ATTR_SSLPEER),
        .needs_certificate = channel != NULL && object_text(channel, ATTR_SSLCIPH)[0] != '\0' &&
                             object_number(channel, ATTR_SSLCAUTH) == MQSCA_REQUIRED,
    };
    if (from->distrust.text[0] != '\0')
        return (struct verdict){.outcome = VERDICT_REFUSE, .why = from->distrust.text};
    return verdict_on_login(&facts);
}

/* Only someone who has got this far learns whether the channel exists. */
static void admit(struct login *login, const struct verdict *verdict)
{
    const struct credentials *from = &login->credentials;
    if (!from->is_local && login->channel_kind != NO_CHANNEL && channel_of(login) == NULL) {
        struct fault why;
        fault_set(&why, QM_NOT_FOUND, "%s has no channel %s with CHLTYPE(%s)", login->qmgr->name,
                  from->channel, kind_defs[login->channel_kind].word);
        log_refusal(from, why.text, NULL);
        finish(login, NULL, MQRC_UNKNOWN_CHANNEL_NAME);
        return;
    }
    struct client *client = client_open(login->qmgr, &verdict->principal, from->application);
    client->process = from->local.process;
    TEXT_COPY(client->channel, from->channel);
    TEXT_COPY(client->address, from->address);
    client->gave_password = login->password == PASSWORD_RIGHT;
    TEXT_COPY(client->proved_user, client->gave_password ? from->user : from->certified_user);
    MQLONG reason = authority_check(client, OBJTYPE_QMGR, "", RIGHT_CONNECT);
    if (reason != MQRC_NONE) {
        client_close(client);
        finish(login, NULL, reason);
        return;
    }
    audit(client, "logged in with %s%s%.200s", verdict->why,
          from->subject[0] == '\0' ? "" : ", showing ", from->subject);
    finish(login, client, MQRC_NONE);
}

static void check_password(struct login *login);

static void proceed(struct login *login)
{
    struct channel_rules rules = {0};
    if (!login->credentials.is_local)
        rules = login_policy_rules(login->qmgr);
    struct verdict verdict = seek_verdict(login, &rules);
    log_verdict(&login->credentials, &verdict);
    free(rules.items);
    if (verdict.outcome == VERDICT_CHECK_PASSWORD)
        check_password(login);
    else if (verdict.outcome == VERDICT_ADMIT)
        admit(login, &verdict);
    else
        finish(login, NULL, MQRC_NOT_AUTHORIZED);
}

static void hash_password(struct entrant *entrant)
{
    struct login *login = QM_OWNER(entrant, struct login, entrant);
    struct span password = span_of(login->credentials.password, login->credentials.password_bytes);
    login->password =
        password_hash_matches(&login->hash, password) ? PASSWORD_RIGHT : PASSWORD_WRONG;
}

static void on_delay_over(struct timer *timer)
{
    finish(QM_OWNER(timer, struct login, delay), NULL, MQRC_NOT_AUTHORIZED);
}

/* Hanging up early spares a guesser neither the log nor the wait. */
static void on_hashed(struct entrant *entrant)
{
    struct login *login = QM_OWNER(entrant, struct login, entrant);
    struct user user;
    bool exists = users_find(login->qmgr, login->credentials.user, &user);
    int64_t delay_ms = login_policy_of(login->qmgr).failure_delay_ms;
    if (memcmp(&user.hash, &login->hash, sizeof user.hash) != 0)
        login->password = PASSWORD_UNCHECKED;
    if (login->password == PASSWORD_WRONG) {
        log_refusal(&login->credentials,
                    exists ? "the password is wrong"
                           : "there is no such user; 'ferry user add' makes one",
                    NULL);
        turnstile_bar(entrant->turnstile, entrant->key, delay_ms);
    }
    if (login->finished == NULL)
        login_free(login);
    else if (login->password == PASSWORD_WRONG)
        timer_set(&login->delay, login->qmgr->loop, QM_MIN(delay_ms, MAX_ANSWER_DELAY_MS),
                  on_delay_over);
    else
        proceed(login);
}

static void check_password(struct login *login)
{
    const struct credentials *from = &login->credentials;
    struct user user;
    users_find(login->qmgr, from->user, &user);
    login->hash = user.hash;
    login->entrant = (struct entrant){.work = hash_password, .done = on_hashed};
    snprintf(login->entrant.key, sizeof login->entrant.key, "%u %s %s", (unsigned)from->local.user,
             from->address, from->user);
    enter(login);
}

static void look_up_user(struct entrant *entrant)
{
    local_user_look_up(&QM_OWNER(entrant, struct login, entrant)->credentials.local);
}

static void on_user_known(struct entrant *entrant)
{
    struct login *login = QM_OWNER(entrant, struct login, entrant);
    if (login->finished == NULL)
        login_free(login);
    else
        proceed(login);
}

static void on_start(struct task *task)
{
    struct login *login = QM_OWNER(task, struct login, start);
    struct access *access = login->qmgr->access;
    struct local_user *local = &login->credentials.local;
    if (login->credentials.is_local && local->user != access->owner.user) {
        login->entrant = (struct entrant){.work = look_up_user, .done = on_user_known};
        enter(login);
        return;
    }
    if (login->credentials.is_local) {
        TEXT_COPY(local->name, access->owner.name);
        write_format(&local->groups, "%s", writer_text(&access->owner.groups));
    }
    proceed(login);
}

struct login *login_start(struct qmgr *qmgr, struct credentials *credentials,
                          enum kind channel_kind, login_callback *finished, void *owner)
{
    struct login *login = NEW(struct login);
    login->qmgr = qmgr;
    login->credentials = *credentials;
    login->channel_kind = channel_kind;
    login->finished = finished;
    login->owner = owner;
    login->password = credentials->has_password ? PASSWORD_UNCHECKED : PASSWORD_ABSENT;
    explicit_bzero(credentials, sizeof *credentials);
    loop_defer(qmgr->loop, &login->start, on_start);
    return login;
}

bool login_still_stands(const struct client *client)
{
    struct login login = {
        .qmgr = client->qmgr, .channel_kind = NO_CHANNEL, .password = PASSWORD_RIGHT};
    TEXT_COPY(login.credentials.user, client->proved_user);
    TEXT_COPY(login.credentials.asserted_user, client->proved_user);
    TEXT_COPY(login.credentials.channel, client->channel);
    TEXT_COPY(login.credentials.address, client->address);
    struct channel_rules rules = login_policy_rules(client->qmgr);
    struct verdict verdict = seek_verdict(&login, &rules);
    free(rules.items);
    return verdict.outcome == VERDICT_ADMIT &&
           text_equal(verdict.principal.name, client->principal.name) &&
           verdict.principal.is_administrator == client->principal.is_administrator;
}

qm_status login_partner(struct qmgr *qmgr, const struct credentials *credentials,
                        struct principal *out, struct fault *fault)
{
    const struct object *channel = catalog_find(qmgr, FAMILY_CHANNEL, credentials->channel);
    struct channel_rules rules = login_policy_rules(qmgr);
    struct caller caller = caller_of(credentials);
    caller.partner = credentials->asserted_user;
    caller.user = caller.asserted_user = "";
    struct verdict verdict = verdict_on_partner(
        &rules, &caller, channel == NULL ? "" : object_text(channel, ATTR_RECEIVER_MCAUSER));
    log_verdict(credentials, &verdict);
    free(rules.items);
    *out = verdict.principal;
    if (verdict.outcome != VERDICT_ADMIT)
        return fault_set(fault, QM_NOT_AUTHORIZED, "%s does not admit %s (2035); its log says why",
                         qmgr->name, caller.partner);
    log_info(AUDIT_SUBJECT,
             "user %s, channel %s from %s: logged in with a certificate, showing %.200s", out->name,
             caller.channel, caller.address, caller.subject);
    return QM_OK;
}
