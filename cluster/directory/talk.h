/* talk - the notes of one epoch of a cluster channel. Who sent one is known from the channel alone.
 * Promise: notes leave in order, and only once all that was committed before them is on disk. None
 *          is kept for a partner that is not connected, and a caller that reads too few is cut off.
 */
#ifndef CLUSTER_DIRECTORY_TALK_H
#define CLUSTER_DIRECTORY_TALK_H

#include "cluster/parts.h"

enum talk_role {
    TALK_CALLED,         /* On a CLUSRCVR. */
    TALK_TO_NAME_SERVER, /* On a CLUSSDR that an administrator defined. */
    TALK_TO_MEMBER,      /* On an automatic one. */
};

/* A registration in one cluster. */
struct enrolment {
    char cluster[NAME_BYTES];
    bool is_welcome;     /* Both ends are up to date, and hear of changes. */
    char *refusal;       /* The name server's, or NULL. */
    size_t unanswered;   /* Summaries that it has yet to welcome. */
    bool is_turned_away; /* At the name server: refused, and not yet invited again. */
};

struct talk {
    struct cluster *cluster;
    struct list_node node;
    struct bundle *bundle;
    enum talk_role role;
    char channel[CHANNEL_NAME_BYTES], partner[NAME_BYTES];
    char *clusters; /* Of the channel, when the epoch began. */
    bool is_only_vouched_for;
    bool awaits_trust; /* For that reason it was not registered. */
    bool may_speak;
    size_t outbox_bytes;
    bool is_swamped; /* Notes have been left out, so its epoch is to end. */
    ARRAY(struct enrolment) enrolments;
    struct map backlogs; /* The partner's. */
};

struct talk *talk_new(struct cluster *cluster, struct bundle *bundle, const struct object *channel);
void talk_free(struct talk *talk);

/* NULL if the channel is not in that cluster. */
struct enrolment *talk_enrolment(const struct talk *talk, const char *cluster);
bool talk_is_welcome(const struct talk *talk, const struct directory *directory);

void talk_send(struct talk *talk, struct span note);

/* The same for a note that has been written, which it frees. */
void talk_finish(struct talk *talk, struct writer *note);

/* A note that could not be written for want of memory would leave the directories at odds. */
struct span note_written(const struct writer *note);

#endif
