#include "admin/authority/allowance.h"

#include "base/log.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "qmgr/access/access.h"
#include "qmgr/exchange/routing/exchange.h"
#include "qmgr/object/defaults.h"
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

static void add_rights(struct qmgr *qmgr, const char *user, const char *profile,
                       enum object_type type, unsigned rights)
{
    struct grant grant = {.type = type};
    TEXT_COPY(grant.holder, user);
    TEXT_COPY(grant.profile, profile);
    const struct grant *old = grants_find(&qmgr->access->grants, &grant);
    struct writer key = {0}, value = {0};
    grant_encode_key(&grant, &key);
    write_number(&value, rights | (old == NULL ? 0 : old->rights));
    if (key.failed || value.failed)
        qm_fatal("out of memory for an authority record");
    struct span bytes = writer_span(&value);
    unit_change_record(qmgr, GRANT_TABLE, writer_span(&key), &bytes);
    writer_free(&key);
    writer_free(&value);
}

bool allowance_opens_tree(const char *profile)
{
    return text_starts_with(profile, "amq.") && profile_matches(profile, TOPIC_TREE_EXCHANGE);
}

/* amq.topic is the tree by another name, so rights to either are of no use without the other. */
void allowance_grant(struct qmgr *qmgr, const char *user, const char *profile)
{
    for (size_t i = 0; i < QM_COUNT(needs); i++)
        add_rights(qmgr, user, needs[i].profile == NULL ? profile : needs[i].profile, needs[i].type,
                   needs[i].rights);
    if (!profile_matches(profile, TOPIC_TREE_EXCHANGE))
        add_rights(qmgr, user, TOPIC_TREE_EXCHANGE, OBJTYPE_EXCHANGE,
                   RIGHT_DSP | RIGHT_PUB | RIGHT_SUB);
    if (allowance_opens_tree(profile))
        add_rights(qmgr, user, ROOT_TOPIC, OBJTYPE_TOPIC, RIGHT_PUB | RIGHT_SUB);
}
