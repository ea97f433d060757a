#include "qmgr/access/access.h"

#include "base/log.h"
#include "qmgr/access/turnstile.h"
#include "qmgr/access/users.h"
#include "qmgr/client/authority.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void review_client(struct client *client)
{
    struct user user;
    if (client->gave_password && !users_find(client->qmgr, client->proved_user, &user)) {
        client->evict(client->owner, "its user has been removed");
        return;
    }
    if (!authority_allows(client, OBJTYPE_QMGR, "", RIGHT_CONNECT)) {
        client->evict(client->owner, "its user may no longer connect");
        return;
    }
    struct map_cursor cursor = {0};
    for (const struct handle *handle; (handle = map_next(&client->handles, &cursor)) != NULL;)
        if (handle->queue != NULL && (handle->options & (OPEN_FOR_INPUT | MQOO_BROWSE)))
            queue_stir(handle->queue, STIR_CHANGED); /* A waiting get must ask again. */
}

/* At the end of the turn, so that a script that takes a right and gives it back harms nobody. */
static void review(struct task *task)
{
    LIST_EACH (client, &QM_OWNER(task, struct access, review)->qmgr->clients, struct client, node)
        if (client->evict != NULL)
            review_client(client);
}

static void on_change(void *context, const char *table, struct span key, const struct span *value)
{
    (void)table, (void)key, (void)value;
    struct access *access = context;
    access->qmgr->authority_generation++;
    if (access->qmgr->is_active)
        loop_defer(access->qmgr->loop, &access->review, review);
}

static void on_grant(void *context, const char *table, struct span key, const struct span *value)
{
    struct access *access = context;
    struct grant grant;
    if (!grant_decode(key, value == NULL ? span_of(NULL, 0) : *value, &grant))
        qm_fatal("cannot read a stored authority record; was it made by a newer ferry?");
    if (value == NULL)
        grants_remove(&access->grants, &grant);
    else
        grants_put(&access->grants, &grant);
    on_change(context, table, key, value);
}

struct access *access_new(struct qmgr *qmgr)
{
    struct access *access = NEW(struct access);
    access->qmgr = qmgr;
    access->owner = (struct local_user){.user = geteuid(), .group = getegid()};
    local_user_look_up(&access->owner);
    access->turnstile = turnstile_new(qmgr);
    table_watch(qmgr, GRANT_TABLE, on_grant, access);
    table_watch(qmgr, USER_TABLE, on_change, access);
    return access;
}

void access_free(struct access *access)
{
    loop_cancel_deferred(&access->review);
    turnstile_free(access->turnstile);
    grants_free(&access->grants);
    writer_free(&access->owner.groups);
    free(access);
}

static void add_rules(void *rules, const char *table, struct span key, const struct span *value)
{
    (void)table, (void)key;
    if (!channel_rules_decode(*value, rules))
        qm_fatal("cannot read a stored channel rule; was it made by a newer ferry?");
}

static int in_order(const void *first_rule, const void *second_rule)
{
    const struct channel_rule *first = first_rule, *second = second_rule;
    int order = 0;
    for (enum rule_field field = 0; order == 0 && field < RULE_FIELD_COUNT; field++)
        order = strcmp(first->fields[field], second->fields[field]);
    return order;
}

struct channel_rules access_rules(const struct qmgr *qmgr)
{
    struct channel_rules rules = {0};
    table_each(qmgr, RULE_TABLE, add_rules, &rules);
    if (rules.count > 1)
        qsort(rules.items, rules.count, sizeof rules.items[0], in_order);
    return rules;
}
