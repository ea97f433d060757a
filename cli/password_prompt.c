#include "cli/password_prompt.h"

#include "base/file/file.h"
#include "base/file/saved_text.h"

#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

enum { MAX_INPUT_BYTES = 4096 };

static struct termios usual_terminal;

static void on_interrupt(int number)
{
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual_terminal);
    signal(number, SIG_DFL);
    raise(number);
}

/* A byte at a time, so that what follows the line is left for the command. */
static void read_line(struct writer *out)
{
    uint8_t byte = 0;
    while (out->length < MAX_INPUT_BYTES && read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n') {
        write_u8(out, byte);
        if (span_equal(writer_span(out), span_of_text("\xEF\xBB\xBF"))) /* A byte order mark. */
            out->length = 0;
    }
    if (out->length > 0 && out->bytes[out->length - 1] == '\r')
        out->length--;
}

static void read_unseen(const char *prompt, const char *user, struct writer *out)
{
    tcgetattr(STDIN_FILENO, &usual_terminal);
    struct termios quiet = usual_terminal;
    quiet.c_lflag = (quiet.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    sighandler_t usual_handler = signal(SIGINT, on_interrupt);
    tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
    fprintf(stderr, "%s%s: ", prompt, user);
    read_line(out);
    tcsetattr(STDIN_FILENO, TCSANOW, &usual_terminal);
    signal(SIGINT, usual_handler);
}

/* It may be a file that an editor saved. */
static qm_status read_whole(struct writer *password, struct fault *fault)
{
    struct writer raw = {0}, clean = {0};
    struct span line = {0};
    qm_status status = file_read_stream(STDIN_FILENO, "the password", MAX_INPUT_BYTES, &raw, fault);
    if (status == QM_OK)
        status = saved_text_clean(writer_span(&raw), &clean, fault);
    struct reader in = reader_of(writer_span(&clean));
    saved_text_next_line(&in, &line);
    write_bytes(password, line.bytes, line.length);
    writer_wipe(&raw);
    writer_wipe(&clean);
    return status;
}

qm_status password_prompt(const char *user, bool is_new, struct writer *password,
                          struct fault *fault)
{
    if (!isatty(STDIN_FILENO) && is_new)
        return read_whole(password, fault);
    if (isatty(STDIN_FILENO))
        read_unseen("Password for ", user, password);
    else
        read_line(password);
    if (!is_new)
        return QM_OK;
    struct writer again = {0};
    read_unseen("Once more", "", &again);
    bool agrees = span_equal(writer_span(password), writer_span(&again));
    writer_wipe(&again);
    return agrees ? QM_OK : fault_set(fault, QM_INVALID, "the two passwords differ");
}
