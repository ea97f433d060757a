/* SET POLICY. A policy is an object like any other, but for its lists and its ACTION. */
#include "admin/mqsc/commands.h"
#include "admin/mqsc/rehearsal.h"
#include "base/text.h"
#include "qmgr/client/protection.h"
#include "security/protection/policy.h"

#include <string.h>
#include <strings.h>

static enum outcome edit_list(struct execution *execution, struct object *draft,
                              struct assignment change, bool removes)
{
    const char *name = attributes[change.id].name, *wanted = change.value.text;
    struct fault fault = {"it must be a distinguished name, on one line"};
    if (wanted[strspn(wanted, " ")] == '\0' || strchr(wanted, '\n') != NULL ||
        peer_name_check_pattern(wanted, &fault) != QM_OK)
        return report_failure(execution, 8243, "%s: %s", name, fault.text);
    struct writer list = {0};
    char pattern[PEER_NAME_BYTES];
    bool is_there = false;
    for (struct reader in = reader_of(span_of_text(object_text(draft, change.id)));
         protection_next_pattern(&in, pattern);) {
        bool is_same = strcasecmp(pattern, wanted) == 0;
        is_there |= is_same;
        if (!(is_same && removes))
            write_format(&list, "%s%s", list.length == 0 ? "" : "\n", pattern);
    }
    if (!is_there && !removes)
        write_format(&list, "%s%s", list.length == 0 ? "" : "\n", wanted);
    bool fits = !list.failed && list.length <= (size_t)attributes[change.id].maximum;
    object_set_text(draft, change.id, writer_text(&list));
    writer_free(&list);
    if (!is_there && removes && !execution->is_start_up)
        return report_failure(execution, 8147, "the policy has no %s('%s')", name, wanted);
    return fits ? OUTCOME_DONE
                : report_failure(execution, 8243, "all of a policy's %s may have %d bytes", name,
                                 attributes[change.id].maximum);
}

static enum outcome edit(struct execution *execution, const struct command *command,
                         struct object *draft, bool removes)
{
    for (size_t i = 0; i < command->assignments.count; i++) {
        struct assignment change = command->assignments.items[i];
        const char *refusal = attribute_refusal(change.id, change.value);
        if (refusal != NULL)
            return report_failure(execution, 8425, "that value of %s is refused: %s",
                                  attributes[change.id].name, refusal);
        if (!attributes[change.id].repeats)
            object_set(draft, change.id, change.value);
        else if (edit_list(execution, draft, change, removes) != OUTCOME_DONE)
            return OUTCOME_FAILED;
    }
    return OUTCOME_DONE;
}

/* What is wrong with it, or NULL. */
static const char *judge(const struct object *old, const struct object *draft, bool removes)
{
    bool has_signers = object_text(draft, ATTR_SIGNER)[0] != '\0';
    bool has_recipients = object_text(draft, ATTR_RECIP)[0] != '\0';
    if (has_signers && object_number(draft, ATTR_SIGNALG) == 0)
        return "SIGNER needs a SIGNALG, such as SIGNALG(SHA256)";
    if (has_recipients != (object_number(draft, ATTR_ENCALG) != 0))
        return has_recipients ? "RECIP needs an ENCALG, such as ENCALG(AES256)"
                              : "ENCALG needs at least one RECIP";
    if (removes && !has_signers && object_text(old, ATTR_SIGNER)[0] != '\0')
        return "with its last SIGNER removed, anyone could sign; ACTION(REPLACE) can say so";
    return NULL;
}

static bool is_unchanged(const struct object *old, const struct object *draft)
{
    for (enum attribute_id id = 0; old != NULL && id < ATTRIBUTE_COUNT; id++)
        if (object_has(draft, id) && !object_agrees(old, draft, id))
            return false;
    return old != NULL;
}

enum outcome run_set_policy(struct execution *execution, const struct command *command)
{
    const char *action = command->keywords[KEYWORD_ACTION];
    bool replaces = action == NULL || strcasecmp(action, "REPLACE") == 0;
    bool removes = !replaces && strcasecmp(action, "REMOVE") == 0;
    const struct object *old = command_object(execution, command);
    if (old == NULL && removes)
        return report_not_found(execution, command);
    const struct object *queue = execution_find(execution, FAMILY_QUEUE, command->name);
    if (queue != NULL && queue->kind == KIND_QMODEL)
        return report_failure(execution, 8425,
                              "the queues made from a model would not have its policy");
    struct object *draft = object_like(KIND_POLICY, command->name, replaces ? NULL : old);
    enum outcome outcome = edit(execution, command, draft, removes);
    const char *problem = outcome == OUTCOME_DONE ? judge(old, draft, removes) : NULL;
    if (problem != NULL)
        outcome = report_failure(execution, 8242, "%s", problem);
    if (outcome == OUTCOME_DONE) {
        report_done(execution, 9084, "policy set");
        report_harmless(execution, command, draft);
    }
    if (outcome != OUTCOME_DONE || is_unchanged(old, draft))
        object_free(draft);
    else if (execution->rehearsal != NULL)
        rehearsal_set(execution->rehearsal, FAMILY_POLICY, command->name, draft);
    else
        protection_spoil_handles(execution->admin->qmgr,
                                 catalog_save(execution->admin->qmgr, draft));
    return outcome;
}
