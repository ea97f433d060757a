/* inquiry - a question about someone's rights, answered once the pool has found their Unix groups.
 */
#ifndef ADMIN_AUTHORITY_INQUIRY_H
#define ADMIN_AUTHORITY_INQUIRY_H

#include "admin/admin.h"

/* It lives inside its owner, who fills in the first three. */
struct rights_inquiry {
    struct admin *admin;
    enum outcome (*answer)(struct rights_inquiry *inquiry, struct writer *out);
    void (*release)(struct rights_inquiry *inquiry); /* Called last, even if nobody is answered. */

    /* For `answer`: as a local program if there is such an account, and with every group. */
    struct principal principal;
    bool has_account;

    struct local_user account;
    bool is_group;
    uint64_t connection_id;
    struct job job;
};

/* For a user, a partner as qmgr:NAME, or a group. The service returns what this does. */
enum outcome inquiry_start(struct rights_inquiry *inquiry, const struct client *asker,
                           const char *name, bool is_group);

#endif
