/* home - where queue managers live on this machine, and the Unix socket in each one's folder.
 * A daemon uses $FERRY_HOME, or else the user's state folder; without the variable, a client looks
 * in /var/lib/ferry as well. Paths may be longer than a socket address can hold. */
#ifndef WIRE_HOME_H
#define WIRE_HOME_H

#include "base/status.h"
#include "message/name.h"

#include <limits.h>
#include <stdbool.h>

#define HOME_CERTIFICATE_FILE "certificate.pem"

struct abode {
    char name[NAME_BYTES];
    char folder[PATH_MAX];
    char home[PATH_MAX]; /* The folder above that. */
};

/* Where this user's daemon of that name belongs, whether or not it exists. */
QM_MUST_USE qm_status home_place(const char *name, struct abode *out, struct fault *fault);

/* An existing queue manager. A blank name means the default one, or else the only one. */
QM_MUST_USE qm_status home_find(const char *name, struct abode *out, struct fault *fault);

/* Visits the queue managers of each home, in order of name. */
typedef void abode_visitor(void *context, const struct abode *abode);
QM_MUST_USE qm_status home_each(abode_visitor *visit, void *context, struct fault *fault);

/* Makes it the default of its home, or sees that it is not. */
QM_MUST_USE qm_status home_set_default(const struct abode *abode, bool is_default,
                                       struct fault *fault);

/* The listening socket is non-blocking, and open to every user; the connected one blocks. */
QM_MUST_USE qm_status home_listen(const char *folder, int *out, struct fault *fault);
QM_MUST_USE qm_status home_connect(const char *folder, int *out, struct fault *fault);
void home_remove_socket(const char *folder);

#endif
