#include "admin/mqsc/grammar.h"

#include "admin/mqsc/commands.h"
#include "base/text.h"

const struct keyword_def keyword_defs[KEYWORD_COUNT] = {
    [KEYWORD_ALL] = {"ALL", NULL},
    [KEYWORD_FORCE] = {"FORCE", NULL},
    [KEYWORD_IGNSTATE] = {"IGNSTATE", "YES NO"},
    [KEYWORD_LIKE] = {"LIKE", ""},
    [KEYWORD_MODE] = {"MODE", "QUIESCE FORCE TERMINATE"},
    [KEYWORD_NOPURGE] = {"NOPURGE", NULL},
    [KEYWORD_NOREPLACE] = {"NOREPLACE", NULL},
    [KEYWORD_PURGE] = {"PURGE", NULL},
    [KEYWORD_REPLACE] = {"REPLACE", NULL},
};

#define WITH(keyword) (1U << KEYWORD_##keyword)
#define ANY KIND_COUNT

/* clang-format off */
#define DEFINABLE(target, family, kind, delete_keywords)                                           \
    {"DEFINE", target, family, kind, run_define, ATTRIBUTES_SET,                                   \
     WITH(LIKE) | WITH(REPLACE) | WITH(NOREPLACE), NULL},                                          \
    {"ALTER", target, family, kind, run_alter, ATTRIBUTES_SET, WITH(FORCE), NULL},                 \
    {"DELETE", target, family, kind, run_delete, ATTRIBUTES_NONE,                                  \
     WITH(IGNSTATE) | (delete_keywords), NULL},                                                    \
    {"DISPLAY", target, family, kind, run_display, ATTRIBUTES_SHOW, WITH(ALL), NULL}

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
    {"ALTER", "QMGR", FAMILY_QMGR, KIND_QMGR, run_alter, ATTRIBUTES_SET, WITH(FORCE), NULL},
    {"DISPLAY", "QMGR", FAMILY_QMGR, KIND_QMGR, run_display, ATTRIBUTES_SHOW, WITH(ALL), NULL},
    {"DISPLAY", "QUEUE", FAMILY_QUEUE, ANY, run_display, ATTRIBUTES_SHOW, WITH(ALL), NULL},
    {"DISPLAY", "CHSTATUS", FAMILY_CHANNEL, ANY, run_display_channel_status, ATTRIBUTES_SHOW, WITH(ALL),
     channel_status_columns},
    {"START", "CHANNEL", FAMILY_CHANNEL, ANY, run_start_channel, ATTRIBUTES_NONE, WITH(IGNSTATE), NULL},
    {"STOP", "CHANNEL", FAMILY_CHANNEL, ANY, run_stop_channel, ATTRIBUTES_NONE,
     WITH(IGNSTATE) | WITH(MODE), NULL},
    {"START", "LISTENER", FAMILY_LISTENER, KIND_LISTENER, run_start_listener, ATTRIBUTES_NONE,
     WITH(IGNSTATE), NULL},
    {"STOP", "LISTENER", FAMILY_LISTENER, KIND_LISTENER, run_stop_listener, ATTRIBUTES_NONE,
     WITH(IGNSTATE), NULL},
    {"END", NULL, FAMILY_QMGR, KIND_QMGR, NULL, ATTRIBUTES_NONE, 0, NULL},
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
        {"TARGQ", "TARGET"},
    };
    for (size_t i = 0; i < QM_COUNT(synonyms); i++)
        if (text_equal(synonyms[i][0], word))
            return synonyms[i][1];
    return word;
}
