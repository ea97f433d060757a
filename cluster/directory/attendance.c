#include "cluster/directory/attendance.h"

#include "base/text.h"
#include "cluster/directory/registry.h"

static struct writer begin_note(const struct directory *directory)
{
    struct note head = {.type = NOTE_ATTENDANCE};
    struct writer note = {0};
    TEXT_COPY(head.cluster, directory->name);
    note_begin(&head, &note);
    return note;
}

static void add_member(struct writer *note, const struct member *member)
{
    note_add(note, (struct item){.name = span_of_text(member->name), .number = member->attendance});
}

void attendance_set(struct member *member, enum attendance attendance)
{
    if (member == NULL)
        return;
    member->attendance = attendance;
    cluster_note_listing(member->directory->cluster, LISTING_CARD);
}

void attendance_send_all(struct talk *talk, const struct directory *directory)
{
    struct writer note = begin_note(directory);
    struct map_cursor cursor = {0};
    for (const struct member *member; (member = map_next(&directory->members, &cursor)) != NULL;)
        if (member->attendance != ATTENDANCE_UNKNOWN)
            add_member(&note, member);
    talk_finish(talk, &note);
}

void attendance_review(struct member *member)
{
    if (member == NULL)
        return;
    enum attendance attendance = ATTENDANCE_ABSENT;
    LIST_EACH (talk, &member->directory->cluster->talks, struct talk, node)
        if (text_equal(talk->partner, member->name) && talk_is_welcome(talk, member->directory) &&
            talk->role == TALK_CALLED)
            attendance = ATTENDANCE_PRESENT;
    struct writer note = begin_note(member->directory);
    attendance_set(member, attendance);
    add_member(&note, member);
    registry_spread(member, note_written(&note), NULL);
    writer_free(&note);
}

/* A newcomer attends before its listings are known. */
void attendance_hear(struct directory *directory, const struct note *note)
{
    struct reader items = note->items;
    for (struct item item; !directory->is_served && note_next(&items, &item);) {
        char name[2 * NAME_BYTES];
        text_from_field(name, sizeof name, (const char *)item.name.bytes, item.name.length);
        if (name_is_valid(name, NAME_LENGTH) && item.number <= ATTENDANCE_ABSENT)
            attendance_set(member_supply(directory, name), (enum attendance)item.number);
    }
}

void attendance_forget(struct directory *directory)
{
    struct map_cursor cursor = {0};
    for (struct member *member; (member = map_next(&directory->members, &cursor)) != NULL;)
        attendance_set(member, ATTENDANCE_UNKNOWN);
}
