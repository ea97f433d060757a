#include "base/file/saved_text.h"
#include "cli/dead_letters/handler.h"
#include "cli/familiar/familiar.h"

#include <stdio.h>
#include <unistd.h>

#define RULES_MAX_BYTES MIB

static qm_status read_input(struct writer *text, struct fault *fault)
{
    if (isatty(STDIN_FILENO))
        fprintf(stderr, "Type the rules, and then Ctrl-D.\n");
    struct writer pending = {0};
    qm_status status = QM_OK;
    for (bool has_ended = false; status == QM_OK && !has_ended;) {
        status =
            saved_text_read_some(STDIN_FILENO, RULES_MAX_BYTES, &pending, text, &has_ended, fault);
        if (status == QM_OK && text->length > RULES_MAX_BYTES)
            status = fault_set(fault, QM_TOO_BIG, "they are longer than 1 MiB");
    }
    writer_free(&pending);
    return status;
}

static bool load_rules(const char *path, struct rules *rules)
{
    struct writer text = {0};
    struct fault fault;
    qm_status status = path == NULL ? read_input(&text, &fault)
                                    : saved_text_read(path, RULES_MAX_BYTES, &text, &fault);
    if (status != QM_OK)
        complain("cannot read the rules: %s", fault.text);
    bool is_loaded =
        status == QM_OK && rules_parse(writer_span(&text), path == NULL ? "stdin" : path, rules);
    writer_free(&text);
    return is_loaded;
}

/* Scripts pass ' ' for an operand that they mean to leave out. */
static const char *operand_or(const struct arguments *arguments, int index, const char *otherwise)
{
    bool is_given = index < arguments->operand_count &&
                    text_field_length(arguments->operands[index], NAME_BYTES) > 0;
    return is_given ? arguments->operands[index] : otherwise;
}

static bool handle(const struct arguments *arguments, const struct rules *rules)
{
    struct dead_queue queue = {0};
    bool is_well = familiar_attach(&queue.attachment, operand_or(arguments, 1, rules->control.qmgr),
                                   option_given(arguments, "c"), stderr) &&
                   dead_queue_open(&queue, operand_or(arguments, 0, rules->control.queue), true) &&
                   handler_run(&queue, rules);
    detach(&queue.attachment);
    return is_well;
}

static int run(const struct arguments *arguments)
{
    if (!familiar_ask_password(arguments))
        return EXIT_NOT_RUN;
    struct rules rules = {0};
    bool is_well =
        load_rules(option_text(arguments, "f", NULL), &rules) && handle(arguments, &rules);
    rules_free(&rules);
    return finish_output(is_well ? EXIT_DONE : EXIT_FAILED);
}

const struct subcommand runmqdlq_command = {
    .name = "runmqdlq",
    .summary = "retry, forward or discard dead letters by a table of rules",
    .operands = "[QUEUE [QMGR]]",
    .max_operands = 2,
    .options = {{NULL, 'f', "FILE", "read the rules from FILE in place of the standard input"},
                {NULL, 'c', NULL, "connect as a client, as MQSERVER or a channel table says"},
                USER_OPTION},
    .details =
        "Gives each message on QUEUE, by default the queue manager's DEADQ, the first rule that\n"
        "matches it, such as REASON(MQRC_Q_FULL) ACTION(RETRY) RETRY(5). It waits for more\n"
        "messages unless the table begins with WAIT(NO).",
    .example = "runmqdlq SYSTEM.DEAD.LETTER.QUEUE QM1 <rules.txt",
    .run = run,
    .usage_status = EXIT_USAGE,
    .uses_one_dash = true,
};
