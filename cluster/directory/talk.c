#include "cluster/directory/talk.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/receiving/receiver.h"
#include "mta/transport/bundle.h"

#include <stdlib.h>

/* What may wait for a caller, beside twice the directories. */
#define SLACK_BYTES (2 * NOTE_MAX_BYTES)

struct letter {
    struct list_node node;
    struct talk *talk;
    struct slice note;
    uint64_t index; /* That must have committed. */
};

struct talk *talk_new(struct cluster *cluster, struct bundle *bundle, const struct object *channel)
{
    struct talk *talk = NEW(struct talk);
    const char *clusters = clusters_of(cluster->qmgr, channel);
    talk->cluster = cluster;
    talk->bundle = bundle;
    if (channel->kind == KIND_CLUSSDR)
        talk->role = object_is_automatic(channel) ? TALK_TO_MEMBER : TALK_TO_NAME_SERVER;
    talk->may_speak = talk->role != TALK_CALLED;
    talk->is_only_vouched_for = bundle_far_end(bundle)->is_only_vouched_for;
    talk->clusters = memory_text(clusters);
    TEXT_COPY(talk->channel, channel->name);
    TEXT_COPY(talk->partner, bundle_far_end(bundle)->name);
    for (char name[PRINCIPAL_BYTES]; name_list_next(&clusters, name);) {
        struct enrolment *enrolment = ARRAY_ADD(&talk->enrolments);
        *enrolment = (struct enrolment){0};
        TEXT_COPY(enrolment->cluster, name);
    }
    list_append(&cluster->talks, &talk->node);
    return talk;
}

static void letter_free(struct letter *letter)
{
    list_remove(&letter->node);
    blob_release(letter->note.blob);
    free(letter);
}

void talk_free(struct talk *talk)
{
    LIST_EACH (letter, &talk->cluster->outbox, struct letter, node)
        if (letter->talk == talk)
            letter_free(letter);
    for (size_t i = 0; i < talk->enrolments.count; i++)
        free(talk->enrolments.items[i].refusal);
    free(talk->enrolments.items);
    list_remove(&talk->node);
    map_free(&talk->backlogs);
    free(talk->clusters);
    free(talk);
}

struct enrolment *talk_enrolment(const struct talk *talk, const char *cluster)
{
    for (size_t i = 0; i < talk->enrolments.count; i++)
        if (text_equal(talk->enrolments.items[i].cluster, cluster))
            return &talk->enrolments.items[i];
    return NULL;
}

bool talk_is_welcome(const struct talk *talk, const struct directory *directory)
{
    const struct enrolment *enrolment = talk_enrolment(talk, directory->name);
    return enrolment != NULL && enrolment->is_welcome;
}

static void on_committed(struct commit_wait *wait);

static void post(struct cluster *cluster)
{
    commit_wait_cancel(&cluster->posted);
    LIST_EACH (letter, &cluster->outbox, struct letter, node) {
        if (appender_await(cluster->qmgr->appender, &cluster->posted, letter->index, on_committed))
            return;
        letter->talk->outbox_bytes -= letter->note.span.length;
        cluster->sent.notes++;
        cluster->sent.bytes += letter->note.span.length;
        struct packet packet = {.type = PACKET_NOTE, .note = letter->note};
        letter->note = (struct slice){0};
        bundle_send(letter->talk->bundle, &packet);
        letter_free(letter);
    }
}

static void on_committed(struct commit_wait *wait)
{
    post(QM_OWNER(wait, struct cluster, posted));
}

static void on_turn_end(struct task *task)
{
    static const char cause[] = "it does not read the notes that it is sent";
    struct cluster *cluster = QM_OWNER(task, struct cluster, posting);
    post(cluster);
    LIST_EACH (talk, &cluster->talks, struct talk, node)
        if (talk->is_swamped)
            receivers_expel(cluster->mta, talk->channel, talk->partner, cause);
}

static bool is_far_behind(const struct talk *talk)
{
    size_t bytes = talk->outbox_bytes + bundle_report(talk->bundle).first.unsent_note_bytes;
    size_t limit = SLACK_BYTES;
    LIST_EACH (directory, &talk->cluster->directories, struct directory, node) {
        struct map_cursor cursor = {0};
        for (const struct member *member;
             bytes > limit && (member = map_next(&directory->members, &cursor)) != NULL;)
            limit += 2 * member->bytes;
    }
    return bytes > limit;
}

/* A change goes to many in a row, and they share one copy. */
void talk_send(struct talk *talk, struct span note)
{
    struct cluster *cluster = talk->cluster;
    loop_defer(cluster->qmgr->loop, &cluster->posting, on_turn_end);
    talk->is_swamped |= talk->role == TALK_CALLED && is_far_behind(talk);
    if (talk->is_swamped)
        return;
    talk->outbox_bytes += note.length;
    const struct letter *last = LIST_OWNER(cluster->outbox.last, struct letter, node);
    struct letter *letter = NEW(struct letter);
    letter->talk = talk;
    letter->index = units_last_commit_index(cluster->qmgr);
    if (last != NULL && span_equal(last->note.span, note))
        letter->note = slice_part(last->note, 0, note.length);
    else if (!slice_keep(&letter->note, note, NULL))
        qm_fatal("out of memory for a cluster's note");
    list_append(&cluster->outbox, &letter->node);
}

struct span note_written(const struct writer *note)
{
    if (note->failed)
        qm_fatal("out of memory for a cluster's note");
    return writer_span(note);
}

void talk_finish(struct talk *talk, struct writer *note)
{
    talk_send(talk, note_written(note));
    writer_free(note);
}
