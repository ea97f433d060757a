#include "message/property/rfh2/folder.h"

#include "message/property/naming.h"
#include "message/property/rfh2/markup.h"
#include "message/property/spans.h"
#include "message/property/value.h"

struct tag {
    struct span name;
    struct property property; /* Its type is MQTYPE_AS_SET unless the tag states one. */
    bool is_nil, is_empty, says_properties;
};

struct walk {
    struct span rest;
    struct writer path;   /* The names of the open elements, each followed by a dot. */
    struct writer starts; /* Where each of them starts in `path`, as a size_t. */
    struct writer text, value;
    struct writer *properties;
};

static struct span take_name(struct span *rest)
{
    struct span name = span_of(rest->bytes, 0);
    while (markup_allows_in_name(span_at(*rest, name.length)))
        name.length++;
    *rest = span_skip_blanks(span_after(*rest, name.length));
    return name;
}

static bool take_attribute(struct span *rest, struct tag *tag)
{
    struct span name = take_name(rest);
    if (name.length == 0 || !span_take(rest, "="))
        return false;
    *rest = span_skip_blanks(*rest);
    const char *quote = span_at(*rest, 0) == '"' ? "\"" : "'";
    if (!span_take(rest, quote))
        return false;
    struct span value = span_until(*rest, (uint8_t)quote[0]);
    *rest = span_after(*rest, value.length);
    if (span_is(name, "dt")) {
        const struct value_type *type = value_type_named(value);
        tag->property.type = type == NULL ? MQTYPE_STRING : type->type;
    }
    tag->is_nil |= span_is(name, "xsi:nil") && (span_is(value, "true") || span_is(value, "1"));
    tag->says_properties |= span_is(name, "content") && span_is(value, "properties");
    markup_read_descriptor(name, value, &tag->property);
    return span_take(rest, quote);
}

static bool take_start_tag(struct span *rest, struct tag *tag)
{
    *tag = (struct tag){
        .property = {.support = MQPD_SUPPORT_OPTIONAL, .copy_options = MQCOPY_DEFAULT}};
    if (!span_take(rest, "<"))
        return false;
    tag->name = take_name(rest);
    while (tag->name.length > 0) {
        *rest = span_skip_blanks(*rest);
        tag->is_empty = span_take(rest, "/>");
        if (tag->is_empty || span_take(rest, ">"))
            return true;
        if (!take_attribute(rest, tag))
            break;
    }
    return false;
}

static bool take_end_tag(struct span *rest, struct span name)
{
    return span_take(rest, "</") && span_equal(take_name(rest), name) && span_take(rest, ">");
}

bool folder_holds_properties(struct span text)
{
    struct tag tag;
    text = span_skip_blanks(text);
    (void)take_start_tag(&text, &tag);
    return tag.says_properties || markup_folder_index(tag.name) < DEFINED_FOLDER_COUNT;
}

static bool has_run_out(const struct walk *walk)
{
    return walk->path.failed || walk->starts.failed || walk->text.failed || walk->value.failed ||
           walk->properties->failed;
}

static bool parse_whole(struct walk *walk, MQLONG type)
{
    struct span text = writer_span(&walk->text);
    walk->value.length = 0;
    return value_parse(type, &text, &walk->value) && span_skip_blanks(text).length == 0;
}

/* These return NULL, or what is wrong. */
static const char *add_property(struct walk *walk, const struct tag *tag, struct span content)
{
    struct property property = tag->property;
    size_t group_length = walk->path.length;
    write_bytes(&walk->path, tag->name.bytes, tag->name.length);
    property.name = naming_canonical(writer_span(&walk->path));
    walk->path.length = group_length;
    if (property.name.length > MQ_MAX_PROPERTY_NAME_LENGTH)
        return "a property's name is too long";
    walk->text.length = 0;
    markup_unescape(content, &walk->text);
    if (tag->is_nil) {
        property.type = MQTYPE_NULL;
    } else if (property.type == MQTYPE_AS_SET) {
        MQLONG implied = naming_implied_type(property.name);
        property.type =
            implied != MQTYPE_STRING && parse_whole(walk, implied) ? implied : MQTYPE_STRING;
    }
    if (!parse_whole(walk, property.type))
        return "a value does not suit its dt or xsi:nil";
    property.value = writer_span(&walk->value);
    property_write(walk->properties, &property);
    return NULL;
}

static const char *open_group(struct walk *walk, struct span name)
{
    if (walk->path.length + name.length > MQ_MAX_PROPERTY_NAME_LENGTH)
        return "a group's name is too long";
    write_bytes(&walk->starts, &walk->path.length, sizeof(size_t));
    write_bytes(&walk->path, name.bytes, name.length);
    write_u8(&walk->path, '.');
    return NULL;
}

static const char *close_group(struct walk *walk)
{
    size_t start;
    walk->starts.length -= sizeof start;
    memcpy(&start, walk->starts.bytes + walk->starts.length, sizeof start);
    struct span name = span_of(walk->path.bytes + start, walk->path.length - start - 1);
    walk->path.length = start;
    return take_end_tag(&walk->rest, name) ? NULL : "an end tag does not match its start tag";
}

static bool is_at_end_tag(struct span text)
{
    return span_take(&text, "</");
}

static const char *read_element(struct walk *walk)
{
    struct tag tag;
    bool is_folder = walk->starts.length == 0;
    if (!take_start_tag(&walk->rest, &tag))
        return "a well-formed tag was expected";
    if (tag.is_empty)
        return is_folder ? NULL : add_property(walk, &tag, span_of_text(""));
    struct span content = span_until(walk->rest, '<');
    struct span after = span_after(walk->rest, content.length);
    if (is_folder || !is_at_end_tag(after))
        return open_group(walk, tag.name);
    walk->rest = after;
    if (!take_end_tag(&walk->rest, tag.name))
        return "an end tag does not match its start tag";
    return add_property(walk, &tag, content);
}

MQLONG folder_read(struct span text, struct writer *properties, struct fault *fault)
{
    struct walk walk = {.rest = span_skip_blanks(text), .properties = properties};
    const char *objection;
    do {
        bool closes = walk.starts.length > 0 && is_at_end_tag(walk.rest);
        objection = closes ? close_group(&walk) : read_element(&walk);
        walk.rest = span_skip_blanks(walk.rest);
    } while (objection == NULL && walk.starts.length > 0 && !has_run_out(&walk) &&
             properties->length <= PROPERTIES_MAX_BYTES);
    MQLONG reason = MQRC_NONE;
    if (has_run_out(&walk)) {
        reason = MQRC_STORAGE_NOT_AVAILABLE;
        fault_set(fault, QM_NO_MEMORY, "there is no memory for the properties");
    } else if (properties->length > PROPERTIES_MAX_BYTES) {
        reason = MQRC_PROPERTIES_TOO_BIG;
        fault_set(fault, QM_TOO_BIG, "the properties exceed %zu bytes", PROPERTIES_MAX_BYTES);
    } else if (objection != NULL || walk.rest.length > 0) {
        reason = MQRC_RFH_FORMAT_ERROR;
        fault_set(fault, QM_INVALID, "near byte %zu of an MQRFH2 folder, %s",
                  text.length - walk.rest.length,
                  objection != NULL ? objection : "text follows the last end tag");
    }
    writer_free(&walk.path);
    writer_free(&walk.starts);
    writer_free(&walk.text);
    writer_free(&walk.value);
    return reason;
}
