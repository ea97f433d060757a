/* showing - what every DISPLAY shares: which items are wanted, the WHERE clause, and the heading.
 */
#ifndef ADMIN_MQSC_SHOW_SHOWING_H
#define ADMIN_MQSC_SHOW_SHOWING_H

#include "admin/mqsc/commands.h"
#include "admin/mqsc/permission.h"
#include "admin/mqsc/show/sheet.h"

enum prominence { ITEM_HEADING, ITEM_USUAL, ITEM_ON_REQUEST };

struct showing {
    struct execution *execution;
    const struct command *command;
    int number; /* Of the message that heads each thing shown. */
    const char *title;
    struct sheet sheet;
    json_t *items; /* In its place, when JSON is wanted. */
    bool passes;   /* The thing in hand has met the WHERE clause. */
    size_t count;
};

/* Each adds an item, if it is wanted, to the thing in hand. */
bool showing_wants(const struct showing *showing, const char *name, enum prominence prominence);
void show_text(struct showing *showing, const char *name, enum prominence prominence,
               const char *value);
void show_count(struct showing *showing, const char *name, enum prominence prominence,
                uint64_t count);
void show_moment(struct showing *showing, const char *date_name, const char *time_name,
                 int64_t wall_ms);

/* For an item that is already worded, such as a flag. */
void show_worded(struct showing *showing, const char *name, enum prominence prominence,
                 const char *text, const char *value);

/* Writes the thing in hand, unless the WHERE clause rules it out. */
void showing_next(struct showing *showing);

#endif
