#include "base/text.h"
#include "cli/familiar/authority.h"

#include <string.h>
#include <strings.h>

struct change {
    unsigned added, removed;
    bool deletes;
};

/* Even a mistyped one, lest -puts be taken for -p uts. */
static bool is_right(const char *argument)
{
    return argument[0] == '+' || (argument[0] == '-' && argument[1] != '-' && strlen(argument) > 2);
}

static int read_change(const struct arguments *arguments, enum object_type type,
                       struct change *change)
{
    for (int i = 0; i < arguments->operand_count; i++) {
        const char *word = arguments->operands[i];
        unsigned rights = strcasecmp(word, "-all") == 0 ? RIGHT_CRT : 0;
        struct fault fault;
        fault_set(&fault, QM_INVALID, "%s needs a + or a - in front", word);
        if (strcasecmp(word, "-remove") == 0) {
            change->deletes = true;
        } else if (!is_right(word) || rights_add_named(&rights, word + 1, type, &fault) != QM_OK) {
            complain("%s", fault.text);
            return EXIT_BAD_RIGHT;
        }
        change->added = word[0] == '+' ? change->added | rights : change->added & ~rights;
        change->removed |= word[0] == '-' ? rights : 0;
    }
    if (arguments->operand_count == 0 || (change->deletes && arguments->operand_count > 1)) {
        complain("give rights, as in +put -get; or -remove alone");
        return EXIT_NO_RIGHTS;
    }
    return EXIT_DONE;
}

static int apply(struct attachment *attachment, struct grant grant, const struct change *change)
{
    struct writer command = {0}, answer = {0};
    grant.rights = change->added;
    if (change->deletes) {
        write_format(&command, "DELETE AUTHREC ");
        grant_format_key(&grant, &command);
    } else {
        grant_format_command(&grant, &command);
    }
    if (change->removed != 0) {
        write_format(&command, " AUTHRMV(");
        rights_format(change->removed, &command);
        write_format(&command, ")");
    }
    int status = authority_run(attachment, writer_text(&command), &answer);
    writer_free(&command);
    writer_free(&answer);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct grant grant;
    struct change change = {0};
    int status = authority_read_options(arguments, &grant);
    if (status == EXIT_DONE)
        status = read_change(arguments, grant.type, &change);
    if (status != EXIT_DONE)
        return status;
    struct attachment attachment;
    if (!familiar_attach(&attachment, option_text(arguments, "m", ""), false, stderr))
        status = EXIT_NOT_AVAILABLE;
    for (size_t i = 0; status == EXIT_DONE && i < arguments->options.count; i++)
        if (authority_take_holder(&arguments->options.items[i], &grant))
            status = apply(&attachment, grant, &change);
    detach(&attachment);
    if (status == EXIT_DONE)
        puts("The setmqaut command completed successfully.");
    return finish_output(status);
}

const struct subcommand setmqaut_command = {
    .name = "setmqaut",
    .summary = "grant or take away rights",
    .operands = "+RIGHT|-RIGHT... | -remove",
    .max_operands = ANY_NUMBER,
    .options = {AUTHORITY_OPTIONS},
    .refused = {{"s", NO_COMPONENTS}, {"u", "ferry consults no directory; use -p"}},
    .details = "Changes the authority record of each -p and -g, at once. The rights are those of\n"
               "SET AUTHREC, and are applied from the left. -remove deletes the record.",
    .example = "setmqaut -m QM1 -t q -n 'SHOP.**' -p shop -all +put +get",
    .run = run,
    .usage_status = EXIT_BAD_ARGUMENTS,
    .uses_one_dash = true,
    .is_operand = is_right,
};
