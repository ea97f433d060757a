/* kind - the kinds of object that can be defined. Kinds of one family share a name space. */
#ifndef QMGR_OBJECT_KIND_H
#define QMGR_OBJECT_KIND_H

#include <cmqc.h>
#include <stddef.h>

enum family {
    FAMILY_QMGR,
    FAMILY_QUEUE,
    FAMILY_CHANNEL,
    FAMILY_LISTENER,
    FAMILY_PROCESS,
    FAMILY_NAMELIST,
    FAMILY_CLIENT_CHANNEL, /* Apart, as a CLNTCONN has the name of its SVRCONN. */
    FAMILY_SERVICE,
    FAMILY_AUTHINFO,
    FAMILY_TOPIC,
    FAMILY_SUBSCRIPTION,
    FAMILY_COMMINFO,
    FAMILY_POLICY,
    FAMILY_COUNT,
};

enum kind {
    KIND_QMGR,
    KIND_QLOCAL,
    KIND_QALIAS,
    KIND_QREMOTE,
    KIND_QMODEL,
    KIND_SENDER,
    KIND_RECEIVER,
    KIND_SVRCONN,
    KIND_CLNTCONN,
    KIND_SERVER,
    KIND_REQUESTER,
    KIND_CLUSSDR,
    KIND_CLUSRCVR,
    KIND_AMQP,
    KIND_LISTENER,
    KIND_PROCESS,
    KIND_NAMELIST,
    KIND_SERVICE,
    KIND_IDPWOS,
    KIND_IDPWLDAP,
    KIND_CRLLDAP,
    KIND_OCSP,
    KIND_TOPIC,
    KIND_SUBSCRIPTION,
    KIND_COMMINFO,
    KIND_POLICY,
    KIND_COUNT,
};

#define KIND_BIT(kind) (1U << (kind))

struct family_def {
    const char *word; /* As in MQSC and in the store. */
    const char *noun; /* As in a sentence. */
    MQLONG object_type;
    size_t name_length;
};

struct kind_def {
    const char *word; /* As in MQSC and in the store. */
    enum family family;
    MQLONG subtype;            /* MQQT_*, MQCHT_* or MQAIT_*. */
    const char *template_name; /* The object that new ones take after. */
    const char *refusal;       /* Why none can be defined or altered, or NULL. */
};

extern const struct family_def family_defs[FAMILY_COUNT];
extern const struct kind_def kind_defs[KIND_COUNT];

/* Why that object cannot be defined or altered, or NULL. Every dump of a queue manager has the
 * standard objects of all kinds, so those are let through. */
const char *kind_refusal(enum kind kind, const char *name);

/* Each gives its COUNT if there is none. */
enum kind kind_named(const char *word);
enum family family_of_type(MQLONG object_type);

unsigned family_kinds(enum family family); /* As KIND_BITs. */

#endif
