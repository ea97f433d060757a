#include "admin/authority/allowance.h"

#include "base/log.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/access/access.h"
#include "qmgr/state/unit.h"
#include "security/authority/profile.h"

/* Whoever makes a queue may use it, so a server-named one needs no more than this. */
static const struct {
    const char *profile; /* NULL for the one that was asked for. */
    enum object_type type;
    unsigned rights;
} needs[] = {
    {PROFILE_OF_QMGR, OBJTYPE_QMGR, RIGHT_CONNECT | RIGHT_INQ},
    {SERVER_NAMED_PREFIX "*", OBJTYPE_QUEUE, RIGHT_CRT | RIGHT_PUT},
    {DIRECT_REPLY_QUEUE ".*", OBJTYPE_QUEUE, RIGHT_CRT | RIGHT_PUT},
    {NULL, OBJTYPE_QUEUE,
     RIGHT_BROWSE | RIGHT_CLR | RIGHT_CRT | RIGHT_DLT | RIGHT_DSP | RIGHT_GET | RIGHT_INQ |
         RIGHT_PUT},
    {NULL, OBJTYPE_EXCHANGE, RIGHT_CRT | RIGHT_DLT | RIGHT_DSP | RIGHT_PUB | RIGHT_SUB},
    {NULL, OBJTYPE_TOPIC, RIGHT_PUB | RIGHT_SUB},
};

static void add_rights(struct qmgr *qmgr, const struct grant *grant)
{
    const struct grant *old = grants_find(&qmgr->access->grants, grant);
    struct writer key = {0}, value = {0};
    grant_encode_key(grant, &key);
    write_number(&value, grant->rights | (old == NULL ? 0 : old->rights));
    if (key.failed || value.failed)
        qm_fatal("out of memory for an authority record");
    struct span bytes = writer_span(&value);
    unit_change_record(qmgr, GRANT_TABLE, writer_span(&key), &bytes);
    writer_free(&key);
    writer_free(&value);
}

void allowance_grant(struct qmgr *qmgr, const char *user, const char *profile)
{
    for (size_t i = 0; i < QM_COUNT(needs); i++) {
        struct grant grant = {.type = needs[i].type, .rights = needs[i].rights};
        TEXT_COPY(grant.holder, user);
        TEXT_COPY(grant.profile, needs[i].profile == NULL ? profile : needs[i].profile);
        add_rights(qmgr, &grant);
    }
}
