#include "admin/console/monitoring/monitoring.h"

#include "base/text.h"
#include "qmgr/state/space.h"

struct health {
    enum http_status status;
    const char *word, *problem;
};

/* A full disk is no reason to restart it or to turn programs away: they must drain it. */
static struct health judge(const struct console *console, const json_t *group, bool must_be_active)
{
    const char *shortage = space_report(console->qmgr->space).shortage;
    if (console->qmgr->is_quiescing)
        return (struct health){STATUS_UNAVAILABLE, "stopping", "it has been told to stop"};
    if (group != NULL && json_text_at(group, "problem")[0] != '\0')
        return (struct health){STATUS_UNAVAILABLE, "unavailable", json_text_at(group, "problem")};
    if (group != NULL && json_text_at(group, "active")[0] == '\0')
        return (struct health){STATUS_UNAVAILABLE, "unavailable", "it knows of no active member"};
    if (must_be_active && console->admin == NULL)
        return (struct health){STATUS_UNAVAILABLE, "unavailable", "this member is not active"};
    return (struct health){STATUS_OK, shortage[0] == '\0' ? "ok" : "degraded", shortage};
}

void monitoring_health(struct web_request *request)
{
    const char *wanted = web_parameter(request, "role");
    if (wanted[0] != '\0' && !text_equal(wanted, "active")) {
        web_refuse(request, STATUS_BAD_REQUEST, "role can only be active");
        return;
    }
    json_t *group = console_describe_group(request->console);
    struct health health = judge(request->console, group, wanted[0] != '\0');
    json_t *answer =
        json_pack("{ss ss ss so}", "status", health.word, "name", request->console->qmgr->name,
                  "role", group == NULL ? "active" : json_text_at(group, "role"), "problem",
                  json_text(health.problem));
    json_object_set(answer, "active", json_object_get(group, "active"));
    json_decref(group);
    request->is_prompt = true;
    web_answer_as(request, health.status, answer);
}
