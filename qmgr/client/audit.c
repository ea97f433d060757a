#include "qmgr/client/audit.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void audit_event(enum log_level level, const struct client *client, const char *format, ...)
{
    char event[1600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(event, sizeof event, format, arguments);
    va_end(arguments);
    struct fault place;
    if (client->is_agent)
        fault_set(&place, QM_OK, "for whom a report is sent");
    else if (client->principal.partner[0] != '\0')
        fault_set(&place, QM_OK, "channel %s from %s", client->application,
                  client->principal.partner);
    else if (client->channel[0] != '\0')
        fault_set(&place, QM_OK, "channel %s from %s", client->channel, client->address);
    else
        fault_set(&place, QM_OK, "process %d", client->process);
    const char *name = client->principal.name;
    if (client->proved_user[0] == '\0' || text_equal(client->proved_user, name))
        log_event(level, AUDIT_SUBJECT, "user %s, %s: %s", name, place.text, event);
    else
        log_event(level, AUDIT_SUBJECT, "user %s (%s), %s: %s", name, client->proved_user,
                  place.text, event);
}
