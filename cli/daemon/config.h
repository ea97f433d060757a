/* config - the settings of a daemon, from qm.ini. docs/commands.md describes them. */
#ifndef CLI_DAEMON_CONFIG_H
#define CLI_DAEMON_CONFIG_H

#include "admin/console/console.h"
#include "admin/programs/programs.h"
#include "admin/start_up.h"
#include "amqp/amqp.h"
#include "base/log.h"
#include "mta/transport/tuning.h"
#include "replica/settings.h"

struct config {
    struct qmgr_settings qmgr;
    struct start_up start_up;
    struct log_settings log;
    struct tls_files tls;
    struct tuning socket;
    struct amqp_settings amqp;
    struct console_settings console;
    struct replica_settings replica;
    const struct sources *sources; /* To read it from again; may be NULL. */
    struct trigger_settings trigger;
};

/* The log goes to the file that FERRY_LOG_FILE names, if it is set. */
struct config config_default(void);

/* Reads and checks the start-up scripts that it names, too. */
QM_MUST_USE qm_status config_read(struct config *config, const char *path, struct fault *fault);
void config_free(struct config *config);

#endif
