#include "message/property/property.h"

#include "message/property/value.h"

bool property_read(struct reader *in, struct property *property)
{
    if (in->failed || in->left == 0)
        return false;
    property->name = read_span(in);
    property->type = read_signed(in);
    property->support = read_signed(in);
    property->context = read_signed(in);
    property->copy_options = read_signed(in);
    property->value = read_span(in);
    in->failed |= property->name.length == 0 ||
                  property->name.length > MQ_MAX_PROPERTY_NAME_LENGTH ||
                  !value_fits(property->type, property->value.length);
    return !in->failed;
}

void property_write(struct writer *out, const struct property *property)
{
    write_span(out, property->name);
    write_signed(out, property->type);
    write_signed(out, property->support);
    write_signed(out, property->context);
    write_signed(out, property->copy_options);
    write_span(out, property->value);
}

bool properties_are_valid(struct span properties)
{
    if (properties.length > PROPERTIES_MAX_BYTES)
        return false;
    struct reader in = reader_of(properties);
    struct property property;
    while (property_read(&in, &property))
        continue;
    return !in.failed;
}
