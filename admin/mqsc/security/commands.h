/* The commands about authority records and channel rules, for the grammar's rows. */
#ifndef ADMIN_MQSC_SECURITY_COMMANDS_H
#define ADMIN_MQSC_SECURITY_COMMANDS_H

#include "admin/mqsc/commands.h"
#include "security/authority/grant.h"
#include "security/login/channel_rule.h"

#define OBJTYPE_WORD                                                                             \
    ("OBJTYPE(AUTHINFO CHANNEL CLNTCONN COMMINFO EXCHANGE LISTENER NAMELIST PROCESS QUEUE QMGR " \
     "RQMNAME "                                                                                  \
     "SERVICE TOPIC)")

command_runner run_set_authority, run_delete_authority, run_display_authority, run_display_entity;
command_runner run_set_rule, run_display_rules;
command_checker check_authority, check_rule;

extern const char *const set_authority_words[];
extern const char *const delete_authority_words[];
extern const char *const authority_columns[];
extern const char *const entity_columns[];
extern const char *const set_rule_words[];
extern const char *const rule_columns[];

/* The record that a command names; what it leaves out is blank, or OBJTYPE_COUNT. */
struct grant grant_named_by(const struct command *command);

#endif
