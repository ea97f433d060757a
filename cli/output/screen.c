#include "cli/output/screen.h"

#include "base/status.h"
#include "base/text.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* The other screen, without a cursor, and with long lines cut off. */
#define ENTERING "\033[?1049h\033[?25l\033[?7l"
#define LEAVING "\033[?7h\033[?25h\033[?1049l"
#define CLEARING "\033[H\033[J"

enum { USUAL_ROWS = 24 };

static struct termios original;
static volatile sig_atomic_t is_entered;

bool screen_is_available(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && kind != NULL &&
           !text_equal(kind, "dumb");
}

static void restore(void)
{
    if (!is_entered)
        return;
    is_entered = write(STDOUT_FILENO, LEAVING, sizeof LEAVING - 1) < 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &original);
}

/* A change of size need only end the wait. Any other signal then has its usual effect. */
static void on_signal(int number)
{
    if (number == SIGWINCH)
        return;
    restore();
    raise(number);
}

void screen_enter(void)
{
    static const int fatal_signals[] = {SIGINT, SIGTERM, SIGQUIT, SIGHUP};
    if (tcgetattr(STDIN_FILENO, &original) != 0)
        return;
    struct termios raw = original;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    is_entered = true;
    for (size_t i = 0; i < QM_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i],
                  &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, NULL);
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ); /* A frame in one write does not flicker. */
    fputs(ENTERING, stdout);
}

void screen_leave(void)
{
    fflush(stdout);
    restore();
}

size_t screen_rows(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row
                                                                           : USUAL_ROWS;
}

void screen_clear(void)
{
    fputs(CLEARING, stdout);
}

int screen_await_key(int limit_ms)
{
    unsigned char key;
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, limit_ms) <= 0)
        return 0;
    return read(STDIN_FILENO, &key, 1) == 1 ? key : SCREEN_ENDED;
}
