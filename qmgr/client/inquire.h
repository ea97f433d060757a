/* inquire - MQINQ, from the attribute table. */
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
void inquiry_free(struct inquiry *answers);

#endif
