/* user_service - what `ferry user` asks of the queue manager. The password is hashed before it
 * comes. Request: what to do (1), the name (text), and, to add, the profiles to allow (a count and
 * texts) and the record of users.h. */
#ifndef ADMIN_AUTHORITY_USER_SERVICE_H
#define ADMIN_AUTHORITY_USER_SERVICE_H

#include "admin/admin.h"

#define SERVICE_USER "user"

enum user_request {
    USER_LIST,
    USER_REMOVE,
    USER_ADD, /* One who exists keeps their groups. */
    USER_ADD_WITH_GROUPS,
};

service_function serve_user;

#endif
