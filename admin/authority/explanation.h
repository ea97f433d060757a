/* explanation - what `ferry why --user` says: what a user may do with a queue, on which grounds,
 * and the commands that would grant the rest. It asks the rules that an open does.
 *
 * Request: the user (text), and then the name of the queue. */
#ifndef ADMIN_AUTHORITY_EXPLANATION_H
#define ADMIN_AUTHORITY_EXPLANATION_H

#include "admin/admin.h"

#define SERVICE_WHY_USER "why-user"

service_function explanation_serve;

#endif
