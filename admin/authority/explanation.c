#include "admin/authority/explanation.h"

#include "admin/authority/inquiry.h"
#include "base/text.h"
#include "qmgr/access/users.h"
#include "qmgr/client/authority.h"

#include <stdlib.h>
#include <string.h>

struct explanation {
    struct rights_inquiry inquiry;
    char queue[NAME_BYTES + 1];
};

static void explain_right(const struct ruling *ruling, unsigned right, struct writer *out)
{
    struct writer word = {0};
    rights_format(right, &word);
    write_format(out, "  %-8s %-4s ", writer_text(&word), ruling->held & right ? "yes" : "no");
    ruling_format_grounds(ruling, out);
    if (!(ruling->held & right)) {
        write_format(out, "\n%16s", "");
        ruling_format_remedy(ruling, right, out);
    }
    write_format(out, "\n");
    writer_free(&word);
}

static void explain_publishing(const struct qmgr *qmgr, const struct principal *principal,
                               const struct path *path, struct writer *out)
{
    struct ruling ruling = authority_rule(qmgr, principal, OBJTYPE_QUEUE, path_first(path)->name);
    explain_right(&ruling, RIGHT_PUT, out);
    struct span topic = span_of_text(object_text(path_last(path), ATTR_TOPICSTR));
    ruling = authority_rule_on_topic(qmgr, principal, topic, RIGHT_PUB);
    explain_right(&ruling, RIGHT_PUB, out);
}

static void explain_user(const struct qmgr *qmgr, const struct principal *principal,
                         const char *way, const struct path *path, struct writer *out)
{
    static const unsigned rights[] = {RIGHT_PUT, RIGHT_GET, RIGHT_BROWSE, RIGHT_INQ};
    bool is_partner = principal->partner[0] != '\0';
    write_format(out, "%s, %s%s%s:\n", principal->name, way,
                 principal->groups[0] == '\0' ? "" : ", in ", principal->groups);
    struct ruling ruling = authority_rule(qmgr, principal, OBJTYPE_QMGR, "");
    if (!is_partner)
        explain_right(&ruling, RIGHT_CONNECT, out);
    if (path_last(path)->kind == KIND_TOPIC) {
        explain_publishing(qmgr, principal, path, out);
        return;
    }
    for (size_t i = 0; i < (is_partner ? 1 : QM_COUNT(rights)); i++) {
        ruling = authority_rule_on_path(qmgr, principal, path, rights[i]);
        if (!path->is_remote || !(rights[i] & (RIGHT_GET | RIGHT_BROWSE)))
            explain_right(&ruling, rights[i], out);
    }
}

static void explain_ways(const struct rights_inquiry *inquiry, const struct path *path,
                         struct writer *out)
{
    const struct qmgr *qmgr = inquiry->admin->qmgr;
    struct principal principal = inquiry->principal;
    struct user user;
    bool has_password = users_find(qmgr, principal.name, &user);
    if (inquiry->has_account) {
        explain_user(qmgr, &principal, "as a local program", path, out);
        principal.is_administrator = false;
        principal.groups = user.groups;
    }
    if (has_password)
        explain_user(qmgr, &principal, "with a password", path, out);
    else if (principal.partner[0] != '\0')
        explain_user(qmgr, &principal, "as a partner whose channel has no MCAUSER", path, out);
    else if (!inquiry->has_account)
        explain_user(qmgr, &principal,
                     "by certificate or MCAUSER (it has no password and no Unix account)", path,
                     out);
}

static enum outcome answer(struct rights_inquiry *inquiry, struct writer *out)
{
    const struct explanation *explanation = QM_OWNER(inquiry, struct explanation, inquiry);
    struct client *resolver = client_open(inquiry->admin->qmgr, &queue_manager_itself, "");
    struct path path;
    MQLONG reason = resolve_queue(resolver, "", explanation->queue, &path);
    if (reason == MQRC_NONE)
        explain_ways(inquiry, &path, out);
    else
        write_format(out, "Nobody can open it: %s.\n", client_cause(resolver));
    client_close(resolver);
    return reason == MQRC_NONE ? OUTCOME_DONE : OUTCOME_FAILED;
}

static void release(struct rights_inquiry *inquiry)
{
    free(QM_OWNER(inquiry, struct explanation, inquiry));
}

int32_t explanation_serve(void *context, struct client *client, struct span request,
                          struct writer *out)
{
    struct explanation explanation = {{.admin = context, .answer = answer, .release = release}, ""};
    struct reader in = reader_of(request);
    char user[PRINCIPAL_BYTES];
    READ_TEXT(&in, user);
    struct span queue = read_rest(&in);
    text_from_field(explanation.queue, sizeof explanation.queue, (const char *)queue.bytes,
                    queue.length);
    if (in.failed || !queue_name_is_valid(explanation.queue) ||
        !(principal_name_is_valid(user) || principal_names_partner(user))) {
        write_format(out, "A user's name has " PRINCIPAL_RULE ", and a queue's 1 to %d %s.\n",
                     NAME_LENGTH, NAME_RULE);
        return OUTCOME_FAILED;
    }
    struct explanation *kept = memory_copy(&explanation, sizeof explanation);
    return inquiry_start(&kept->inquiry, client, user, false);
}
