/* familiar - what the commands with IBM MQ's names share: exit statuses, and messages that start
 * with the AMQ number that scripts look for. Each file in commands/ is one, and gets its link. */
#ifndef CLI_FAMILIAR_FAMILIAR_H
#define CLI_FAMILIAR_FAMILIAR_H

#include "cli/attachment.h"
#include "cli/command.h"
#include "wire/home.h"

#include <stdio.h>

enum {
    /* Of those that work through a connection. */
    EXIT_PARTLY_DONE = 10,
    EXIT_NOT_RUN = 20,

    /* Of those that create, start, end, list and delete queue managers. */
    EXIT_RUNNING = 5,
    EXIT_EXISTS = 8,
    EXIT_NO_SUCH_QMGR = 16,
    EXIT_BAD_ARGUMENTS = 36,
    EXIT_BAD_PARAMETER = 39,
    EXIT_NOT_AVAILABLE = 40,
    EXIT_STOPPING = 49,
    EXIT_UNEXPECTED = 71,
    EXIT_BAD_NAME = 72,
    EXIT_NOT_AUTHORIZED = 119,
};

#define QUIET_OPTION                         \
    {                                        \
        NULL, 'z', NULL, "print only errors" \
    }
#define USER_OPTION                                                                               \
    {                                                                                             \
        NULL, 'u', "USER", "log in with a password, from the terminal or the first line of input" \
    }
#define NO_STANDBY "ferry's standbys are replicas; see [replica] in qm.ini, and 'ferry replica'"
#define NO_COMMAND_SERVER "ferry has no command server; -c reaches a remote queue manager directly"

/* Prints the message with the number that goes with that exit status, and returns the status. */
int familiar_fail(int exit_status, const char *format, ...) QM_PRINTF(2);

/* The same for a fault of the file system or the daemon. */
int familiar_fail_with(qm_status status, const struct fault *fault);

/* Each prints one line, unless -z was given. */
void familiar_say(const struct arguments *arguments, const char *format, ...) QM_PRINTF(2);
void familiar_note_harmless(const struct arguments *arguments, const char *const *options,
                            const char *why);

/* An existing queue manager; a blank name means the default. Returns an exit status. */
QM_MUST_USE int familiar_find(const char *name, struct abode *out);

/* The same, but a script's unset variable must not end or delete the default. */
QM_MUST_USE int familiar_find_named(const char *name, struct abode *out);

/* Whether this user may start or delete it now. Returns an exit status. */
QM_MUST_USE int familiar_check_ended(const struct abode *abode);

/* The folder above that of the program. */
const char *familiar_installation(void);

/* If -u was given, reads the password, which connections then use. Complains if it cannot. */
QM_MUST_USE bool familiar_ask_password(const struct arguments *arguments);

/* Each connects locally, or else as a client. The second says on `report` why it could not. */
QM_MUST_USE MQLONG familiar_connect(struct attachment *attachment, const char *name,
                                    bool as_client);
QM_MUST_USE bool familiar_attach(struct attachment *attachment, const char *name, bool as_client,
                                 FILE *report);

/* Runs one MQSC command, whose output replaces what `answer` held. */
QM_MUST_USE bool familiar_mqsc(struct attachment *attachment, struct writer *answer,
                               const char *format, ...) QM_PRINTF(3);

/* For loops that watch a queue manager. The second returns false once it is ending. */
void familiar_pause(void);
QM_MUST_USE bool familiar_keep_watch(const struct attachment *attachment);

extern const struct subcommand *const familiar_commands[]; /* Ends with NULL. */

extern const struct subcommand crtmqm_command, strmqm_command, endmqm_command, dltmqm_command;
extern const struct subcommand dspmq_command, dspmqver_command;
extern const struct subcommand runmqsc_command, dmpmqcfg_command, setmqaut_command,
    dspmqaut_command, runmqdlq_command;
extern const struct subcommand runmqlsr_command, runmqchl_command, runmqchi_command;
extern const struct subcommand runmqtrm_command, runmqtmc_command;

#endif
