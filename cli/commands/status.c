#include "admin/admin.h"
#include "api/client/verbs.h"
#include "base/clock.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "cli/group.h"
#include "cli/output/printing.h"
#include "cli/output/table.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { USUAL_WAIT_MS = 60000, PAUSE_MS = 50, LAST_ANSWER_SECONDS = 3 };

static const struct table_form tables[] = {
    {"queues",
     {{"QUEUE", "name"},
      {"DEPTH", "depth"},
      {"MAXDEPTH", "max_depth"},
      {"UNCOMMITTED", "uncommitted"},
      {"READERS", "readers"},
      {"WRITERS", "writers"}}},
    {"channels",
     {{"CHANNEL", "name"},
      {"TYPE", "type"},
      {"STATE", "state"},
      {"PARTNER", "partner"},
      {"ADDRESS", "address"},
      {"MESSAGES", "messages"},
      {"PROBLEM", "last_error"}}},
    {"listeners", {{"LISTENER", "name"}, {"STATE", "state"}, {"ADDRESS", "address"}}},
};

static int print_for_people(const char *text)
{
    json_t *status = json_loads(text, 0, NULL);
    if (status == NULL)
        return complain("the queue manager's answer is not JSON");
    const json_t *memory = json_object_get(status, "memory");
    printf("%s is running as process %lld. Other connections: %lld. Messages in memory: %.1f of "
           "%.0f MiB.\n",
           json_string_value(json_object_get(status, "name")), json_number_at(status, "process"),
           json_number_at(status, "connections") - 1,
           (double)json_number_at(memory, "used_bytes") / MIB,
           (double)json_number_at(memory, "budget_bytes") / MIB);
    const json_t *shortage = json_object_get(json_object_get(status, "disk"), "shortage");
    if (json_string_length(shortage) > 0)
        printf("Puts are refused with 2056, as %s.\n", json_string_value(shortage));
    for (size_t i = 0; i < QM_COUNT(tables); i++) {
        const json_t *rows = json_object_get(status, tables[i].key);
        if (json_array_size(rows) > 0)
            table_print(&tables[i], rows);
    }
    json_decref(status);
    return EXIT_DONE;
}

/* Even the certificate to trust may be missing or stale until the queue manager has started. */
static bool may_pass(MQLONG reason)
{
    static const MQLONG passing[] = {
        MQRC_Q_MGR_NAME_ERROR,      MQRC_Q_MGR_NOT_AVAILABLE,  MQRC_Q_MGR_QUIESCING,
        MQRC_Q_MGR_STOPPING,        MQRC_CONNECTION_BROKEN,    MQRC_HOST_NOT_AVAILABLE,
        MQRC_CHANNEL_NOT_AVAILABLE, MQRC_KEY_REPOSITORY_ERROR, MQRC_SSL_INITIALIZATION_ERROR};
    for (size_t i = 0; i < QM_COUNT(passing); i++)
        if (passing[i] == reason)
            return true;
    return false;
}

/* Explains a failure. */
static bool await_readiness(const char *qmgr_name, MQLONG wait_ms)
{
    for (int64_t deadline_ms = clock_steady_ms() + wait_ms;; poll(NULL, 0, PAUSE_MS)) {
        struct attachment attachment;
        MQLONG reason = attach_quietly(&attachment, qmgr_name);
        detach(&attachment);
        if (reason == MQRC_NONE || (!attachment_must_be_remote() && group_has_standby(qmgr_name)))
            return true;
        if (!may_pass(reason))
            return explain(&attachment, "cannot connect", reason);
        if (clock_steady_ms() >= deadline_ms) {
            complain("the queue manager is not ready after %g s", wait_ms / 1000.0);
            return !group_explain_unless_active(qmgr_name) &&
                   explain(&attachment, "cannot connect", reason);
        }
    }
}

/* An application's user may wait for the queue manager, though not look into it. */
static int print_readiness(const char *qmgr_name, bool is_json)
{
    if (is_json)
        print_json(json_pack("{so}", "name", json_text(qmgr_name)), JSON_INDENT(2));
    else
        printf("%s is ready. Only its administrators may see more.\n", qmgr_name);
    return EXIT_DONE;
}

static int print_status(struct attachment *attachment, const struct arguments *arguments)
{
    bool is_json = option_given(arguments, "json");
    struct writer answer = {0};
    int32_t outcome;
    int status = EXIT_DONE;
    MQLONG reason =
        verb_service(attachment->connection, SERVICE_STATUS, span_of(NULL, 0), &outcome, &answer);
    if (reason == MQRC_NOT_AUTHORIZED && option_given(arguments, "wait")) {
        status = print_readiness(attachment->qmgr_name, is_json);
    } else if (reason != MQRC_NONE) {
        explain(attachment, "the request failed", reason);
        status = EXIT_FAILED;
    } else if (is_json) {
        puts(writer_text(&answer));
    } else if ((status = print_for_people(writer_text(&answer))) == EXIT_DONE) {
        group_print_members_if_active(attachment->qmgr_name);
    }
    writer_free(&answer);
    return status;
}

static int show(const struct arguments *arguments)
{
    const char *qmgr_name = option_text(arguments, "qmgr", "");
    if (!attachment_must_be_remote() &&
        group_print_unless_active(qmgr_name, option_given(arguments, "json")))
        return finish_output(EXIT_DONE);
    struct attachment attachment;
    int status =
        attach(&attachment, qmgr_name) ? print_status(&attachment, arguments) : EXIT_FAILED;
    detach(&attachment);
    return finish_output(status);
}

/* A daemon that is frozen takes a connection and never answers it. */
static void on_overdue(int number)
{
    (void)number;
    static const char cause[] = "ferry: the queue manager is not ready: it does not answer\n";
    (void)!write(STDERR_FILENO, cause, sizeof cause - 1);
    _exit(EXIT_FAILED);
}

static int run(const struct arguments *arguments)
{
    const char *wait = option_text(arguments, "wait", NULL);
    MQLONG wait_ms = USUAL_WAIT_MS;
    if (wait != NULL && wait[0] != '\0' && !parse_wait(arguments, &wait_ms))
        return EXIT_USAGE;
    if (wait != NULL) {
        signal(SIGALRM, on_overdue);
        alarm((unsigned)wait_ms / 1000 + LAST_ANSWER_SECONDS);
        if (!await_readiness(option_text(arguments, "qmgr", ""), wait_ms))
            return EXIT_FAILED;
        alarm(0);
    }
    return show(arguments);
}

const struct subcommand status_command = {
    .name = "status",
    .summary = "show queues, channels and listeners at a glance",
    .operands = "",
    .options = {QMGR_OPTION,
                JSON_OPTION,
                {"wait", 0, "[SECONDS]",
                 "first wait until it is ready, by default for up to 60 s"}},
    .details =
        "Shows a queue manager's queues, channels and listeners. The exit status is 1 if it is\n"
        "not running.",
    .example = "ferry status -m QM1 --json",
    .run = run,
};
