#include "qmgr/object/defaults.h"

#include "qmgr/object/catalog.h"

static struct object *draft_if_missing(struct qmgr *qmgr, enum kind kind, const char *name)
{
    bool is_missing = name != NULL && catalog_find(qmgr, kind_defs[kind].family, name) == NULL;
    return is_missing ? object_new(kind, name) : NULL;
}

static void supply_system_queues(struct qmgr *qmgr)
{
    static const struct {
        const char *name;
        const char *description;
        MQLONG put;
    } queues[] = {
        {COMMAND_QUEUE, "Closed, as ferry answers no PCF", MQQA_PUT_INHIBITED},
        {"SYSTEM.CHANNEL.INITQ", "Trigger messages for channels", MQQA_PUT_ALLOWED},
        {"SYSTEM.DEAD.LETTER.QUEUE", "For DEADQ to name", MQQA_PUT_ALLOWED},
        {"SYSTEM.DEFAULT.INITIATION.QUEUE", "Trigger messages for runmqtrm", MQQA_PUT_ALLOWED},
    };
    for (size_t i = 0; i < QM_COUNT(queues); i++) {
        struct object *draft = draft_if_missing(qmgr, KIND_QLOCAL, queues[i].name);
        if (draft == NULL)
            continue;
        object_set_text(draft, ATTR_QUEUE_DESCR, queues[i].description);
        object_set_number(draft, ATTR_PUT, queues[i].put);
        catalog_save(qmgr, draft);
    }
}

void defaults_supply(struct qmgr *qmgr)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const char *name = kind == KIND_QMGR ? qmgr->name : kind_defs[kind].template_name;
        struct object *draft = draft_if_missing(qmgr, kind, name);
        if (draft != NULL && kind == KIND_QMGR)
            object_set_text(draft, ATTR_CONNAUTH, "SYSTEM.DEFAULT.AUTHINFO.IDPWOS");
        if (draft != NULL)
            catalog_save(qmgr, draft);
    }
    supply_system_queues(qmgr);
}
