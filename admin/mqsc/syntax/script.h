/* script - cuts MQSC into commands: comments, continuations and semicolons.
 * Lines are fed one at a time, so that a person at a terminal is answered as they go. */
#ifndef ADMIN_MQSC_SYNTAX_SCRIPT_H
#define ADMIN_MQSC_SYNTAX_SCRIPT_H

#include "base/bytes.h"
#include "base/memory.h"

#define COMMAND_MAX_BYTES MIB
#define SCRIPT_MAX_BYTES (256 * MIB)

struct position {
    size_t line, column; /* From 1. */
};

/* Where a stretch of the command's text came from. */
struct stretch {
    size_t offset;
    struct position position;
};

/* Starts out zeroed, but for the callback and its context. */
struct script {
    /* Is given each command, with its lines joined; returns false to end the script. */
    bool (*command_found)(void *context, const struct script *script, struct span text);
    void *context;

    size_t line_count;
    struct writer text; /* Stops growing just past COMMAND_MAX_BYTES. */
    ARRAY(struct stretch) stretches;
    char continuation; /* '+' or '-' while a command goes on; else 0. */
    bool in_quotes;
};

/* Each returns false once the callback has. */
bool script_feed_line(struct script *script, struct span line);
bool script_feed(struct script *script, struct span clean_text);
bool script_finish(struct script *script);
void script_free(struct script *script);

bool script_is_comment(struct span line);

/* During the callback: where that byte of the command was written. */
struct position script_position(const struct script *script, size_t offset);

#endif
