/* principal - whom a client acts as. Unix accounts, users with passwords and certificates share one
 * space of names. A name alone never brings full rights. */
#ifndef SECURITY_AUTHORITY_PRINCIPAL_H
#define SECURITY_AUTHORITY_PRINCIPAL_H

#include "base/bytes.h"
#include "message/name.h"

#define ADMINISTRATOR_NAME "mqm"   /* As a Unix group or an MCAUSER, it brings full rights. */
#define ANONYMOUS_NAME "anonymous" /* A remote client that has proved nothing. */
#define PARTNER_PREFIX "qmgr:"     /* And its name make a partner's. */

enum { PRINCIPAL_BYTES = 64 };

struct principal {
    char name[PRINCIPAL_BYTES];
    bool is_administrator;
    char partner[NAME_BYTES]; /* The queue manager that it is, if it is one. */
    char account[12];         /* The Unix user id, if it is known. */
    const char *groups;       /* Its Unix groups, as a name list; borrowed. NULL for none. */
};

extern const struct principal queue_manager_itself;

#define PRINCIPAL_RULE "1 to 63 printable characters, with no comma, colon or quote"

/* For a user or a group. A partner's name is not one of these, so nobody else can take it. */
bool principal_name_is_valid(const char *name);
bool principal_names_partner(const char *name);

/* A blank MCAUSER leaves it its own name. */
struct principal principal_of_partner(const char *partner, const char *mcauser);

/* As text that a message can keep. The decoded one borrows its groups from the text. */
void principal_encode(const struct principal *principal, struct writer *out);
struct principal principal_decode(const char *text);

/* A name list has commas between its names. Takes the next, until it gives false. */
bool name_list_next(const char **list, char name[PRINCIPAL_BYTES]);
bool name_list_has(const char *list, const char *name);
void name_list_add(struct writer *list, const char *name);

#endif
