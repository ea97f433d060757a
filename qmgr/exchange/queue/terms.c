#include "qmgr/exchange/queue/terms.h"

#include "base/text.h"
#include "message/amqp/alias.h"
#include "message/amqp/mapping.h"

#include <inttypes.h>

struct term_def;
typedef qm_status term_reader(const struct term_def *def, const json_t *value, void *member,
                              struct fault *fault);

struct term_def {
    const char *name;
    term_reader *read; /* NULL for one that only tunes RabbitMQ. */
    size_t offset;
    int64_t minimum, maximum;
    const char *words[3];
    bool has_no_effect;
};

static qm_status read_whole_number(const struct term_def *def, const json_t *value, void *member,
                                   struct fault *fault)
{
    int64_t number = json_integer_value(value);
    if (!json_is_integer(value) || number < def->minimum || number > def->maximum)
        return fault_set(fault, QM_INVALID,
                         "it must be a whole number from %" PRId64 " to %" PRId64, def->minimum,
                         def->maximum);
    *(int64_t *)member = number;
    return QM_OK;
}

static qm_status read_name(const struct term_def *def, const json_t *value, void *member,
                           struct fault *fault)
{
    (void)def;
    if (!json_is_string(value) || !long_name_is_valid(span_of_text(json_string_value(value))))
        return fault_set(fault, QM_INVALID, "it must be printable text of at most 255 bytes");
    *(const char **)member = json_string_value(value);
    return QM_OK;
}

static qm_status read_switch(const struct term_def *def, const json_t *value, void *member,
                             struct fault *fault)
{
    (void)def;
    *(bool *)member = json_is_true(value);
    return json_is_boolean(value) ? QM_OK : fault_set(fault, QM_INVALID, "it must be a boolean");
}

static qm_status read_word(const struct term_def *def, const json_t *value, void *member,
                           struct fault *fault)
{
    for (size_t i = 0; i < QM_COUNT(def->words) && def->words[i] != NULL; i++) {
        if (!json_is_string(value) || !text_equal(def->words[i], json_string_value(value)))
            continue;
        if (!def->has_no_effect)
            *(enum overflow *)member = i;
        return QM_OK;
    }
    return fault_set(fault, QM_INVALID, "ferry has %s, %s%s%s", def->words[0], def->words[1],
                     def->words[2] == NULL ? "" : ", ", def->words[2] == NULL ? "" : def->words[2]);
}

#define AT(member) .offset = offsetof(struct queue_terms, member)

static const struct term_def term_defs[] = {
    {"x-message-ttl", read_whole_number, AT(message_life_ms), .maximum = MAX_TIME_TO_LIVE_MS},
    {"x-expires", read_whole_number, AT(idle_life_ms), .minimum = 1,
     .maximum = MAX_TIME_TO_LIVE_MS},
    {"x-max-length", read_whole_number, AT(max_length), .maximum = INT64_MAX},
    {"x-max-length-bytes", read_whole_number, AT(max_bytes), .maximum = INT64_MAX},
    {"x-max-priority", read_whole_number, AT(max_priority), .maximum = UINT8_MAX},
    {"x-overflow", read_word, AT(overflow),
     .words = {"drop-head", "reject-publish", "reject-publish-dlx"}},
    {"x-dead-letter-exchange", read_name, AT(dead_letter_exchange)},
    {"x-dead-letter-routing-key", read_name, AT(dead_letter_key)},
    {"x-single-active-consumer", read_switch, AT(has_single_consumer)},
    {"x-queue-type", read_word, .words = {"classic", "quorum"}, .has_no_effect = true},
    {"x-queue-mode", read_word, .words = {"default", "lazy"}, .has_no_effect = true},
    {.name = "x-queue-version", .has_no_effect = true},
    {.name = "x-queue-master-locator", .has_no_effect = true},
    {.name = "x-queue-leader-locator", .has_no_effect = true},
    {.name = "x-quorum-initial-group-size", .has_no_effect = true},
    {.name = "x-max-in-memory-length", .has_no_effect = true},
    {.name = "x-max-in-memory-bytes", .has_no_effect = true},
    {.name = "x-ha-policy", .has_no_effect = true},
};

static qm_status read_term(const char *name, json_t *value, struct queue_terms *out,
                           struct fault *fault)
{
    for (const struct term_def *def = term_defs; def < term_defs + QM_COUNT(term_defs); def++) {
        if (!text_equal(def->name, name))
            continue;
        if (!def->has_no_effect)
            json_object_set(out->arguments, name, value);
        return def->read == NULL ? QM_OK : def->read(def, value, (char *)out + def->offset, fault);
    }
    return text_starts_with(name, "x-") ? fault_set(fault, QM_INVALID, "ferry does not support it")
                                        : QM_OK;
}

qm_status queue_terms_read(const json_t *arguments, struct queue_terms *out, struct fault *fault)
{
    *out = (struct queue_terms){-1, -1, -1, -1, -1, .arguments = json_object()};
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)arguments, name, value)
    {
        if (read_term(name, value, out, fault) != QM_OK) {
            fault_prefix(fault, "invalid arg '%s'", name);
            return QM_INVALID;
        }
    }
    if (out->dead_letter_key != NULL && out->dead_letter_exchange == NULL)
        return fault_set(
            fault, QM_INVALID,
            "invalid arg 'x-dead-letter-routing-key': there is no x-dead-letter-exchange");
    return QM_OK;
}

qm_status queue_terms_parse(const char *text, struct queue_terms *out, struct fault *fault)
{
    json_t *arguments = arguments_parse(text);
    qm_status status = queue_terms_read(arguments, out, fault);
    if (arguments == NULL)
        status =
            fault_set(fault, QM_INVALID, "it must be a JSON object, as in {\"x-max-length\":5}");
    json_decref(arguments);
    return status;
}

void queue_terms_free(struct queue_terms *terms)
{
    json_decref(terms->arguments);
    terms->arguments = NULL;
}

const char *queue_terms_difference(const struct queue_terms *first,
                                   const struct queue_terms *second)
{
    for (const struct term_def *def = term_defs; def < term_defs + QM_COUNT(term_defs); def++) {
        const json_t *one = json_object_get(first->arguments, def->name);
        const json_t *other = json_object_get(second->arguments, def->name);
        if (one != other && !json_equal(one, other))
            return def->name;
    }
    return NULL;
}
