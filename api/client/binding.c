#include "api/client/binding.h"

#include "api/client/cause.h"
#include "api/client/password.h"
#include "api/client/remote/dial.h"
#include "api/client/remote/directory.h"
#include "api/client/remote/pulse.h"
#include "api/client/structure.h"
#include "base/text.h"
#include "wire/home.h"

#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#ifdef FERRY_CLIENT_LIBRARY
static const bool prefers_channels = true;
#else
static const bool prefers_channels = false;
#endif

static MQLONG compose_hello(const char *qmgr_name, const MQCNO *options, const void *theirs,
                            struct mqi_connect *hello)
{
    *hello = (struct mqi_connect){0};
    TEXT_TO_FIELD(hello->qmgr, qmgr_name[0] == '*' ? "" : qmgr_name);
    memcpy(hello->application, options->ApplName, sizeof hello->application);
    const char *named = secure_getenv("MQAPPLNAME");
    if (text_field_length(hello->application, sizeof hello->application) == 0)
        TEXT_TO_FIELD(hello->application, named == NULL ? program_invocation_short_name : named);
    return password_add_to_hello(options, theirs, hello);
}

static MQLONG log_in(struct conversation *conversation, const struct mqi_connect *hello)
{
    struct writer *out = &line_begin(&conversation->line, MQI_CONNECT)->own;
    write_bytes(out, MQI_MAGIC, MQI_MAGIC_BYTES);
    write_u16(out, MQI_VERSION);
    layout_encode(&mqi_connect_layout, hello, out);
    struct reader reply;
    MQLONG reason = line_call(&conversation->line, &reply);
    if (reason != MQRC_NONE)
        return reason == MQRC_CONNECTION_BROKEN ? MQRC_Q_MGR_NOT_AVAILABLE : reason;
    layout_decode(&mqi_connected_layout, &reply, &conversation->terms);
    TEXT_FROM_FIELD(conversation->qmgr_name, conversation->terms.qmgr);
    return line_check_reply(&conversation->line, &reply, reason);
}

static MQLONG open_local(struct conversation *conversation, const char *qmgr_name,
                         const struct mqi_connect *hello)
{
    struct abode abode;
    struct fault fault;
    qm_status status = home_find(qmgr_name, &abode, &fault);
    if (status != QM_OK)
        return refuse(status == QM_NOT_AUTHORIZED ? MQRC_NOT_AUTHORIZED : MQRC_Q_MGR_NAME_ERROR,
                      "%s", fault.text);
    status = home_connect(abode.folder, &conversation->line.stream.socket, &fault);
    if (status == QM_OK)
        return log_in(conversation, hello);
    if (status == QM_NOT_FOUND)
        return refuse(MQRC_Q_MGR_NOT_AVAILABLE, "queue manager %s is not running", abode.name);
    return refuse(status == QM_NOT_AUTHORIZED ? MQRC_NOT_AUTHORIZED : MQRC_Q_MGR_NOT_AVAILABLE,
                  "%s", fault.text);
}

/* An authority vouches for many queue managers, and only the one meant may hear a password. */
static MQLONG check_name(const struct mqi_connect *hello, const char *certified_name)
{
    char wanted[NAME_BYTES];
    TEXT_FROM_FIELD(wanted, hello->qmgr);
    return wanted[0] == '\0' || text_equal(wanted, certified_name)
               ? MQRC_NONE
               : refuse(MQRC_Q_MGR_NAME_ERROR, "the queue manager there is %s, not %s",
                        certified_name, wanted);
}

static MQLONG open_target(struct conversation *conversation, const struct target *target,
                          const char *key_repository, struct mqi_connect *hello)
{
    struct line *line = &conversation->line;
    struct mqi_connected *terms = &conversation->terms;
    char certified_name[NAME_BYTES];
    line_close(line);
    line_init(line);
    line->patience_ms = LOGIN_TIME_MS;
    TEXT_TO_FIELD(hello->channel, target->channel);
    hello->heartbeat_seconds = target->heartbeat_seconds;
    MQLONG reason = dial(target, key_repository, &line->stream, certified_name);
    if (reason == MQRC_NONE)
        reason = check_name(hello, certified_name);
    if (reason == MQRC_NONE)
        reason = log_in(conversation, hello);
    if (reason != MQRC_NONE)
        return reason;
    if (!text_equal(certified_name, conversation->qmgr_name))
        return refuse(MQRC_SSL_PEER_NAME_MISMATCH, "%s showed the certificate of %s",
                      conversation->qmgr_name, certified_name);
    if (target->max_message_bytes > 0)
        terms->max_message_bytes = QM_MIN(terms->max_message_bytes, target->max_message_bytes);
    line->patience_ms =
        terms->heartbeat_seconds > 0 ? mqi_patience_ms(terms->heartbeat_seconds) : 0;
    return terms->heartbeat_seconds > 0
               ? pulse_start(line, terms->heartbeat_seconds, &conversation->pulse)
               : MQRC_NONE;
}

static MQLONG find_key_repository(const MQCNO *options, const void *theirs, char path[PATH_MAX])
{
    const void *their_config =
        structure_follow(theirs, options->SSLConfigPtr, options->SSLConfigOffset);
    MQSCO config = {MQSCO_DEFAULT};
    MQLONG reason =
        their_config == NULL ? MQRC_NONE : structure_read(&mqsco_structure, their_config, &config);
    text_from_field(path, PATH_MAX, config.KeyRepository, sizeof config.KeyRepository);
    const char *named = secure_getenv("MQSSLKEYR");
    if (path[0] == '\0' && named != NULL)
        text_copy(path, PATH_MAX, named);
    return reason;
}

static void name_user(struct mqi_connect *hello)
{
    char space[4096];
    struct passwd entry, *account = NULL;
    getpwuid_r(geteuid(), &entry, space, sizeof space, &account);
    TEXT_TO_FIELD(hello->user, account == NULL ? "" : account->pw_name);
}

/* Tries each address in turn; if none will do, the reason is the last one's. */
static MQLONG open_remote(struct conversation *conversation, const char *qmgr_name,
                          const MQCNO *options, const void *theirs, struct mqi_connect *hello)
{
    if (options->Options & (MQCNO_RECONNECT | MQCNO_RECONNECT_Q_MGR))
        return refuse(MQRC_OPTIONS_ERROR, "automatic reconnection is not supported yet");
    struct targets targets = {0};
    char key_repository[PATH_MAX];
    name_user(hello);
    MQLONG reason = find_key_repository(options, theirs, key_repository);
    if (reason == MQRC_NONE)
        reason = directory_look_up(qmgr_name, options, theirs, &targets);
    size_t count = reason == MQRC_NONE ? targets.count : 0;
    for (size_t i = 0; i < count && (i == 0 || reason != MQRC_NONE); i++)
        reason = open_target(conversation, &targets.items[i], key_repository, hello);
    free(targets.items);
    return reason;
}

MQLONG binding_open(struct conversation *conversation, const char *qmgr_name, const MQCNO *options,
                    const void *theirs)
{
    struct mqi_connect hello;
    MQLONG reason = compose_hello(qmgr_name, options, theirs, &hello);
    if (reason != MQRC_NONE)
        return reason;
    const char *type = secure_getenv("MQ_CONNECT_TYPE");
    bool only_local = options->Options & MQCNO_LOCAL_BINDING;
    bool only_remote = (options->Options & MQCNO_CLIENT_BINDING) ||
                       (!only_local && type != NULL && strcasecmp(type, "CLIENT") == 0);
    bool may_be_remote = only_remote || (!only_local && directory_is_given(options));
    if (!only_remote && !(prefers_channels && may_be_remote)) {
        reason = open_local(conversation, qmgr_name, &hello);
        if (!may_be_remote || reason == MQRC_NONE || line_is_open(&conversation->line))
            return reason;
    }
    return open_remote(conversation, qmgr_name, options, theirs, &hello);
}
