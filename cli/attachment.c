#include "cli/attachment.h"

#include "api/client/cause.h"
#include "api/client/remote/directory.h"
#include "api/client/verbs.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/group.h"
#include "message/reason.h"
#include "wire/home.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In the advice, @ stands for the queue manager and # for the queue. */
#define SEE_CLUSTER "See where its queues are: ferry cluster status -m @"

static const struct {
    MQLONG reason;
    const char *advice;
} next_steps[] = {
    {MQRC_CLUSTER_RESOLUTION_ERROR, SEE_CLUSTER},
    {MQRC_SECURITY_ERROR,
     "See who may sign and read: echo 'DISPLAY POLICY(*) ALL' | ferry mqsc -m @"},
    {MQRC_Q_MGR_NAME_ERROR, "Choose one with -m NAME, or create one: ferry run @"},
    {MQRC_Q_MGR_NOT_AVAILABLE, "Start it: ferry run @"},
    {MQRC_HOST_NOT_AVAILABLE, "Check the address in MQSERVER, and that a listener runs there."},
    {MQRC_UNKNOWN_CHANNEL_NAME, "Define the channel there, with CHLTYPE(SVRCONN)."},
    {MQRC_KEY_REPOSITORY_ERROR, "Save what 'ferry cert' prints there, and name it in MQSSLKEYR."},
    {MQRC_SSL_INITIALIZATION_ERROR, "MQSSLKEYR must name what 'ferry cert' prints there."},
    {MQRC_CONNECTION_BROKEN, "See why in its log, then start it: ferry run @"},
    {MQRC_NOT_AUTHORIZED,
     "Run this as the queue manager's owner, or log in with FERRY_USER and FERRY_PASSWORD.\nIf a "
     "right is missing, the log has the command that grants it."},
    {MQRC_UNKNOWN_OBJECT_NAME,
     "Names are case-sensitive. To define it: echo \"DEFINE QLOCAL('#')\" | ferry mqsc -m @"},
    {MQRC_Q_FULL, "Get some messages from it, or raise its MAXDEPTH."},
    {MQRC_MSG_TOO_BIG_FOR_Q, "Raise the queue's MAXMSGL."},
    {MQRC_MSG_TOO_BIG_FOR_Q_MGR,
     "Raise MAXMSGL, up to 100 MiB, on the queue manager and on the queue."},
    {MQRC_PUT_INHIBITED, "Alter it to PUT(ENABLED) or, if it is a topic, to PUB(ENABLED)."},
    {MQRC_GET_INHIBITED, "Alter it to GET(ENABLED)."},
    {MQRC_OBJECT_IN_USE,
     "Wait for the other reader to finish, or look without taking: ferry browse -m @ #"},
    {MQRC_UNKNOWN_REMOTE_Q_MGR,
     "Define a queue with USAGE(XMITQ), and name it in the remote queue's XMITQ."},
    {MQRC_OPTION_NOT_VALID_FOR_TYPE,
     "Read it at the queue manager that holds its messages or, for a topic, with ferry subscribe."},
    {MQRC_PUBLICATION_FAILURE,
     "Mend that subscription's queue, or give the queue manager a DEADQ."},
    {MQRC_SUBSCRIPTION_IN_USE, "Wait for the other subscriber to finish."},
    {MQRC_TOPIC_NOT_ALTERABLE, "Choose another name, or remove the old one with DELETE SUB."},
    {MQRC_SELECTOR_NOT_ALTERABLE, "Choose another name, or remove the old one with DELETE SUB."},
    {MQRC_SELECTOR_SYNTAX_ERROR, "Write it as in SQL, such as: Colour = 'red' AND Size > 3"},
    {MQRC_TOPIC_STRING_ERROR, "Write its levels between slashes, such as: prices/fruit"},
    {MQRC_XQH_ERROR, "Put to a QREMOTE that uses this transmission queue instead."},
};

static void advise(const struct attachment *attachment, const char *advice)
{
    const char *qmgr =
        name_is_valid(attachment->qmgr_name, NAME_LENGTH) ? attachment->qmgr_name : "NAME";
    const char *queue =
        name_is_valid(attachment->queue_name, NAME_LENGTH) ? attachment->queue_name : "QUEUE";
    for (; *advice != '\0'; advice++) {
        if (*advice == '@' || *advice == '#')
            fputs(*advice == '@' ? qmgr : queue, stderr);
        else
            fputc(*advice, stderr);
    }
    fputc('\n', stderr);
}

static void state_cause(const char *failed_action, MQLONG reason)
{
    complain("%s: %s (%d %s)", failed_action, last_cause(), reason, reason_name(reason));
}

static void advise_on(const struct attachment *attachment, MQLONG reason)
{
    const char *advice = "See the state of things: ferry status -m @";
    for (size_t i = 0; i < QM_COUNT(next_steps); i++)
        if (next_steps[i].reason == reason)
            advice = next_steps[i].advice;
    advise(attachment, advice);
}

bool explain(const struct attachment *attachment, const char *failed_action, MQLONG reason)
{
    state_cause(failed_action, reason);
    advise_on(attachment, reason);
    return false;
}

/* DEFINE QLOCAL(orders) makes ORDERS, and advice to define 'orders' too would only mislead. */
static bool suggest_capitals(const struct attachment *attachment)
{
    char name[NAME_BYTES];
    TEXT_COPY(name, attachment->queue_name);
    for (char *letter = name; *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    MQOD object = {MQOD_DEFAULT};
    TEXT_TO_FIELD(object.ObjectName, name);
    MQHOBJ handle = MQHO_UNUSABLE_HOBJ; /* It closes with the connection. */
    if (verb_open(attachment->connection, &object, MQOO_INQUIRE, &handle) != MQRC_NONE)
        return false;
    if (text_equal(name, attachment->queue_name))
        advise(attachment, SEE_CLUSTER);
    else
        fprintf(stderr, "Did you mean %s? MQSC turns a name without quotes into capitals.\n", name);
    return true;
}

bool attachment_must_be_remote(void)
{
    const char *type = getenv("MQ_CONNECT_TYPE");
    return type != NULL && strcasecmp(type, "CLIENT") == 0;
}

/* The library then chooses between here and there, as it does for any program. */
static MQLONG connect_anywhere(struct attachment *attachment, const char *qmgr_name)
{
    if (strlen(qmgr_name) > NAME_LENGTH)
        return refuse(MQRC_Q_MGR_NAME_ERROR, "a name may be %d characters long", NAME_LENGTH);
    TEXT_COPY(attachment->qmgr_name, qmgr_name);
    MQLONG reason = verb_connect(qmgr_name, &(MQCNO){MQCNO_DEFAULT}, &attachment->connection);
    if (reason == MQRC_NONE)
        verb_connected_name(attachment->connection, attachment->qmgr_name);
    return reason;
}

static MQLONG connect_here(struct attachment *attachment, const char *qmgr_name)
{
    struct abode abode;
    struct fault fault;
    qm_status status = home_find(qmgr_name, &abode, &fault);
    TEXT_COPY(attachment->qmgr_name, status == QM_OK ? abode.name : qmgr_name);
    if (status == QM_OK)
        return verb_connect(abode.name, &(MQCNO){MQCNO_DEFAULT}, &attachment->connection);
    return refuse(status == QM_NOT_AUTHORIZED ? MQRC_NOT_AUTHORIZED : MQRC_Q_MGR_NAME_ERROR, "%s",
                  fault.text);
}

static bool may_be_remote(void)
{
    return attachment_must_be_remote() || directory_is_given(&(MQCNO){MQCNO_DEFAULT});
}

MQLONG attach_quietly(struct attachment *attachment, const char *qmgr_name)
{
    *attachment = (struct attachment){.connection = MQHC_UNUSABLE_HCONN, .queue_name = ""};
    return (may_be_remote() ? connect_anywhere : connect_here)(attachment, qmgr_name);
}

bool attach(struct attachment *attachment, const char *qmgr_name)
{
    MQLONG reason = attach_quietly(attachment, qmgr_name);
    if (reason == MQRC_Q_MGR_NOT_AVAILABLE && !may_be_remote() &&
        group_explain_unless_active(attachment->qmgr_name))
        return false;
    return reason == MQRC_NONE || explain(attachment, "cannot connect", reason);
}

bool attach_queue(struct attachment *attachment, const char *queue_name, MQLONG options)
{
    MQOD object = {MQOD_DEFAULT};
    TEXT_TO_FIELD(object.ObjectName, queue_name);
    attachment->queue_name = queue_name;
    MQLONG reason = queue_name_is_valid(queue_name)
                        ? verb_open(attachment->connection, &object, options, &attachment->queue)
                        : refuse(MQRC_UNKNOWN_OBJECT_NAME, "'%.80s' is not a name of 1 to %d %s",
                                 queue_name, NAME_LENGTH, NAME_RULE);
    if (reason == MQRC_NONE)
        return true;
    state_cause("cannot open the queue", reason);
    if (reason != MQRC_UNKNOWN_OBJECT_NAME || !suggest_capitals(attachment))
        advise_on(attachment, reason);
    return false;
}

bool attach_topic(struct attachment *attachment, const char *topic, MQLONG options)
{
    MQOD object = {MQOD_DEFAULT};
    object.Version = MQOD_VERSION_4;
    object.ObjectType = MQOT_TOPIC;
    object.ObjectString.VSPtr = (char *)topic;
    object.ObjectString.VSLength = MQVS_NULL_TERMINATED;
    MQLONG reason = topic[0] == '\0'
                        ? refuse(MQRC_TOPIC_STRING_ERROR, "the topic string is empty")
                        : verb_open(attachment->connection, &object, options, &attachment->queue);
    return reason == MQRC_NONE || explain(attachment, "cannot open the topic", reason);
}

bool attachment_call(struct attachment *attachment, const char *service, struct span request,
                     int32_t *outcome, struct writer *answer)
{
    MQLONG reason = verb_service(attachment->connection, service, request, outcome, answer);
    return reason == MQRC_NONE || explain(attachment, "the request failed", reason);
}

void detach(struct attachment *attachment)
{
    if (attachment->connection == MQHC_UNUSABLE_HCONN)
        return;
    verb_back_out(attachment->connection);
    verb_disconnect(&attachment->connection);
}
