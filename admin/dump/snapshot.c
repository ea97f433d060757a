#include "admin/dump/snapshot.h"

#include "admin/mqsc/exchanges/commands.h"
#include "base/text.h"
#include "qmgr/access/access.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/client/router.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/topic/managed.h"
#include "qmgr/topic/subscription.h"

#include <stdlib.h>

#define SNAPSHOT_MAX_BYTES (100 * MIB)

enum role { ROLE_TEMPLATE, ROLE_SELECTED, ROLE_COMMANDS };

struct taking {
    const struct qmgr *qmgr;
    struct writer *out;
    struct writer scratch;
};

void selection_encode(const struct selection *selection, struct writer *out)
{
    write_u32(out, selection->families);
    write_text(out, selection->pattern);
    write_u32(out, selection->grant_types);
    write_u8(out, selection->has_channel_rules);
    write_u8(out, selection->has_exchanges);
}

static bool is_passing(const struct object *object)
{
    bool is_cluster_senders = text_starts_with(object->name, CLUSTER_TRANSMIT_PREFIX) &&
                              !text_equal(object->name, CLUSTER_TRANSMIT_QUEUE);
    return (object->kind == KIND_QLOCAL && (dynamic_is_temporary(object) || is_cluster_senders)) ||
           object_is_automatic(object) || managed_queue_is(object) ||
           broker_queue_is_transient(object) ||
           (object->subscription != NULL && !subscription_is_durable(object));
}

/* A managed one gets a new queue. Its topic object may have gone, or have come back elsewhere. */
static void encode_subscription(const struct qmgr *qmgr, const struct object *object,
                                struct writer *out)
{
    struct object *copy = object_copy(object);
    const struct object *topic =
        catalog_find(qmgr, FAMILY_TOPIC, object_text(object, ATTR_TOPICOBJ));
    if (topic == NULL || topic->created_ms > object->altered_ms) {
        object_set_text(copy, ATTR_TOPICOBJ, "");
        object_set_text(copy, ATTR_TOPICSTR, subscription_pattern(object));
    }
    if (subscription_is_managed(object))
        object_set_text(copy, ATTR_DEST, "");
    object_encode(copy, out);
    object_free(copy);
}

static void add(struct taking *taking, enum role role, const struct object *object)
{
    if (object == NULL || kind_defs[object->kind].refusal != NULL || is_passing(object) ||
        taking->out->length > SNAPSHOT_MAX_BYTES)
        return;
    taking->scratch.length = 0;
    if (object->subscription != NULL)
        encode_subscription(taking->qmgr, object, &taking->scratch);
    else
        object_encode(object, &taking->scratch);
    write_u8(taking->out, role);
    write_span(taking->out, writer_span(&taking->scratch));
    taking->out->failed |= taking->scratch.failed;
}

/* Templates come first, as the others take after them. */
static void add_family(struct taking *taking, enum family family, const char *pattern)
{
    struct object_list objects = catalog_list(taking->qmgr, family, pattern);
    for (size_t i = 0; i < objects.count; i++)
        if (object_is_template(objects.items[i]))
            add(taking, ROLE_SELECTED, objects.items[i]);
    for (size_t i = 0; i < objects.count; i++)
        if (!object_is_template(objects.items[i]))
            add(taking, ROLE_SELECTED, objects.items[i]);
    free(objects.items);
}

static void add_access(struct taking *taking, const struct selection *selection)
{
    struct writer *commands = &taking->scratch;
    struct channel_rules rules = access_rules(taking->qmgr);
    size_t count = 0;
    const struct grant **grants = grants_list(&taking->qmgr->access->grants, &count);
    commands->length = 0;
    if (selection->has_exchanges)
        exchanges_dump(taking->qmgr, selection->pattern, commands);
    for (size_t i = 0; selection->has_channel_rules && i < rules.count; i++)
        if (name_matches(selection->pattern, rules.items[i].fields[RULE_CHANNEL]))
            channel_rule_format_command(&rules.items[i], commands);
    for (size_t i = 0; i < count; i++) {
        if (!(selection->grant_types & 1U << grants[i]->type) ||
            !name_matches(selection->pattern, grants[i]->profile))
            continue;
        grant_format_command(grants[i], commands);
        write_format(commands, "\n");
    }
    write_u8(taking->out, ROLE_COMMANDS);
    write_span(taking->out, writer_span(commands));
    taking->out->failed |= commands->failed;
    free(rules.items);
    free((void *)grants);
}

int32_t snapshot_serve(void *context, struct client *client, struct span request,
                       struct writer *answer)
{
    (void)client;
    struct taking taking = {.qmgr = ((struct admin *)context)->qmgr, .out = answer};
    struct reader in = reader_of(request);
    struct selection selection = {.families = read_u32(&in)};
    READ_TEXT(&in, selection.pattern);
    selection.grant_types = read_u32(&in);
    selection.has_channel_rules = read_u8(&in);
    selection.has_exchanges = read_u8(&in);
    for (const struct kind_def *def = kind_defs; def < kind_defs + KIND_COUNT; def++)
        if (def->template_name != NULL)
            add(&taking, ROLE_TEMPLATE, catalog_find(taking.qmgr, def->family, def->template_name));
    for (enum family family = 0; read_finished(&in) && family < FAMILY_COUNT; family++)
        if (selection.families & 1U << family)
            add_family(&taking, family, selection.pattern);
    add_access(&taking, &selection);
    writer_free(&taking.scratch);
    if (read_finished(&in) && answer->length <= SNAPSHOT_MAX_BYTES)
        return OUTCOME_DONE;
    answer->length = 0;
    write_format(answer,
                 read_finished(&in)
                     ? "the definitions are more than 100 MiB; dump them in parts, with -t and -n"
                     : "the request is malformed");
    return OUTCOME_FAILED;
}

bool snapshot_decode(struct span bytes, struct snapshot *snapshot)
{
    for (struct reader in = reader_of(bytes); in.left > 0;) {
        enum role role = read_u8(&in);
        struct span item = read_span(&in);
        if (role == ROLE_COMMANDS) {
            write_bytes(&snapshot->commands, item.bytes, item.length);
            continue;
        }
        struct object *object = object_decode(item);
        if (object == NULL)
            return false;
        if (role == ROLE_SELECTED) {
            *ARRAY_ADD(&snapshot->objects) = object;
        } else {
            object_free(snapshot->templates[object->kind]);
            snapshot->templates[object->kind] = object;
        }
    }
    return true;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        object_free(snapshot->templates[kind]);
    for (size_t i = 0; i < snapshot->objects.count; i++)
        object_free(snapshot->objects.items[i]);
    free(snapshot->objects.items);
    writer_free(&snapshot->commands);
}
