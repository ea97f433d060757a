#include "cli/interpreter.h"

#include "admin/mqsc/parser.h"
#include "admin/mqsc/script.h"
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

static void print_place(const struct interpreter *interpreter, struct position at)
{
    if (reads_input(interpreter))
        printf("line %zu, column %zu", at.line, at.column);
    else
        printf("%s:%zu:%zu", interpreter->path, at.line, at.column);
}

static void send_command(struct interpreter *interpreter, const struct script *script,
                         struct span text)
{
    struct writer answer = {0};
    int32_t outcome = OUTCOME_DONE;
    interpreter->is_broken =
        !attachment_call(&interpreter->attachment, SERVICE_MQSC, text, &outcome, &answer);
    fputs(writer_text(&answer), stdout);
    writer_free(&answer);
    interpreter->failures += outcome != OUTCOME_DONE;
    if (outcome == OUTCOME_DONE)
        return;
    size_t line = script_position(script, 0).line;
    if (!reads_input(interpreter))
        printf("   at %s:%zu\n", interpreter->path, line);
    else if (line > 1 && !isatty(STDIN_FILENO))
        printf("   at line %zu\n", line);
}

static bool on_command(void *context, const struct script *script, struct span text)
{
    struct interpreter *interpreter = context;
    struct command command;
    struct syntax_error error;
    bool is_valid = command_parse(text, &command, &error);
    bool is_end = is_valid && command_ends_script(&command);
    command_free(&command);
    if (is_end)
        return false;
    interpreter->commands++;
    if (is_valid && !interpreter->only_checks) {
        send_command(interpreter, script, text);
    } else if (!is_valid) {
        interpreter->syntax_errors++;
        printf("AMQ8405I: Syntax error at ");
        print_place(interpreter, script_position(script, error.offset));
        printf(": %s\n", error.fault.text);
    }
    return !interpreter->is_broken;
}

static void echo(const struct interpreter *interpreter, const struct script *script,
                 struct span line)
{
    struct writer printable = {0};
    utf8_write_printable(&printable, line);
    if (script->continuation == 0 && !script_is_comment(line))
        printf("%6zu : %s\n", interpreter->commands + 1, writer_text(&printable));
    else
        printf("%6s : %s\n", "", writer_text(&printable));
    writer_free(&printable);
}

static bool feed_lines(struct script *script, struct span clean_text)
{
    const struct interpreter *interpreter = script->context;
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
    struct writer raw = {0}, clean = {0};
    qm_status status = QM_OK;
    bool goes_on = true;
    for (bool has_ended = false; status == QM_OK && goes_on && !has_ended;) {
        fflush(stdout);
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
    if (reads_input(interpreter) && isatty(STDIN_FILENO))
        fprintf(stderr, "Type MQSC for %s, and then END.\n",
                interpreter->only_checks ? "a check" : interpreter->attachment.qmgr_name);
    qm_status status = reads_input(interpreter) ? feed_input(&script, &fault)
                                                : feed_file(&script, interpreter->path, &fault);
    script_free(&script);
    if (status != QM_OK)
        complain("%s", fault.text);
    return status == QM_OK && !interpreter->is_broken;
}
