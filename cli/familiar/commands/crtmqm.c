#include "admin/dump/wording.h"
#include "base/file/disk.h"
#include "base/file/file.h"
#include "base/file/saved_text.h"
#include "cli/daemon/daemon.h"
#include "cli/familiar/familiar.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *option;
    enum attribute_id id;
} attribute_options[] = {
    {"c", ATTR_QMGR_DESCR}, {"d", ATTR_DEFXMITQ}, {"h", ATTR_MAXHANDS}, {"t", ATTR_TRIGINT},
    {"u", ATTR_DEADQ},      {"x", ATTR_MAXUMSGS}, {"p", ATTR_PORT},
};

/* The options become a script, which is applied as the queue manager is made. */
static qm_status compose_script(const struct arguments *arguments, struct start_up *start_up,
                                struct fault *fault)
{
    struct start_up_script *script = ARRAY_ADD(&start_up->scripts);
    *script = (struct start_up_script){.path = memory_text("the options of crtmqm")};
    for (size_t i = 0; i < QM_COUNT(attribute_options); i++) {
        enum attribute_id id = attribute_options[i].id;
        const char *text = option_text(arguments, attribute_options[i].option, NULL);
        struct value value;
        if (text == NULL)
            continue;
        qm_status status = attribute_parse(id, text, &value, fault);
        write_format(&script->text, id == ATTR_PORT
                                        ? "DEFINE LISTENER(SYSTEM.LISTENER.TCP.1) CONTROL(QMGR) "
                                        : "ALTER QMGR ");
        if (status == QM_OK && !word_attribute(id, value, &script->text))
            status = fault_set(fault, QM_INVALID, "it must be one line of plain UTF-8 text");
        write_format(&script->text, "\n");
        if (status != QM_OK) {
            fault_prefix(fault, "bad value for -%s", attribute_options[i].option);
            return status;
        }
    }
    return QM_OK;
}

static bool fits_in_settings(const char *path)
{
    static const char *const awkward[] = {"\"", "\n", "\r", "\t", " ;", " #"};
    for (size_t i = 0; i < QM_COUNT(awkward); i++)
        if (strstr(path, awkward[i]) != NULL)
            return false;
    return wording_is_exact(path);
}

/* What qm.ini is to hold, if scripts are to be applied at each start. One that was put there
 * beforehand is added to. */
static qm_status compose_settings(const char *scripts, const char *settings_path,
                                  struct writer *out, struct fault *fault)
{
    char path[PATH_MAX];
    struct start_up checked = {0};
    qm_status status = realpath(scripts, path) == NULL
                           ? fault_from_errno(fault, "cannot find %s", scripts)
                           : start_up_add(&checked, path, fault);
    start_up_free(&checked);
    if (status == QM_OK && !fits_in_settings(path))
        status =
            fault_set(fault, QM_INVALID, "qm.ini cannot name %s; give it a plainer path", path);
    if (status == QM_OK && file_exists(settings_path))
        status = saved_text_read(settings_path, MIB, out, fault);
    if (status == QM_OK)
        write_format(out, "[qmgr]\nmqsc = \"%s\"\n", path);
    else
        fault_prefix(fault, "bad value for -ic");
    return status;
}

static int create(const struct arguments *arguments, const struct abode *abode,
                  struct config *config)
{
    char *settings_path = memory_format("%s/qm.ini", abode->folder);
    const char *scripts = option_text(arguments, "ic", NULL);
    struct writer settings = {0};
    struct fault fault;
    qm_status status = compose_script(arguments, &config->start_up, &fault);
    if (status == QM_OK && scripts != NULL)
        status = compose_settings(scripts, settings_path, &settings, &fault);
    bool are_options_good = status == QM_OK;
    if (status == QM_OK)
        status = daemon_create(abode, config, &fault);
    if (status == QM_OK && scripts != NULL)
        status = disk_replace_file(settings_path, writer_span(&settings), 0644, &fault);
    if (status == QM_OK && option_given(arguments, "q"))
        status = home_set_default(abode, true, &fault);
    writer_free(&settings);
    free(settings_path);
    if (!are_options_good)
        return familiar_fail(EXIT_BAD_PARAMETER, "%s", fault.text);
    return status == QM_OK ? EXIT_DONE : familiar_fail_with(status, &fault);
}

static int run(const struct arguments *arguments)
{
    struct abode abode, existing;
    struct fault fault;
    if (home_place(arguments->operands[0], &abode, &fault) != QM_OK)
        return familiar_fail(EXIT_BAD_NAME, "%s", fault.text);
    if (home_find(abode.name, &existing, &fault) == QM_OK)
        return familiar_fail(EXIT_EXISTS, "queue manager %s already exists, in %s", abode.name,
                             existing.folder);
    struct config config = config_default();
    int status = create(arguments, &abode, &config);
    config_free(&config);
    if (status != EXIT_DONE)
        return status;
    familiar_note_harmless(arguments, (const char *[]){"lc", "lf", "lp", "ls", NULL},
                           "ferry's journal sizes and recycles itself");
    familiar_note_harmless(arguments, (const char *[]){"ll", "lla", "lln", NULL},
                           "ferry keeps no old journal for media recovery");
    familiar_say(arguments, "ferry queue manager '%s' created.", abode.name);
    familiar_say(arguments, "Directory '%s' created.", abode.folder);
    return EXIT_DONE;
}

#define ONE_FOLDER "a queue manager's journal and data share one folder, under FERRY_HOME"

const struct subcommand crtmqm_command = {
    .name = "crtmqm",
    .summary = "create a queue manager",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .options = {{NULL, 'q', NULL, "make it the default queue manager"},
                {NULL, 'c', "TEXT", "DESCR, a description"},
                {NULL, 'u', "QUEUE", "DEADQ, the dead-letter queue"},
                {NULL, 'd', "QUEUE", "DEFXMITQ, the default transmission queue"},
                {NULL, 'h', "N", "MAXHANDS, the handles that a connection may have open"},
                {NULL, 'x', "N", "MAXUMSGS, the messages in a unit of work"},
                {NULL, 't', "MILLISECONDS", "TRIGINT, the time after which a queue triggers again"},
                {NULL, 'p', "PORT", "listen on PORT, at every address, whenever it runs"},
                {"ic", 0, "PATH", "a start-up script, or a folder of them"},
                {"lc", 0, NULL, "circular log; no effect"},
                {"ll", 0, NULL, "linear log; no effect"},
                {"lla", 0, NULL, "automatic linear log; no effect"},
                {"lln", 0, NULL, "archived linear log; no effect"},
                {"lf", 0, "PAGES", "size of a log file; no effect"},
                {"lp", 0, "N", "primary log files; no effect"},
                {"ls", 0, "N", "secondary log files; no effect"},
                QUIET_OPTION},
    .refused =
        {{"ld", ONE_FOLDER},
         {"md", ONE_FOLDER},
         {"ii",
          "ferry's settings are its own; write them in qm.ini, in the queue manager's folder"},
         {"iv", "ferry's scripts have no variables"},
         {"g", "rights go to the owner, to the group mqm and by authority records"},
         {"oa", "there is only one model of authority"},
         {"lr", NO_STANDBY},
         {"sx", NO_STANDBY}},
    .details = "Creates queue manager NAME in $FERRY_HOME/NAME, with the usual SYSTEM objects.\n"
               "The exit status is 8 if it exists already.",
    .example = "crtmqm -q -u SYSTEM.DEAD.LETTER.QUEUE QM1",
    .run = run,
    .usage_status = EXIT_BAD_PARAMETER,
    .uses_one_dash = true,
};
