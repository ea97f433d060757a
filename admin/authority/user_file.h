/* user_file - the users that `ferry run --users` adds.
 * Format:  a line for each, NAME [group=GROUP]... [allow=PROFILE]...:PASSWORD. Blanks around the
 *          password are dropped. A line that is blank, or starts with #, is skipped.
 * Promise: only hashes are kept, and no error quotes a line, as a slip may have put the password
 *          anywhere in it. */
#ifndef ADMIN_AUTHORITY_USER_FILE_H
#define ADMIN_AUTHORITY_USER_FILE_H

#include "qmgr/qmgr.h"

/* Zeroed means none. */
struct user_file {
    ARRAY(struct listed_user *) users;
};

/* Slow, as it hashes each password. Free the result even after a failure. */
QM_MUST_USE qm_status user_file_read(const char *path, struct user_file *out, struct fault *fault);

/* Sets each one's password and groups, and adds the rights. Other users stay as they are. */
void user_file_apply(const struct user_file *file, struct qmgr *qmgr);
void user_file_free(struct user_file *file);

#endif
