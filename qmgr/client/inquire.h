/* inquire - MQINQ and MQSET, from the attribute table. */
#ifndef QMGR_CLIENT_INQUIRE_H
#define QMGR_CLIENT_INQUIRE_H

#include "qmgr/client/handle.h"

/* Gives the integers and the characters in the order asked. After a warning they are valid. */
struct inquiry {
    ARRAY(MQLONG) integers;
    struct writer characters;
};

QM_MUST_USE MQLONG inquire(struct handle *handle, const MQLONG *selectors, size_t count,
                           struct inquiry *answers);
struct new_values {
    const MQLONG *integers;
    size_t integer_count;
    struct span characters;
};

/* Changes all of the attributes, or none. */
QM_MUST_USE MQLONG set_attributes(struct handle *handle, const MQLONG *selectors, size_t count,
                                  const struct new_values *values);
void inquiry_free(struct inquiry *answers);

#endif
