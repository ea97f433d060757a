/* SET CHLAUTH. */
#include "admin/mqsc/records.h"
#include "admin/mqsc/security/commands.h"
#include "base/text.h"
#include "qmgr/access/access.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *const set_rule_words[] = {
    "ACTION(ADD REPLACE REMOVE REMOVEALL)",
    "ADDRESS()",
    "ADDRLIST()",
    "CHCKCLNT(ASQMGR REQDADM REQUIRED)",
    "CLNTUSER()",
    "CUSTOM()",
    "DESCR()",
    "MCAUSER()",
    "QMNAME()",
    "SSLCERTI()",
    "SSLPEER()",
    "TYPE(BLOCKUSER BLOCKADDR SSLPEERMAP ADDRESSMAP USERMAP QMGRMAP)",
    "USERLIST()",
    "USERSRC(MAP NOACCESS CHANNEL)",
    "WARN(YES NO)",
    NULL};

/* What a command says. It owns the rule's texts. */
struct order {
    struct channel_rule rule;
    char *action;
};

static void format_record(struct span key, struct span value, struct writer *out)
{
    (void)key;
    struct channel_rules rules = {0};
    bool is_sound = channel_rules_decode(value, &rules);
    for (size_t i = 0; is_sound && i < rules.count; i++)
        channel_rule_format_command(&rules.items[i], out);
    free(rules.items);
}

static const struct record_kind rule_records = {RULE_TABLE, format_record};

static char *text_of(const struct command *command, const char *word, bool is_keyword)
{
    const struct term *term = command_term(command, word);
    struct writer joined = {0};
    for (size_t i = 0; term != NULL && i < term->values.count; i++)
        name_list_add(&joined, term->values.items[i]);
    char *text = memory_text(writer_text(&joined));
    for (char *letter = text; is_keyword && *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    writer_free(&joined);
    return text;
}

static struct order order_of(const struct command *command)
{
    struct order order = {.action = text_of(command, "ACTION", true)};
    order.rule.fields[RULE_CHANNEL] = memory_text(command->name);
    for (enum rule_field field = RULE_TYPE; field < RULE_FIELD_COUNT; field++)
        order.rule.fields[field] = text_of(command, rule_field_defs[field].word,
                                           rule_field_defs[field].form == FORM_KEYWORD);
    return order;
}

static void order_free(struct order *order)
{
    for (enum rule_field field = 0; field < RULE_FIELD_COUNT; field++)
        free((char *)order->rule.fields[field]);
    free(order->action);
}

static bool removes(const struct order *order)
{
    return text_starts_with(order->action, "REMOVE");
}

bool check_rule(const struct command *command, struct syntax_error *error)
{
    for (enum rule_field field = RULE_TYPE; field < RULE_FIELD_COUNT; field++) {
        const struct term *term = command_term(command, rule_field_defs[field].word);
        if (term != NULL && term->values.count > 1 && rule_field_defs[field].form != FORM_LIST)
            return syntax_error_set(error, term->offset,
                                    "%s takes one value; put text with blanks in quotes",
                                    term->word);
    }
    struct order order = order_of(command);
    error->offset = 0;
    bool is_good = channel_rule_check(&order.rule, !removes(&order), &error->fault) == QM_OK;
    enum rule_field subject = is_good ? channel_rule_subject(&order.rule) : RULE_CHANNEL;
    bool clears_list = subject >= RULE_ADDRLIST && text_equal(order.action, "REPLACE") &&
                       command_term(command, rule_field_defs[subject].word) != NULL;
    if (is_good && order.rule.fields[subject][0] == '\0' && !clears_list &&
        !text_equal(order.action, "REMOVEALL"))
        is_good = syntax_error_set(error, 0, "TYPE(%s) needs %s", order.rule.fields[RULE_TYPE],
                                   rule_field_defs[subject].word);
    order_free(&order);
    return is_good;
}

/* Adding to a list and removing from it leave its other members alone. Says if it removed any. */
static bool edit_list(const struct order *order, const struct channel_rule *old, struct writer *out)
{
    enum rule_field field = channel_rule_subject(&order->rule);
    struct channel_rule rule = removes(order) && old != NULL ? *old : order->rule;
    const char *kept =
        old == NULL || text_equal(order->action, "REPLACE") ? "" : old->fields[field];
    const char *given = order->rule.fields[field];
    struct writer list = {0};
    char item[PRINCIPAL_BYTES];
    bool has_removed = false;
    while (name_list_next(&kept, item)) {
        if (removes(order) && name_list_has(given, item))
            has_removed = true;
        else
            name_list_add(&list, item);
    }
    while (!removes(order) && name_list_next(&given, item))
        name_list_add(&list, item);
    rule.fields[field] = writer_text(&list);
    if (list.length > 0)
        channel_rule_encode(&rule, out);
    writer_free(&list);
    return has_removed;
}

/* Writes the rules as they are to be. Says whether the order found what it is about. */
static bool edit(const struct order *order, struct span stored, struct writer *out)
{
    struct channel_rules rules = {0};
    const struct channel_rule *old = NULL;
    if (text_equal(order->action, "REMOVEALL") || !channel_rules_decode(stored, &rules))
        return true;
    for (size_t i = 0; i < rules.count; i++) {
        if (channel_rule_is_same(&rules.items[i], &order->rule))
            old = &rules.items[i];
        else
            channel_rule_encode(&rules.items[i], out);
    }
    bool has_found = old != NULL;
    if (channel_rule_subject(&order->rule) >= RULE_ADDRLIST)
        has_found = edit_list(order, old, out);
    else if (!removes(order))
        channel_rule_encode(&order->rule, out);
    free(rules.items);
    return has_found;
}

/* Scripts remove the rules that IBM MQ comes with, which ferry has no need of. */
static bool is_stock(const struct channel_rule *rule)
{
    return text_equal(rule->fields[RULE_USERLIST], "*MQADMIN") ||
           (text_starts_with(rule->fields[RULE_CHANNEL], "SYSTEM.") &&
            text_equal(rule->fields[RULE_ADDRESS], "*"));
}

enum outcome run_set_rule(struct execution *execution, const struct command *command)
{
    struct order order = order_of(command);
    struct writer key = {0}, value = {0};
    struct span stored;
    write_format(&key, "%s %s", order.rule.fields[RULE_TYPE], order.rule.fields[RULE_CHANNEL]);
    execution_get_record(execution, &rule_records, &key, &stored);
    bool has_found = edit(&order, stored, &value);
    bool only_adds = order.action[0] == '\0' || text_equal(order.action, "ADD");
    enum outcome outcome;
    if (has_found && only_adds && !execution->is_start_up) {
        outcome = report_failure(execution, 8883,
                                 "that channel rule already exists; ACTION(REPLACE) sets it anew");
    } else if (!has_found && removes(&order) && !execution->is_start_up && !is_stock(&order.rule)) {
        outcome = report_failure(execution, 8884,
                                 "channel rule not found; DISPLAY CHLAUTH(*) lists them");
    } else {
        execution_change_record(execution, &rule_records, &key, value.length == 0 ? NULL : &value);
        outcome = report_done(execution, 8877, "channel authentication record set");
    }
    writer_free(&key);
    writer_free(&value);
    order_free(&order);
    return outcome;
}
