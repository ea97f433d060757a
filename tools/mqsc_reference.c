/* Prints docs/mqsc-reference.md from the table of attributes. `make docs` runs it. */
#include "base/text.h"
#include "qmgr/object/attribute.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char introduction[] =
    "# MQSC reference\n\n"
    "The attributes of every type of object. `make docs` generates this page from\n"
    "`qmgr/object/attributes/`. The commands are in the [guide](administration.md#mqsc).\n\n"
    "| Class | What ferry does |\n|---|---|\n"
    "| honoured | What the attribute says. |\n"
    "| harmless | Stores and displays it. Any value but the default brings a note that it has no "
    "effect. |\n"
    "| unsafe | Refuses any value but the default, for the reason given. |\n"
    "| status | Displays it. It cannot be set. |\n\n"
    "A ~~struck~~ value is refused, whatever the class. A secret is accepted, but never stored or\n"
    "displayed. An empty default is blank, and empty types mean all. New objects take their\n"
    "defaults from the template of their type, which may be altered.\n";

static const char *const class_names[] = {
    [CLASS_HONOURED] = "honoured",
    [CLASS_HARMLESS] = "harmless",
    [CLASS_UNSAFE] = "unsafe",
    [CLASS_STATUS] = "status",
};

static void print_choices(const struct choice *choices, const char *joint)
{
    for (; choices != NULL && choices->word != NULL; choices++, joint = ", ") {
        const char *mark = choices->refusal == NULL ? "" : "~~";
        printf("%s%s%s%s", joint, mark, choices->word, mark);
    }
}

static void print_list(const struct attribute *attribute)
{
    printf("list of ");
    if (attribute->choices != NULL)
        print_choices(attribute->choices, "");
    else if (attribute->lists_any_text)
        printf("texts, %d bytes", attribute->maximum);
    else
        printf("names");
}

static void print_values(const struct attribute *attribute)
{
    switch (attribute->type) {
    case TYPE_NUMBER:
        printf("%d to %d", attribute->minimum, attribute->maximum);
        print_choices(attribute->choices, ", ");
        break;
    case TYPE_CHOICE:
        print_choices(attribute->choices, "");
        break;
    case TYPE_FLAG:
        printf("%s, %s%s", attribute->name, attribute->opposite == NULL ? "NO" : "",
               attribute->opposite == NULL ? attribute->name : attribute->opposite);
        break;
    case TYPE_TEXT:
        printf("%s, %d bytes", attribute->is_secret ? "secret" : "text", attribute->maximum);
        break;
    case TYPE_NAME:
        printf("name");
        break;
    case TYPE_NAMES:
        print_list(attribute);
        break;
    }
}

static void print_default(enum attribute_id id)
{
    struct writer item = {0};
    attribute_format(id, attribute_initial(id), &item);
    const char *text = writer_text(&item);
    const char *value = strchr(text, '(');
    if (value == NULL)
        printf("%s", text);
    else if (!text_equal(value, "( )"))
        printf("%.*s", (int)strlen(value) - 2, value + 1);
    writer_free(&item);
}

static void print_kinds(unsigned kinds)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds & KIND_BIT(kind))
            printf(" %s", kind_defs[kind].word);
}

static bool are_several(unsigned kinds)
{
    return (kinds & (kinds - 1)) != 0;
}

static void print_row(enum attribute_id id, unsigned kinds)
{
    const struct attribute *attribute = &attributes[id];
    printf("| %s |", attribute->name);
    if (are_several(kinds)) {
        print_kinds((attribute->kinds & kinds) == kinds ? 0 : attribute->kinds & kinds);
        printf(" |");
    }
    printf(" ");
    if (attribute_is_settable(id)) {
        print_values(attribute);
        printf(" | ");
        print_default(id);
    } else {
        printf("|");
    }
    printf(" | %s | %s |\n", class_names[attribute->class], attribute->help);
}

static void print_templates(unsigned kinds)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct kind_def *def = &kind_defs[kind];
        if (!(kinds & KIND_BIT(kind)))
            continue;
        if (def->refusal != NULL)
            printf("- %s is refused: %s.\n", def->word, def->refusal);
        else if (def->template_name != NULL)
            printf("- %s has the template `%s`.\n", def->word, def->template_name);
        else if (kind == KIND_POLICY)
            printf("- %s is made by SET POLICY: see [Protection](protection.md).\n", def->word);
        else
            printf("- %s can be altered, but not defined or deleted.\n", def->word);
    }
}

static int by_name(const void *first, const void *second)
{
    enum attribute_id one = *(const enum attribute_id *)first;
    enum attribute_id other = *(const enum attribute_id *)second;
    int order = strcmp(attributes[one].name, attributes[other].name);
    return order != 0 ? order : (int)one - (int)other;
}

static void print_family(enum family family, const enum attribute_id *sorted)
{
    unsigned kinds = family_kinds(family);
    printf("\n## %s\n\n", family_defs[family].word);
    print_templates(kinds);
    printf("\n| Attribute |%s Values | Default | Class | Meaning |\n|---|---|---|---|---|%s\n",
           are_several(kinds) ? " Types |" : "", are_several(kinds) ? "---|" : "");
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
        if ((attributes[sorted[i]].kinds & kinds) && attributes[sorted[i]].class != CLASS_IDENTITY)
            print_row(sorted[i], kinds);
}

int main(void)
{
    enum attribute_id sorted[ATTRIBUTE_COUNT];
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        sorted[id] = id;
    qsort(sorted, ATTRIBUTE_COUNT, sizeof sorted[0], by_name);
    printf("%s", introduction);
    for (enum family family = 0; family < FAMILY_COUNT; family++)
        print_family(family, sorted);
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
