/* screen - takes over the terminal for a display that is drawn again and again.
 * Promise: the terminal is put back as it was, even after an interrupt. */
#ifndef CLI_OUTPUT_SCREEN_H
#define CLI_OUTPUT_SCREEN_H

#include <stdbool.h>
#include <stddef.h>

enum { SCREEN_ENDED = -2 };

bool screen_is_available(void);
void screen_enter(void);
void screen_leave(void); /* Does nothing unless it has been entered. */

size_t screen_rows(void);
void screen_clear(void);

/* 0 if the time is up or the window has changed; SCREEN_ENDED if the terminal has gone. */
int screen_await_key(int limit_ms);

#endif
