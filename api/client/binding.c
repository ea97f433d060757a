#include "api/client/binding.h"

#include "api/client/cause.h"
#include "api/client/password.h"
#include "api/client/reconnect/reconnection.h"
#include "api/client/reconnect/setting.h"
#include "api/client/remote/dial.h"
#include "api/client/remote/pulse.h"
#include "api/client/structure.h"
#include "base/clock.h"
#include "base/text.h"
#include "wire/home.h"

#include <cmqxc.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

#ifdef FERRY_CLIENT_LIBRARY
static const bool prefers_channels = true;
#else
static const bool prefers_channels = false;
#endif

enum { QUICK_DIAL_MS = 200, FIRST_PASS_DIAL_MS = 500 };

/* One try at one place. */
struct visit {
    struct conversation *conversation;
    struct itinerary *itinerary;
    int dial_limit_ms, login_limit_ms;
    struct writer *outcome; /* NULL at the first login. */
};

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

/* The first login settles whether it reconnects. */
static MQLONG choose_mode(struct itinerary *itinerary, MQLONG channel_default)
{
    struct mqi_session *session = &itinerary->hello.session;
    MQLONG reason = setting_mode(itinerary->options, channel_default, &itinerary->mode);
    *session = (struct mqi_session){0};
    if (reason != MQRC_NONE || itinerary->mode == MQRCN_NO)
        return reason;
    if (getrandom(session->key, sizeof session->key, 0) != sizeof session->key)
        return refuse(MQRC_RESOURCE_PROBLEM, "the system gives no random numbers");
    session->wants_reassurance = itinerary->targets.count > 0; /* Else there is nowhere to go. */
    return setting_silence(&itinerary->silence_ms);
}

static MQLONG log_in(const struct visit *visit)
{
    struct conversation *conversation = visit->conversation;
    struct line *line = &conversation->line;
    struct mqi_connect *hello = &visit->itinerary->hello;
    hello->session.generation += visit->itinerary->mode != MQRCN_NO;
    struct writer *out = &line_begin(line, MQI_CONNECT)->own;
    write_bytes(out, MQI_MAGIC, MQI_MAGIC_BYTES);
    write_u16(out, MQI_VERSION);
    layout_encode(&mqi_connect_layout, hello, out);
    line->request_count = 0;
    struct reader reply;
    MQLONG reason = line_call(line, &reply);
    if (reason != MQRC_NONE)
        return reason == MQRC_CONNECTION_BROKEN ? MQRC_Q_MGR_NOT_AVAILABLE : reason;
    layout_decode(&mqi_connected_layout, &reply, &conversation->terms);
    TEXT_FROM_FIELD(conversation->qmgr_name, conversation->terms.qmgr);
    if (visit->outcome != NULL) {
        struct span outcome = read_span(&reply);
        writer_free(visit->outcome);
        write_bytes(visit->outcome, outcome.bytes, outcome.length);
        reply.failed |= visit->outcome->failed;
    }
    return line_check_reply(line, &reply, reason);
}

/* A slate cannot be handed over among heartbeats, so a line that hears them does without. */
static MQLONG log_in_locally(const struct visit *visit)
{
    struct line *line = &visit->conversation->line;
    line->is_local = true;
    line->patience_ms = 0;
    if (visit->itinerary->hello.session.wants_reassurance) {
        fcntl(line->stream.socket, F_SETFL, O_NONBLOCK);
        line->has_asked_for_slate = true;
        line->patience_ms = visit->login_limit_ms;
    }
    return log_in(visit);
}

static MQLONG open_local(const struct visit *visit)
{
    struct abode abode;
    struct fault fault;
    qm_status status = home_find(visit->itinerary->qmgr_name, &abode, &fault);
    if (status != QM_OK)
        return refuse(status == QM_NOT_AUTHORIZED ? MQRC_NOT_AUTHORIZED : MQRC_Q_MGR_NAME_ERROR,
                      "%s", fault.text);
    status = home_connect(abode.folder, &visit->conversation->line.stream.socket, &fault);
    if (status == QM_OK)
        return log_in_locally(visit);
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

static MQLONG open_target(const struct visit *visit, const struct target *target)
{
    struct conversation *conversation = visit->conversation;
    conversation->line.is_local = false;
    struct itinerary *itinerary = visit->itinerary;
    struct line *line = &conversation->line;
    struct mqi_connected *terms = &conversation->terms;
    char certified_name[NAME_BYTES];
    line->patience_ms = visit->login_limit_ms;
    TEXT_TO_FIELD(itinerary->hello.channel, target->channel);
    itinerary->hello.heartbeat_seconds = target->heartbeat_seconds;
    int64_t start_ms = clock_steady_ms();
    MQLONG reason = dial(target, itinerary->key_repository, visit->dial_limit_ms, &line->stream,
                         certified_name);
    if (reason != MQRC_NONE)
        return reason;
    itinerary->dial_ms = clock_steady_ms() - start_ms;
    if ((reason = check_name(&itinerary->hello, certified_name)) == MQRC_NONE)
        reason = log_in(visit);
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

size_t itinerary_length(const struct itinerary *itinerary)
{
    return itinerary->targets.count + itinerary->may_be_local;
}

void itinerary_clear(struct itinerary *itinerary)
{
    free(itinerary->targets.items);
    explicit_bzero(itinerary, sizeof *itinerary);
}

static MQLONG open_place(const struct visit *visit, size_t place)
{
    struct conversation *conversation = visit->conversation;
    struct itinerary *itinerary = visit->itinerary;
    const struct target *target =
        place < itinerary->targets.count ? &itinerary->targets.items[place] : NULL;
    pulse_stop(conversation->pulse);
    conversation->pulse = NULL;
    line_hang_up(&conversation->line);
    MQLONG reason =
        visit->outcome != NULL
            ? MQRC_NONE
            : choose_mode(itinerary, target == NULL ? MQRCN_NO : target->default_reconnect);
    if (reason == MQRC_NONE)
        reason = target == NULL ? open_local(visit) : open_target(visit, target);
    if (reason != MQRC_NONE)
        return reason;
    itinerary->place = place;
    if (itinerary->hello.session.wants_reassurance)
        conversation->line.patience_ms = itinerary->silence_ms;
    return MQRC_NONE;
}

MQLONG binding_return(struct conversation *conversation, struct itinerary *itinerary, size_t place,
                      int64_t searched_ms, struct writer *outcome)
{
    int64_t dial_ms = QM_MAX(QUICK_DIAL_MS, 2 * itinerary->dial_ms) + searched_ms / 16;
    int64_t login_ms = itinerary->silence_ms + searched_ms / 2;
    struct visit visit = {conversation, itinerary, (int)QM_MIN(dial_ms, LOGIN_TIME_MS),
                          (int)QM_MIN(login_ms, QM_MAX(itinerary->silence_ms, LOGIN_TIME_MS)),
                          outcome};
    MQLONG reason = open_place(&visit, place);
    if (reason == MQRC_NONE && itinerary->mode == MQRCN_Q_MGR &&
        memcmp(itinerary->qmgr_id, conversation->terms.qmgr_id, sizeof itinerary->qmgr_id) != 0)
        return refuse(MQRC_RECONNECT_QMID_MISMATCH, "the %s that answers is another queue manager",
                      conversation->qmgr_name);
    return reason;
}

static MQLONG find_targets(struct itinerary *itinerary, const MQCNO *options, const void *theirs)
{
    name_user(&itinerary->hello);
    MQLONG reason = find_key_repository(options, theirs, itinerary->key_repository);
    if (reason == MQRC_NONE)
        reason = directory_look_up(itinerary->qmgr_name, options, theirs, &itinerary->targets);
    if (reason != MQRC_NONE)
        itinerary->targets.count = 0;
    return reason;
}

/* Tries each address in turn; if none will do, the reason is the last one's. */
static MQLONG open_first(const struct visit *visit)
{
    MQLONG reason = refuse(MQRC_HOST_NOT_AVAILABLE, "the channel has no address");
    for (size_t i = 0; i < visit->itinerary->targets.count && reason != MQRC_NONE; i++)
        reason = open_place(visit, i);
    return reason;
}

/* Among replicas one may well be silent, so each is first given only a moment. */
static MQLONG open_remote(struct visit visit)
{
    const struct targets *targets = &visit.itinerary->targets;
    MQLONG mode = MQRCN_NO;
    if (targets->count > 1 &&
        setting_mode(visit.itinerary->options, targets->items[0].default_reconnect, &mode) ==
            MQRC_NONE &&
        mode != MQRCN_NO) {
        struct visit quick = visit;
        quick.dial_limit_ms = FIRST_PASS_DIAL_MS;
        if (open_first(&quick) == MQRC_NONE)
            return MQRC_NONE;
    }
    return open_first(&visit);
}

static MQLONG open_anywhere(struct visit visit, const MQCNO *options, const void *theirs)
{
    struct itinerary *itinerary = visit.itinerary;
    const char *type = secure_getenv("MQ_CONNECT_TYPE");
    bool only_local = options->Options & MQCNO_LOCAL_BINDING;
    bool only_remote = (options->Options & MQCNO_CLIENT_BINDING) ||
                       (!only_local && type != NULL && strcasecmp(type, "CLIENT") == 0);
    bool may_be_remote = only_remote || (!only_local && directory_is_given(options));
    itinerary->may_be_local = !only_remote && !(prefers_channels && may_be_remote);
    MQLONG lack = may_be_remote ? find_targets(itinerary, options, theirs) : MQRC_NONE;
    if (itinerary->may_be_local) {
        struct fault cause;
        fault_set(&cause, QM_INVALID, "%s", last_cause());
        MQLONG reason = open_place(&visit, itinerary->targets.count);
        if (!may_be_remote || reason == MQRC_NONE || line_is_open(&visit.conversation->line))
            return reason;
        keep_cause("%s", cause.text);
    }
    return lack == MQRC_NONE ? open_remote(visit) : lack;
}

MQLONG binding_open(struct conversation *conversation, const char *qmgr_name, const MQCNO *options,
                    const void *theirs)
{
    struct itinerary itinerary = {.options = options->Options};
    TEXT_COPY(itinerary.qmgr_name, qmgr_name);
    MQLONG reason = compose_hello(qmgr_name, options, theirs, &itinerary.hello);
    if (reason == MQRC_NONE)
        reason = open_anywhere(
            (struct visit){conversation, &itinerary, LOGIN_TIME_MS, LOGIN_TIME_MS, NULL}, options,
            theirs);
    if (reason == MQRC_NONE && itinerary.mode != MQRCN_NO) {
        TEXT_COPY(itinerary.qmgr_name, conversation->qmgr_name);
        memcpy(itinerary.qmgr_id, conversation->terms.qmgr_id, sizeof itinerary.qmgr_id);
        if (itinerary.mode == MQRCN_Q_MGR)
            TEXT_TO_FIELD(itinerary.hello.qmgr, conversation->qmgr_name);
        reason = reconnection_begin(conversation, &itinerary);
    }
    itinerary_clear(&itinerary);
    return reason;
}
