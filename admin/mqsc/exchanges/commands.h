/* commands - DEFINE, DELETE and DISPLAY of AMQP's exchanges and bindings. */
#ifndef ADMIN_MQSC_EXCHANGES_COMMANDS_H
#define ADMIN_MQSC_EXCHANGES_COMMANDS_H

#include "admin/mqsc/execute.h"

extern const char *const define_exchange_words[], *const binding_words[];
extern const char *const exchange_columns[], *const binding_columns[];

bool check_exchange(const struct command *command, struct syntax_error *error);
bool check_binding(const struct command *command, struct syntax_error *error);

enum outcome run_define_exchange(struct execution *execution, const struct command *command);
enum outcome run_delete_exchange(struct execution *execution, const struct command *command);
enum outcome run_define_binding(struct execution *execution, const struct command *command);
enum outcome run_delete_binding(struct execution *execution, const struct command *command);
enum outcome run_display_exchanges(struct execution *execution, const struct command *command);
enum outcome run_display_bindings(struct execution *execution, const struct command *command);

/* The commands that make the durable exchanges whose names match, and the durable bindings from
 * them. */
void exchanges_dump(const struct qmgr *qmgr, const char *pattern, struct writer *out);

#endif
