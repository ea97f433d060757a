/* naming - what a property may be called, and which spellings mean the same property.
 * A name is a folder and a dotted path in it; without a dot, the folder is usr. The canonical
 * spelling of usr.Colour is Colour, and that of JMSType is mcd.Type.
 * Ownership: a span that is returned is static, or part of the argument. */
#ifndef MESSAGE_PROPERTY_NAMING_H
#define MESSAGE_PROPERTY_NAMING_H

#include "base/bytes.h"

#include <cmqc.h>

struct place {
    struct span folder, path;
};

struct span naming_canonical(struct span name);

/* The rest take canonical names. */
struct span naming_shown(struct span name); /* As MQINQMP returns it. */
struct place naming_place(struct span name);

/* The type of an MQRFH2 element that states none. */
MQLONG naming_implied_type(struct span name);

/* Whether one would be a group that holds the other. */
bool naming_conflicts(struct span first, struct span second);

/* A pattern is a name in any spelling, or the start of one followed by a percent sign. */
bool naming_matches(struct span pattern, struct span name);

/* Whether a character may be part of a name; a digit may not come first. */
bool naming_allows(uint8_t byte);

/* Why a program may not set a property of this name, as it spelled it; NULL if it may. */
const char *naming_objection(struct span name);

#endif
