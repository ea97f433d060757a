#include "qmgr/object/attribute.h"

#include "base/text.h"
#include "message/name.h"

#include <string.h>
#include <strings.h>

bool attribute_is_text(enum attribute_id id)
{
    return attributes[id].type >= TYPE_TEXT;
}

bool attribute_is_settable(enum attribute_id id)
{
    return attributes[id].class < CLASS_STATUS;
}

struct value attribute_initial(enum attribute_id id)
{
    const char *text = attributes[id].initial_text;
    return (struct value){attributes[id].initial, text == NULL ? "" : text};
}

bool attribute_is_initial(enum attribute_id id, struct value value)
{
    struct value initial = attribute_initial(id);
    if (!attribute_is_text(id))
        return value.number == initial.number;
    if (attributes[id].choices != NULL)
        return value.text[0] == '\0' || strcasecmp(value.text, initial.text) == 0;
    return text_equal(value.text, initial.text);
}

enum attribute_id attribute_named(unsigned kinds, const char *name)
{
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        if ((attributes[id].kinds & kinds) && attributes[id].name[0] == name[0] &&
            text_equal(attributes[id].name, name))
            return id;
    return ATTRIBUTE_COUNT;
}

enum attribute_id attribute_negated(unsigned kinds, const char *word)
{
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
        const struct attribute *flag = &attributes[id];
        if ((flag->kinds & kinds) && flag->type == TYPE_FLAG &&
            (flag->opposite != NULL
                 ? text_equal(flag->opposite, word)
                 : text_starts_with(word, "NO") && text_equal(flag->name, word + 2)))
            return id;
    }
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

static const struct choice *choice_named(const struct attribute *attribute, const char *word)
{
    for (const struct choice *choice = attribute->choices; choice != NULL && choice->word != NULL;
         choice++)
        if (strcasecmp(choice->word, word) == 0)
            return choice;
    return NULL;
}

static qm_status refuse_value(const struct attribute *attribute, const char *text,
                              struct fault *fault)
{
    struct writer words = {0};
    if (attribute->type == TYPE_NUMBER)
        write_format(&words, "a number from %d to %d", attribute->minimum, attribute->maximum);
    for (const struct choice *choice = attribute->choices; choice != NULL && choice->word != NULL;
         choice++) {
        const char *joint = choice[1].word == NULL ? " or " : ", ";
        write_format(&words, "%s%s", words.length == 0 ? "" : joint, choice->word);
    }
    fault_set(fault, QM_INVALID, "%s must be %s, not '%.64s'", attribute->name, writer_text(&words),
              text);
    writer_free(&words);
    return QM_INVALID;
}

static qm_status parse_number(const struct attribute *attribute, const char *text, MQLONG *number,
                              struct fault *fault)
{
    const struct choice *choice = choice_named(attribute, text);
    int64_t parsed = 0;
    if (choice == NULL && (attribute->type == TYPE_CHOICE ||
                           !text_to_number(text, attribute->minimum, attribute->maximum, &parsed)))
        return refuse_value(attribute, text, fault);
    *number = choice != NULL ? choice->number : (MQLONG)parsed;
    return QM_OK;
}

static qm_status check_list(const struct attribute *attribute, const char *text,
                            struct fault *fault)
{
    for (size_t count = 1; *text != '\0'; count++) {
        char name[2 * NAME_BYTES];
        size_t length = strcspn(text, ",");
        text_copy(name, QM_MIN(sizeof name, length + 1), text);
        if (attribute->choices != NULL && choice_named(attribute, name) == NULL)
            return refuse_value(attribute, name, fault);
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
    if (attribute->type == TYPE_NAMES && !attribute->lists_any_text)
        return check_list(attribute, text, fault);
    return QM_OK;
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

static void format_repeated(const char *name, const char *lines, struct writer *out)
{
    for (const char *joint = ""; *lines != '\0'; joint = " ") {
        size_t length = strcspn(lines, "\n");
        write_format(out, "%s%s(%.*s)", joint, name, (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void attribute_format(enum attribute_id id, struct value value, struct writer *out)
{
    const struct attribute *attribute = &attributes[id];
    const struct choice *choice = choice_numbered(attribute, value.number);
    if (attribute->opposite != NULL && !value.number)
        write_format(out, "%s", attribute->opposite);
    else if (attribute->repeats && value.text[0] != '\0')
        format_repeated(attribute->name, value.text, out);
    else if (attribute->type == TYPE_FLAG)
        write_format(out, "%s%s", value.number ? "" : "NO", attribute->name);
    else if (attribute_is_text(id))
        write_format(out, "%s(%s)", attribute->name, value.text[0] == '\0' ? " " : value.text);
    else if (choice != NULL)
        write_format(out, "%s(%s)", attribute->name, choice->word);
    else
        write_format(out, "%s(%d)", attribute->name, value.number);
}
