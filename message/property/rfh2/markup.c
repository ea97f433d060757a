#include "message/property/rfh2/markup.h"

#include "base/unicode.h"
#include "message/property/spans.h"

static const char *const defined_folders[] = {
    "mcd",   "jms",    "mqext", "usr", "mqps", "mqpse",       "mq_usr",  "mq",
    "mqema", "mq_svc", "mqtt",  "ibm", "sib",  "sib_context", "sib_usr",
};
_Static_assert(QM_COUNT(defined_folders) == DEFINED_FOLDER_COUNT, "it counts the table");

static const struct {
    const char *reference;
    uint8_t byte;
} entities[] = {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&apos;", '\''}};

static const struct {
    const char *word;
    MQLONG option;
} copy_words[] = {
    {"all", MQCOPY_ALL},       {"forward", MQCOPY_FORWARD}, {"reply", MQCOPY_REPLY},
    {"report", MQCOPY_REPORT}, {"publish", MQCOPY_PUBLISH}, {"default", MQCOPY_DEFAULT},
};

static const struct {
    const char *attribute, *word;
    MQLONG support;
} support_words[] = {
    {"sr", "required", MQPD_SUPPORT_REQUIRED},
    {"sx", "local", MQPD_SUPPORT_REQUIRED_IF_LOCAL},
};

size_t markup_folder_index(struct span name)
{
    size_t index = 0;
    while (index < DEFINED_FOLDER_COUNT && !span_is(name, defined_folders[index]))
        index++;
    return index;
}

bool markup_allows_in_name(uint8_t byte)
{
    return byte > ' ' && strchr("<>&/='\"?!", byte) == NULL;
}

static bool needs_escape(uint8_t byte)
{
    return byte == '<' || byte == '>' || byte == '&' || (byte < ' ' && !byte_is_blank(byte));
}

static void write_reference(uint8_t byte, struct writer *out)
{
    for (size_t i = 0; i < QM_COUNT(entities); i++) {
        if (entities[i].byte == byte) {
            write_bytes(out, entities[i].reference, strlen(entities[i].reference));
            return;
        }
    }
    write_bytes(out, (uint8_t[]){'&', '#', '0' + byte / 10, '0' + byte % 10, ';'}, 5);
}

void markup_escape(struct span text, struct writer *out)
{
    while (text.length > 0) {
        size_t plain = 0;
        while (plain < text.length && !needs_escape(text.bytes[plain]))
            plain++;
        write_bytes(out, text.bytes, plain);
        if (plain < text.length)
            write_reference(text.bytes[plain++], out);
        text = span_after(text, plain);
    }
}

static bool take_numeric_reference(struct span *text, struct writer *out)
{
    struct span rest = *text;
    if (!span_take(&rest, "&#"))
        return false;
    unsigned base = span_take(&rest, "x") ? 16 : 10;
    uint32_t character = 0;
    size_t count = 0;
    for (; count < 8 && byte_digit_value(span_at(rest, count)) < base; count++)
        character = character * base + byte_digit_value(span_at(rest, count));
    if (count == 0 || span_at(rest, count) != ';' || character > 0x10ffff ||
        (character >= 0xd800 && character <= 0xdfff))
        return false;
    utf8_write(out, character);
    *text = span_after(rest, count + 1);
    return true;
}

static bool take_reference(struct span *text, struct writer *out)
{
    for (size_t i = 0; i < QM_COUNT(entities); i++) {
        if (span_take(text, entities[i].reference)) {
            write_u8(out, entities[i].byte);
            return true;
        }
    }
    return take_numeric_reference(text, out);
}

void markup_unescape(struct span text, struct writer *out)
{
    while (text.length > 0) {
        struct span plain = span_until(text, '&');
        write_bytes(out, plain.bytes, plain.length);
        text = span_after(text, plain.length);
        if (!take_reference(&text, out) && span_take(&text, "&"))
            write_u8(out, '&');
    }
}

void markup_write_descriptor(const struct property *property, struct writer *out)
{
    for (size_t i = 0; i < QM_COUNT(support_words); i++)
        if (property->support == support_words[i].support)
            write_format(out, " %s='%s'", support_words[i].attribute, support_words[i].word);
    if (property->context == MQPD_USER_CONTEXT)
        write_format(out, " context='user'");
    if (property->copy_options == MQCOPY_DEFAULT)
        return;
    MQLONG left = property->copy_options;
    const char *separator = "";
    write_format(out, " copy='");
    for (size_t i = 0; i < QM_COUNT(copy_words); i++) {
        if ((left & copy_words[i].option) == copy_words[i].option) {
            write_format(out, "%s%s", separator, copy_words[i].word);
            left &= ~copy_words[i].option;
            separator = ",";
        }
    }
    write_format(out, "%s'", separator[0] == '\0' ? "none" : "");
}

static MQLONG read_copy_options(struct span list)
{
    MQLONG options = MQCOPY_NONE;
    do {
        list = span_skip_blanks(list);
        struct span word = span_until(list, ',');
        for (size_t i = 0; i < QM_COUNT(copy_words); i++)
            if (span_is(word, copy_words[i].word))
                options |= copy_words[i].option;
        list = span_after(list, word.length);
    } while (span_take(&list, ","));
    return options;
}

void markup_read_descriptor(struct span attribute, struct span value, struct property *property)
{
    for (size_t i = 0; i < QM_COUNT(support_words); i++)
        if (span_is(attribute, support_words[i].attribute) && span_is(value, support_words[i].word))
            property->support = support_words[i].support;
    if (span_is(attribute, "context") && span_is(value, "user"))
        property->context = MQPD_USER_CONTEXT;
    if (span_is(attribute, "copy"))
        property->copy_options = read_copy_options(value);
}
