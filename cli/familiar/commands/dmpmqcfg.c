#include "admin/dump/snapshot.h"
#include "admin/dump/wording.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/familiar/familiar.h"
#include "security/authority/rights.h"

#include <string.h>
#include <strings.h>

#define ONLY(family) (1U << FAMILY_##family)
#define EXCHANGES (4 * ONLY(COUNT))
#define EVERY_FAMILY ((ONLY(COUNT) - 1) | EXCHANGES)
#define AUTHORITY_RECORDS ONLY(COUNT)
#define CHANNEL_RULES (2 * AUTHORITY_RECORDS)

/* What an option may say. Each list ends with an empty row. */
struct meaning {
    const char *word, *abbreviation;
    unsigned value;
};

static const struct meaning types[] = {
    {"all", NULL, EVERY_FAMILY},
    {"authinfo", NULL, ONLY(AUTHINFO)},
    {"channel", "chl", ONLY(CHANNEL) | ONLY(CLIENT_CHANNEL)},
    {"clntconn", "clcn", ONLY(CLIENT_CHANNEL)},
    {"comminfo", NULL, ONLY(COMMINFO)},
    {"exchange", "exch", EXCHANGES},
    {"listener", "lstr", ONLY(LISTENER)},
    {"namelist", "nl", ONLY(NAMELIST)},
    {"policy", NULL, ONLY(POLICY)},
    {"process", "prcs", ONLY(PROCESS)},
    {"queue", "q", ONLY(QUEUE)},
    {"qmgr", NULL, ONLY(QMGR)},
    {"rqmname", "rqmn", 0},
    {"service", "srvc", ONLY(SERVICE)},
    {"topic", "top", ONLY(TOPIC)},
    {0},
};

static const struct meaning exports[] = {
    {"all", NULL, EVERY_FAMILY | AUTHORITY_RECORDS | CHANNEL_RULES},
    {"authrec", NULL, AUTHORITY_RECORDS},
    {"chlauth", NULL, CHANNEL_RULES},
    {"object", NULL, EVERY_FAMILY & ~ONLY(SUBSCRIPTION) & ~ONLY(POLICY)},
    {"policy", NULL, ONLY(POLICY)},
    {"sub", NULL, ONLY(SUBSCRIPTION)},
    {0},
};

static const struct meaning layouts[] = {
    {"mqsc", NULL, LAYOUT_LINE_EACH},
    {"1line", NULL, LAYOUT_ONE_LINE},
    {"2line", NULL, LAYOUT_TWO_LINES},
    {0},
};

/* The first meaning is the default. */
static bool choose(const struct arguments *arguments, const char *option,
                   const struct meaning *meanings, unsigned *value)
{
    const char *text = option_text(arguments, option, meanings->word);
    struct writer words = {0};
    for (; meanings->word != NULL; meanings++) {
        if (strcasecmp(text, meanings->word) == 0 ||
            (meanings->abbreviation != NULL && strcasecmp(text, meanings->abbreviation) == 0))
            break;
        write_format(&words, " %s", meanings->word);
    }
    if (meanings->word == NULL)
        complain_of_usage(arguments->command, "-%s %s is not supported; ferry has:%s", option, text,
                          writer_text(&words));
    writer_free(&words);
    *value = meanings->value;
    return meanings->word != NULL;
}

static bool is_pattern(const char *pattern)
{
    char stem[NAME_BYTES + 1];
    size_t length = strlen(pattern);
    text_copy(stem, QM_MIN(sizeof stem, length + (length == 0 || pattern[length - 1] != '*')),
              pattern);
    return text_equal(pattern, "*") || queue_name_is_valid(stem);
}

static bool read_options(const struct arguments *arguments, struct selection *selection,
                         struct wording *wording)
{
    unsigned of_type = 0, exported = 0, layout = 0;
    const char *pattern = option_text(arguments, "n", "*");
    if (!choose(arguments, "t", types, &of_type) || !choose(arguments, "x", exports, &exported) ||
        !choose(arguments, "o", layouts, &layout))
        return false;
    enum object_type type = object_type_named(option_text(arguments, "t", "all"));
    unsigned grant_types = type == OBJTYPE_COUNT ? ~0U : 1U << type;
    selection->families = of_type & exported;
    selection->grant_types = exported & AUTHORITY_RECORDS ? grant_types : 0;
    selection->has_channel_rules = (exported & CHANNEL_RULES) && (of_type & ONLY(CHANNEL));
    selection->has_exchanges = selection->families & EXCHANGES;
    TEXT_COPY(selection->pattern, pattern);
    *wording = (struct wording){(enum layout)layout, option_given(arguments, "a")};
    if (!is_pattern(pattern))
        complain_of_usage(arguments->command, "-n must be a name, which may end in *, not '%s'",
                          pattern);
    else if (strcasecmp(option_text(arguments, "c", "default"), "default") != 0)
        complain_of_usage(arguments->command, "-c must be 'default'; name the channel in MQSERVER");
    else
        return true;
    return false;
}

static bool fetch(struct attachment *attachment, const struct selection *selection,
                  struct snapshot *snapshot)
{
    struct writer request = {0}, answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    selection_encode(selection, &request);
    bool is_fetched =
        attachment_call(attachment, SERVICE_SNAPSHOT, writer_span(&request), &outcome, &answer);
    if (is_fetched &&
        !(outcome == OUTCOME_DONE && snapshot_decode(writer_span(&answer), snapshot))) {
        complain("%s",
                 outcome == OUTCOME_DONE
                     ? "cannot read the definitions; use the queue manager's own version of ferry"
                     : writer_text(&answer));
        is_fetched = false;
    }
    writer_free(&request);
    writer_free(&answer);
    return is_fetched;
}

static int print(const struct snapshot *snapshot, const struct wording *wording)
{
    int status = EXIT_DONE;
    struct writer text = {0};
    for (size_t i = 0; i < snapshot->objects.count; i++) {
        const struct object *object = snapshot->objects.items[i];
        text.length = 0;
        if (!word_object(object, snapshot->templates[object->kind], wording, &text)) {
            complain("%s has text that MQSC cannot hold exactly, so the nearest was written",
                     object->name);
            status = EXIT_PARTLY_DONE;
        }
        fputs(writer_text(&text), stdout);
    }
    if (snapshot->commands.length > 0)
        fwrite(snapshot->commands.bytes, 1, snapshot->commands.length, stdout);
    writer_free(&text);
    return finish_output(EXIT_DONE) == EXIT_DONE ? status : EXIT_NOT_RUN;
}

static int run(const struct arguments *arguments)
{
    struct selection selection;
    struct wording wording;
    if (!read_options(arguments, &selection, &wording) || !familiar_ask_password(arguments))
        return EXIT_NOT_RUN;
    familiar_note_harmless(arguments, (const char *[]){"w", NULL}, "ferry answers directly");
    struct attachment attachment;
    struct snapshot snapshot = {0};
    bool is_fetched = familiar_attach(&attachment, option_text(arguments, "m", ""),
                                      option_given(arguments, "c"), stderr) &&
                      fetch(&attachment, &selection, &snapshot);
    detach(&attachment);
    if (is_fetched)
        printf("* Queue manager %s, dumped by ferry " FERRY_VERSION "\n", attachment.qmgr_name);
    int status = is_fetched ? print(&snapshot, &wording) : EXIT_NOT_RUN;
    snapshot_free(&snapshot);
    return status;
}

const struct subcommand dmpmqcfg_command = {
    .name = "dmpmqcfg",
    .summary = "print a queue manager's definitions as MQSC",
    .operands = "",
    .options = {{NULL, 'm', "NAME", "the queue manager, if not the default one"},
                {NULL, 'a', NULL, "every attribute, even where it has its default"},
                {NULL, 't', "TYPE", "only queue, channel, process, qmgr or another type"},
                {NULL, 'n', "NAME", "only objects of that name, which may end in *"},
                {NULL, 'x', "PART", "all (default), object, authrec, chlauth or sub"},
                {NULL, 'o', "LAYOUT", "mqsc (default), 1line or 2line"},
                {NULL, 'c', "default", "connect as a client, as MQSERVER or a channel table says"},
                {NULL, 'w', "SECONDS", "time to wait for replies; no effect"},
                {NULL, 'z', NULL, "print no notes"},
                USER_OPTION},
    .refused = {{"r", NO_COMMAND_SERVER},
                {"q", NO_COMMAND_SERVER},
                {"s", "ferry's channels settle their own sequence numbers"}},
    .details =
        "Prints a script that gives a new queue manager the same definitions. It has no dates, so\n"
        "that two dumps can be compared. The exit status is 20 if there is no dump.",
    .example = "dmpmqcfg -m QM1 -a >QM1.mqsc",
    .run = run,
    .usage_status = EXIT_NOT_RUN,
    .uses_one_dash = true,
};
