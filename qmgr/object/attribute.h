/* attribute - the one table of attributes (attributes.def), and their values as text. */
#ifndef QMGR_OBJECT_ATTRIBUTE_H
#define QMGR_OBJECT_ATTRIBUTE_H

#include "base/bytes.h"
#include "qmgr/object/kind.h"

enum attribute_id {
#define ATTRIBUTE(id, ...) ATTR_##id,
#include "qmgr/object/attributes.def"
#undef ATTRIBUTE
    ATTRIBUTE_COUNT
};

/* Values of AMQPLIFE. They are stored, so a number never changes. */
enum amqp_life { AMQP_LIFE_NONE, AMQP_LIFE_DURABLE, AMQP_LIFE_TRANSIENT, AMQP_LIFE_EXCLUSIVE };

enum attribute_class {
    CLASS_HONOURED,
    CLASS_HARMLESS, /* Stored and shown, with a notice that it has no effect. */
    CLASS_UNSAFE,   /* Any value but the initial one is refused. */
    CLASS_STATUS,   /* Shown, but never set. */
    CLASS_IDENTITY, /* The name and the kind, which are shown first and always. */
};

enum attribute_type {
    TYPE_NUMBER,
    TYPE_CHOICE,
    TYPE_FLAG, /* Written bare, with NO in front for 0. */
    TYPE_TEXT,
    TYPE_NAME,
    TYPE_NAMES, /* A list, joined by commas: of names, of its choices, or of any text. */
};

struct choice {
    const char *word;
    MQLONG number;
    const char *refusal; /* Why it may not be chosen, or NULL. */
};

struct attribute {
    const char *name;
    unsigned kinds;
    enum attribute_class class;
    enum attribute_type type;
    MQLONG minimum;
    MQLONG maximum; /* For text, the length. */
    MQLONG initial;
    MQLONG selector;
    const struct choice *choices; /* Ends with a NULL word. */
    const char *help;
    const char *initial_text; /* NULL for blank. */
    const char *opposite;     /* For a flag whose 0 is not written with NO. */
    bool repeats;             /* Given once for each of its values, which it keeps one a line. */
    bool lists_any_text;
    bool is_secret; /* No object keeps it, so it cannot be stored or shown. */
};

/* The number or the text, as the attribute's type says. The text is borrowed, and never NULL. */
struct value {
    MQLONG number;
    const char *text;
};

extern const struct attribute attributes[ATTRIBUTE_COUNT];

bool attribute_is_text(enum attribute_id id);
bool attribute_is_settable(enum attribute_id id);
struct value attribute_initial(enum attribute_id id);
bool attribute_is_initial(enum attribute_id id, struct value value);

/* Each looks among the attributes of some KIND_BITs, and gives ATTRIBUTE_COUNT if there is none. */
enum attribute_id attribute_named(unsigned kinds, const char *name);
enum attribute_id attribute_negated(unsigned kinds,
                                    const char *word); /* The flag that it clears. */
enum attribute_id attribute_selected(unsigned kinds, MQLONG selector);

/* Checks form and range. Not for flags, whose name is their value. */
QM_MUST_USE qm_status attribute_parse(enum attribute_id id, const char *text, struct value *value,
                                      struct fault *fault);

/* Whether the number is in range, or one of the choices. */
bool attribute_allows(enum attribute_id id, MQLONG number);

/* Why ferry will not take that well-formed value, or NULL. */
const char *attribute_refusal(enum attribute_id id, struct value value);

/* As DISPLAY shows it: MAXDEPTH(5000), DESCR( ), NOTRIGGER. */
void attribute_format(enum attribute_id id, struct value value, struct writer *out);

#endif
