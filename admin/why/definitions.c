/* What the definitions along the path forbid. */
#include "admin/why/diagnosis.h"
#include "base/text.h"
#include "qmgr/object/catalog.h"

#include <stdio.h>
#include <strings.h>

enum { LARGEST_MAXDEPTH = 999999999 };

/* DEFINE QLOCAL(orders) makes ORDERS, so the letter case is the likeliest slip. */
static const char *likely_queue(const struct qmgr *qmgr, const char *name)
{
    struct suggestion suggestion = {0};
    struct map_cursor cursor = {0};
    for (const struct object *queue; (queue = catalog_next(qmgr, FAMILY_QUEUE, &cursor)) != NULL;) {
        if (strcasecmp(queue->name, name) == 0)
            return queue->name;
        text_suggest(&suggestion, name, queue->name);
    }
    return suggestion.best;
}

static void mend_unknown_name(struct diagnosis *diagnosis, const char *name)
{
    const struct qmgr *qmgr = diagnosis->admin->qmgr;
    const char *likely = likely_queue(qmgr, name);
    if (likely != NULL)
        diagnosis_cause(diagnosis, "Names are case-sensitive. Did you mean %s?", likely);
    if (likely != NULL && strcasecmp(likely, name) == 0)
        diagnosis_shell(diagnosis, "ferry why -m %s %s", qmgr->name, shell_word(likely).text);
    else
        diagnosis_mqsc(diagnosis, "DEFINE QLOCAL('%s')", name);
}

static void mend_alias(struct diagnosis *diagnosis, const struct object *alias)
{
    const char *name = object_text(alias, ATTR_TARGET);
    if (name[0] != '\0' && object_number(alias, ATTR_TARGTYPE) == MQOT_TOPIC)
        diagnosis_mqsc(diagnosis, "DEFINE TOPIC('%s') TOPICSTR('its/string')", name);
    else if (name[0] != '\0' && catalog_find(diagnosis->admin->qmgr, FAMILY_QUEUE, name) == NULL)
        diagnosis_mqsc(diagnosis, "DEFINE QLOCAL('%s')", name);
    else
        diagnosis_alter(diagnosis, alias, "TARGET(its.queue)");
}

static void mend_route(struct diagnosis *diagnosis, const struct object *remote, MQLONG reason)
{
    const struct qmgr *qmgr = diagnosis->admin->qmgr;
    const char *name = object_text(remote, ATTR_XMITQ);
    if (reason == MQRC_UNKNOWN_DEF_XMIT_Q || reason == MQRC_DEF_XMIT_Q_USAGE_ERROR)
        name = object_text(catalog_qmgr(qmgr), ATTR_DEFXMITQ);
    else if (name[0] == '\0')
        name = object_text(remote, ATTR_RQMNAME);
    const struct object *queue = catalog_find(qmgr, FAMILY_QUEUE, name);
    if (!diagnosis->path.is_remote)
        diagnosis_alter(diagnosis, remote, "RNAME(its.queue) RQMNAME(its.queue.manager)");
    else if (reason == MQRC_XMIT_Q_USAGE_ERROR || reason == MQRC_DEF_XMIT_Q_USAGE_ERROR)
        diagnosis_alter(diagnosis, queue, "USAGE(XMITQ)");
    else if (reason == MQRC_XMIT_Q_TYPE_ERROR || reason == MQRC_DEF_XMIT_Q_TYPE_ERROR)
        diagnosis_alter(diagnosis, remote, "XMITQ(its.transmission.queue)");
    else
        diagnosis_mqsc(diagnosis, "DEFINE QLOCAL('%s') USAGE(XMITQ)", name);
}

void examine_dead_end(struct diagnosis *diagnosis, const char *name, MQLONG reason)
{
    const struct path *path = &diagnosis->path;
    if (path->count == 0)
        mend_unknown_name(diagnosis, name);
    else if (path_last(path)->kind == KIND_QALIAS)
        mend_alias(diagnosis, path_last(path));
    else
        mend_route(diagnosis, path_last(path), reason);
}

static void examine_room(struct diagnosis *diagnosis)
{
    const struct queue *queue = diagnosis->queue;
    size_t limit = (size_t)object_number(queue->object, ATTR_MAXDEPTH);
    if (queue->depth < limit)
        return;
    char change[32];
    snprintf(change, sizeof change, "MAXDEPTH(%zu)",
             QM_MIN(QM_MAX(2 * queue->depth, 5000), LARGEST_MAXDEPTH));
    diagnosis_cause(diagnosis, "%s is full, at MAXDEPTH(%zu), so puts fail with 2053.",
                    queue->object->name, limit);
    diagnosis_alter(diagnosis, queue->object, change);
}

void examine_attributes(struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->path.count; i++) {
        const struct object *object = diagnosis->path.objects[i];
        if (object_number(object, ATTR_PUT)) {
            diagnosis_cause(diagnosis, "%s has PUT(DISABLED), so puts fail with 2051.",
                            object->name);
            diagnosis_alter(diagnosis, object, "PUT(ENABLED)");
        }
        /* A channel gets straight from the transmission queue. */
        if ((object->queue != NULL || !diagnosis->path.is_remote) &&
            object_number(object, ATTR_GET)) {
            diagnosis_cause(diagnosis, "%s has GET(DISABLED), so gets fail with 2016.",
                            object->name);
            diagnosis_alter(diagnosis, object, "GET(ENABLED)");
        }
    }
    examine_room(diagnosis);
}
