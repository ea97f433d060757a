/* why - says where a queue's name leads, what holds its messages up, and what would mend that. */
#ifndef ADMIN_WHY_WHY_H
#define ADMIN_WHY_WHY_H

#include "admin/admin.h"

/* The request is the name, and the answer is text for a person. OUTCOME_FAILED means that the name
 * leads to no queue. */
service_function why_serve;

#endif
