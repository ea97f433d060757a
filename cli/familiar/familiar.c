#include "cli/familiar/familiar.h"

#include "admin/admin.h"
#include "api/client/cause.h"
#include "api/client/verbs.h"
#include "base/text.h"
#include "cli/daemon/presence.h"
#include "cli/password_prompt.h"

#include <ctype.h>
#include <libgen.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAUSE_MS = 5, WATCH_MS = 200 };

/* clang-format off */
const struct subcommand *const familiar_commands[] = {
    &crtmqm_command,
    &strmqm_command,
    &endmqm_command,
    &dltmqm_command,
    &dspmq_command,
    &dspmqver_command,
    &runmqsc_command,
    &dmpmqcfg_command,
    &setmqaut_command,
    &dspmqaut_command,
    &runmqlsr_command,
    &runmqchl_command,
    &runmqchi_command,
    &runmqtrm_command,
    &runmqtmc_command,
    &runmqdlq_command,
    NULL,
};
/* clang-format on */

/* The last row is for all else. */
static const struct failure {
    int exit_status;
    MQLONG reason;
    int number;
} failures[] = {
    {EXIT_RUNNING, MQRC_NONE, 8041},
    {EXIT_EXISTS, MQRC_NONE, 8110},
    {EXIT_NO_SUCH_QMGR, MQRC_Q_MGR_NAME_ERROR, 8118},
    {EXIT_BAD_PARAMETER, MQRC_NONE, 7027},
    {EXIT_NOT_AVAILABLE, MQRC_Q_MGR_NOT_AVAILABLE, 8146},
    {EXIT_NOT_AVAILABLE, MQRC_HOST_NOT_AVAILABLE, 9202},
    {EXIT_STOPPING, MQRC_Q_MGR_QUIESCING, 8156},
    {EXIT_BAD_NAME, MQRC_NONE, 7048},
    {EXIT_NOT_AUTHORIZED, MQRC_NOT_AUTHORIZED, 8135},
    {EXIT_UNEXPECTED, MQRC_NONE, 8101},
};

static const struct failure *failure_of(int exit_status, MQLONG reason)
{
    const struct failure *failure = failures;
    while (failure < failures + QM_COUNT(failures) - 1 &&
           (reason == MQRC_NONE ? failure->exit_status != exit_status : failure->reason != reason))
        failure++;
    return failure;
}

static void print_failure(FILE *out, const struct failure *failure, struct fault *message)
{
    text_make_printable(message->text);
    if (strcspn(message->text, " ") < strcspn(message->text, "/")) /* A path keeps its case. */
        message->text[0] = (char)toupper((unsigned char)message->text[0]);
    fflush(stdout);
    fprintf(out, "AMQ%dE: %s.\n", failure->number, message->text);
}

int familiar_fail(int exit_status, const char *format, ...)
{
    struct fault message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    print_failure(stderr, failure_of(exit_status, MQRC_NONE), &message);
    return exit_status;
}

int familiar_fail_with(qm_status status, const struct fault *fault)
{
    return familiar_fail(status == QM_NOT_AUTHORIZED ? EXIT_NOT_AUTHORIZED : EXIT_UNEXPECTED, "%s",
                         fault->text);
}

void familiar_say(const struct arguments *arguments, const char *format, ...)
{
    if (option_given(arguments, "z"))
        return;
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    putchar('\n');
    fflush(stdout);
}

void familiar_note_harmless(const struct arguments *arguments, const char *const *options,
                            const char *why)
{
    struct writer given = {0};
    for (; *options != NULL; options++)
        if (option_given(arguments, *options))
            write_format(&given, " -%s", *options);
    if (given.length > 0 && !option_given(arguments, "z"))
        fprintf(stderr, "Note: without effect, as %s:%s.\n", why, writer_text(&given));
    writer_free(&given);
}

int familiar_find(const char *name, struct abode *out)
{
    struct fault fault;
    qm_status status = home_find(name, out, &fault);
    if (status == QM_OK)
        return EXIT_DONE;
    if (status == QM_NOT_FOUND)
        return familiar_fail(EXIT_NO_SUCH_QMGR, "%s", fault.text);
    if (status == QM_INVALID)
        return familiar_fail(EXIT_BAD_NAME, "name a queue manager: %s", fault.text);
    return familiar_fail_with(status, &fault);
}

int familiar_find_named(const char *name, struct abode *out)
{
    if (name[0] != '\0')
        return familiar_find(name, out);
    familiar_fail(EXIT_BAD_NAME, "the queue manager's name is blank");
    return EXIT_BAD_NAME;
}

/* Started by root, another user's queue manager would gain files that its owner cannot read. */
static bool is_ours(const struct abode *abode)
{
    char *path = memory_format("%s/data", abode->folder);
    struct stat about;
    bool is_owner = stat(path, &about) == 0 && about.st_uid == geteuid();
    free(path);
    return is_owner;
}

int familiar_check_ended(const struct abode *abode)
{
    enum phase phase = presence_of(abode).phase;
    if (phase == PHASE_QUIESCING)
        return familiar_fail(EXIT_STOPPING,
                             "queue manager %s is ending; 'endmqm -w %s' waits for that",
                             abode->name, abode->name);
    if (phase_is_live(phase))
        return familiar_fail(EXIT_RUNNING, "queue manager %s is running", abode->name);
    if (!is_ours(abode))
        return familiar_fail(EXIT_NOT_AUTHORIZED, "only the user who owns %s/data may do that",
                             abode->folder);
    return EXIT_DONE;
}

const char *familiar_installation(void)
{
    static char program[PATH_MAX];
    return realpath("/proc/self/exe", program) == NULL ? "" : dirname(dirname(program));
}

/* Fails if the queue manager is ending. */
static MQLONG inquire_name(MQHCONN connection, char name[NAME_BYTES])
{
    MQOD object = {MQOD_DEFAULT};
    object.ObjectType = MQOT_Q_MGR;
    MQHOBJ handle = MQHO_UNUSABLE_HOBJ;
    MQLONG reason = verb_open(connection, &object, MQOO_INQUIRE | MQOO_FAIL_IF_QUIESCING, &handle);
    if (reason != MQRC_NONE)
        return reason;
    MQCHAR48 field = "";
    reason = verb_inquire(connection, handle,
                          &(struct attribute_arrays){.selector_count = 1,
                                                     .selectors = (MQLONG[]){MQCA_Q_MGR_NAME},
                                                     .character_count = sizeof field,
                                                     .characters = field});
    text_from_field(name, NAME_BYTES, field, sizeof field);
    return reason == MQRC_NONE ? verb_close(connection, &handle, MQCO_NONE) : reason;
}

/* Not in the environment, where the programs that a monitor starts would find it. */
static struct {
    const char *user;
    struct writer password;
} login;

bool familiar_ask_password(const struct arguments *arguments)
{
    struct fault fault;
    login.user = option_text(arguments, "u", NULL);
    if (login.user == NULL || password_prompt(login.user, false, &login.password, &fault) == QM_OK)
        return true;
    complain("%s", fault.text);
    return false;
}

MQLONG familiar_connect(struct attachment *attachment, const char *name, bool as_client)
{
    *attachment = (struct attachment){.connection = MQHC_UNUSABLE_HCONN, .queue_name = ""};
    if (strlen(name) > NAME_LENGTH)
        return refuse(MQRC_Q_MGR_NAME_ERROR, "a name may be %d characters long", NAME_LENGTH);
    TEXT_COPY(attachment->qmgr_name, name);
    MQCNO options = {MQCNO_DEFAULT};
    MQCSP security = {MQCSP_DEFAULT};
    options.Version = MQCNO_VERSION_5;
    options.Options = as_client ? MQCNO_CLIENT_BINDING : MQCNO_LOCAL_BINDING;
    if (login.user != NULL) {
        security.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
        security.CSPUserIdPtr = (void *)login.user;
        security.CSPUserIdLength = (MQLONG)strlen(login.user);
        security.CSPPasswordPtr = login.password.bytes;
        security.CSPPasswordLength = (MQLONG)login.password.length;
        options.SecurityParmsPtr = &security;
    }
    return verb_connect(name, &options, &attachment->connection);
}

bool familiar_attach(struct attachment *attachment, const char *name, bool as_client, FILE *report)
{
    MQLONG reason = familiar_connect(attachment, name, as_client);
    if (reason == MQRC_NONE)
        reason = inquire_name(attachment->connection, attachment->qmgr_name);
    if (reason == MQRC_NONE)
        return true;
    struct fault message;
    fault_set(&message, QM_INVALID, "cannot connect: %s (%d %s)", last_cause(), reason,
              reason_name(reason));
    print_failure(report, failure_of(EXIT_UNEXPECTED, reason), &message);
    return false;
}

bool familiar_mqsc(struct attachment *attachment, struct writer *answer, const char *format, ...)
{
    char *command = NULL;
    va_list arguments;
    va_start(arguments, format);
    bool is_sent = vasprintf(&command, format, arguments) >= 0;
    va_end(arguments);
    if (!is_sent)
        return false;
    int32_t outcome = OUTCOME_FAILED;
    answer->length = 0;
    is_sent = attachment_call(attachment, SERVICE_MQSC, span_of_text(command), &outcome, answer);
    free(command);
    return is_sent && outcome == OUTCOME_DONE;
}

void familiar_pause(void)
{
    poll(NULL, 0, PAUSE_MS);
}

bool familiar_keep_watch(const struct attachment *attachment)
{
    char name[NAME_BYTES];
    poll(NULL, 0, WATCH_MS);
    return inquire_name(attachment->connection, name) == MQRC_NONE;
}
