#include "admin/dump/wording.h"

#include "base/file/saved_text.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* What comes before the first attribute, and before each of the others. */
static const char *const separators[][2] = {
    [LAYOUT_LINE_EACH] = {" +\n   ", " +\n   "},
    [LAYOUT_ONE_LINE] = {" ", " "},
    [LAYOUT_TWO_LINES] = {" +\n   ", " "},
};

bool wording_is_exact(const char *text)
{
    bool is_ascii = true;
    for (const uint8_t *byte = (const uint8_t *)text; *byte != 0; byte++) {
        if (*byte < ' ' && *byte != '\t')
            return false;
        is_ascii &= *byte < 0x80;
    }
    if (is_ascii)
        return true;
    char *line = memory_format("'%s'\n", text);
    struct writer clean = {0};
    struct fault fault;
    bool is_exact = saved_text_clean(span_of_text(line), &clean, &fault) == QM_OK &&
                    span_equal(span_of_text(line), writer_span(&clean));
    writer_free(&clean);
    free(line);
    return is_exact;
}

static bool word_quoted(const char *text, struct writer *out)
{
    bool is_exact = wording_is_exact(text);
    char *copy = memory_text(text[0] == '\0' ? " " : text);
    if (!is_exact)
        text_make_printable(copy);
    write_u8(out, '\'');
    for (const char *at = copy; *at != '\0'; at++) {
        if (*at == '\'')
            write_u8(out, '\'');
        write_u8(out, (uint8_t)*at);
    }
    write_u8(out, '\'');
    free(copy);
    return is_exact;
}

static bool word_list(const struct attribute *attribute, const char *list, struct writer *out)
{
    bool is_exact = true;
    char *copy = memory_text(list), *rest = copy;
    for (const char *item; (item = strsep(&rest, ",")) != NULL;) {
        bool is_keyword = attribute->choices != NULL && item[0] != '\0' &&
                          strpbrk(item, "abcdefghijklmnopqrstuvwxyz") == NULL;
        if (is_keyword)
            write_format(out, "%s", item);
        else
            is_exact &= word_quoted(item, out);
        write_format(out, "%s", rest == NULL ? "" : ",");
    }
    free(copy);
    return is_exact;
}

static bool word_repeated(const char *name, const char *lines, struct writer *out)
{
    bool is_exact = true;
    char *copy = memory_text(lines), *rest = copy;
    for (const char *item; (item = strsep(&rest, "\n")) != NULL;) {
        write_format(out, "%s(", name);
        is_exact &= word_quoted(item, out);
        write_format(out, ")%s", rest == NULL ? "" : " ");
    }
    free(copy);
    return is_exact;
}

bool word_attribute(enum attribute_id id, struct value value, struct writer *out)
{
    const struct attribute *attribute = &attributes[id];
    if (!attribute_is_text(id)) {
        attribute_format(id, value, out);
        return true;
    }
    if (attribute->repeats)
        return word_repeated(attribute->name, value.text, out);
    /* Cut at its commas, a list of any text would lose the blanks before them. */
    bool is_list = attribute->type == TYPE_NAMES && !attribute->lists_any_text;
    write_format(out, "%s(", attribute->name);
    bool is_exact = is_list ? word_list(attribute, value.text, out) : word_quoted(value.text, out);
    write_format(out, ")");
    return is_exact;
}

/* Where several kinds share a verb's target, an attribute tells them apart. */
static bool word_heading(const struct object *object, struct writer *out)
{
    enum family family = object_family(object);
    const char *kind = kind_defs[object->kind].word;
    bool is_channel = family == FAMILY_CHANNEL || family == FAMILY_CLIENT_CHANNEL;
    if (family == FAMILY_QMGR) {
        write_format(out, "ALTER QMGR");
        return true;
    }
    const char *target =
        family == FAMILY_QUEUE ? kind : family_defs[is_channel ? FAMILY_CHANNEL : family].word;
    write_format(out, "%s %s(", family == FAMILY_POLICY ? "SET" : "DEFINE", target);
    bool is_exact = word_quoted(object_full_name(object), out);
    write_format(out, ")");
    if (is_channel || family == FAMILY_AUTHINFO)
        write_format(out, " %s(%s)", is_channel ? "CHLTYPE" : "AUTHTYPE", kind);
    return is_exact;
}

/* It may be left out only if both the altered template and a new one would supply it. The queue
 * manager and the templates have nothing to take after but what they were. */
static bool goes_without_saying(const struct object *object, const struct object *template,
                                enum attribute_id id)
{
    return object->kind != KIND_QMGR && !object_is_template(object) &&
           attribute_is_initial(id, object_value(object, id)) &&
           (template == NULL || object_agrees(object, template, id));
}

static int by_name(const void *first, const void *second)
{
    return strcmp(attributes[*(const enum attribute_id *)first].name,
                  attributes[*(const enum attribute_id *)second].name);
}

bool word_object(const struct object *object, const struct object *template,
                 const struct wording *wording, struct writer *out)
{
    enum attribute_id ids[ATTRIBUTE_COUNT];
    size_t count = 0;
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        if (object_has(object, id) && attribute_is_settable(id) && !attributes[id].is_secret &&
            ((wording->shows_defaults && !attributes[id].repeats) ||
             !goes_without_saying(object, template, id)))
            ids[count++] = id;
    qsort(ids, count, sizeof *ids, by_name);
    bool is_exact = word_heading(object, out);
    for (size_t i = 0; i < count; i++) {
        write_format(out, "%s", separators[wording->layout][i > 0]);
        is_exact &= word_attribute(ids[i], object_value(object, ids[i]), out);
    }
    write_format(out, "%s%s\n", separators[wording->layout][count > 0],
                 object->kind == KIND_QMGR     ? "FORCE"
                 : object->kind == KIND_POLICY ? "ACTION(REPLACE)"
                                               : "REPLACE");
    return is_exact;
}
