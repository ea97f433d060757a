#include "security/login/verdict.h"

#include "base/text.h"
#include "security/peer_name.h"

#define BLOCKED "a channel rule blocks it"

static struct principal named(const char *name)
{
    struct principal principal = {0};
    TEXT_COPY(principal.name, name);
    return principal;
}

static struct verdict refuse(struct verdict verdict, const char *why)
{
    verdict.outcome = VERDICT_REFUSE;
    verdict.why = why;
    return verdict;
}

/* Returns whether that has settled the verdict, for now or for good. */
static bool weigh_password(enum password_state password, struct verdict *verdict)
{
    if (password == PASSWORD_WRONG)
        *verdict = refuse(*verdict, "the password is wrong");
    else if (password == PASSWORD_UNCHECKED)
        verdict->outcome = VERDICT_CHECK_PASSWORD;
    return verdict->outcome != VERDICT_ADMIT;
}

static bool lacks_password(enum checking checking, enum password_state password,
                           const struct principal *principal)
{
    return password != PASSWORD_RIGHT &&
           (checking == CHECKING_REQUIRED ||
            (checking == CHECKING_REQDADM && principal->is_administrator));
}

/* A user who gives the password of their own name stays who they are. */
static struct verdict judge_local(const struct login_facts *facts)
{
    enum password_state password =
        facts->checking == CHECKING_NONE ? PASSWORD_ABSENT : facts->password;
    struct verdict verdict = {.outcome = VERDICT_ADMIT,
                              .why = password == PASSWORD_RIGHT ? "a password" : "its Unix account",
                              .principal = *facts->local};
    if (weigh_password(password, &verdict))
        return verdict;
    if (lacks_password(facts->checking, password, facts->local))
        return refuse(verdict, "CHCKLOCL requires a password, and it gave none");
    if (password == PASSWORD_RIGHT && facts->adopts_user &&
        !text_equal(facts->password_user, facts->local->name))
        verdict.principal = named(facts->password_user);
    return verdict;
}

static enum checking checking_of(const struct login_facts *facts, const struct channel_rule *map)
{
    enum checking asked = CHECKING_NONE;
    if (map == NULL)
        return facts->checking;
    if (channel_rule_says(map, RULE_CHCKCLNT, "REQUIRED"))
        asked = CHECKING_REQUIRED;
    else if (channel_rule_says(map, RULE_CHCKCLNT, "REQDADM"))
        asked = CHECKING_REQDADM;
    else if (channel_rule_has(map, RULE_CLNTUSER))
        asked = CHECKING_OPTIONAL; /* The name that chose this rule must be proved. */
    return QM_MAX(asked, facts->checking);
}

static const char *mapped_user(const struct channel_rule *map)
{
    return map == NULL ? "" : map->fields[RULE_MCAUSER];
}

/* Only what an administrator wrote, and never a name that the client proved, brings full rights. */
static struct principal choose_user(const struct login_facts *facts, const struct caller *caller,
                                    const struct channel_rule *map, bool has_password)
{
    bool is_personal = map != NULL && channel_rule_subject(map) != RULE_ADDRESS;
    const char *assigned = mapped_user(map)[0] == '\0' ? facts->mcauser : mapped_user(map);
    struct principal principal = named(assigned);
    principal.is_administrator = text_equal(assigned, ADMINISTRATOR_NAME);
    if (principal.is_administrator || (is_personal && mapped_user(map)[0] != '\0'))
        return principal;
    if (assigned[0] != '\0' && !(has_password && facts->adopts_user))
        return principal;
    return named(caller->user[0] == '\0' ? ANONYMOUS_NAME : caller->user);
}

static const char *flaw_in_proof(const struct login_facts *facts, enum checking checking,
                                 enum password_state password, const struct principal *principal)
{
    bool has_certificate = facts->caller.subject[0] != '\0';
    if (checking >= CHECKING_REQDADM && password != PASSWORD_RIGHT && !has_certificate)
        return "it gave neither a password nor a certificate; 'ferry user add' makes a user";
    if (lacks_password(checking, password, principal))
        return "CHCKCLNT requires a password, and it gave none";
    if (!has_certificate && (facts->needs_certificate || facts->sslpeer[0] != '\0'))
        return "it showed no certificate, which the channel's SSLPEER, or its SSLCIPH with "
               "SSLCAUTH(REQUIRED), asks for";
    if (!peer_name_matches(facts->sslpeer, facts->caller.subject))
        return "its certificate does not match the channel's SSLPEER";
    return NULL;
}

static struct verdict judge_remote(const struct login_facts *facts, enum password_state password)
{
    struct caller caller = facts->caller;
    if (password != PASSWORD_ABSENT)
        caller.user = facts->password_user;
    struct verdict verdict = {.outcome = VERDICT_ADMIT,
                              .screening = screen_caller(facts->rules, &caller)};
    if (verdict.screening.blocker != NULL)
        return refuse(verdict, BLOCKED);
    if (weigh_password(password, &verdict))
        return verdict;
    const struct channel_rule *map = verdict.screening.map;
    verdict.principal = choose_user(facts, &caller, map, password == PASSWORD_RIGHT);
    const char *flaw = flaw_in_proof(facts, checking_of(facts, map), password, &verdict.principal);
    if (flaw != NULL)
        return refuse(verdict, flaw);
    screen_user(facts->rules, &caller, &verdict.principal, &verdict.screening);
    verdict.why = caller.subject[0] == '\0' ? "no proof" : "a certificate";
    if (password == PASSWORD_RIGHT)
        verdict.why = "a password";
    return verdict.screening.blocker == NULL ? verdict : refuse(verdict, BLOCKED);
}

struct verdict verdict_on_login(const struct login_facts *facts)
{
    if (facts->local != NULL)
        return judge_local(facts);
    struct verdict verdict = judge_remote(facts, facts->password);
    bool ignores_password = facts->password != PASSWORD_ABSENT &&
                            verdict.screening.blocker == NULL &&
                            checking_of(facts, verdict.screening.map) == CHECKING_NONE;
    return ignores_password ? judge_remote(facts, PASSWORD_ABSENT) : verdict;
}

struct verdict verdict_on_partner(const struct channel_rules *rules, const struct caller *caller,
                                  const char *mcauser)
{
    struct screening screening = screen_caller(rules, caller);
    const char *mapped = mapped_user(screening.map);
    struct verdict verdict = {
        VERDICT_ADMIT, "a certificate", screening,
        principal_of_partner(caller->partner, mapped[0] == '\0' ? mcauser : mapped)};
    return screening.blocker == NULL ? verdict : refuse(verdict, BLOCKED);
}
