/* authority - what setmqaut and dspmqaut share: their flags, as the words of an MQSC command. */
#ifndef CLI_FAMILIAR_AUTHORITY_H
#define CLI_FAMILIAR_AUTHORITY_H

#include "cli/familiar/familiar.h"
#include "security/authority/grant.h"

enum {
    EXIT_NO_SUCH_PROFILE = 133,
    EXIT_NO_OBJECT_NAME = 146,
    EXIT_NO_OBJECT_TYPE = 147,
    EXIT_BAD_OBJECT_TYPE = 148,
    EXIT_NO_ENTITY = 149,
    EXIT_NO_RIGHTS = 150,
    EXIT_BAD_RIGHT = 151,
};

/* clang-format off */
#define AUTHORITY_OPTIONS                                                                          \
    {NULL, 'm', "NAME", "the queue manager, if not the default one"},                              \
    {NULL, 't', "TYPE", "q, qmgr, chl, lstr, prcs, nl, srvc, rqmname or another type"},            \
    {NULL, 'n', "PROFILE", "the object's name, or a generic profile; not needed for qmgr"},        \
    {NULL, 'p', "USER", "a user, or a partner as qmgr:NAME"},                                      \
    {NULL, 'g', "GROUP", "a group"}
/* clang-format on */

#define NO_COMPONENTS "ferry has no installable services"

/* Gives the type and profile, and checks every -p and -g. Returns an exit status. */
QM_MUST_USE int authority_read_options(const struct arguments *arguments, struct grant *out);

/* Fills in the holder, if the option is a -p or a -g. */
bool authority_take_holder(const struct given_option *option, struct grant *grant);

/* Runs one command, and prints it if it fails. Returns an exit status. */
QM_MUST_USE int authority_run(struct attachment *attachment, const char *command,
                              struct writer *answer);

#endif
