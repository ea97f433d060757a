#include "base/text.h"
#include "cli/familiar/authority.h"
#include "cli/output/table.h"

#include <ctype.h>
#include <string.h>

/* The list comes last in the display, after the names, which could hold any text. */
static json_t *rights_in(const char *display)
{
    static const char opening[] = "AUTHLIST(";
    for (const char *next; (next = strstr(display, opening)) != NULL;)
        display = next + strlen(opening);
    json_t *rights = json_array();
    while (*display != ')' && *display != '\0' && !text_starts_with(display, "NONE)")) {
        char right[16];
        size_t length = strcspn(display, ",)");
        text_copy(right, QM_MIN(sizeof right, length + 1), display);
        for (char *letter = right; *letter != '\0'; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        json_array_append_new(rights, json_text(right));
        display += length + (display[length] == ',');
    }
    return rights;
}

/* Takes over the rights. */
static void print_rights(const struct grant *grant, const char *object, json_t *rights,
                         bool is_json)
{
    if (is_json) {
        print_json(json_pack("{so sb so so}", "entity", json_text(grant->holder), "is_group",
                             grant->is_group, "object", json_text(object), "rights", rights),
                   JSON_COMPACT);
        return;
    }
    printf("Entity %s has the following authorizations for object %s:\n", grant->holder, object);
    for (size_t i = 0; i < json_array_size(rights); i++)
        printf("\t%s\n", json_string_value(json_array_get(rights, i)));
    json_decref(rights);
}

static int show(struct attachment *attachment, const struct grant *grant, bool is_json)
{
    struct writer command = {0}, answer = {0};
    write_format(&command, "DISPLAY ENTAUTH OBJNAME('%s') OBJTYPE(%s) %s('%s')", grant->profile,
                 object_type_defs[grant->type].word, grant->is_group ? "GROUP" : "PRINCIPAL",
                 grant->holder);
    int status = authority_run(attachment, writer_text(&command), &answer);
    if (status == EXIT_DONE)
        print_rights(grant, grant->type == OBJTYPE_QMGR ? attachment->qmgr_name : grant->profile,
                     rights_in(writer_text(&answer)), is_json);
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
            status = show(&attachment, &grant, option_given(arguments, "json"));
    detach(&attachment);
    return finish_output(status);
}

const struct subcommand dspmqaut_command = {
    .name = "dspmqaut",
    .summary = "show the rights of a user or a group",
    .operands = "",
    .options = {AUTHORITY_OPTIONS, JSON_OPTION},
    .refused = {{"s", NO_COMPONENTS}},
    .details = "Lists the rights over one object, with those that come from groups and from\n"
               "generic profiles. 'ferry why --user' also says where each comes from.",
    .example = "dspmqaut -m QM1 -t q -n SHOP.ORDERS -p shop",
    .run = run,
    .usage_status = EXIT_BAD_ARGUMENTS,
    .uses_one_dash = true,
};
