#include "admin/start_up.h"

#include "admin/mqsc/commands.h"
#include "admin/mqsc/script.h"
#include "base/file/folder.h"
#include "base/file/saved_text.h"
#include "base/log.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#define SCRIPT_TABLE "script" /* From a script's full path to a hash of what was last applied. */

/* One reading of a script: to check it or, with an administration, to apply it. */
struct pass {
    const char *path;
    struct admin *admin;
    bool is_unchanged;
    qm_status status;
    struct fault *fault;
};

static bool check(const struct command *command, struct syntax_error *error)
{
    if (command->keywords[KEYWORD_PURGE] != NULL)
        return syntax_error_set(error, 0,
                                "a start-up script may not discard messages; leave out PURGE");
    for (size_t i = 0; i < command->assignments.count; i++) {
        struct assignment assignment = command->assignments.items[i];
        const char *refusal = attribute_refusal(assignment.id, assignment.value);
        if (refusal != NULL)
            return syntax_error_set(error, 0, "that value of %s is refused: %s",
                                    attributes[assignment.id].name, refusal);
    }
    return true;
}

static bool apply(struct pass *pass, const struct command *command, size_t line,
                  struct syntax_error *error)
{
    struct writer out = {0};
    struct execution execution = {pass->admin, &out, .is_start_up = true};
    bool controls_listener =
        command->def->run == run_start_listener || command->def->run == run_stop_listener;
    if (command->def->attribute_use == ATTRIBUTES_SHOW ||
        (pass->is_unchanged && !(controls_listener && command_object(&execution, command) != NULL)))
        return true;
    bool is_done = mqsc_execute(&execution, command) == OUTCOME_DONE;
    const char *answer = writer_text(&out);
    const char *note = strstr(answer, "\nNote: ");
    if (!is_done)
        syntax_error_set(error, 0, "%.*s No script has been applied.", (int)strcspn(answer, "\n"),
                         answer);
    else if (note != NULL)
        log_info(command->name[0] == '\0' ? "QMGR" : command->name, "line %zu: %.*s", line,
                 (int)strcspn(note + 7, "\n"), note + 7);
    writer_free(&out);
    return is_done;
}

static bool on_command(void *context, const struct script *script, struct span text)
{
    struct pass *pass = context;
    struct command command;
    struct syntax_error error;
    bool is_good = command_parse(text, &command, &error);
    bool goes_on = is_good && !command_ends_script(&command);
    if (goes_on)
        is_good = pass->admin == NULL
                      ? check(&command, &error)
                      : apply(pass, &command, script_position(script, 0).line, &error);
    if (!is_good) {
        struct position at = script_position(script, error.offset);
        pass->status = fault_set(pass->fault, QM_INVALID, "%s:%zu:%zu: %s", pass->path, at.line,
                                 at.column, error.fault.text);
    }
    command_free(&command);
    return goes_on && is_good;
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
    return status == QM_OK ? read_through(file, &(struct pass){.fault = fault}) : status;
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

static qm_status apply_file(const struct start_up_script *file, struct admin *admin,
                            bool *is_applied, struct fault *fault)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(file->text.bytes, file->text.length));
    struct span digest = span_of(&hash, sizeof hash), stored;
    char *full_path = realpath(file->path, NULL);
    struct span key = span_of_text(full_path == NULL ? file->path : full_path);
    table_get(admin->qmgr, SCRIPT_TABLE, key, &stored);

    struct pass pass = {.admin = admin, .is_unchanged = span_equal(stored, digest), .fault = fault};
    qm_status status = read_through(file, &pass);
    *is_applied = status == QM_OK && !pass.is_unchanged;
    if (*is_applied)
        unit_change_record(admin->qmgr, SCRIPT_TABLE, key, &digest);
    free(full_path);
    return status;
}

qm_status start_up_apply(const struct start_up *start_up, struct admin *admin, struct fault *fault)
{
    ARRAY(bool) applied = {0};
    qm_status status = QM_OK;
    for (size_t i = 0; status == QM_OK && i < start_up->scripts.count; i++)
        status = apply_file(&start_up->scripts.items[i], admin, ARRAY_ADD(&applied), fault);
    /* Only now, as a failure in a later script undoes the earlier ones. */
    for (size_t i = 0; status == QM_OK && i < applied.count; i++)
        log_info(admin->qmgr->name, "%s %s", applied.items[i] ? "applied" : "no change in",
                 start_up->scripts.items[i].path);
    free(applied.items);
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
