/* Notes about cluster attributes that are accepted, and have no effect as things stand. */
#include "admin/cluster/commands.h"
#include "cluster/directory/directory.h"
#include "qmgr/object/catalog.h"

static bool is_member_of(const struct qmgr *qmgr, const char *cluster)
{
    struct map_cursor cursor = {0};
    for (const struct object *channel;
         (channel = catalog_next(qmgr, FAMILY_CHANNEL, &cursor)) != NULL;)
        if (channel->kind == KIND_CLUSRCVR && name_list_has(clusters_of(qmgr, channel), cluster))
            return true;
    return false;
}

static void note_if_unshared(const struct qmgr *qmgr, const struct object *draft,
                             struct writer *out)
{
    const char *names = object_family(draft) == FAMILY_CHANNEL ? "" : clusters_of(qmgr, draft);
    for (char name[PRINCIPAL_BYTES]; name_list_next(&names, name);)
        if (!is_member_of(qmgr, name))
            write_format(out, "Note: nothing is shared in cluster %s until a CLUSRCVR is in it.\n",
                         name);
}

static void note_attribute(const struct execution *execution, const struct object *draft,
                           struct assignment assignment)
{
    const struct qmgr *qmgr = execution->admin->qmgr;
    enum attribute_id id = assignment.id;
    bool names_list = id == ATTR_CLUSNL || id == ATTR_REPOSNL;
    bool weighs = id == ATTR_CLWLWGHT || id == ATTR_CLWLPRTY || id == ATTR_CLWLRANK;
    if (names_list && execution_find(execution, FAMILY_NAMELIST, assignment.value.text) == NULL)
        write_format(execution->out, "Note: %s has no effect until namelist %s is defined.\n",
                     attributes[id].name, assignment.value.text);
    else if (id == ATTR_CLUSTER || id == ATTR_CLUSNL)
        note_if_unshared(qmgr, draft, execution->out);
    else if (weighs && draft->kind == KIND_CLUSSDR)
        write_format(execution->out, "Note: the %s that counts is that of the member's CLUSRCVR.\n",
                     attributes[id].name);
}

/* A start-up script is judged as a whole, so its order is no cause for a note. */
void report_idle_cluster_attributes(struct execution *execution, const struct command *command,
                                    const struct object *draft)
{
    if (execution->is_start_up || execution->rehearsal != NULL)
        return;
    for (size_t i = 0; i < command->assignments.count; i++) {
        struct assignment assignment = command->assignments.items[i];
        size_t length = execution->out->length;
        if (execution->is_noted[assignment.id] ||
            attribute_is_initial(assignment.id, assignment.value))
            continue;
        note_attribute(execution, draft, assignment);
        execution->is_noted[assignment.id] = execution->out->length > length;
    }
}
