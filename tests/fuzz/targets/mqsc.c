/* Each command of a script parses, or is refused with a cause and a place inside the script. The
 * same script with CRLF and a byte order mark gives the same answers. */
#include "admin/mqsc/syntax/parser.h"
#include "admin/mqsc/syntax/script.h"
#include "base/file/saved_text.h"
#include "tests/fuzz/fuzz.h"

static bool on_command(void *answers, const struct script *script, struct span text)
{
    struct command command;
    struct syntax_error error = {0};
    if (command_parse(text, &command, &error)) {
        write_format(answers, "%s %zu\n", command.def->verb, command.assignments.count);
    } else {
        struct position at = script_position(script, error.offset);
        FUZZ_REQUIRE(error.fault.text[0] != '\0' && error.offset <= text.length);
        FUZZ_REQUIRE(at.line >= 1 && at.line <= script->line_count);
        write_format(answers, "%zu:%zu %s\n", at.line, at.column, error.fault.text);
    }
    command_free(&command);
    return true;
}

static struct writer answers_to(const struct writer *clean)
{
    struct writer answers = {0};
    struct script script = {.command_found = on_command, .context = &answers};
    script_feed(&script, writer_span(clean));
    script_free(&script);
    return answers;
}

static struct writer as_windows_saves(const struct writer *clean)
{
    struct writer saved = {0};
    write_format(&saved, "\xef\xbb\xbf");
    struct span line;
    for (struct reader in = reader_of(writer_span(clean)); saved_text_next_line(&in, &line);) {
        write_bytes(&saved, line.bytes, line.length);
        write_format(&saved, "\r\n");
    }
    return saved;
}

void fuzz_try(struct span input)
{
    struct command command; /* A client may send any bytes as one command. */
    struct syntax_error error = {0};
    FUZZ_REQUIRE(command_parse(input, &command, &error) || error.fault.text[0] != '\0');
    command_free(&command);

    struct writer clean = {0}, cleaned_again = {0};
    if (saved_text_clean(input, &clean, &error.fault) == QM_OK) {
        struct writer saved = as_windows_saves(&clean);
        FUZZ_REQUIRE(saved_text_clean(writer_span(&saved), &cleaned_again, &error.fault) == QM_OK);
        struct writer first = answers_to(&clean), second = answers_to(&cleaned_again);
        FUZZ_REQUIRE_SAME(&first, &second);
        writer_free(&saved);
    }
    writer_free(&clean);
    writer_free(&cleaned_again);
}

void fuzz_seed(void)
{
    static const char *const seeds[] = {
        "* note\nDEFINE QLOCAL('a') MAXDEPTH(5) +\n  DESCR('it''s-\n so') TRIGGER REPLACE; END",
        "def chl(A.B) chltype(sdr) conname('h(1),g') xmitq(X) sslpeer('CN=a,O=b*')\r\n",
        "DISPLAY QUEUE(A*) WHERE(CURDEPTH GT 5) ALL\nDIS CHSTATUS(*) STATUS\n",
        "ALTER NAMELIST(N) NAMES(A,B 'c')\nALTER QMGR DEADQ(D)\nSTOP CHANNEL(C) MODE(FORCE)",
        "SET AUTHREC PROFILE(A.**) OBJTYPE(QUEUE) PRINCIPAL('u') AUTHADD(GET,PUT)",
        "SET CHLAUTH(*) TYPE(ADDRESSMAP) ADDRESS('10.1-2.*') USERSRC(NOACCESS)",
    };
    for (size_t i = 0; i < QM_COUNT(seeds); i++)
        fuzz_offer(span_of_text(seeds[i]));
    fuzz_offer(span_of("\xff\xfe"
                       "E\0N\0D\0\n\0",
                       10));
}
