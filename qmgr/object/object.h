/* object - a definition: its kind, its name, and the attributes that differ from the table's.
 * A change is made to a draft, which the catalog then saves.
 * Format: kind, name, id, times of creation and change, creator, then a name and a value for each
 * setting. */
#ifndef QMGR_OBJECT_OBJECT_H
#define QMGR_OBJECT_OBJECT_H

#include "base/bucket.h"
#include "base/memory.h"
#include "message/name.h"
#include "qmgr/object/attribute.h"

struct setting {
    enum attribute_id id;
    MQLONG number;
    char *text;
};

struct object {
    enum kind kind;
    char name[NAME_BYTES];
    uint64_t id; /* 0 until it is first saved. */
    int64_t created_ms;
    int64_t altered_ms;
    char *creator; /* Of a dynamic queue or a subscription, unless an administrator; else NULL. */
    ARRAY(struct setting) settings;

    /* Only in the catalog's own objects. */
    struct queue *queue;
    struct subscription *subscription;
    size_t open_handles;
    struct bucket bucket; /* For MAXRATE. */
};

struct object *object_new(enum kind kind, const char *name);

/* A draft with the model's settings, as far as they suit the kind. */
struct object *object_like(enum kind kind, const char *name, const struct object *model);
struct object *object_copy(const struct object *original);
void object_free(struct object *object);

/* A subscription's name may be too long for `name`, which then holds its start and a digest. */
const char *object_key(enum family family, const char *name, char space[NAME_BYTES]);
const char *object_full_name(const struct object *object);

enum family object_family(const struct object *object);
bool object_is_template(const struct object *object);

/* Whether it has a CLUSTER or a CLUSNL. */
bool object_is_in_cluster(const struct object *object);

/* Whether it is a channel or a topic that a cluster has defined, and will keep up to date. */
bool object_is_automatic(const struct object *object);

bool object_has(const struct object *object, enum attribute_id id);
struct value object_value(const struct object *object, enum attribute_id id);
MQLONG object_number(const struct object *object, enum attribute_id id);
const char *object_text(const struct object *object, enum attribute_id id);

void object_set(struct object *object, enum attribute_id id, struct value value);
void object_set_number(struct object *object, enum attribute_id id, MQLONG number);
void object_set_text(struct object *object, enum attribute_id id, const char *text);

/* Whether the two have the same value for that attribute. */
bool object_agrees(const struct object *first, const struct object *second, enum attribute_id id);

/* Counts one message against its MAXRATE; returns how long that message should wait. */
int64_t object_take_token(struct object *object);

void object_encode(const struct object *object, struct writer *out);
struct object *object_decode(struct span bytes); /* NULL if malformed. */

#endif
