/* holder - what a message handle holds: properties in order, a descriptor, and a cursor.
 * Ownership: properties are copied in, and kept under their canonical names.
 * Threads:   one at a time; handles.h sees to that. */
#ifndef API_CLIENT_PROPERTY_HOLDER_H
#define API_CLIENT_PROPERTY_HOLDER_H

#include "message/property/fields.h"

/* Where the latest inquiry ended. There is none while `pattern` is empty. */
struct property_cursor {
    struct writer pattern;
    size_t index;
    bool is_deleted; /* Then `index` is that of the property after it. */
};

struct holder {
    struct property **properties;
    size_t count, capacity;
    size_t bytes; /* What they take when encoded. */
    MQMD descriptor;
    uint32_t stated_fields; /* A bit for each field that was set, or came with a message. */
    bool has_message;
    bool validates_names;
    struct property_cursor cursor;
};

void holder_init(struct holder *holder, bool validates_names);
void holder_clear(struct holder *holder);

/* `count` if there is none of that canonical name. */
size_t holder_find(const struct holder *holder, struct span name);

QM_MUST_USE MQLONG holder_insert(struct holder *holder, size_t index,
                                 const struct property *property);
QM_MUST_USE MQLONG holder_replace(struct holder *holder, size_t index,
                                  const struct property *property);
void holder_remove(struct holder *holder, size_t index);
void holder_remove_matching(struct holder *holder, struct span pattern);

/* Takes a message's descriptor, and its properties in place of any that have the same names.
 * A failure changes nothing. */
QM_MUST_USE MQLONG holder_receive(struct holder *holder, const MQMD *descriptor,
                                  struct span properties);

/* Advances `index` to the first match from there on. A pattern that starts with Root.MQMD. counts
 * fields; any other counts properties, and then the JMS header that the descriptor implies. */
bool holder_seek(const struct holder *holder, struct span pattern, size_t *index,
                 struct field_space *space, struct property *out);

/* Whether the cursor is on an element of `properties`. */
bool holder_has_current(const struct holder *holder);

#endif
