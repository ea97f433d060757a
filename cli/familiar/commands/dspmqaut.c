#include "cli/familiar/authority.h"

#include <ctype.h>
#include <string.h>

/* The list comes last in the display, after the names, which could hold any text. */
static void print_rights(const char *display)
{
    static const char opening[] = "AUTHLIST(";
    for (const char *next; (next = strstr(display, opening)) != NULL;)
        display = next + strlen(opening);
    if (strncmp(display, "NONE)", strlen("NONE)")) == 0)
        return;
    putchar('\t');
    for (; *display != ')' && *display != '\0'; display++) {
        if (*display == ',')
            fputs("\n\t", stdout);
        else
            putchar(tolower((unsigned char)*display));
    }
    putchar('\n');
}

static int show(struct attachment *attachment, const struct grant *grant)
{
    struct writer command = {0}, answer = {0};
    write_format(&command, "DISPLAY ENTAUTH OBJNAME('%s') OBJTYPE(%s) %s('%s')", grant->profile,
                 object_type_defs[grant->type].word, grant->is_group ? "GROUP" : "PRINCIPAL",
                 grant->holder);
    int status = authority_run(attachment, writer_text(&command), &answer);
    if (status == EXIT_DONE) {
        printf("Entity %s has the following authorizations for object %s:\n", grant->holder,
               grant->type == OBJTYPE_QMGR ? attachment->qmgr_name : grant->profile);
        print_rights(writer_text(&answer));
    }
    writer_free(&command);
    writer_free(&answer);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct grant grant;
    int status = authority_read_options(arguments, &grant);
    if (status != EXIT_DONE)
        return status;
    struct attachment attachment;
    if (!familiar_attach(&attachment, option_text(arguments, "m", ""), false, stderr))
        status = EXIT_NOT_AVAILABLE;
    for (size_t i = 0; status == EXIT_DONE && i < arguments->options.count; i++)
        if (authority_take_holder(&arguments->options.items[i], &grant))
            status = show(&attachment, &grant);
    detach(&attachment);
    return finish_output(status);
}

const struct subcommand dspmqaut_command = {
    .name = "dspmqaut",
    .summary = "show the rights of a user or a group",
    .operands = "",
    .options = {AUTHORITY_OPTIONS},
    .refused = {{"s", NO_COMPONENTS}},
    .details = "Lists the rights over one object, with those that come from groups and from\n"
               "generic profiles. 'ferry why --user' also says where each comes from.",
    .example = "dspmqaut -m QM1 -t q -n SHOP.ORDERS -p shop",
    .run = run,
    .usage_status = EXIT_BAD_ARGUMENTS,
    .uses_one_dash = true,
};
