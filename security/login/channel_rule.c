#include "security/login/channel_rule.h"

#include "base/memory.h"
#include "base/text.h"
#include "security/authority/principal.h"
#include "security/login/address_pattern.h"
#include "security/peer_name.h"

#include <string.h>

#define MAPS "SSLPEERMAP,USERMAP,QMGRMAP,ADDRESSMAP"

static qm_status check_user(const char *name, struct fault *fault)
{
    return principal_name_is_valid(name)
               ? QM_OK
               : fault_set(fault, QM_INVALID, "a user's name has " PRINCIPAL_RULE);
}

static qm_status check_generic_name(const char *pattern, struct fault *fault)
{
    char plain[NAME_BYTES];
    TEXT_COPY(plain, pattern);
    for (char *at = plain; (at = strchr(at, '*')) != NULL;)
        *at = '_';
    return name_is_valid(plain, NAME_LENGTH)
               ? QM_OK
               : fault_set(fault, QM_INVALID, "use %s, and * for any of them", NAME_RULE);
}

const struct rule_field_def rule_field_defs[RULE_FIELD_COUNT] = {
    [RULE_CHANNEL] = {"CHLAUTH", FORM_TEXT, CHANNEL_NAME_LENGTH, NULL, "", check_generic_name},
    [RULE_TYPE] = {"TYPE", FORM_KEYWORD, 16, NULL, "", NULL},
    [RULE_SSLPEER] = {"SSLPEER", FORM_TEXT, 1024, "SSLPEERMAP", "", peer_name_check_pattern},
    [RULE_SSLCERTI] = {"SSLCERTI", FORM_TEXT, 1024, "SSLPEERMAP", "", peer_name_check_pattern},
    [RULE_CLNTUSER] = {"CLNTUSER", FORM_TEXT, 63, "USERMAP", "", check_user},
    [RULE_QMNAME] = {"QMNAME", FORM_TEXT, NAME_LENGTH, "QMGRMAP", "", check_generic_name},
    [RULE_ADDRESS] = {"ADDRESS", FORM_TEXT, 63, MAPS, "", address_pattern_check},
    [RULE_ADDRLIST] = {"ADDRLIST", FORM_LIST, 63, "BLOCKADDR", "", address_pattern_check},
    [RULE_USERLIST] = {"USERLIST", FORM_LIST, 63, "BLOCKUSER", "", check_user},
    [RULE_USERSRC] = {"USERSRC", FORM_KEYWORD, 16, MAPS, "MAP", NULL},
    [RULE_MCAUSER] = {"MCAUSER", FORM_TEXT, 63, MAPS, "", check_user},
    [RULE_CHCKCLNT] = {"CHCKCLNT", FORM_KEYWORD, 16, MAPS, "ASQMGR", NULL},
    [RULE_WARN] = {"WARN", FORM_KEYWORD, 16, NULL, "NO", NULL},
    [RULE_DESCR] = {"DESCR", FORM_TEXT, 256, NULL, "", NULL},
    [RULE_CUSTOM] = {"CUSTOM", FORM_TEXT, 0, NULL, "", NULL},
};

bool channel_rule_has(const struct channel_rule *rule, enum rule_field field)
{
    const char *types = rule_field_defs[field].types;
    return types == NULL || name_list_has(types, rule->fields[RULE_TYPE]);
}

const char *channel_rule_value(const struct channel_rule *rule, enum rule_field field)
{
    return rule->fields[field][0] == '\0' ? rule_field_defs[field].otherwise : rule->fields[field];
}

bool channel_rule_says(const struct channel_rule *rule, enum rule_field field, const char *value)
{
    return text_equal(channel_rule_value(rule, field), value);
}

enum rule_field channel_rule_subject(const struct channel_rule *rule)
{
    enum rule_field field = RULE_SSLPEER;
    while (!channel_rule_has(rule, field))
        field++;
    return field;
}

static qm_status check_value(const struct rule_field_def *def, const char *value, size_t length,
                             struct fault *fault)
{
    if (length > def->max_length)
        return fault_set(fault, QM_TOO_BIG, "it may have %zu characters", def->max_length);
    return def->check == NULL ? QM_OK : def->check(value, fault);
}

static qm_status check_field(const struct channel_rule *rule, enum rule_field field,
                             struct fault *fault)
{
    const struct rule_field_def *def = &rule_field_defs[field];
    const char *value = rule->fields[field];
    if (!channel_rule_has(rule, field))
        return fault_set(fault, QM_INVALID, "TYPE(%s) has none", rule->fields[RULE_TYPE]);
    if (def->form != FORM_LIST)
        return check_value(def, value, strlen(value), fault);
    qm_status status = QM_OK;
    char item[PRINCIPAL_BYTES];
    for (const char *at = value; status == QM_OK && name_list_next(&value, item); at = value)
        status = check_value(def, item, strcspn(at, ","), fault);
    return status;
}

static const char *flaw_of_whole(const struct channel_rule *rule)
{
    bool is_map = channel_rule_has(rule, RULE_USERSRC);
    bool has_user = rule->fields[RULE_MCAUSER][0] != '\0';
    if (is_map && channel_rule_says(rule, RULE_USERSRC, "MAP") != has_user)
        return has_user ? "MCAUSER goes only with USERSRC(MAP)"
                        : "the rule needs MCAUSER, USERSRC(CHANNEL) or USERSRC(NOACCESS)";
    if (is_map && channel_rule_says(rule, RULE_WARN, "YES") &&
        !channel_rule_says(rule, RULE_USERSRC, "NOACCESS"))
        return "WARN(YES) goes only with a rule that blocks";
    if (channel_rule_has(rule, RULE_ADDRLIST) && !channel_rule_says(rule, RULE_CHANNEL, "*"))
        return "TYPE(BLOCKADDR) is for every channel, so write CHLAUTH('*')";
    return NULL;
}

qm_status channel_rule_check(const struct channel_rule *rule, bool is_whole, struct fault *fault)
{
    for (enum rule_field field = 0; field < RULE_FIELD_COUNT; field++) {
        if (rule->fields[field][0] == '\0' && field <= RULE_TYPE)
            return fault_set(fault, QM_INVALID, "the rule needs a channel's name and a TYPE");
        if (rule->fields[field][0] != '\0' && check_field(rule, field, fault) != QM_OK) {
            fault_prefix(fault, "%s", rule_field_defs[field].word);
            return QM_INVALID;
        }
    }
    const char *flaw = is_whole ? flaw_of_whole(rule) : NULL;
    return flaw == NULL ? QM_OK : fault_set(fault, QM_INVALID, "%s", flaw);
}

bool channel_rule_is_same(const struct channel_rule *first, const struct channel_rule *second)
{
    for (enum rule_field field = 0; field < RULE_ADDRLIST; field++)
        if (!text_equal(first->fields[field], second->fields[field]))
            return false;
    return true;
}

static void format_value(const struct rule_field_def *def, const char *value, struct writer *out)
{
    const char *quote = def->form == FORM_KEYWORD ? "" : "'";
    write_format(out, "%s(%s", def->word, quote);
    for (; *value != '\0'; value++) {
        if (*value == ',' && def->form == FORM_LIST)
            write_format(out, "','");
        else
            write_format(out, "%s%c", *value == '\'' ? "'" : "", *value);
    }
    write_format(out, "%s)", quote);
}

void channel_rule_format(const struct channel_rule *rule, struct writer *out)
{
    for (enum rule_field field = 0; field < RULE_FIELD_COUNT; field++) {
        if (rule->fields[field][0] == '\0')
            continue;
        write_format(out, "%s", field == 0 ? "" : " ");
        format_value(&rule_field_defs[field], rule->fields[field], out);
    }
}

void channel_rule_format_command(const struct channel_rule *rule, struct writer *out)
{
    write_format(out, "SET ");
    channel_rule_format(rule, out);
    write_format(out, " ACTION(REPLACE)\n");
}

void channel_rule_encode(const struct channel_rule *rule, struct writer *out)
{
    for (enum rule_field field = 0; field < RULE_FIELD_COUNT; field++)
        write_span(out, span_of(rule->fields[field], strlen(rule->fields[field]) + 1));
}

bool channel_rules_decode(struct span bytes, struct channel_rules *rules)
{
    for (struct reader in = reader_of(bytes); in.left > 0;) {
        struct channel_rule rule;
        for (enum rule_field field = 0; field < RULE_FIELD_COUNT; field++) {
            struct span text = read_span(&in);
            if (text.length == 0 || text.bytes[text.length - 1] != '\0')
                return false;
            rule.fields[field] = (const char *)text.bytes;
        }
        *ARRAY_ADD(rules) = rule;
    }
    return true;
}
