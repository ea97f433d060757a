/* MQSETMP and MQDLTMP. */
#include "api/client/cause.h"
#include "api/client/property/arguments.h"
#include "api/client/property/handles.h"
#include "api/client/verbs.h"
#include "message/descriptor.h"
#include "message/property/naming.h"
#include "message/property/spans.h"
#include "message/property/value.h"
#include "message/reason.h"

enum {
    AT_CURSOR =
        MQSMPO_SET_PROP_UNDER_CURSOR | MQSMPO_SET_PROP_AFTER_CURSOR | MQSMPO_SET_PROP_BEFORE_CURSOR,
    COPY_OPTIONS = MQCOPY_ALL | MQCOPY_FORWARD | MQCOPY_PUBLISH | MQCOPY_REPLY | MQCOPY_REPORT,
};

static const struct structure mqsmpo_structure =
    STRUCTURE(MQSMPO, MQRC_SMPO_ERROR, MQSMPO_LENGTH_1);
static const struct structure mqdmpo_structure =
    STRUCTURE(MQDMPO, MQRC_DMPO_ERROR, MQDMPO_LENGTH_1);
static const struct structure mqpd_structure = STRUCTURE(MQPD, MQRC_PD_ERROR, MQPD_LENGTH_1);

static MQLONG read_descriptor(const void *theirs, struct property *property)
{
    MQPD ours;
    MQLONG reason = structure_read(&mqpd_structure, theirs, &ours);
    if (reason != MQRC_NONE)
        return reason;
    if (ours.Support != MQPD_SUPPORT_OPTIONAL && ours.Support != MQPD_SUPPORT_REQUIRED &&
        ours.Support != MQPD_SUPPORT_REQUIRED_IF_LOCAL)
        return refuse(MQRC_PD_ERROR, "the MQPD's Support is %d", ours.Support);
    if (ours.Context != MQPD_NO_CONTEXT && ours.Context != MQPD_USER_CONTEXT)
        return refuse(MQRC_PD_ERROR, "the MQPD's Context is %d", ours.Context);
    if (ours.Options != MQPD_NONE || (ours.CopyOptions & ~COPY_OPTIONS) != 0)
        return refuse(MQRC_PD_ERROR, "the MQPD has unknown Options or CopyOptions");
    property->support = ours.Support;
    property->context = ours.Context;
    property->copy_options = ours.CopyOptions;
    return MQRC_NONE;
}

static size_t terminated_length(const char *text, MQLONG ccsid)
{
    if (ccsid != 1200 && ccsid != 13488 && ccsid != 17584)
        return strlen(text);
    size_t length = 0;
    while (text[length] != '\0' || text[length + 1] != '\0')
        length += 2;
    return length;
}

static MQLONG read_value(const struct property_arguments *arguments, const MQSMPO *options,
                         struct writer *value)
{
    if (arguments->type == NULL || value_type_of(*arguments->type) == NULL)
        return refuse(MQRC_PROPERTY_TYPE_ERROR,
                      "the type is not one of MQTYPE_NULL to MQTYPE_STRING");
    MQLONG type = *arguments->type;
    bool is_terminated = type == MQTYPE_STRING && arguments->length == MQVL_NULL_TERMINATED;
    MQLONG reason = arguments_check_buffer(arguments->value, is_terminated ? 1 : arguments->length);
    if (reason != MQRC_NONE)
        return reason;
    size_t length = is_terminated ? terminated_length(arguments->value, options->ValueCCSID)
                                  : (size_t)arguments->length;
    if (!value_fits(type, length))
        return refuse(MQRC_BUFFER_LENGTH_ERROR, "a value of this type has %zu bytes, not %zu",
                      value_type_of(type)->bytes, length);
    if (length > PROPERTIES_MAX_BYTES)
        return refuse(MQRC_PROPERTIES_TOO_BIG, "the value exceeds %zu bytes", PROPERTIES_MAX_BYTES);
    struct representation theirs = {options->ValueEncoding, options->ValueCCSID};
    return arguments_recode(type, span_of(arguments->value, length), theirs, stored_representation,
                            value);
}

static MQLONG set_field(struct holder *holder, const struct property *property)
{
    size_t field = fields_find(property->name);
    if (field == FIELD_COUNT)
        return refuse(MQRC_PROPERTY_NAME_ERROR, "the name is not that of an MQMD field");
    MQLONG reason = fields_set(&holder->descriptor, field, property->type, property->value);
    if (reason != MQRC_NONE)
        return refuse(reason, "the value does not suit the MQMD field");
    holder->stated_fields |= 1U << field;
    return MQRC_NONE;
}

static MQLONG place_property(struct holder *holder, const struct property *property,
                             MQLONG position)
{
    if ((position & AT_CURSOR) != 0 && !holder_has_current(holder))
        return refuse(MQRC_PROPERTY_NOT_AVAILABLE, "the cursor is not on a property");
    bool is_under_cursor = position == MQSMPO_SET_PROP_UNDER_CURSOR;
    size_t cursor = holder->cursor.index;
    if (is_under_cursor && !span_equal(holder->properties[cursor]->name, property->name))
        return refuse(MQRC_PROPERTY_NOT_AVAILABLE,
                      "the property under the cursor has another name");
    for (size_t i = 0; i < holder->count; i++)
        if (naming_conflicts(holder->properties[i]->name, property->name))
            return refuse(MQRC_MIXED_CONTENT_NOT_ALLOWED,
                          "one name cannot be both a property and a group of properties");
    if (is_under_cursor)
        return holder_replace(holder, cursor, property);
    if ((position & AT_CURSOR) != 0)
        return holder_insert(holder, cursor + (position == MQSMPO_SET_PROP_AFTER_CURSOR), property);
    size_t index =
        position == MQSMPO_APPEND_PROPERTY ? holder->count : holder_find(holder, property->name);
    return index < holder->count ? holder_replace(holder, index, property)
                                 : holder_insert(holder, index, property);
}

static MQLONG store_property(struct holder *holder, struct property property, MQLONG position)
{
    if ((position & (position - 1)) != 0)
        return refuse(MQRC_OPTIONS_ERROR, "the MQSMPO names more than one position");
    if (span_begins(property.name, span_of_text(FIELDS_PREFIX)))
        return set_field(holder, &property);
    const char *objection = holder->validates_names ? naming_objection(property.name) : NULL;
    if (objection != NULL)
        return refuse(MQRC_PROPERTY_NAME_ERROR, "the property's name is not valid: %s", objection);
    property.name = naming_canonical(property.name);
    return place_property(holder, &property, position);
}

MQLONG verb_set_property(MQHCONN connection, MQHMSG handle,
                         const struct property_arguments *property)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, handle, &reason);
    if (holder == NULL)
        return reason;
    MQSMPO options;
    struct property ours = {0};
    struct writer name = {0}, value = {0};
    reason = arguments_read_options(&mqsmpo_structure, property->options, &options,
                                    AT_CURSOR | MQSMPO_APPEND_PROPERTY);
    if (reason == MQRC_NONE)
        reason = arguments_read_name(property->name, false, &name);
    if (reason == MQRC_NONE)
        reason = read_descriptor(property->descriptor, &ours);
    if (reason == MQRC_NONE)
        reason = read_value(property, &options, &value);
    if (reason == MQRC_NONE && property->type != NULL) {
        ours.name = writer_span(&name);
        ours.type = *property->type;
        ours.value = writer_span(&value);
        reason = store_property(holder, ours, options.Options);
    }
    handles_leave(holder);
    writer_free(&name);
    writer_free(&value);
    return reason;
}

/* A field cannot go away, so it returns to its default. */
static MQLONG delete_property(struct holder *holder, struct span name, bool is_under_cursor)
{
    size_t field = fields_find(name);
    if (field < FIELD_COUNT) {
        MQMD initial = descriptor_initial();
        fields_copy(&holder->descriptor, &initial, field);
        holder->stated_fields &= ~(1U << field);
        return MQRC_NONE;
    }
    if (is_under_cursor && !holder_has_current(holder))
        return refuse(MQRC_PROPERTY_NOT_AVAILABLE, "the cursor is not on a property");
    size_t index =
        is_under_cursor ? holder->cursor.index : holder_find(holder, naming_canonical(name));
    if (index == holder->count)
        return refuse(AS_WARNING(MQRC_PROPERTY_NOT_AVAILABLE), "there is no such property");
    holder_remove(holder, index);
    return MQRC_NONE;
}

MQLONG verb_delete_property(MQHCONN connection, MQHMSG handle, void *options, void *name)
{
    MQLONG reason;
    struct holder *holder = handles_enter(connection, handle, &reason);
    if (holder == NULL)
        return reason;
    MQDMPO ours;
    struct writer text = {0};
    reason =
        arguments_read_options(&mqdmpo_structure, options, &ours, MQDMPO_DEL_PROP_UNDER_CURSOR);
    if (reason == MQRC_NONE)
        reason = arguments_read_name(name, false, &text);
    if (reason == MQRC_NONE)
        reason = delete_property(holder, writer_span(&text), ours.Options != MQDMPO_DEL_FIRST);
    handles_leave(holder);
    writer_free(&text);
    return reason;
}
