/* fields - the descriptor seen as properties: Root.MQMD.Priority and its like, and the JMS headers
 * that follow from it.
 * Ownership: a property's value is in the caller's `space`. */
#ifndef MESSAGE_PROPERTY_FIELDS_H
#define MESSAGE_PROPERTY_FIELDS_H

#include "message/property/property.h"

#define FIELDS_PREFIX "Root.MQMD."

enum { FIELD_COUNT = 27 };

struct field_space {
    uint8_t bytes[56];
};

/* FIELD_COUNT if no field has that name. */
size_t fields_find(struct span name);

/* Text is padded with blanks to the field's width. */
struct property fields_get(const MQMD *descriptor, size_t index, struct field_space *space);

/* MQRC_PROPERTY_TYPE_ERROR or MQRC_PROPERTY_VALUE_TOO_BIG if the value does not suit the field. */
QM_MUST_USE MQLONG fields_set(MQMD *descriptor, size_t index, MQLONG type, struct span value);
void fields_copy(MQMD *target, const MQMD *source, size_t index);

/* For a message that has no property of this canonical name. False if nothing follows for it. */
bool fields_derive(const MQMD *descriptor, struct span name, struct field_space *space,
                   struct property *out);

#endif
