#include "qmgr/object/defaults.h"

#include "qmgr/object/catalog.h"

#include <cmqcfc.h>

#define DURABLE_MODEL "SYSTEM.DURABLE.MODEL.QUEUE"
#define NON_DURABLE_MODEL "SYSTEM.NDURABLE.MODEL.QUEUE"
#define UNUSED "For scripts to alter; ferry puts nothing here"

struct system_object {
    enum kind kind;
    const char *name;
    const char *description;
    void (*adjust)(struct object *draft); /* Or NULL. */
};

static void close_to_puts(struct object *draft)
{
    object_set_number(draft, ATTR_PUT, MQQA_PUT_INHIBITED);
}

static void make_permanent(struct object *draft)
{
    object_set_number(draft, ATTR_MODEL_DEFTYPE, MQQDT_PERMANENT_DYNAMIC);
}

static void require_passwords(struct object *draft)
{
    object_set_number(draft, ATTR_CHCKCLNT, MQCHK_REQUIRED);
}

static void make_roomy(struct object *draft)
{
    object_set_number(draft, ATTR_MAXDEPTH, attributes[ATTR_MAXDEPTH].maximum);
    object_set_number(draft, ATTR_MAXMSGL, attributes[ATTR_MAXMSGL].maximum);
}

static void make_subscribers_model(struct object *draft)
{
    make_permanent(draft);
    make_roomy(draft);
}

void defaults_make_root_topic(struct object *draft)
{
    object_set_number(draft, ATTR_TOPIC_CAPEXPRY, MQCEX_NOLIMIT);
    object_set_number(draft, ATTR_TOPIC_DEFPRESP, MQPRT_SYNC_RESPONSE);
    object_set_number(draft, ATTR_TOPIC_DEFPRTY, 0);
    object_set_number(draft, ATTR_TOPIC_DEFPSIST, MQPER_NOT_PERSISTENT);
    object_set_number(draft, ATTR_DURSUB, MQSUB_DURABLE_ALLOWED);
    object_set_number(draft, ATTR_MCAST, MQMC_DISABLED);
    object_set_text(draft, ATTR_MDURMDL, DURABLE_MODEL);
    object_set_text(draft, ATTR_MNDURMDL, NON_DURABLE_MODEL);
    object_set_number(draft, ATTR_NPMSGDLV, MQDLV_ALL_AVAIL);
    object_set_number(draft, ATTR_TOPIC_OTELPCTL, MQOTEL_PCTL_QMGR);
    object_set_number(draft, ATTR_TOPIC_OTELTRAC, MQOTEL_TRACE_QMGR);
    object_set_number(draft, ATTR_PMSGDLV, MQDLV_ALL_DUR);
    object_set_number(draft, ATTR_PUB, MQTA_PUB_ALLOWED);
    object_set_number(draft, ATTR_PUBSCOPE, MQSCOPE_ALL);
    object_set_number(draft, ATTR_SUB, MQTA_SUB_ALLOWED);
    object_set_number(draft, ATTR_SUBSCOPE, MQSCOPE_ALL);
    object_set_number(draft, ATTR_TOPIC_USEDLQ, MQUSEDLQ_YES);
}

/* A template is listed only if it differs from the table of attributes. */
static const struct system_object system_objects[] = {
    {KIND_QLOCAL, COMMAND_QUEUE, "Closed, as ferry answers no PCF", close_to_puts},
    {KIND_QLOCAL, "SYSTEM.CHANNEL.INITQ", "Trigger messages for channels", NULL},
    {KIND_QLOCAL, "SYSTEM.DEAD.LETTER.QUEUE", "For DEADQ to name", NULL},
    {KIND_QLOCAL, "SYSTEM.DEFAULT.INITIATION.QUEUE", "Trigger messages for runmqtrm", NULL},
    {KIND_QLOCAL, PROTECTION_ERROR_QUEUE, "Messages that failed their queue's policy", make_roomy},
    {KIND_QLOCAL, "SYSTEM.ADMIN.ACCOUNTING.QUEUE", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.ACTIVITY.QUEUE", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.CHANNEL.EVENT", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.COMMAND.EVENT", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.CONFIG.EVENT", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.LOGGER.EVENT", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.PERFM.EVENT", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.PUBSUB.EVENT", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.QMGR.EVENT", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.STATISTICS.QUEUE", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.TRACE.ACTIVITY.QUEUE", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.ADMIN.TRACE.ROUTE.QUEUE", UNUSED, NULL},
    {KIND_QLOCAL, "SYSTEM.CLUSTER.TRANSMIT.QUEUE", "Stands for the queues of cluster senders",
     NULL},
    {KIND_QMODEL, DURABLE_MODEL, "Queues of durable subscribers", make_subscribers_model},
    {KIND_QMODEL, NON_DURABLE_MODEL, "Queues of other subscribers", make_subscribers_model},
    {KIND_QMODEL, "SYSTEM.JMS.TEMPQ.MODEL", "Temporary queues of JMS programs", NULL},
    {KIND_QMODEL, "SYSTEM.MQEXPLORER.REPLY.MODEL", "Reply queues of administration tools", NULL},
    {KIND_QMODEL, "SYSTEM.MQSC.REPLY.QUEUE", "Reply queues for remote MQSC", make_permanent},
    {KIND_RECEIVER, "SYSTEM.AUTO.RECEIVER", "For scripts to alter; CHAD is refused", NULL},
    {KIND_SVRCONN, "SYSTEM.AUTO.SVRCONN", "For scripts to alter; CHAD is refused", NULL},
    {KIND_IDPWLDAP, "SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP", "", require_passwords},
    {KIND_TOPIC, ROOT_TOPIC, "Root of the topic tree", defaults_make_root_topic},
};

static struct object *draft_if_missing(struct qmgr *qmgr, enum kind kind, const char *name)
{
    bool is_missing = name != NULL && catalog_find(qmgr, kind_defs[kind].family, name) == NULL;
    return is_missing ? object_new(kind, name) : NULL;
}

static void supply_qmgr(struct qmgr *qmgr)
{
    struct object *draft = draft_if_missing(qmgr, KIND_QMGR, qmgr->name);
    if (draft == NULL)
        return;
    object_set_text(draft, ATTR_CONNAUTH, kind_defs[KIND_IDPWOS].template_name);
    catalog_save(qmgr, draft);
}

static void supply(struct qmgr *qmgr, const struct system_object *wanted)
{
    struct object *draft = draft_if_missing(qmgr, wanted->kind, wanted->name);
    if (draft == NULL)
        return;
    if (wanted->description[0] != '\0')
        object_set_text(draft, attribute_named(KIND_BIT(wanted->kind), "DESCR"),
                        wanted->description);
    if (wanted->adjust != NULL)
        wanted->adjust(draft);
    catalog_save(qmgr, draft);
}

void defaults_supply(struct qmgr *qmgr)
{
    supply_qmgr(qmgr);
    for (size_t i = 0; i < QM_COUNT(system_objects); i++)
        supply(qmgr, &system_objects[i]);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        supply(qmgr, &(struct system_object){kind, kind_defs[kind].template_name, "", NULL});
}
