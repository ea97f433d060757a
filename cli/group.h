/* group - shows a group of replicas, as the member on this machine sees it. */
#ifndef CLI_GROUP_H
#define CLI_GROUP_H

#include <jansson.h>
#include <stdbool.h>

const char *group_text(const json_t *status, const char *key);
void group_print(json_t *status, bool is_json);

/* Whether that is a running member that stands by, and knows which one is active. */
bool group_has_standby(const char *qmgr_name);

void group_print_members_if_active(const char *qmgr_name);

/* Each returns false, having printed nothing, unless that is a running member that is not active.
 */
bool group_print_unless_active(const char *qmgr_name, bool is_json);
bool group_explain_unless_active(const char *qmgr_name); /* Why MQCONN gave 2059. */

#endif
