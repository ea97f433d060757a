#include "admin/mqsc/syntax/grammar.h"

#include "admin/cluster/commands.h"
#include "admin/mqsc/actions/programs.h"
#include "admin/mqsc/actions/topics.h"
#include "admin/mqsc/commands.h"
#include "admin/mqsc/exchanges/commands.h"
#include "admin/mqsc/security/commands.h"
#include "base/text.h"

const struct keyword_def keyword_defs[KEYWORD_COUNT] = {
    [KEYWORD_ACTION] = {"ACTION", "REPLACE ADD REMOVE"},
    [KEYWORD_ALL] = {"ALL", NULL},
    [KEYWORD_CLUSINFO] = {"CLUSINFO", NULL},
    [KEYWORD_FORCE] = {"FORCE", NULL},
    [KEYWORD_IGNSTATE] = {"IGNSTATE", "YES NO"},
    [KEYWORD_LIKE] = {"LIKE", ""},
    [KEYWORD_MODE] = {"MODE", "QUIESCE FORCE TERMINATE"},
    [KEYWORD_NOPURGE] = {"NOPURGE", NULL},
    [KEYWORD_NOREPLACE] = {"NOREPLACE", NULL},
    [KEYWORD_PURGE] = {"PURGE", NULL},
    [KEYWORD_REPLACE] = {"REPLACE", NULL},
    [KEYWORD_WHERE] = {"WHERE", ""},
};

#define WITH(keyword) (1U << KEYWORD_##keyword)
#define SHOWN (WITH(ALL) | WITH(WHERE))
#define NEEDS(right) .needs = RIGHT_##right
#define ANY KIND_COUNT
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* clang-format off */
#define DEFINABLE(target, family, kind, delete_keywords)                                           \
    {"DEFINE", target, family, kind, run_define, ATTRIBUTES_SET,                                   \
     WITH(LIKE) | WITH(REPLACE) | WITH(NOREPLACE), NULL, NEEDS(CRT)},                              \
    {"ALTER", target, family, kind, run_alter, ATTRIBUTES_SET, WITH(FORCE), NULL, NEEDS(CHG)},     \
    {"DELETE", target, family, kind, run_delete, ATTRIBUTES_NONE,                                  \
     WITH(IGNSTATE) | (delete_keywords), NULL, NEEDS(DLT)},                                        \
    {"DISPLAY", target, family, kind, run_display, ATTRIBUTES_SHOW, SHOWN, NULL, NEEDS(DSP)}

#define STATUS(target, family, kind, run, columns)                                                 \
    {"DISPLAY", target, family, kind, run, ATTRIBUTES_SHOW, SHOWN, columns, NEEDS(DSP)}
#define ACTION(verb, target, right, family, kind, run, words)                                      \
    {verb, target, family, kind, run, ATTRIBUTES_NONE, 0, words, NEEDS(right)}
#define FOR_CLUSTER(verb, target, family, run, words, check)                                       \
    {verb, target, family, KIND_QMGR, run, ATTRIBUTES_NONE, 0, words, NEEDS(FULL), check}
#define CHANGE_RECORDS(verb, target, run, keywords, words, check)                                  \
    {verb, target, FAMILY_COUNT, KIND_QMGR, run, ATTRIBUTES_NONE, keywords, words, NEEDS(FULL),    \
     check, true}
#define SHOW_RECORDS(target, run, columns, check)                                                  \
    {"DISPLAY", target, FAMILY_COUNT, KIND_QMGR, run, ATTRIBUTES_SHOW, SHOWN, columns, NEEDS(DSP), \
     check}

const struct command_def command_defs[] = {
    DEFINABLE("QLOCAL", FAMILY_QUEUE, KIND_QLOCAL, WITH(PURGE) | WITH(NOPURGE)),
    DEFINABLE("QALIAS", FAMILY_QUEUE, KIND_QALIAS, 0),
    DEFINABLE("QREMOTE", FAMILY_QUEUE, KIND_QREMOTE, 0),
    DEFINABLE("QMODEL", FAMILY_QUEUE, KIND_QMODEL, 0),
    DEFINABLE("CHANNEL", FAMILY_CHANNEL, ANY, 0),
    DEFINABLE("LISTENER", FAMILY_LISTENER, KIND_LISTENER, 0),
    DEFINABLE("PROCESS", FAMILY_PROCESS, KIND_PROCESS, 0),
    DEFINABLE("NAMELIST", FAMILY_NAMELIST, KIND_NAMELIST, 0),
    DEFINABLE("SERVICE", FAMILY_SERVICE, KIND_SERVICE, 0),
    DEFINABLE("AUTHINFO", FAMILY_AUTHINFO, ANY, 0),
    DEFINABLE("TOPIC", FAMILY_TOPIC, KIND_TOPIC, 0),
    DEFINABLE("SUB", FAMILY_SUBSCRIPTION, KIND_SUBSCRIPTION, 0),
    DEFINABLE("COMMINFO", FAMILY_COMMINFO, KIND_COMMINFO, 0),
    {"ALTER", "QMGR", FAMILY_QMGR, KIND_QMGR, run_alter, ATTRIBUTES_SET, WITH(FORCE), NULL,
     NEEDS(CHG)},
    {"DISPLAY", "QMGR", FAMILY_QMGR, KIND_QMGR, run_display, ATTRIBUTES_SHOW, SHOWN, NULL,
     NEEDS(DSP)},
    {"DISPLAY", "QUEUE", FAMILY_QUEUE, ANY, run_display, ATTRIBUTES_SHOW, SHOWN | WITH(CLUSINFO),
     NULL, NEEDS(DSP)},
    {"DISPLAY", "CHSTATUS", FAMILY_CHANNEL, ANY, run_display_channel_status, ATTRIBUTES_SHOW, SHOWN,
     channel_status_columns, NEEDS(DSP)},
    {"START", "CHANNEL", FAMILY_CHANNEL, ANY, run_start_channel, ATTRIBUTES_NONE,
     WITH(IGNSTATE), NULL, NEEDS(CTRL)},
    {"STOP", "CHANNEL", FAMILY_CHANNEL, ANY, run_stop_channel, ATTRIBUTES_NONE,
     WITH(IGNSTATE) | WITH(MODE), WORDS("STATUS(STOPPED INACTIVE)", "CONNAME()", "QMNAME()"),
     NEEDS(CTRL)},
    {"START", "LISTENER", FAMILY_LISTENER, KIND_LISTENER, run_start_listener, ATTRIBUTES_NONE,
     WITH(IGNSTATE), NULL, NEEDS(CTRL)},
    {"STOP", "LISTENER", FAMILY_LISTENER, KIND_LISTENER, run_stop_listener, ATTRIBUTES_NONE,
     WITH(IGNSTATE), NULL, NEEDS(CTRL)},
    STATUS("CONN", FAMILY_COUNT, KIND_QMGR, run_display_connections, connection_columns),
    STATUS("LSSTATUS", FAMILY_LISTENER, KIND_LISTENER, run_display_listener_status,
           listener_status_columns),
    STATUS("QMSTATUS", FAMILY_QMGR, KIND_QMGR, run_display_qmgr_status, qmgr_status_columns),
    STATUS("QSTATUS", FAMILY_QUEUE, KIND_QLOCAL, run_display_queue_status, queue_status_columns),
    ACTION("STOP", "CONN", CTRL, FAMILY_COUNT, KIND_QMGR, run_stop_connection, NULL),
    ACTION("CLEAR", "QLOCAL", CLR, FAMILY_QUEUE, KIND_QLOCAL, run_clear, NULL),
    ACTION("PING", "QMGR", DSP, FAMILY_QMGR, KIND_QMGR, run_ping_qmgr, NULL),
    ACTION("PING", "CHANNEL", CTRL, FAMILY_CHANNEL, ANY, run_ping_channel, WORDS("DATALEN()")),
    ACTION("RESET", "CHANNEL", CTRLX, FAMILY_CHANNEL, ANY, run_reset_channel, WORDS("SEQNUM()")),
    ACTION("RESOLVE", "CHANNEL", CTRLX, FAMILY_CHANNEL, ANY, run_resolve_channel,
           WORDS("ACTION(COMMIT BACKOUT)")),
    ACTION("REFRESH", "SECURITY", CHG, FAMILY_COUNT, KIND_QMGR, run_refresh_security,
           WORDS("TYPE(AUTHSERV CONNAUTH SSL)")),
    ACTION("REFRESH", "QMGR", CHG, FAMILY_QMGR, KIND_QMGR, run_nothing_to_do,
           WORDS("TYPE(CONFIGEV PROXYSUB)", "INCLINT()", "NAME()", "OBJECT()")),
    ACTION("RESET", "QMGR", CHG, FAMILY_QMGR, KIND_QMGR, run_nothing_to_do,
           WORDS("TYPE(STATISTICS ADVANCELOG REDUCELOG PUBSUB)", "ARCHIVED()", "CHILD()", "PARENT()")),
    {"START", "CHINIT", FAMILY_QMGR, KIND_QMGR, run_start_initiator, ATTRIBUTES_NONE,
     WITH(IGNSTATE), WORDS("INITQ()"), NEEDS(FULL)},
    {"START", "SERVICE", FAMILY_SERVICE, KIND_SERVICE, run_start_service, ATTRIBUTES_NONE,
     WITH(IGNSTATE), NULL, NEEDS(CTRL)},
    {"STOP", "SERVICE", FAMILY_SERVICE, KIND_SERVICE, run_stop_service, ATTRIBUTES_NONE,
     WITH(IGNSTATE), NULL, NEEDS(CTRL)},
    STATUS("SVSTATUS", FAMILY_SERVICE, KIND_SERVICE, run_display_service_status,
           service_status_columns),
    CHANGE_RECORDS("SET", "AUTHREC", run_set_authority, 0, set_authority_words, check_authority),
    CHANGE_RECORDS("DELETE", "AUTHREC", run_delete_authority, WITH(IGNSTATE),
                   delete_authority_words, check_authority),
    CHANGE_RECORDS("SET", "CHLAUTH", run_set_rule, 0, set_rule_words, check_rule),
    SHOW_RECORDS("AUTHREC", run_display_authority, authority_columns, check_authority),
    SHOW_RECORDS("ENTAUTH", run_display_entity, entity_columns, check_authority),
    SHOW_RECORDS("CHLAUTH", run_display_rules, rule_columns, NULL),
    CHANGE_RECORDS("DEFINE", "EXCHANGE", run_define_exchange, WITH(REPLACE) | WITH(NOREPLACE),
                   define_exchange_words, check_exchange),
    CHANGE_RECORDS("DELETE", "EXCHANGE", run_delete_exchange, WITH(IGNSTATE), NULL, check_exchange),
    SHOW_RECORDS("EXCHANGE", run_display_exchanges, exchange_columns, NULL),
    CHANGE_RECORDS("DEFINE", "BINDING", run_define_binding, WITH(REPLACE), binding_words,
                   check_binding),
    CHANGE_RECORDS("DELETE", "BINDING", run_delete_binding, WITH(IGNSTATE), binding_words,
                   check_binding),
    SHOW_RECORDS("BINDING", run_display_bindings, binding_columns, NULL),
    {"SET", "POLICY", FAMILY_POLICY, KIND_POLICY, run_set_policy, ATTRIBUTES_SET, WITH(ACTION), NULL,
     NEEDS(FULL)},
    {"DELETE", "POLICY", FAMILY_POLICY, KIND_POLICY, run_delete, ATTRIBUTES_NONE, WITH(IGNSTATE),
     NULL, NEEDS(FULL)},
    {"DISPLAY", "POLICY", FAMILY_POLICY, KIND_POLICY, run_display, ATTRIBUTES_SHOW, SHOWN, NULL,
     NEEDS(DSP)},
    ACTION("CLEAR", "TOPICSTR", CONNECT, FAMILY_COUNT, KIND_QMGR, run_clear_topic,
           WORDS("CLTRTYPE(RETAINED)", "SCOPE(LOCAL)")),
    STATUS("PUBSUB", FAMILY_QMGR, KIND_QMGR, run_display_pubsub, pubsub_columns),
    STATUS("SBSTATUS", FAMILY_SUBSCRIPTION, KIND_SUBSCRIPTION, run_display_subscription_status,
           subscription_status_columns),
    STATUS("TPSTATUS", FAMILY_COUNT, KIND_QMGR, run_display_topic_status, topic_status_columns),
    STATUS("CLUSQMGR", FAMILY_COUNT, KIND_QMGR, run_display_members, member_columns),
    STATUS("QCLUSTER", FAMILY_COUNT, KIND_QMGR, run_display_cluster_queues, cluster_queue_columns),
    STATUS("TCLUSTER", FAMILY_COUNT, KIND_QMGR, run_display_cluster_topics, cluster_topic_columns),
    FOR_CLUSTER("REFRESH", "CLUSTER", FAMILY_COUNT, run_refresh_cluster, WORDS("REPOS(YES NO)"),
                check_cluster_named),
    FOR_CLUSTER("RESET", "CLUSTER", FAMILY_COUNT, run_reset_cluster,
                WORDS("ACTION(FORCEREMOVE READMIT)", "QMID()", "QMNAME()", "QUEUES(YES NO)"),
                check_reset_cluster),
    FOR_CLUSTER("RESUME", "QMGR", FAMILY_QMGR, run_resume_qmgr, WORDS("CLUSNL()", "CLUSTER()"),
                check_suspension),
    FOR_CLUSTER("SUSPEND", "QMGR", FAMILY_QMGR, run_suspend_qmgr,
                WORDS("CLUSNL()", "CLUSTER()", "MODE(QUIESCE FORCE)"), check_suspension),
    {"END", NULL, FAMILY_QMGR, KIND_QMGR, NULL, ATTRIBUTES_NONE, 0, NULL, .needs = 0},
};
/* clang-format on */

const size_t command_def_count = QM_COUNT(command_defs);

const char *grammar_full_word(const char *word)
{
    static const char *const synonyms[][2] = {
        {"ALT", "ALTER"},    {"CHL", "CHANNEL"}, {"CHS", "CHSTATUS"},  {"DEF", "DEFINE"},
        {"DIS", "DISPLAY"},  {"EXIT", "END"},    {"LSTR", "LISTENER"}, {"NL", "NAMELIST"},
        {"PRO", "PROCESS"},  {"Q", "QUEUE"},     {"QA", "QALIAS"},     {"QL", "QLOCAL"},
        {"QM", "QMODEL"},    {"QR", "QREMOTE"},  {"QUIT", "END"},      {"STA", "START"},
        {"TARGQ", "TARGET"}, {"QS", "QSTATUS"},  {"QC", "QCLUSTER"},   {"REF", "REFRESH"},
        {"SEC", "SECURITY"}, {"RES", "RESOLVE"}, {"TPS", "TPSTATUS"},
    };
    for (size_t i = 0; i < QM_COUNT(synonyms); i++)
        if (text_equal(synonyms[i][0], word))
            return synonyms[i][1];
    return word;
}
