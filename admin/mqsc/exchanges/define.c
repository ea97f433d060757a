/* DEFINE and DELETE of exchanges and bindings. */
#include "admin/mqsc/exchanges/commands.h"
#include "admin/mqsc/records.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/exchange/routing/matcher.h"

#include <stdlib.h>
#include <strings.h>

const char *const define_exchange_words[] = {"ALTEXCH()", "AUTODEL(YES NO)", "INTERNAL(YES NO)",
                                             "TYPE(DIRECT FANOUT TOPIC HEADERS)", NULL};
const char *const binding_words[] = {"ARGS()", "KEY()", "TOEXCH()", "TOQUEUE()", NULL};

static const struct record_kind exchange_records = {EXCHANGE_TABLE, exchange_format_command};
static const struct record_kind binding_records = {BINDING_TABLE, binding_format_command};

static const char *word_or(const struct command *command, const char *word, const char *otherwise)
{
    const char *value = command_word(command, word);
    return value == NULL ? otherwise : value;
}

static bool check_names(const struct command *command, struct syntax_error *error)
{
    static const char *const words[] = {"ALTEXCH", "KEY", "TOEXCH", "TOQUEUE"};
    if (command->name[0] == '\0' || !long_name_is_valid(span_of_text(command->name)))
        return syntax_error_set(error, 0,
                                "%s needs an exchange's name, of 1 to 255 printable bytes",
                                command->def->target);
    for (size_t i = 0; i < QM_COUNT(words); i++) {
        const struct term *term = command_term(command, words[i]);
        if (term != NULL && (term->values.count > 1 ||
                             !long_name_is_valid(span_of_text(word_or(command, words[i], "")))))
            return syntax_error_set(error, term->offset,
                                    "%s takes one text of up to 255 printable bytes", words[i]);
    }
    return true;
}

bool check_exchange(const struct command *command, struct syntax_error *error)
{
    if (!check_names(command, error))
        return false;
    if (exchange_name_is_reserved(command->name))
        return syntax_error_set(error, 0, "exchanges whose names start with amq. are ferry's own");
    return command->def->run != run_define_exchange || command_term(command, "TYPE") != NULL ||
           syntax_error_set(error, 0,
                            "DEFINE EXCHANGE needs TYPE: DIRECT, FANOUT, TOPIC or HEADERS");
}

bool check_binding(const struct command *command, struct syntax_error *error)
{
    json_t *arguments = arguments_parse(word_or(command, "ARGS", ""));
    bool is_object = arguments != NULL;
    json_decref(arguments);
    if (!is_object)
        return syntax_error_set(error, 0,
                                "ARGS must be a JSON object, as in '{\"x-match\":\"any\"}'");
    if ((command_word(command, "TOQUEUE") == NULL) == (command_word(command, "TOEXCH") == NULL) ||
        word_or(command, "TOQUEUE", word_or(command, "TOEXCH", ""))[0] == '\0')
        return syntax_error_set(error, 0, "a binding needs either TOQUEUE or TOEXCH");
    return check_names(command, error);
}

/* A standard one has no record. */
static bool find_exchange(const struct execution *execution, const char *name,
                          struct exchange_spec *out)
{
    const struct exchange *standard =
        exchange_name_is_reserved(name) ? exchange_find(execution->admin->qmgr, span_of_text(name))
                                        : NULL;
    struct writer key = {0};
    struct span value;
    write_format(&key, "%s", name);
    bool exists = execution_get_record(execution, &exchange_records, &key, &value) &&
                  exchange_spec_decode(value, out);
    writer_free(&key);
    if (standard != NULL)
        *out = standard->spec;
    return exists || standard != NULL;
}

static void change_exchange(struct execution *execution, const char *name,
                            const struct exchange_spec *spec)
{
    struct writer key = {0}, value = {0};
    write_format(&key, "%s", name);
    if (spec != NULL)
        exchange_spec_encode(spec, &value);
    execution_change_record(execution, &exchange_records, &key, spec == NULL ? NULL : &value);
    writer_free(&key);
    writer_free(&value);
}

enum outcome run_define_exchange(struct execution *execution, const struct command *command)
{
    struct exchange_spec old,
        spec = {.is_durable = true,
                .is_auto_delete = strcasecmp(word_or(command, "AUTODEL", ""), "YES") == 0,
                .is_internal = strcasecmp(word_or(command, "INTERNAL", ""), "YES") == 0,
                .alternate = command_word(command, "ALTEXCH")};
    while (spec.type < EXCHANGE_HEADERS &&
           strcasecmp(exchange_type_words[spec.type], word_or(command, "TYPE", "")) != 0)
        spec.type++;
    bool exists = find_exchange(execution, command->name, &old);
    if (exists && old.type != spec.type)
        return report_failure(execution, 8150, "exchange %s already exists, with type %s",
                              command->name, exchange_type_words[old.type]);
    if (exists && command->keywords[KEYWORD_REPLACE] == NULL && !execution->is_start_up)
        return report_failure(execution, 8150,
                              "exchange %s already exists; add REPLACE to define it anew",
                              command->name);
    change_exchange(execution, command->name, &spec);
    return report_done(execution, 8690, "exchange created");
}

static enum outcome report_no_exchange(struct execution *execution, const char *name)
{
    return report_failure(execution, 8147, "exchange %s not found; only quotes keep small letters",
                          name);
}

enum outcome run_delete_exchange(struct execution *execution, const struct command *command)
{
    struct qmgr *qmgr = execution->admin->qmgr;
    struct exchange_spec old;
    bool exists = find_exchange(execution, command->name, &old);
    if (!exists && !command_ignores_state(execution, command))
        return report_no_exchange(execution, command->name);
    if (exists && execution->rehearsal != NULL)
        change_exchange(execution, command->name, NULL);
    else if (exists)
        exchange_delete(qmgr, exchange_find(qmgr, span_of_text(command->name)));
    return report_done(execution, 8692, "exchange deleted");
}

/* The caller frees its arguments. */
static struct binding_spec binding_named_by(const struct command *command)
{
    json_t *arguments = arguments_parse(word_or(command, "ARGS", ""));
    struct binding_spec spec = {command->name,
                                word_or(command, "TOQUEUE", command_word(command, "TOEXCH")),
                                command_word(command, "TOEXCH") != NULL,
                                word_or(command, "KEY", ""), arguments_text(arguments)};
    json_decref(arguments);
    return spec;
}

static enum outcome check_ends(struct execution *execution, const struct binding_spec *spec)
{
    struct exchange_spec source, onward;
    char name[NAME_BYTES];
    long_name_shorten(span_of_text(spec->destination), name);
    const struct object *queue = execution_find(execution, FAMILY_QUEUE, name);
    if (!find_exchange(execution, spec->source, &source))
        return report_no_exchange(execution, spec->source);
    if (spec->is_to_exchange && !find_exchange(execution, spec->destination, &onward))
        return report_no_exchange(execution, spec->destination);
    if (!spec->is_to_exchange && (queue == NULL || queue->kind == KIND_QMODEL))
        return report_failure(execution, 8147, "queue %s not found", spec->destination);
    json_t *arguments = arguments_parse(spec->arguments);
    const char *objection = matcher_objection(source.type, arguments);
    json_decref(arguments);
    return objection == NULL ? OUTCOME_DONE
                             : report_failure(execution, 8425, "in ARGS, %s", objection);
}

enum outcome run_define_binding(struct execution *execution, const struct command *command)
{
    struct binding_spec spec = binding_named_by(command);
    struct writer key = {0};
    binding_spec_encode(&spec, &key);
    enum outcome outcome = check_ends(execution, &spec);
    if (outcome == OUTCOME_DONE) {
        execution_change_record(execution, &binding_records, &key, &(struct writer){0});
        report_done(execution, 8094, "binding created");
    }
    writer_free(&key);
    free((char *)spec.arguments);
    return outcome;
}

enum outcome run_delete_binding(struct execution *execution, const struct command *command)
{
    struct binding_spec spec = binding_named_by(command);
    struct binding *live = binding_find(execution->admin->qmgr, &spec);
    struct writer key = {0};
    struct span value;
    binding_spec_encode(&spec, &key);
    bool exists = execution_get_record(execution, &binding_records, &key, &value);
    if (exists && (execution->rehearsal != NULL || live == NULL))
        execution_change_record(execution, &binding_records, &key, NULL);
    else if (exists)
        binding_delete(execution->admin->qmgr, live);
    writer_free(&key);
    free((char *)spec.arguments);
    if (exists || command_ignores_state(execution, command))
        return report_done(execution, 8095, "binding deleted");
    return report_failure(execution, 8147, "exchange %s has no such binding", command->name);
}
