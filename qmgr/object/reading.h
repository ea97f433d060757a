/* reading - any attribute's value as it stands now, whether it is stored or worked out. */
#ifndef QMGR_OBJECT_READING_H
#define QMGR_OBJECT_READING_H

#include "qmgr/object/object.h"
#include "qmgr/qmgr.h"

/* Holds text that had to be worked out. */
struct reading_space {
    char text[NAME_BYTES];
};

struct value object_read(const struct qmgr *qmgr, const struct object *object, enum attribute_id id,
                         struct reading_space *space);

#endif
