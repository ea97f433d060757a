/* diagnosis - what the examinations of one queue find: causes in words, and commands that mend
 * them. Promise: examining changes nothing, and each command can be pasted into a shell as it is.
 */
#ifndef ADMIN_WHY_DIAGNOSIS_H
#define ADMIN_WHY_DIAGNOSIS_H

#include "admin/admin.h"
#include "qmgr/client/open/resolve.h"

struct diagnosis {
    struct admin *admin;
    struct path path;
    const struct queue *queue; /* Where the path ends. */
    struct writer causes, commands;
};

void diagnosis_cause(struct diagnosis *diagnosis, const char *format, ...) QM_PRINTF(2);

/* Each adds a command, unless it is there already. */
void diagnosis_mqsc(struct diagnosis *diagnosis, const char *format, ...) QM_PRINTF(2);
void diagnosis_shell(struct diagnosis *diagnosis, const char *format, ...) QM_PRINTF(2);
void diagnosis_alter(struct diagnosis *diagnosis, const struct object *queue, const char *change);
void diagnosis_stop(struct diagnosis *diagnosis, const struct client *client);

/* Writes the causes and then the commands, and frees both. */
void diagnosis_finish(struct diagnosis *diagnosis, struct writer *out);

/* Such as "fulfil (process 812, user ann)". */
struct client_words {
    char text[256];
};
struct client_words client_words(const struct client *client);

/* A queue's name for a shell command: in quotes, if it has characters that only AMQP can give. */
struct shell_word {
    char text[NAME_BYTES + 2];
};
struct shell_word shell_word(const char *queue_name);

/* Such as "1 message". */
struct count_words {
    char text[48];
};
struct count_words count_words(size_t count, const char *noun);

/* Whether anybody has set out to make the queue trigger. */
bool diagnosis_expects_trigger(const struct diagnosis *diagnosis);

/* For a name that leads nowhere; the path holds as much as was resolved. */
void examine_dead_end(struct diagnosis *diagnosis, const char *name, MQLONG reason);

/* For one that leads through a cluster. */
void examine_hosts(struct diagnosis *diagnosis, struct writer *description);

/* For one that is not here: what was sent towards members that have since gone. */
void examine_departed(struct diagnosis *diagnosis);

/* For one that leads to a local queue. */
typedef void examination(struct diagnosis *diagnosis);
examination examine_attributes, examine_units, examine_readers, examine_trigger, examine_channel;

#endif
