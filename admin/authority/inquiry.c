#include "admin/authority/inquiry.h"

#include "base/text.h"
#include "qmgr/access/users.h"

#include <string.h>

static void look_up(struct job *job)
{
    struct rights_inquiry *inquiry = QM_OWNER(job, struct rights_inquiry, job);
    inquiry->has_account =
        !inquiry->is_group && local_user_look_up_name(inquiry->principal.name, &inquiry->account);
}

static void complete_principal(struct rights_inquiry *inquiry)
{
    struct principal *principal = &inquiry->principal;
    struct writer *groups = &inquiry->account.groups;
    struct user user;
    if (inquiry->has_account)
        *principal = local_user_principal(&inquiry->account);
    else if (principal_names_partner(principal->name))
        TEXT_COPY(principal->partner, principal->name + strlen(PARTNER_PREFIX));
    else
        principal->is_administrator = text_equal(principal->name, ADMINISTRATOR_NAME);
    if (inquiry->is_group) {
        name_list_add(groups, principal->name);
        principal->name[0] = '\0';
    }
    users_find(inquiry->admin->qmgr, principal->name, &user);
    for (char group[PRINCIPAL_BYTES]; name_list_next(&user.groups, group);)
        name_list_add(groups, group);
    principal->groups = writer_text(groups);
}

static void on_looked_up(struct job *job)
{
    struct rights_inquiry *inquiry = QM_OWNER(job, struct rights_inquiry, job);
    struct writer out = {0};
    complete_principal(inquiry);
    if (inquiry->admin->server != NULL)
        server_answer(inquiry->admin->server, inquiry->connection_id,
                      inquiry->answer(inquiry, &out), &out);
    writer_free(&out);
    writer_free(&inquiry->account.groups);
    inquiry->release(inquiry);
}

enum outcome inquiry_start(struct rights_inquiry *inquiry, const struct client *asker,
                           const char *name, bool is_group)
{
    struct qmgr *qmgr = inquiry->admin->qmgr;
    TEXT_COPY(inquiry->principal.name, name);
    inquiry->is_group = is_group;
    inquiry->connection_id = asker->origin.connection_id;
    pool_submit(qmgr->pool, &inquiry->job, look_up, qmgr->loop, on_looked_up);
    return OUTCOME_LATER;
}
