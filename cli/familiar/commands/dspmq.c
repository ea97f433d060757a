#include "base/text.h"
#include "base/version.h"
#include "cli/daemon/presence.h"
#include "cli/familiar/familiar.h"
#include "cli/output/table.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { NAME_COLUMN_WIDTH = 57 };
enum { SHOWS_STATUS = 1, SHOWS_DEFAULT = 2, SHOWS_STANDBY = 4, SHOWS_INSTALLATION = 8 };

static const struct {
    const char *word;
    unsigned items;
} views[] = {
    {"status", SHOWS_STATUS},
    {"default", SHOWS_DEFAULT},
    {"standby", SHOWS_STANDBY},
    {"installation", SHOWS_INSTALLATION},
    {"all", SHOWS_STATUS | SHOWS_DEFAULT | SHOWS_STANDBY | SHOWS_INSTALLATION},
};

struct listing {
    const struct arguments *arguments;
    unsigned items;
    char default_folder[PATH_MAX];
    json_t *rows; /* NULL unless it is to be JSON. */
};

static void print_item(const struct listing *listing, const char *name, const char *value)
{
    bool in_capitals = option_given(listing->arguments, "n");
    printf(" %s(", name);
    for (; *value != '\0'; value++)
        putchar(in_capitals ? toupper((unsigned char)*value) : *value);
    putchar(')');
}

static void print_instance(const struct listing *listing, enum phase phase)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    printf("    INSTANCE(%s)", host);
    print_item(listing, "MODE", phase == PHASE_REPLICA ? "Standby" : "Active");
    putchar('\n');
}

static void print_qmgr(const struct listing *listing, const struct abode *abode, enum phase phase)
{
    int width = printf("QMNAME(%s)", abode->name);
    printf("%*s", NAME_COLUMN_WIDTH - width, "");
    if (listing->items & SHOWS_STATUS)
        print_item(listing, "STATUS", phase_name(phase));
    if (listing->items & SHOWS_DEFAULT)
        print_item(listing, "DEFAULT",
                   text_equal(abode->folder, listing->default_folder) ? "yes" : "no");
    if (listing->items & SHOWS_STANDBY)
        print_item(listing, "STANDBY", phase_is_live(phase) ? "Not permitted" : "Not applicable");
    if (listing->items & SHOWS_INSTALLATION)
        printf(" INSTNAME(ferry) INSTPATH(%s) INSTVER(" FERRY_VERSION ")", familiar_installation());
    putchar('\n');
    if (phase_is_live(phase) && option_given(listing->arguments, "x"))
        print_instance(listing, phase);
}

static void list_qmgr(void *context, const struct abode *abode)
{
    const struct listing *listing = context;
    enum phase phase = presence_of(abode).phase;
    if (!phase_is_live(phase) && option_given(listing->arguments, "a"))
        return;
    if (listing->rows == NULL)
        print_qmgr(listing, abode, phase);
    else
        json_array_append_new(listing->rows,
                              json_pack("{ss ss sb so}", "name", abode->name, "status",
                                        phase_name(phase), "is_default",
                                        text_equal(abode->folder, listing->default_folder),
                                        "folder", json_text(abode->folder)));
}

static unsigned items_of(const char *word)
{
    for (size_t i = 0; i < QM_COUNT(views); i++)
        if (strcasecmp(views[i].word, word) == 0)
            return views[i].items;
    return 0;
}

static int list(struct listing *listing, const char *name)
{
    struct abode abode;
    struct fault fault;
    if (home_find("", &abode, &fault) == QM_OK)
        TEXT_COPY(listing->default_folder, abode.folder);
    qm_status status =
        name[0] == '\0' ? home_each(list_qmgr, listing, &fault) : home_find(name, &abode, &fault);
    if (status == QM_NOT_FOUND || status == QM_INVALID)
        return familiar_fail(EXIT_BAD_NAME, "%s", fault.text);
    if (status != QM_OK)
        return familiar_fail_with(status, &fault);
    if (name[0] != '\0')
        list_qmgr(listing, &abode);
    if (listing->rows != NULL)
        print_json(json_incref(listing->rows), JSON_INDENT(2));
    return finish_output(EXIT_DONE) == EXIT_DONE ? EXIT_DONE : EXIT_UNEXPECTED;
}

static int run(const struct arguments *arguments)
{
    struct listing listing = {.arguments = arguments};
    bool is_json = option_given(arguments, "json");
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *option = &arguments->options.items[i];
        if (is_json && option->def->letter != 0 && strchr("nsox", option->def->letter) != NULL)
            return complain_of_usage(arguments->command, "-%c is not for -json",
                                     option->def->letter);
        if (!option_is(option, "o"))
            continue;
        if (items_of(option->value) == 0)
            return complain_of_usage(
                arguments->command,
                "-o must be status, default, standby, installation or all, not '%s'",
                option->value);
        listing.items |= items_of(option->value);
    }
    if (listing.items == 0 || option_given(arguments, "s"))
        listing.items |= SHOWS_STATUS;
    listing.rows = is_json ? json_array() : NULL;
    int status = list(&listing, option_text(arguments, "m", ""));
    json_decref(listing.rows);
    return status;
}

const struct subcommand dspmq_command = {
    .name = "dspmq",
    .summary = "list the queue managers, and whether they are running",
    .operands = "",
    .options = {{NULL, 'm', "NAME", "only this one"},
                {NULL, 'a', NULL, "only those that are active"},
                {NULL, 'n', NULL, "values in capitals, for scripts"},
                {NULL, 's', NULL, "the same as -o status"},
                {NULL, 'o', "ITEM",
                 "status, default, standby, installation or all; may be repeated"},
                {NULL, 'x', NULL, "add the host of each active one"},
                JSON_OPTION},
    .refused = {{"c", "ferry keeps no record of the queue managers that it has deleted"}},
    .details = "Prints QMNAME(name) STATUS(status) for each queue manager in FERRY_HOME.\n"
               "The exit status is 72 if the one that -m names does not exist.",
    .example = "dspmq -n -m QM1 | awk -F '[()]' '{ print $4 }'",
    .run = run,
    .usage_status = EXIT_BAD_ARGUMENTS,
    .uses_one_dash = true,
};
