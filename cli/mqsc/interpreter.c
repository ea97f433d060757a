#include "cli/mqsc/interpreter.h"

#include "admin/mqsc/syntax/parser.h"
#include "admin/mqsc/syntax/script.h"
#include "base/file/saved_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/command.h"

#include <stdio.h>
#include <unistd.h>

static bool reads_input(const struct interpreter *interpreter)
{
    return interpreter->path == NULL || text_equal(interpreter->path, "-");
}

static void write_place(struct interpreter *interpreter, struct position at)
{
    if (reads_input(interpreter))
        write_format(&interpreter->transcript.text, "line %zu, column %zu", at.line, at.column);
    else
        write_format(&interpreter->transcript.text, "%s:%zu:%zu", interpreter->path, at.line,
                     at.column);
}

static char *place_of_failure(const struct interpreter *interpreter, size_t line)
{
    if (!reads_input(interpreter))
        return memory_format("   at %s:%zu\n", interpreter->path, line);
    return line > 1 && !isatty(STDIN_FILENO) ? memory_format("   at line %zu\n", line)
                                             : memory_text("");
}

static bool on_command(void *context, const struct script *script, struct span text)
{
    struct interpreter *interpreter = context;
    struct command command;
    struct syntax_error error;
    bool is_valid = command_parse(text, &command, &error);
    bool is_end = is_valid && command_ends_script(&command);
    bool is_definition = is_valid && command_is_definition(&command);
    command_free(&command);
    if (is_end)
        return false;
    interpreter->commands++;
    if (interpreter->is_json) {
        transcript_run_as_json(&interpreter->transcript, text, script_position(script, 0).line);
    } else if (is_valid && !interpreter->only_checks) {
        transcript_add(&interpreter->transcript, text, is_definition,
                       place_of_failure(interpreter, script_position(script, 0).line));
    } else if (!is_valid) {
        interpreter->syntax_errors++;
        write_format(&interpreter->transcript.text, "AMQ8405I: Syntax error at ");
        write_place(interpreter, script_position(script, error.offset));
        write_format(&interpreter->transcript.text, ": %s\n", error.fault.text);
    }
    return !interpreter->transcript.is_broken;
}

static void echo(struct interpreter *interpreter, const struct script *script, struct span line)
{
    struct writer printable = {0};
    utf8_write_printable(&printable, line);
    if (script->continuation == 0 && !script_is_comment(line))
        write_format(&interpreter->transcript.text, "%6zu : %s\n", interpreter->commands + 1,
                     writer_text(&printable));
    else
        write_format(&interpreter->transcript.text, "%6s : %s\n", "", writer_text(&printable));
    writer_free(&printable);
}

static bool feed_lines(struct script *script, struct span clean_text)
{
    struct interpreter *interpreter = script->context;
    struct span line;
    for (struct reader in = reader_of(clean_text); saved_text_next_line(&in, &line);) {
        if (interpreter->echoes)
            echo(interpreter, script, line);
        if (!script_feed_line(script, line))
            return false;
    }
    return true;
}

/* A program at the other end of a pipe may wait for each answer, as a person does. */
static qm_status feed_input(struct script *script, struct fault *fault)
{
    struct transcript *transcript = &((struct interpreter *)script->context)->transcript;
    struct writer raw = {0}, clean = {0};
    qm_status status = QM_OK;
    bool goes_on = true;
    for (bool has_ended = false; status == QM_OK && goes_on && !has_ended;) {
        transcript_flush(transcript);
        fflush(stdout);
        goes_on = !transcript->is_broken;
        if (!goes_on)
            break;
        status =
            saved_text_read_some(STDIN_FILENO, SCRIPT_MAX_BYTES, &raw, &clean, &has_ended, fault);
        goes_on = status == QM_OK && feed_lines(script, writer_span(&clean));
        clean.length = 0;
    }
    if (status == QM_OK && goes_on)
        script_finish(script);
    writer_free(&raw);
    writer_free(&clean);
    return status;
}

static qm_status feed_file(struct script *script, const char *path, struct fault *fault)
{
    struct writer text = {0};
    qm_status status = saved_text_read(path, SCRIPT_MAX_BYTES, &text, fault);
    if (status == QM_OK && feed_lines(script, writer_span(&text)))
        script_finish(script);
    writer_free(&text);
    return status;
}

bool interpreter_run(struct interpreter *interpreter)
{
    struct script script = {.command_found = on_command, .context = interpreter};
    struct fault fault;
    interpreter->transcript.attachment = &interpreter->attachment;
    if (reads_input(interpreter) && isatty(STDIN_FILENO))
        fprintf(stderr, "Type MQSC for %s, and then END.\n",
                interpreter->only_checks ? "a check" : interpreter->attachment.qmgr_name);
    qm_status status = reads_input(interpreter) ? feed_input(&script, &fault)
                                                : feed_file(&script, interpreter->path, &fault);
    script_free(&script);
    transcript_flush(&interpreter->transcript);
    transcript_free(&interpreter->transcript);
    if (status != QM_OK)
        complain("%s", fault.text);
    return status == QM_OK && !interpreter->transcript.is_broken;
}
