#include "cluster/directory/registry.h"

#include "base/log.h"
#include "base/text.h"
#include "cluster/directory/attendance.h"
#include "mta/initiator.h"
#include "mta/receiving/receiver.h"
#include "mta/sending/sender.h"

#include <stdlib.h>

#define REMOVED "%s has been removed from cluster %s"

/* A partner's word may raise this member's version, but not to where there is none left above. */
#define HIGHEST_CREDIBLE_VERSION (UINT64_C(1) << 62)

/* One note, and where it belongs. */
struct hearing {
    struct talk *talk;
    struct enrolment *enrolment;
    struct directory *directory;
    const struct note *note;
    struct fault fault;
};

static struct writer note_about(const struct member *member, enum note_type type, uint64_t to)
{
    struct note head = {.type = type, .to = to};
    struct writer note = {0};
    TEXT_COPY(head.cluster, member->directory->name);
    TEXT_COPY(head.member, member->name);
    note_begin(&head, &note);
    return note;
}

static void tell(struct talk *talk, const struct member *member, enum note_type type, uint64_t to)
{
    struct writer note = note_about(member, type, to);
    talk_finish(talk, &note);
}

static void tell_whole(struct talk *talk, const struct member *member)
{
    struct writer note = {0};
    member_write_whole(member, &note);
    talk_finish(talk, &note);
}

void registry_spread(const struct member *member, struct span change, const struct talk *source)
{
    const struct directory *directory = member->directory;
    LIST_EACH (talk, &directory->cluster->talks, struct talk, node) {
        bool is_owed = talk->role == TALK_CALLED || member == directory->self;
        bool knows = text_equal(talk->partner, member->name) ||
                     (source != NULL && text_equal(talk->partner, source->partner));
        if (is_owed && !knows && talk_is_welcome(talk, directory))
            talk_send(talk, change);
    }
}

/* Another holds a version that this member has forgotten, so it has been restored or rebuilt. */
static void outbid(struct member *self, uint64_t version)
{
    struct writer note = {0};
    if (version > HIGHEST_CREDIBLE_VERSION)
        return;
    member_set_version(self, version_after(version));
    member_write_whole(self, &note);
    registry_spread(self, note_written(&note), NULL);
    writer_free(&note);
}

static void send_summary(struct talk *talk, const struct directory *directory)
{
    struct writer note = note_about(directory->self, NOTE_SUMMARY, 0);
    struct map_cursor cursor = {0};
    for (const struct member *member; (member = map_next(&directory->members, &cursor)) != NULL;) {
        if (member->version != 0 && !member->is_doubted)
            note_add(&note, (struct item){HELD_VERSION, cursor.key, member->version, {0}});
        if (member->standing != 0)
            note_add(&note, (struct item){HELD_STANDING, cursor.key, member->standing, {0}});
    }
    talk_finish(talk, &note);
    talk_enrolment(talk, directory->name)->unanswered++;
}

void registry_greet(struct talk *talk)
{
    for (size_t i = 0; talk->role == TALK_TO_NAME_SERVER && i < talk->enrolments.count; i++)
        if (!talk->enrolments.items[i].is_welcome)
            send_summary(talk, directory_supply(talk->cluster, talk->enrolments.items[i].cluster));
}

static void send_what_is_newer(struct talk *talk, const struct directory *directory,
                               const struct map held[2])
{
    struct map_cursor cursor = {0};
    for (const struct member *member; (member = map_next(&directory->members, &cursor)) != NULL;) {
        const uint64_t *version = map_get(&held[HELD_VERSION], cursor.key);
        const uint64_t *standing = map_get(&held[HELD_STANDING], cursor.key);
        if (text_equal(member->name, talk->partner))
            continue;
        if (member->standing > (standing == NULL ? 0 : *standing))
            tell(talk, member, NOTE_STANDING, member->standing);
        if (member->version > (version == NULL ? 0 : *version))
            tell_whole(talk, member);
    }
}

static void catch_up(struct talk *talk, struct directory *directory, struct reader items)
{
    struct map held[2] = {0};
    for (struct item item; note_next(&items, &item);)
        if (item.kind < QM_COUNT(held) && map_get(&held[item.kind], item.name) == NULL)
            map_add(&held[item.kind], item.name, memory_copy(&item.number, sizeof item.number));
    const uint64_t *own = map_get(&held[HELD_VERSION], span_of_text(directory->self->name));
    if (own != NULL && *own > directory->self->version)
        outbid(directory->self, *own);
    send_what_is_newer(talk, directory, held);
    for (size_t kind = 0; kind < QM_COUNT(held); kind++) {
        struct map_cursor cursor = {0};
        for (uint64_t *number; (number = map_next(&held[kind], &cursor)) != NULL;)
            free(number);
        map_free(&held[kind]);
    }
}

static qm_status on_summary(struct hearing *hearing)
{
    struct talk *talk = hearing->talk;
    struct directory *directory = hearing->directory;
    const char *self = directory->self->name;
    if (!directory->is_served)
        return fault_set(&hearing->fault, QM_INVALID,
                         "%s is no name server of cluster %s; ALTER QMGR REPOS('%s') makes it one",
                         self, directory->name, directory->name);
    talk->awaits_trust = talk->is_only_vouched_for;
    if (talk->awaits_trust)
        return fault_set(&hearing->fault, QM_NOT_AUTHORIZED,
                         "%s registers only those that it trusts; give the output of 'ferry cert "
                         "-m %s' to 'ferry trust -m %s'",
                         self, talk->partner, self);
    if (text_equal(talk->partner, self))
        return fault_set(&hearing->fault, QM_INVALID, "%s cannot register with itself", self);
    struct member *member = member_supply(directory, talk->partner);
    if (member_is_removed(member))
        return fault_set(&hearing->fault, QM_NOT_AUTHORIZED, REMOVED, member->name,
                         directory->name);
    catch_up(talk, directory, hearing->note->items);
    attendance_send_all(talk, directory);
    tell(talk, member, NOTE_WELCOME, member->version);
    hearing->enrolment->is_welcome = true;
    attendance_review(member);
    return QM_OK;
}

/* Its channels end, and are judged again when they connect. */
static void expel(const struct member *member, const char *cause)
{
    struct cluster *cluster = member->directory->cluster;
    struct object_list channels = catalog_list(cluster->qmgr, FAMILY_CHANNEL, "*");
    for (size_t i = 0; i < channels.count; i++) {
        const struct object *channel = channels.items[i];
        if (!name_list_has(clusters_of(cluster->qmgr, channel), member->directory->name))
            continue;
        if (channel->kind == KIND_CLUSRCVR)
            receivers_expel(cluster->mta, channel->name, member->name, cause);
        else if (text_equal(initiator_status(cluster->mta, channel).partner, member->name))
            sender_renew(cluster->mta, channel->name, cause);
    }
    free((void *)channels.items);
}

/* The speaker's epoch may not end here. */
static void forget_doubted(struct directory *directory, const char *speaker)
{
    struct map_cursor cursor = {0};
    for (struct member *member; (member = map_next(&directory->members, &cursor)) != NULL;) {
        if (member->is_doubted && !text_equal(member->name, speaker))
            expel(member, "the name server does not know the member");
        if (member->is_doubted)
            member_discard(member);
    }
}

static qm_status on_welcome(struct hearing *hearing)
{
    struct directory *directory = hearing->directory;
    struct member *self = directory->self;
    free(hearing->enrolment->refusal);
    hearing->enrolment->refusal = NULL;
    if (hearing->note->to > self->version)
        outbid(self, hearing->note->to);
    if (hearing->note->to != self->version)
        tell_whole(hearing->talk, self);
    if (!hearing->enrolment->is_welcome)
        log_info(directory->name, "registered with name server %s", hearing->talk->partner);
    hearing->enrolment->is_welcome = true;
    hearing->enrolment->unanswered -= hearing->enrolment->unanswered > 0;
    if (hearing->enrolment->unanswered == 0)
        forget_doubted(directory, hearing->talk->partner);
    attendance_set(member_find(directory, hearing->talk->partner), ATTENDANCE_PRESENT);
    return QM_OK;
}

static void end_enrolment(const struct talk *talk, struct enrolment *enrolment)
{
    struct directory *directory = directory_find(talk->cluster, enrolment->cluster);
    bool was_welcome = enrolment->is_welcome;
    enrolment->is_welcome = false;
    if (directory == NULL || !was_welcome)
        return;
    if (talk->role == TALK_CALLED)
        attendance_review(member_find(directory, talk->partner));
    else if (!registry_is_in_touch(directory))
        attendance_forget(directory);
}

static qm_status on_refusal(struct hearing *hearing)
{
    struct enrolment *enrolment = hearing->enrolment;
    struct reader items = hearing->note->items;
    struct item item = {0};
    note_next(&items, &item);
    free(enrolment->refusal);
    enrolment->refusal =
        memory_copy(item.body.bytes, QM_MIN(item.body.length, sizeof(struct fault)));
    enrolment->unanswered = 0;
    end_enrolment(hearing->talk, enrolment);
    text_make_printable(enrolment->refusal);
    log_error(enrolment->cluster, "cannot register with %s, which said: %s", hearing->talk->partner,
              enrolment->refusal);
    return QM_OK;
}

/* Senders are named after the receivers that they lead to, so a name can be only one member's. */
static qm_status check_receivers(struct hearing *hearing)
{
    struct reader items = hearing->note->items;
    for (struct item item; note_next(&items, &item);) {
        struct map_cursor cursor = {0};
        for (const struct member *other;
             item.kind == LISTING_RECEIVER && item.number != 0 &&
             (other = map_next(&hearing->directory->members, &cursor)) != NULL;) {
            const struct listing *taken = map_get(&other->listings[LISTING_RECEIVER], item.name);
            if (taken != NULL && !text_equal(other->name, hearing->talk->partner))
                return fault_set(&hearing->fault, QM_IN_USE,
                                 "member %s has a CLUSRCVR named %s already; choose another name",
                                 other->name, taken->name);
        }
    }
    return QM_OK;
}

static qm_status on_news(struct hearing *hearing)
{
    const struct note *change = hearing->note;
    struct member *member = member_supply(hearing->directory, change->member);
    uint64_t held = member->is_doubted ? 0 : member->version;
    if (member == hearing->directory->self || member_is_removed(member) || change->to <= held)
        return QM_OK;
    if (change->from != 0 && change->from != held) {
        tell(hearing->talk, member, NOTE_WANT, 0);
        return QM_OK;
    }
    qm_status status = member_apply(member, change, &hearing->fault);
    if (status == QM_OK)
        registry_spread(member, change->bytes, hearing->talk);
    return status;
}

static qm_status on_own_change(struct hearing *hearing)
{
    if (!hearing->enrolment->is_welcome)
        return QM_OK;
    if (!text_equal(hearing->note->member, hearing->talk->partner))
        return fault_set(&hearing->fault, QM_NOT_AUTHORIZED, "%s cannot speak for %s",
                         hearing->talk->partner, hearing->note->member);
    qm_status status = check_receivers(hearing);
    return status == QM_OK ? on_news(hearing) : status;
}

static qm_status on_want(struct hearing *hearing)
{
    const struct member *member = member_find(hearing->directory, hearing->note->member);
    if (member != NULL && hearing->enrolment->is_welcome &&
        (hearing->talk->role == TALK_CALLED || member == hearing->directory->self))
        tell_whole(hearing->talk, member);
    else if (hearing->enrolment->refusal != NULL)
        registry_greet(hearing->talk);
    return QM_OK;
}

void registry_set_standing(struct member *member, uint64_t standing)
{
    struct writer note = note_about(member, NOTE_STANDING, standing);
    member->is_doubted = false;
    member_set_standing(member, standing);
    registry_spread(member, note_written(&note), NULL);
    writer_free(&note);
    cluster_plan(member->directory->cluster, CHORE_REFUSED);
    if (!member_is_removed(member))
        return;
    struct fault cause;
    fault_set(&cause, QM_NOT_AUTHORIZED, REMOVED, member->name, member->directory->name);
    log_warning(member->directory->name, "%s", cause.text);
    expel(member, cause.text);
}

/* The member is not the speaker, whose epoch may not end here. Of one that is readmitted, what is
 * held may date from before a removal that was missed, and what came since was passed over. */
static qm_status on_standing(struct hearing *hearing)
{
    struct directory *directory = hearing->directory;
    struct member *member = member_supply(directory, hearing->note->member);
    if (member == directory->self || text_equal(member->name, hearing->talk->partner) ||
        hearing->note->to <= member->standing)
        return QM_OK;
    qm_status status = member_apply(member, &(struct note){.type = NOTE_CHANGE}, &hearing->fault);
    registry_set_standing(member, hearing->note->to);
    LIST_EACH (talk, &directory->cluster->talks, struct talk, node) {
        bool is_its_own = talk->role == TALK_CALLED && text_equal(talk->partner, member->name) &&
                          talk_is_welcome(talk, directory);
        if (!member_is_removed(member) && (talk == hearing->talk || is_its_own))
            tell(talk, member, NOTE_WANT, 0);
    }
    return status;
}

static qm_status on_attendance(struct hearing *hearing)
{
    attendance_hear(hearing->directory, hearing->note);
    return QM_OK;
}

static void refuse(struct hearing *hearing)
{
    struct talk *talk = hearing->talk;
    struct note head = {.type = NOTE_REFUSAL};
    struct writer note = {0};
    log_warning(talk->channel, "refused a note from %s: %s", talk->partner, hearing->fault.text);
    if (talk->role != TALK_CALLED)
        return;
    TEXT_COPY(head.cluster, hearing->note->cluster);
    note_begin(&head, &note);
    note_add(&note, (struct item){.body = span_of_text(hearing->fault.text)});
    talk_finish(talk, &note);
    if (hearing->enrolment == NULL)
        return;
    hearing->enrolment->is_turned_away = true;
    end_enrolment(talk, hearing->enrolment);
}

void registry_invite_refused(struct cluster *cluster)
{
    LIST_EACH (talk, &cluster->talks, struct talk, node) {
        LIST_EACH (directory, &cluster->directories, struct directory, node) {
            struct enrolment *enrolment = talk_enrolment(talk, directory->name);
            if (enrolment == NULL || !enrolment->is_turned_away)
                continue;
            enrolment->is_turned_away = false;
            if (!enrolment->is_welcome)
                tell(talk, directory->self, NOTE_WANT, 0);
        }
    }
}

void registry_hear(struct talk *talk, const struct note *note)
{
    static qm_status (*const handlers[TALK_TO_MEMBER + 1][NOTE_TYPE_COUNT])(struct hearing *) = {
        [TALK_CALLED] =
            {[NOTE_SUMMARY] = on_summary, [NOTE_CHANGE] = on_own_change, [NOTE_WANT] = on_want},
        [TALK_TO_NAME_SERVER] = {[NOTE_WELCOME] = on_welcome,
                                 [NOTE_REFUSAL] = on_refusal,
                                 [NOTE_CHANGE] = on_news,
                                 [NOTE_WANT] = on_want,
                                 [NOTE_STANDING] = on_standing,
                                 [NOTE_ATTENDANCE] = on_attendance},
    };
    struct hearing hearing = {.talk = talk,
                              .enrolment = talk_enrolment(talk, note->cluster),
                              .directory = directory_find(talk->cluster, note->cluster),
                              .note = note};
    bool lacks_member =
        note->member[0] == '\0' && note->type != NOTE_REFUSAL && note->type != NOTE_ATTENDANCE;
    qm_status status;
    if (hearing.enrolment == NULL || hearing.directory == NULL)
        status = fault_set(&hearing.fault, QM_INVALID, "channel %s of %s is not in cluster %s",
                           talk->channel, talk->cluster->qmgr->name, note->cluster);
    else if (handlers[talk->role][note->type] == NULL || lacks_member)
        status = fault_set(&hearing.fault, QM_MALFORMED, "a note of type %u is out of place",
                           note->type);
    else
        status = handlers[talk->role][note->type](&hearing);
    if (status != QM_OK)
        refuse(&hearing);
}

void registry_part(struct talk *talk)
{
    for (size_t i = 0; i < talk->enrolments.count; i++)
        end_enrolment(talk, &talk->enrolments.items[i]);
}

void registry_refresh(struct directory *directory)
{
    struct map_cursor cursor = {0};
    for (struct member *member; (member = map_next(&directory->members, &cursor)) != NULL;)
        member->is_doubted =
            !directory->is_served && member != directory->self && !member_is_removed(member);
    outbid(directory->self, directory->self->version);
    LIST_EACH (talk, &directory->cluster->talks, struct talk, node)
        if (talk->role == TALK_TO_NAME_SERVER && talk_is_welcome(talk, directory))
            send_summary(talk, directory);
}

bool registry_is_in_touch(const struct directory *directory)
{
    if (directory->is_served)
        return true;
    LIST_EACH (talk, &directory->cluster->talks, struct talk, node)
        if (talk->role == TALK_TO_NAME_SERVER && talk_is_welcome(talk, directory))
            return true;
    return false;
}

static bool shows_certificate(const struct card *card, const char *fingerprint)
{
    char digits[2 * FINGERPRINT_BYTES + 1];
    text_from_bytes(digits, card->fingerprint, FINGERPRINT_BYTES);
    return text_equal(digits, fingerprint);
}

qm_status registry_vouch(struct liaison *liaison, const struct object *channel, const char *partner,
                         const char *fingerprint, bool *is_vouched_for, struct fault *fault)
{
    struct cluster *cluster = QM_OWNER(liaison, struct cluster, liaison);
    const char *expected = object_text(channel, ATTR_CLUSQMGR);
    const char *clusters = clusters_of(cluster->qmgr, channel);
    const struct directory *barring = NULL;
    bool is_known = false;
    if (expected[0] != '\0' && !text_equal(expected, partner))
        return fault_set(fault, QM_NOT_AUTHORIZED, "%s answered at the address of %s", partner,
                         expected);
    for (char name[PRINCIPAL_BYTES]; name_list_next(&clusters, name);) {
        const struct directory *directory = directory_find(cluster, name);
        const struct member *member = directory == NULL ? NULL : member_find(directory, partner);
        barring = member_is_removed(member) ? directory : barring;
        is_known |=
            member_card(member) != NULL && shows_certificate(member_card(member), fingerprint);
    }
    if (barring != NULL && !is_known)
        return fault_set(fault, QM_NOT_AUTHORIZED, REMOVED, partner, barring->name);
    *is_vouched_for = is_known && (channel->kind == KIND_CLUSRCVR || expected[0] != '\0');
    return QM_OK;
}
