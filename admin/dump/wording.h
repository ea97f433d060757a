/* wording - writes definitions as the MQSC that makes them again.
 * Promise: whatever bytes a text holds, it stays a text and starts no command. One that a script
 *          cannot hold, as with a newline or a no-break space, is written as nearly as it can be,
 *          and the function then returns false. */
#ifndef ADMIN_DUMP_WORDING_H
#define ADMIN_DUMP_WORDING_H

#include "qmgr/object/object.h"

enum layout { LAYOUT_LINE_EACH, LAYOUT_ONE_LINE, LAYOUT_TWO_LINES };

struct wording {
    enum layout layout;
    bool shows_defaults;
};

/* Whether the text would be read back from a saved file as it is. */
bool wording_is_exact(const char *text);

QM_MUST_USE bool word_attribute(enum attribute_id id, struct value value, struct writer *out);

/* `template` is that of the object's kind, or NULL. */
QM_MUST_USE bool word_object(const struct object *object, const struct object *template,
                             const struct wording *wording, struct writer *out);

#endif
