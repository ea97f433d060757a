/* DEFINE, ALTER and DELETE. */
#include "admin/cluster/commands.h"
#include "admin/mqsc/actions/programs.h"
#include "admin/mqsc/actions/topics.h"
#include "admin/mqsc/commands.h"
#include "admin/mqsc/permission.h"
#include "admin/mqsc/rehearsal.h"
#include "base/text.h"
#include "mta/channel.h"
#include "mta/listener.h"
#include "qmgr/client/protection.h"
#include "qmgr/object/catalog.h"
#include "qmgr/object/refusal.h"
#include "security/peer_name.h"
#include "wire/tcp.h"

static const struct {
    int created, changed, deleted;
} message_numbers[FAMILY_COUNT] = {
    [FAMILY_QMGR] = {0, 8005, 0},
    [FAMILY_QUEUE] = {8006, 8008, 8007},
    [FAMILY_CHANNEL] = {8014, 8016, 8015},
    [FAMILY_LISTENER] = {8626, 8623, 8628},
    [FAMILY_PROCESS] = {8010, 8012, 8011},
    [FAMILY_NAMELIST] = {8552, 8551, 8553},
    [FAMILY_CLIENT_CHANNEL] = {8014, 8016, 8015},
    [FAMILY_SERVICE] = {8625, 8624, 8627},
    [FAMILY_AUTHINFO] = {8563, 8567, 8564},
    [FAMILY_TOPIC] = {8690, 8691, 8692},
    [FAMILY_SUBSCRIPTION] = {8094, 8098, 8095},
    [FAMILY_COMMINFO] = {8858, 8859, 8860},
    [FAMILY_POLICY] = {0, 0, 9085},
};

static const char *noun_of(const struct object *object)
{
    return family_defs[object_family(object)].noun;
}

/* Kinds may have rows of their own for one name, and an ALTER need not say which kind it means. */
static enum attribute_id row_for(const struct object *object, enum attribute_id id)
{
    return object_has(object, id) ? id
                                  : attribute_named(KIND_BIT(object->kind), attributes[id].name);
}

static enum outcome assign(struct execution *execution, const struct command *command,
                           struct object *draft)
{
    for (size_t i = 0; i < command->assignments.count; i++) {
        struct assignment assignment = command->assignments.items[i];
        const char *name = attributes[assignment.id].name;
        enum attribute_id id = row_for(draft, assignment.id);
        if (id == ATTRIBUTE_COUNT)
            return report_failure(execution, 8242, "type %s has no %s", kind_defs[draft->kind].word,
                                  name);
        const char *refusal = attribute_refusal(id, assignment.value);
        if (refusal != NULL)
            return report_failure(execution, 8425, "that value of %s is refused: %s", name,
                                  refusal);
        object_set(draft, id, assignment.value);
    }
    return OUTCOME_DONE;
}

void report_harmless(struct execution *execution, const struct command *command,
                     const struct object *draft)
{
    struct writer names = {0};
    for (size_t i = 0; i < command->assignments.count; i++) {
        struct assignment assignment = command->assignments.items[i];
        enum attribute_id id = row_for(draft, assignment.id);
        if (attributes[id].class != CLASS_HARMLESS || execution->is_noted[id] ||
            attribute_is_initial(id, assignment.value))
            continue;
        execution->is_noted[id] = true;
        if (attributes[id].is_secret)
            write_format(execution->out, "Note: ferry has no use for %s, and does not keep it.\n",
                         attributes[id].name);
        else
            write_format(&names, " %s", attributes[id].name);
    }
    if (names.length > 0)
        write_format(execution->out, "Note: stored, but without effect in ferry:%s.\n",
                     writer_text(&names));
    else if (kind_defs[draft->kind].refusal != NULL)
        write_format(execution->out, "Note: stored, but without effect, as %s.\n",
                     kind_defs[draft->kind].refusal);
    writer_free(&names);
}

static enum outcome check_channel(struct execution *execution, const struct object *draft)
{
    static const char *const needs[KIND_COUNT] = {
        [KIND_SENDER] = "a sender channel needs CONNAME and XMITQ",
        [KIND_SERVER] = "a server channel needs XMITQ",
        [KIND_REQUESTER] = "a requester channel needs CONNAME",
        [KIND_CLUSSDR] = "a cluster sender needs the CONNAME of a name server",
        [KIND_CLUSRCVR] = "a cluster receiver needs the CONNAME at which others reach it"};
    const char *addresses = object_text(draft, ATTR_CONNAME);
    bool calls =
        draft->kind == KIND_SENDER || draft->kind == KIND_REQUESTER || channel_is_of_cluster(draft);
    if ((calls && addresses[0] == '\0') ||
        (channel_sends(draft) && channel_queue_name(draft).text[0] == '\0'))
        return report_failure(execution, 8242, "%s", needs[draft->kind]);
    if (channel_is_of_cluster(draft) &&
        (text_equal(draft->name, "QUEUE") || text_equal(draft->name, "MODEL.QUEUE")))
        return report_failure(execution, 8242,
                              "that name would give it a supplied queue for transmission");
    for (size_t i = 0; addresses[0] != '\0' && i < endpoint_count(addresses); i++) {
        struct endpoint endpoint;
        struct fault fault;
        if (endpoint_parse_nth(addresses, i, &endpoint, &fault) != QM_OK)
            return report_failure(execution, 8242, "CONNAME %s", fault.text);
    }
    return OUTCOME_DONE;
}

static enum outcome check_complete(struct execution *execution, const struct object *draft)
{
    struct fault fault;
    const char *refusal = object_refusal(execution->admin->qmgr, draft);
    if (refusal != NULL)
        return report_failure(execution, 8425, "%s", refusal);
    if (object_has(draft, ATTR_SSLPEER) &&
        peer_name_check_pattern(object_text(draft, ATTR_SSLPEER), &fault) != QM_OK)
        return report_failure(execution, 8243, "SSLPEER: %s", fault.text);
    bool moves_messages = channel_sends(draft) || channel_receives(draft);
    return moves_messages && !object_is_template(draft) ? check_channel(execution, draft)
                                                        : OUTCOME_DONE;
}

/* The attribute whose change would mislead the handles that are open, or NULL. */
static const char *disturbing_change(const struct object *old, const struct object *draft)
{
    static const enum attribute_id routing[] = {ATTR_TARGET, ATTR_RNAME, ATTR_RQMNAME,
                                                ATTR_XMITQ,  ATTR_USAGE, ATTR_TARGTYPE};
    for (size_t i = 0; old->open_handles > 0 && i < QM_COUNT(routing); i++)
        if (!object_agrees(old, draft, routing[i]))
            return attributes[routing[i]].name;
    bool stops_sharing = object_number(old, ATTR_SHARE) && !object_number(draft, ATTR_SHARE);
    return stops_sharing && old->queue != NULL && old->queue->input_handles > 1 ? "SHARE" : NULL;
}

static enum outcome check_change(struct execution *execution, const struct command *command,
                                 const struct object *old, const struct object *draft)
{
    if (old->queue != NULL && old->queue->depth + old->queue->uncommitted > 0 &&
        !object_agrees(old, draft, ATTR_USAGE))
        return report_failure(execution, 8143, "queue %s must be empty for its USAGE to change",
                              old->name);
    const char *attribute = disturbing_change(old, draft);
    if (attribute != NULL && command->keywords[KEYWORD_FORCE] == NULL)
        return report_failure(execution, 8148,
                              "%s %s is in use; ALTER with FORCE changes its %s anyway",
                              noun_of(old), old->name, attribute);
    if (attribute != NULL && execution->rehearsal == NULL)
        handles_spoil(execution->admin->qmgr, old, MQRC_OBJECT_CHANGED);
    return OUTCOME_DONE;
}

static bool changes_behaviour(const struct object *old, const struct object *draft)
{
    for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++)
        if (object_has(draft, id) &&
            (attributes[id].class == CLASS_HONOURED || id == ATTR_CLUSQMGR) &&
            !text_equal(attributes[id].name, "DESCR") && !object_agrees(old, draft, id))
            return true;
    return false;
}

/* A channel takes up a change at once, by connecting anew. */
static void store(struct admin *admin, const struct object *old, struct object *draft)
{
    bool renews =
        old != NULL && object_family(old) == FAMILY_CHANNEL && changes_behaviour(old, draft);
    const struct object *saved = catalog_save(admin->qmgr, draft);
    if (renews)
        channel_renew(admin->mta, saved, "the channel was altered");
}

/* Frees the draft. */
static enum outcome save(struct execution *execution, const struct command *command,
                         const struct object *old, struct object *draft, int number,
                         const char *done)
{
    enum outcome outcome = assign(execution, command, draft);
    if (outcome == OUTCOME_DONE && !permission_covers_draft(execution, old, draft))
        outcome = report_not_authorized(execution);
    if (outcome == OUTCOME_DONE)
        outcome = check_complete(execution, draft);
    if (outcome == OUTCOME_DONE)
        outcome = check_topic_draft(execution, old, draft);
    const struct object *live =
        catalog_find(execution->admin->qmgr, object_family(draft), draft->name);
    if (outcome == OUTCOME_DONE && old != NULL && live != NULL)
        outcome = check_change(execution, command, live, draft);
    if (outcome != OUTCOME_DONE) {
        object_free(draft);
        return outcome;
    }
    report_done(execution, number, "%s %s", noun_of(draft), done);
    report_harmless(execution, command, draft);
    report_idle_cluster_attributes(execution, command, draft);
    if (execution->rehearsal != NULL)
        rehearsal_set(execution->rehearsal, object_family(draft), draft->name, draft);
    else if (draft->kind == KIND_SUBSCRIPTION && !object_is_template(draft))
        store_subscription(execution, old, draft);
    else
        store(execution->admin, old, draft);
    return outcome;
}

enum outcome run_define(struct execution *execution, const struct command *command)
{
    struct qmgr *qmgr = execution->admin->qmgr;
    enum family family = command->family;
    const char *noun = family_defs[family].noun;
    const char *like = command->keywords[KEYWORD_LIKE];
    if (kind_refusal(command->kind, command->name) != NULL)
        return report_failure(execution, 8425, "%s", kind_defs[command->kind].refusal);
    const struct object *old = execution_find(execution, family, command->name);
    const char *model_name = like == NULL ? kind_defs[command->kind].template_name : like;
    const struct object *model =
        model_name == NULL ? NULL : execution_find(execution, family, model_name);
    if (old != NULL && old->kind != command->kind)
        return report_failure(execution, 8150, "%s %s already exists, with type %s", noun,
                              old->name, kind_defs[old->kind].word);
    if (old != NULL && command->keywords[KEYWORD_REPLACE] == NULL && !execution->is_start_up &&
        !object_is_automatic(old))
        return report_failure(execution, 8150,
                              "%s %s already exists; add REPLACE to define it anew", noun,
                              old->name);
    if (like != NULL && (model == NULL || model->kind != command->kind))
        return report_failure(execution, 8147, "there is no %s named %s for LIKE to copy",
                              kind_defs[command->kind].word, like);
    if (old == NULL && family == FAMILY_QUEUE &&
        catalog_count(qmgr, family) >= qmgr->settings.max_queues)
        return report_failure(execution, 8101, "%s has reached max_queues, which is %zu",
                              qmgr->name, qmgr->settings.max_queues);
    struct object *draft = object_like(command->kind, command->name, model);
    if (old != NULL && old->kind == KIND_QLOCAL)
        object_set_number(draft, ATTR_DEFTYPE, object_number(old, ATTR_DEFTYPE));
    return save(execution, command, old, draft, message_numbers[family].created, "created");
}

enum outcome run_alter(struct execution *execution, const struct command *command)
{
    const struct object *old = command_object(execution, command);
    if (old == NULL)
        return report_not_found(execution, command);
    if (kind_refusal(old->kind, old->name) != NULL)
        return report_failure(execution, 8425, "%s", kind_defs[old->kind].refusal);
    if (object_is_automatic(old))
        return report_failure(execution, 8425, "%s %s follows its definition at %s; alter it there",
                              noun_of(old), old->name, object_text(old, ATTR_CLUSQMGR));
    return save(execution, command, old, object_copy(old), message_numbers[command->family].changed,
                "changed");
}

static enum outcome check_unused(struct execution *execution, const struct command *command,
                                 const struct object *object)
{
    const struct queue *queue = object->queue;
    struct mta *mta = execution->admin->mta;
    struct fault fault;
    if (check_topic_unused(execution, object) != OUTCOME_DONE)
        return OUTCOME_FAILED;
    if (object->open_handles > 0)
        return report_failure(execution, 8148, "%s %s is in use, by %zu open handle%s",
                              noun_of(object), object->name, object->open_handles,
                              object->open_handles == 1 ? "" : "s");
    if (queue != NULL && queue->uncommitted > 0)
        return report_failure(execution, 8148, "queue %s has uncommitted messages", object->name);
    if (queue != NULL && queue->depth > 0 && command->keywords[KEYWORD_PURGE] == NULL)
        return report_failure(
            execution, 8143, "queue %s is not empty; %s its %zu message%s", object->name,
            execution->is_start_up ? "a start-up script may not discard" : "PURGE would discard",
            queue->depth, queue->depth == 1 ? "" : "s");
    if (object->kind == KIND_LISTENER && execution->rehearsal == NULL &&
        listener_is_started(mta, object->name))
        return report_failure(execution, 8148, "listener %s is running; stop it first",
                              object->name);
    if (object_family(object) == FAMILY_CHANNEL && execution->rehearsal == NULL &&
        channel_retire(mta, object, &fault) != QM_OK)
        return report_failure(execution, 8148, "%s", fault.text);
    return check_service_unused(execution, object);
}

enum outcome run_delete(struct execution *execution, const struct command *command)
{
    enum family family = command->family;
    struct object *object = command_object(execution, command);
    if (object == NULL && !command_ignores_state(execution, command))
        return report_not_found(execution, command);
    const struct object *live =
        object == NULL ? NULL
                       : catalog_find(execution->admin->qmgr, object_family(object), object->name);
    if (live != NULL && check_unused(execution, command, live) != OUTCOME_DONE)
        return OUTCOME_FAILED;
    if (object != NULL && execution->rehearsal == NULL && family == FAMILY_POLICY)
        protection_spoil_handles(execution->admin->qmgr, object);
    if (object != NULL && execution->rehearsal != NULL)
        rehearsal_set(execution->rehearsal, object_family(object), command->name, NULL);
    else if (object != NULL)
        catalog_delete(execution->admin->qmgr, object);
    return report_done(execution, message_numbers[family].deleted, "%s deleted",
                       family_defs[family].noun);
}
