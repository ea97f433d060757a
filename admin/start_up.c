#include "admin/start_up.h"

#include "admin/mqsc/actions/programs.h"
#include "admin/mqsc/commands.h"
#include "admin/mqsc/rehearsal.h"
#include "admin/mqsc/syntax/script.h"
#include "base/file/folder.h"
#include "base/file/saved_text.h"
#include "base/log.h"
#include "base/text.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define SCRIPT_TABLE "script" /* From a script's full path to a hash of what was last applied. */

/* One reading of a script: to check it or, with an execution, to rehearse or apply it. */
struct pass {
    const char *path;
    struct execution *execution;
    bool is_unchanged;
    void (*report)(const char *error);
    qm_status status;
    struct fault *fault;
};

static bool check(const struct command *command, struct syntax_error *error)
{
    bool defines = command->def->attribute_use == ATTRIBUTES_SET && command->kind != KIND_COUNT;
    const char *refusal = defines ? kind_refusal(command->kind, command->name) : NULL;
    if (refusal != NULL)
        return syntax_error_set(error, 0, "%s", refusal);
    if (command->keywords[KEYWORD_PURGE] != NULL)
        return syntax_error_set(error, 0,
                                "a start-up script may not discard messages; leave out PURGE");
    if (text_equal(command->def->verb, "CLEAR") || command->def->run == run_resolve_channel)
        return syntax_error_set(error, 0,
                                "a start-up script may not discard messages; leave out %s",
                                command->def->verb);
    for (size_t i = 0; i < command->assignments.count; i++) {
        struct assignment assignment = command->assignments.items[i];
        if ((refusal = attribute_refusal(assignment.id, assignment.value)) != NULL)
            return syntax_error_set(error, 0, "that value of %s is refused: %s",
                                    attributes[assignment.id].name, refusal);
    }
    return true;
}

/* A script has nobody to show things to. */
static bool is_skipped(const struct pass *pass, const struct command *command)
{
    bool ends_with_daemon =
        command->def->run == run_start_listener || command->def->run == run_stop_listener ||
        command->def->run == run_start_service || command->def->run == run_stop_service ||
        command->def->run == run_start_initiator;
    return command->def->attribute_use == ATTRIBUTES_SHOW ||
           text_equal(command->def->verb, "PING") ||
           (pass->is_unchanged &&
            !(ends_with_daemon && command_object(pass->execution, command) != NULL));
}

/* A rehearsal runs only definitions; of any other command it asks just that its object exists. */
static enum outcome run(struct execution *execution, const struct command *command)
{
    bool defines = command->def->attribute_use == ATTRIBUTES_SET || command->def->run == run_delete;
    if (execution->rehearsal == NULL || defines || command->def->changes_records)
        return mqsc_execute(execution, command);
    return command->family == FAMILY_COUNT || command_object(execution, command) != NULL
               ? OUTCOME_DONE
               : report_not_found(execution, command);
}

static bool apply(struct pass *pass, const struct command *command, size_t line,
                  struct syntax_error *error)
{
    struct writer *out = pass->execution->out;
    if (is_skipped(pass, command))
        return true;
    out->length = 0;
    bool is_done = run(pass->execution, command) == OUTCOME_DONE;
    const char *answer = writer_text(out);
    const char *note = strstr(answer, "Note: ");
    if (!is_done)
        syntax_error_set(error, 0, "%.*s", (int)strcspn(answer, "\n"), answer);
    else if (note != NULL && pass->execution->rehearsal == NULL)
        log_info(command->name[0] == '\0' ? "QMGR" : command->name, "line %zu: %.*s", line,
                 (int)strcspn(note + 6, "\n"), note + 6);
    return is_done;
}

static bool on_command(void *context, const struct script *script, struct span text)
{
    struct pass *pass = context;
    struct command command;
    struct syntax_error error;
    bool is_good = command_parse(text, &command, &error);
    bool is_end = is_good && command_ends_script(&command);
    if (is_good && !is_end)
        is_good = pass->execution == NULL
                      ? check(&command, &error)
                      : apply(pass, &command, script_position(script, 0).line, &error);
    if (!is_good) {
        struct position at = script_position(script, error.offset);
        pass->status = fault_set(pass->fault, QM_INVALID, "%s:%zu:%zu: %s", pass->path, at.line,
                                 at.column, error.fault.text);
        if (pass->report != NULL)
            pass->report(pass->fault->text);
    }
    command_free(&command);
    return !is_end && (is_good || pass->report != NULL);
}

static qm_status read_through(const struct start_up_script *file, struct pass *pass)
{
    struct script script = {.command_found = on_command, .context = pass};
    pass->path = file->path;
    script_feed(&script, writer_span(&file->text));
    script_free(&script);
    return pass->status;
}

static qm_status add_file(struct start_up *start_up, const char *path, struct fault *fault)
{
    struct start_up_script *file = ARRAY_ADD(&start_up->scripts);
    *file = (struct start_up_script){.path = memory_text(path)};
    qm_status status = saved_text_read(path, SCRIPT_MAX_BYTES, &file->text, fault);
    return status == QM_OK
               ? read_through(file, &(struct pass){.report = start_up->report, .fault = fault})
               : status;
}

qm_status start_up_add(struct start_up *start_up, const char *path, struct fault *fault)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISDIR(about.st_mode))
        return add_file(start_up, path, fault);
    struct folder folder;
    qm_status status = folder_list(&folder, path, fault);
    for (size_t i = 0; status == QM_OK && i < folder.count; i++) {
        if (fnmatch("*.mqsc", folder_name(&folder, i), FNM_CASEFOLD | FNM_PERIOD) != 0)
            continue;
        char *inner = memory_format("%s/%s", path, folder_name(&folder, i));
        status = add_file(start_up, inner, fault);
        free(inner);
    }
    folder_free(&folder);
    return status;
}

static qm_status apply_file(const struct start_up_script *file, bool is_insistent,
                            struct execution *execution, bool *is_applied, struct fault *fault)
{
    struct qmgr *qmgr = execution->admin->qmgr;
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(file->text.bytes, file->text.length));
    struct span digest = span_of(&hash, sizeof hash), stored;
    char *full_path = realpath(file->path, NULL);
    struct span key = span_of_text(full_path == NULL ? file->path : full_path);
    table_get(qmgr, SCRIPT_TABLE, key, &stored);

    struct pass pass = {.execution = execution,
                        .is_unchanged = !is_insistent && span_equal(stored, digest),
                        .fault = fault};
    qm_status status = read_through(file, &pass);
    *is_applied = status == QM_OK && !pass.is_unchanged;
    if (*is_applied && execution->rehearsal == NULL)
        unit_change_record(qmgr, SCRIPT_TABLE, key, &digest);
    free(full_path);
    return status;
}

static qm_status apply_all(const struct start_up *start_up, struct admin *admin,
                           struct rehearsal *rehearsal, struct fault *fault)
{
    ARRAY(bool) applied = {0};
    struct writer out = {0};
    struct execution execution = {
        .admin = admin, .out = &out, .is_start_up = true, .rehearsal = rehearsal};
    qm_status status = QM_OK;
    for (size_t i = 0; status == QM_OK && i < start_up->scripts.count; i++)
        status = apply_file(&start_up->scripts.items[i], start_up->is_insistent, &execution,
                            ARRAY_ADD(&applied), fault);
    /* Only now, as a failure in a later script undoes the earlier ones. */
    for (size_t i = 0; status == QM_OK && rehearsal == NULL && i < applied.count; i++)
        log_info(admin->qmgr->name, "%s %s", applied.items[i] ? "applied" : "no change in",
                 start_up->scripts.items[i].path);
    free(applied.items);
    writer_free(&out);
    return status;
}

static qm_status add_outcome(qm_status status, const char *outcome, struct fault *fault)
{
    if (status != QM_OK) {
        struct fault cause = *fault;
        fault_set(fault, status, "%s %s", cause.text, outcome);
    }
    return status;
}

qm_status start_up_apply(const struct start_up *start_up, struct admin *admin, struct fault *fault)
{
    return add_outcome(apply_all(start_up, admin, NULL, fault), "No script has been applied.",
                       fault);
}

qm_status start_up_apply_live(const struct start_up *start_up, struct admin *admin, bool is_dry_run,
                              struct writer *differences, struct fault *fault)
{
    struct rehearsal rehearsal = {0};
    qm_status status = add_outcome(apply_all(start_up, admin, &rehearsal, fault),
                                   "No script has been applied.", fault);
    if (status == QM_OK)
        rehearsal_describe(&rehearsal, admin->qmgr, differences);
    rehearsal_free(&rehearsal);
    if (status != QM_OK || is_dry_run)
        return status;
    return add_outcome(apply_all(start_up, admin, NULL, fault),
                       "The commands before it have been applied.", fault);
}

void start_up_encode(const struct start_up *start_up, struct writer *out)
{
    for (size_t i = 0; i < start_up->scripts.count; i++) {
        const struct start_up_script *file = &start_up->scripts.items[i];
        char *full_path = realpath(file->path, NULL);
        write_text(out, full_path == NULL ? file->path : full_path);
        write_span(out, writer_span(&file->text));
        free(full_path);
    }
}

qm_status start_up_decode(struct start_up *start_up, struct reader *in, struct fault *fault)
{
    qm_status status = QM_OK;
    while (status == QM_OK && in->left > 0) {
        char path[PATH_MAX];
        READ_TEXT(in, path);
        struct span text = read_span(in);
        struct start_up_script *file = ARRAY_ADD(&start_up->scripts);
        *file = (struct start_up_script){.path = memory_text(path)};
        write_bytes(&file->text, text.bytes, text.length);
        status = in->failed || file->text.failed
                     ? fault_set(fault, QM_MALFORMED, "the scripts did not arrive whole")
                     : read_through(file, &(struct pass){.fault = fault});
    }
    return status;
}

void start_up_free(struct start_up *start_up)
{
    for (size_t i = 0; i < start_up->scripts.count; i++) {
        free(start_up->scripts.items[i].path);
        writer_free(&start_up->scripts.items[i].text);
    }
    free(start_up->scripts.items);
    *start_up = (struct start_up){0};
}
