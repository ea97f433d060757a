/* rights - what an authority record can grant, and over which types of object. */
#ifndef SECURITY_AUTHORITY_RIGHTS_H
#define SECURITY_AUTHORITY_RIGHTS_H

#include "base/bytes.h"

/* These are stored, so a number never changes. */
enum right {
    RIGHT_ALTUSR = 1 << 0,
    RIGHT_BROWSE = 1 << 1,
    RIGHT_CHG = 1 << 2,
    RIGHT_CLR = 1 << 3,
    RIGHT_CONNECT = 1 << 4,
    RIGHT_CRT = 1 << 5,
    RIGHT_CTRL = 1 << 6,
    RIGHT_CTRLX = 1 << 7,
    RIGHT_DLT = 1 << 8,
    RIGHT_DSP = 1 << 9,
    RIGHT_GET = 1 << 10,
    RIGHT_INQ = 1 << 11,
    RIGHT_PASSALL = 1 << 12,
    RIGHT_PASSID = 1 << 13,
    RIGHT_PUB = 1 << 14,
    RIGHT_PUT = 1 << 15,
    RIGHT_RESUME = 1 << 16,
    RIGHT_SET = 1 << 17,
    RIGHT_SETALL = 1 << 18,
    RIGHT_SETID = 1 << 19,
    RIGHT_SUB = 1 << 20,
    RIGHT_SYSTEM = 1 << 21,
    RIGHT_FULL = 1 << 22, /* What no record can grant. */
    RIGHTS_EVERY = 2 * RIGHT_FULL - 1,
};

enum object_type {
    OBJTYPE_AUTHINFO,
    OBJTYPE_CHANNEL,
    OBJTYPE_CLNTCONN,
    OBJTYPE_COMMINFO,
    OBJTYPE_EXCHANGE,
    OBJTYPE_LISTENER,
    OBJTYPE_NAMELIST,
    OBJTYPE_PROCESS,
    OBJTYPE_QMGR,
    OBJTYPE_QUEUE,
    OBJTYPE_RQMNAME,
    OBJTYPE_SERVICE,
    OBJTYPE_TOPIC,
    OBJTYPE_COUNT,
};

struct object_type_def {
    const char *word;       /* As in MQSC and in the store. */
    const char *short_word; /* As setmqaut also has it. */
    unsigned rights;        /* Those that mean something for it. */
};

extern const struct object_type_def object_type_defs[OBJTYPE_COUNT];

/* By either word, in any case; OBJTYPE_COUNT if there is none. */
enum object_type object_type_named(const char *word);

/* Adds one right, or ALL, ALLADM, ALLMQI or NONE, in any case. ALL leaves out CRT. */
QM_MUST_USE qm_status rights_add_named(unsigned *rights, const char *word, enum object_type type,
                                       struct fault *fault);

/* As MQSC lists them: BROWSE,GET, or NONE. */
void rights_format(unsigned rights, struct writer *out);

/* Each right to context includes the lesser ones. */
unsigned rights_with_implied(unsigned rights);

#endif
