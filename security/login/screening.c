#include "security/login/screening.h"

#include "base/text.h"
#include "security/authority/profile.h"
#include "security/login/address_pattern.h"
#include "security/peer_name.h"

#include <fnmatch.h>
#include <string.h>

static bool suits_channel(const struct channel_rule *rule, const struct caller *caller)
{
    return fnmatch(rule->fields[RULE_CHANNEL], caller->channel, 0) == 0;
}

static bool lists_address(const struct channel_rule *rule, const struct caller *caller)
{
    const char *list = rule->fields[RULE_ADDRLIST];
    for (char pattern[PRINCIPAL_BYTES]; name_list_next(&list, pattern);)
        if (address_pattern_matches(pattern, caller->address))
            return true;
    return false;
}

static bool denies(const struct channel_rule *rule)
{
    return channel_rule_says(rule, RULE_USERSRC, "NOACCESS");
}

static bool maps(const struct channel_rule *rule, const struct caller *caller)
{
    const char *const *fields = rule->fields;
    if (!channel_rule_has(rule, RULE_USERSRC) || !suits_channel(rule, caller) ||
        !address_pattern_matches(fields[RULE_ADDRESS], caller->address))
        return false;
    switch (channel_rule_subject(rule)) {
    case RULE_SSLPEER:
        return caller->subject[0] != '\0' &&
               peer_name_matches(fields[RULE_SSLPEER], caller->subject) &&
               peer_name_matches(fields[RULE_SSLCERTI], caller->issuer);
    case RULE_CLNTUSER:
        return text_equal(fields[RULE_CLNTUSER], caller->user) ||
               (caller->user[0] == '\0' && denies(rule) &&
                text_equal(fields[RULE_CLNTUSER], caller->asserted_user));
    case RULE_QMNAME:
        return caller->partner[0] != '\0' && fnmatch(fields[RULE_QMNAME], caller->partner, 0) == 0;
    default:
        return true;
    }
}

/* A pattern with a common name is narrower than one without; then one that spells out more. */
static int narrowness(const char *pattern)
{
    int score =
        strcasestr(pattern, "CN=") != NULL && strcasestr(pattern, "CN=*") == NULL ? 4096 : 0;
    for (; *pattern != '\0'; pattern++)
        score += *pattern != '*' && *pattern != ' ';
    return score;
}

/* Where two are as specific as each other, the one that refuses wins. */
static bool beats(const struct channel_rule *rule, const struct channel_rule *rival)
{
    if (rival == NULL)
        return true;
    const char *const *ours = rule->fields, *const *theirs = rival->fields;
    const int orders[] = {
        profile_compare(ours[RULE_CHANNEL], theirs[RULE_CHANNEL]),
        (int)channel_rule_subject(rival) - (int)channel_rule_subject(rule),
        narrowness(ours[RULE_SSLPEER]) - narrowness(theirs[RULE_SSLPEER]),
        narrowness(ours[RULE_SSLCERTI]) - narrowness(theirs[RULE_SSLCERTI]),
        profile_compare(ours[RULE_QMNAME], theirs[RULE_QMNAME]),
        address_pattern_compare(ours[RULE_ADDRESS], theirs[RULE_ADDRESS]),
    };
    for (size_t i = 0; i < QM_COUNT(orders); i++)
        if (orders[i] != 0)
            return orders[i] > 0;
    return denies(rule);
}

static bool only_warns(const struct channel_rule *rule)
{
    return channel_rule_says(rule, RULE_WARN, "YES");
}

static void block(struct screening *screening, const struct channel_rule *rule)
{
    *(only_warns(rule) ? &screening->warning : &screening->blocker) = rule;
}

struct screening screen_caller(const struct channel_rules *rules, const struct caller *caller)
{
    struct screening screening = {0};
    const struct channel_rule *best = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        const struct channel_rule *rule = &rules->items[i];
        if (lists_address(rule, caller))
            block(&screening, rule);
        if (!maps(rule, caller))
            continue;
        if (beats(rule, best))
            best = rule;
        if (!only_warns(rule) && beats(rule, screening.map))
            screening.map = rule;
    }
    if (best != screening.map)
        screening.warning = best;
    if (screening.blocker == NULL && screening.map != NULL && denies(screening.map))
        screening.blocker = screening.map;
    return screening;
}

void screen_user(const struct channel_rules *rules, const struct caller *caller,
                 const struct principal *principal, struct screening *screening)
{
    const struct channel_rule *best = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        const struct channel_rule *rule = &rules->items[i];
        if (channel_rule_has(rule, RULE_USERLIST) && suits_channel(rule, caller) &&
            beats(rule, best))
            best = rule;
    }
    const char *list = best == NULL ? "" : best->fields[RULE_USERLIST];
    if (best != NULL &&
        (name_list_has(list, principal->name) || name_list_has(list, caller->user) ||
         (principal->is_administrator && name_list_has(list, ANY_ADMINISTRATOR))))
        block(screening, best);
}
