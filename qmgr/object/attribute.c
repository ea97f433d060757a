#include "qmgr/object/attribute.h"

#include "base/text.h"
#include "message/name.h"

#include <cmqxc.h>
#include <string.h>
#include <strings.h>

/* The vocabulary of attributes.def. */
#define QMGR KIND_BIT(KIND_QMGR)
#define QLOCAL KIND_BIT(KIND_QLOCAL)
#define QALIAS KIND_BIT(KIND_QALIAS)
#define QREMOTE KIND_BIT(KIND_QREMOTE)
#define QMODEL KIND_BIT(KIND_QMODEL)
#define SENDER KIND_BIT(KIND_SENDER)
#define RECEIVER KIND_BIT(KIND_RECEIVER)
#define LISTENER KIND_BIT(KIND_LISTENER)
#define PROCESS KIND_BIT(KIND_PROCESS)
#define STORING (QLOCAL | QMODEL)
#define QUEUES (STORING | QALIAS | QREMOTE)
#define MOVING (SENDER | RECEIVER)
#define SVRCONN KIND_BIT(KIND_SVRCONN)
#define NAMELIST KIND_BIT(KIND_NAMELIST)
#define CLNTCONN KIND_BIT(KIND_CLNTCONN)
#define SERVICE KIND_BIT(KIND_SERVICE)
#define TOPIC KIND_BIT(KIND_TOPIC)
#define SUBSCRIPTION KIND_BIT(KIND_SUBSCRIPTION)
#define COMMINFO KIND_BIT(KIND_COMMINFO)
#define AUTHINFOS \
    (KIND_BIT(KIND_IDPWOS) | KIND_BIT(KIND_IDPWLDAP) | KIND_BIT(KIND_CRLLDAP) | KIND_BIT(KIND_OCSP))
#define CHANNELS                                                                      \
    (MOVING | SVRCONN | CLNTCONN | KIND_BIT(KIND_SERVER) | KIND_BIT(KIND_REQUESTER) | \
     KIND_BIT(KIND_CLUSSDR) | KIND_BIT(KIND_CLUSRCVR) | KIND_BIT(KIND_AMQP))
#define ALL (KIND_BIT(KIND_COUNT) - 1)

#define NUMBER(least, most, first) \
    .type = TYPE_NUMBER, .minimum = least, .maximum = most, .initial = first
#define COUNT(least, first) NUMBER(least, 999999999, first)
#define CHOICE(first, ...)                                                    \
    .type = TYPE_CHOICE, .initial = first, .choices = (const struct choice[]) \
    {                                                                         \
        __VA_ARGS__,                                                          \
        {                                                                     \
            0                                                                 \
        }                                                                     \
    }
#define FLAG(first) .type = TYPE_FLAG, .maximum = 1, .initial = first
#define TEXT(length) .type = TYPE_TEXT, .maximum = length
#define NAME .type = TYPE_NAME, .maximum = NAME_LENGTH
#define NAMES .type = TYPE_NAMES, .maximum = MQNC_MAX_NAMELIST_NAME_COUNT * NAME_BYTES
#define COUNT_OR(word, number, least, first)                \
    COUNT(least, first), .choices = (const struct choice[]) \
    {                                                       \
        {word, number},                                     \
        {                                                   \
            0                                               \
        }                                                   \
    }
#define NO_OR_YES(first) CHOICE(first, {"NO", 0}, {"YES", 1})
#define ALLOWED CHOICE(0, {"ENABLED", 0}, {"DISABLED", 1})
#define DEFINITION_TYPE(first)                                                            \
    CHOICE(first, {"PREDEFINED", MQQDT_PREDEFINED}, {"PERMDYN", MQQDT_PERMANENT_DYNAMIC}, \
           {"TEMPDYN", MQQDT_TEMPORARY_DYNAMIC})

#define NOT_YET "ferry does not support it yet"
#define NO_EXITS "ferry runs no exits, and ignoring one could skip a check that you rely on"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers" /* Most choices have no refusal. */
const struct attribute attributes[ATTRIBUTE_COUNT] = {
#define ATTRIBUTE(id, name_, kinds_, class_, type_, selector_, help_) \
    {.name = name_,                                                   \
     .kinds = kinds_,                                                 \
     .class = CLASS_##class_,                                         \
     type_,                                                           \
     .selector = selector_,                                           \
     .help = help_},
#include "qmgr/object/attributes.def"
#undef ATTRIBUTE
};
#pragma GCC diagnostic pop

bool attribute_is_text(enum attribute_id id)
{
    return attributes[id].type >= TYPE_TEXT;
}

bool attribute_is_settable(enum attribute_id id)
{
    return attributes[id].class < CLASS_STATUS;
}

bool attribute_is_initial(enum attribute_id id, struct value value)
{
    return attribute_is_text(id) ? value.text[0] == '\0' : value.number == attributes[id].initial;
}

enum attribute_id attribute_named(unsigned kinds, const char *name)
{
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        if ((attributes[id].kinds & kinds) && attributes[id].name[0] == name[0] &&
            text_equal(attributes[id].name, name))
            return id;
    return ATTRIBUTE_COUNT;
}

enum attribute_id attribute_selected(unsigned kinds, MQLONG selector)
{
    for (enum attribute_id id = 0; selector != 0 && id < ATTRIBUTE_COUNT; id++)
        if ((attributes[id].kinds & kinds) && attributes[id].selector == selector)
            return id;
    return ATTRIBUTE_COUNT;
}

static const struct choice *choice_numbered(const struct attribute *attribute, MQLONG number)
{
    for (const struct choice *choice = attribute->choices; choice != NULL && choice->word != NULL;
         choice++)
        if (choice->number == number)
            return choice;
    return NULL;
}

static qm_status refuse_choice(const struct attribute *attribute, const char *text,
                               struct fault *fault)
{
    struct writer words = {0};
    for (const struct choice *choice = attribute->choices; choice->word != NULL; choice++) {
        const char *joint = choice[1].word == NULL ? " or " : ", ";
        write_format(&words, "%s%s", choice == attribute->choices ? "" : joint, choice->word);
    }
    fault_set(fault, QM_INVALID, "%s must be %s, not '%.64s'", attribute->name, writer_text(&words),
              text);
    writer_free(&words);
    return QM_INVALID;
}

static qm_status parse_number(const struct attribute *attribute, const char *text, MQLONG *number,
                              struct fault *fault)
{
    for (const struct choice *choice = attribute->choices; choice != NULL && choice->word != NULL;
         choice++) {
        if (strcasecmp(choice->word, text) == 0) {
            *number = choice->number;
            return QM_OK;
        }
    }
    if (attribute->type == TYPE_CHOICE && attribute->choices != NULL)
        return refuse_choice(attribute, text, fault);
    int64_t parsed;
    if (!text_to_number(text, attribute->minimum, attribute->maximum, &parsed))
        return fault_set(fault, QM_INVALID, "%s must be a number from %d to %d, not '%.64s'",
                         attribute->name, attribute->minimum, attribute->maximum, text);
    *number = (MQLONG)parsed;
    return QM_OK;
}

static qm_status check_names(const struct attribute *attribute, const char *text,
                             struct fault *fault)
{
    for (size_t count = 1; *text != '\0'; count++) {
        char name[2 * NAME_BYTES];
        size_t length = strcspn(text, ",");
        text_copy(name, QM_MIN(sizeof name, length + 1), text);
        if (!name_is_valid(name, NAME_LENGTH))
            return fault_set(fault, QM_INVALID, "'%s' in %s is not a name: use 1 to %d %s", name,
                             attribute->name, NAME_LENGTH, NAME_RULE);
        if (count > MQNC_MAX_NAMELIST_NAME_COUNT)
            return fault_set(fault, QM_INVALID, "%s may have %d names", attribute->name,
                             MQNC_MAX_NAMELIST_NAME_COUNT);
        text += length + (text[length] == ',');
    }
    return QM_OK;
}

qm_status attribute_parse(enum attribute_id id, const char *text, struct value *value,
                          struct fault *fault)
{
    const struct attribute *attribute = &attributes[id];
    *value = (struct value){.text = ""};
    if (!attribute_is_text(id))
        return parse_number(attribute, text, &value->number, fault);
    if (strlen(text) > (size_t)attribute->maximum)
        return fault_set(fault, QM_INVALID, "%s may be %d bytes long, not %zu", attribute->name,
                         attribute->maximum, strlen(text));
    if (attribute->type == TYPE_NAME && text[0] != '\0' && !name_is_valid(text, NAME_LENGTH))
        return fault_set(fault, QM_INVALID, "%s('%s') is not a name: use only %s", attribute->name,
                         text, NAME_RULE);
    value->text = text;
    return attribute->type == TYPE_NAMES ? check_names(attribute, text, fault) : QM_OK;
}

bool attribute_allows(enum attribute_id id, MQLONG number)
{
    const struct attribute *attribute = &attributes[id];
    return choice_numbered(attribute, number) != NULL ||
           (attribute->type != TYPE_CHOICE && number >= attribute->minimum &&
            number <= attribute->maximum);
}

const char *attribute_refusal(enum attribute_id id, struct value value)
{
    if (attributes[id].class == CLASS_UNSAFE && !attribute_is_initial(id, value))
        return attributes[id].help;
    const struct choice *choice = choice_numbered(&attributes[id], value.number);
    return choice == NULL ? NULL : choice->refusal;
}

void attribute_format(enum attribute_id id, struct value value, struct writer *out)
{
    const struct attribute *attribute = &attributes[id];
    const struct choice *choice = choice_numbered(attribute, value.number);
    if (attribute->type == TYPE_FLAG)
        write_format(out, "%s%s", value.number ? "" : "NO", attribute->name);
    else if (attribute_is_text(id))
        write_format(out, "%s(%s)", attribute->name, value.text[0] == '\0' ? " " : value.text);
    else if (choice != NULL)
        write_format(out, "%s(%s)", attribute->name, choice->word);
    else
        write_format(out, "%s(%d)", attribute->name, value.number);
}
