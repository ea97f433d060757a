#include "base/clock.h"
#include "base/file/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/daemon/presence.h"
#include "cli/group.h"
#include "replica/control/request.h"
#include "replica/net/secret.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000, LOOK_MS = 20 };

struct action {
    const char *name;
    const char *operand; /* NULL if it takes none. */
    bool needs_operand;
    enum request_type request;
    int (*conclude)(const struct arguments *arguments, const struct abode *abode, json_t *status);
};

/* A member does not answer while it opens its queue manager afresh. Asking again is safe only for
 * what changes nothing. */
static qm_status await_status(const struct abode *abode, json_t **out, struct fault *fault)
{
    int64_t deadline_ms = clock_steady_ms() + PATIENCE_MS;
    char socket_folder[PATH_MAX + sizeof REQUEST_FOLDER];
    snprintf(socket_folder, sizeof socket_folder, "%s/" REQUEST_FOLDER, abode->folder);
    for (qm_status status;; poll(NULL, 0, LOOK_MS)) {
        if ((status = request_make(abode->folder, REQUEST_STATUS, "", out, fault)) != QM_IO)
            return status;
        if (!phase_is_live(presence_of(abode).phase))
            return fault_set(fault, QM_IO, "%s is not running here; 'ferry run %s' starts it",
                             abode->name, abode->name);
        if (!file_exists(socket_folder))
            return fault_set(
                fault, QM_IO,
                "%s is not running as a replica; that takes a [replica] section in its qm.ini",
                abode->name);
        if (access(socket_folder, X_OK) != 0)
            return fault_set(fault, QM_IO, "only the user who runs %s may do that", abode->name);
        if (clock_steady_ms() > deadline_ms)
            return status;
    }
}

static int show(const struct arguments *arguments, const struct abode *abode, json_t *status)
{
    (void)abode;
    group_print(status, option_given(arguments, "json"));
    return EXIT_DONE;
}

/* It is over once a member is active in a later term. */
static int await_successor(const struct arguments *arguments, const struct abode *abode,
                           json_t *before)
{
    const char *wanted = arguments->operand_count > 1 ? arguments->operands[1] : NULL;
    for (int64_t deadline_ms = clock_steady_ms() + PATIENCE_MS; clock_steady_ms() < deadline_ms;
         poll(NULL, 0, LOOK_MS)) {
        json_t *status = NULL;
        struct fault fault;
        if (await_status(abode, &status, &fault) != QM_OK)
            return complain("%s", fault.text);
        const char *active = group_text(status, "active");
        int outcome = -1;
        if (active[0] != '\0' &&
            !json_equal(json_object_get(status, "term"), json_object_get(before, "term")))
            outcome = text_equal(active, group_text(before, "node")) ||
                              (wanted != NULL && !text_equal(active, wanted))
                          ? complain("the handover did not go as asked: %s was elected", active)
                          : show(arguments, abode, status);
        json_decref(status);
        if (outcome >= 0)
            return outcome;
    }
    return complain("no member has taken over; see 'ferry replica status'");
}

static const struct action actions[] = {
    {"keygen", "FILE", .needs_operand = true},
    {"status", NULL, false, REQUEST_STATUS, show},
    {"handover", "MEMBER", false, REQUEST_HAND_OVER, await_successor},
    {"add", "MEMBER=HOST:PORT", true, REQUEST_ADD, show},
    {"remove", "MEMBER", true, REQUEST_REMOVE, show},
};

static int make_secret(const char *path)
{
    struct fault fault;
    if (secret_create(path, &fault) != QM_OK)
        return complain("%s", fault.text);
    printf("Wrote %s. Copy it to each member, and keep it from everyone else.\n", path);
    return EXIT_DONE;
}

static int ask(const struct arguments *arguments, const struct action *action, const char *operand)
{
    struct abode abode;
    struct fault fault;
    json_t *answer = NULL;
    qm_status status = home_find(option_text(arguments, "qmgr", ""), &abode, &fault);
    if (status == QM_OK)
        status = await_status(&abode, &answer, &fault);
    if (status == QM_OK && action->request != REQUEST_STATUS) {
        json_decref(answer);
        answer = NULL;
        status = request_make(abode.folder, action->request, operand, &answer, &fault);
        if (status == QM_IO)
            fault_prefix(&fault, "it may or may not have been done");
    }
    int outcome =
        status == QM_OK ? action->conclude(arguments, &abode, answer) : complain("%s", fault.text);
    json_decref(answer);
    return outcome;
}

static int run(const struct arguments *arguments)
{
    const char *operand = arguments->operand_count > 1 ? arguments->operands[1] : "";
    for (const struct action *action = actions; action < actions + QM_COUNT(actions); action++) {
        if (!text_equal(action->name, arguments->operands[0]))
            continue;
        if (action->operand == NULL && arguments->operand_count > 1)
            return complain_of_usage(arguments->command, "%s takes nothing more", action->name);
        if (action->needs_operand && operand[0] == '\0')
            return complain_of_usage(arguments->command, "%s needs %s", action->name,
                                     action->operand);
        if (action->conclude == NULL && arguments->options.count > 0)
            return complain_of_usage(arguments->command, "%s takes no options", action->name);
        return finish_output(action->conclude == NULL ? make_secret(operand)
                                                      : ask(arguments, action, operand));
    }
    return complain_of_usage(arguments->command, "say keygen, status, handover, add or remove");
}

const struct subcommand replica_command = {
    .name = "replica",
    .summary = "see and steer a group of replicas",
    .operands = "keygen|status|handover|add|remove [OPERAND]",
    .min_operands = 1,
    .max_operands = 2,
    .options = {QMGR_OPTION, JSON_OPTION},
    .details = "  keygen FILE            make the secret file that each member needs\n"
               "  status                 show each member's role, lag and last contact\n"
               "  handover [MEMBER]      make another member active\n"
               "  add MEMBER=HOST:PORT   make a seat for a new member\n"
               "  remove MEMBER          take a member out of the group\n"
               "Run the last three on the active member.",
    .example = "ferry replica status -m QM1",
    .run = run,
};
