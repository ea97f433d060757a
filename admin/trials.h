/* trials - the service behind `ferry tune`. */
#ifndef ADMIN_TRIALS_H
#define ADMIN_TRIALS_H

#include "admin/admin.h"

#define SERVICE_TRIAL                                                           \
    "trial" /* A trial_plan -> a trial_result; or it fails, and gives the cause \
             */

service_function trials_serve;

#endif
