/* command - a subcommand of ferry, described once: its arguments are parsed, checked and explained
 * from the description. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };
enum { MAX_OPTIONS = 24, ANY_NUMBER = -1 };

struct option_def {
    const char *name;  /* NULL for one that has only a letter. */
    char letter;       /* 0 for none. */
    const char *value; /* Its name in the help, in [] if it may be left out; NULL for none. */
    const char *help;
};

/* A flag that scripts give the original of a familiar command, and why ferry cannot act on it. */
struct refused_option {
    const char *name;
    const char *cause;
};

#define QMGR_OPTION                                                                      \
    {                                                                                    \
        "qmgr", 'm', "NAME", "the queue manager; not needed for the default or only one" \
    }

#define JSON_OPTION                                 \
    {                                               \
        "json", 0, NULL, "print JSON, for programs" \
    }

struct arguments;

struct subcommand {
    const char *name;
    const char *summary;
    const char *operands; /* As the usage line shows them. */
    int min_operands, max_operands;
    struct option_def options[MAX_OPTIONS];
    const char *details;
    const char *example;
    int (*run)(const struct arguments *arguments);
    int usage_status;   /* For the commands that scripts know by another program's name; else 0. */
    bool uses_one_dash; /* Even for options that have a name, as in -ic. */
    struct refused_option refused[MAX_OPTIONS]; /* Needs uses_one_dash. */
    bool (*is_operand)(const char *argument);   /* Or NULL: for those that look like options. */
};

struct given_option {
    const struct option_def *def;
    const char *value; /* "" if it takes none. */
};

struct arguments {
    const struct subcommand *command;
    ARRAY(struct given_option) options;
    char **operands;
    int operand_count;
};

size_t option_count(const struct subcommand *command);
const char *option_dashes(const struct subcommand *command);  /* What comes before a name. */
bool subcommand_is_program(const struct subcommand *command); /* It is typed without "ferry". */

/* argv[0] is the subcommand's name. Returns the exit status. */
int subcommand_run(const struct subcommand *command, int argc, char **argv);

/* An option goes by its name or, if it has none, its letter. The last one given counts. */
bool option_is(const struct given_option *option, const char *name);
const char *option_text(const struct arguments *arguments, const char *name, const char *otherwise);
bool option_given(const struct arguments *arguments, const char *name);

/* Leaves `*number` alone if the option is absent. Complains, and returns false, if it is bad. */
QM_MUST_USE bool option_number(const struct arguments *arguments, const char *name, int64_t minimum,
                               int64_t maximum, int64_t *number);

/* Each prints one message on stderr, and returns the exit status for it. */
int complain(const char *format, ...) QM_PRINTF(1);
int complain_of_usage(const struct subcommand *command, const char *format, ...) QM_PRINTF(2);

/* Complains if anything written to stdout was lost. */
int finish_output(int status);

extern const struct subcommand check_command, apply_command, replica_command, ccdt_command;
extern const struct subcommand user_command, tune_command, cluster_command;
extern const struct subcommand run_command, put_command, get_command, publish_command,
    subscribe_command, browse_command, mqsc_command, status_command, cert_command, trust_command,
    reason_command;
extern const struct subcommand dlq_command, why_command, top_command, bench_command;

#endif
