#include "qmgr/object/kind.h"

#include "base/text.h"
#include "message/name.h"

#include <cmqxc.h>

const struct family_def family_defs[FAMILY_COUNT] = {
    [FAMILY_QMGR] = {"QMGR", "queue manager", MQOT_Q_MGR, NAME_LENGTH},
    [FAMILY_QUEUE] = {"QUEUE", "queue", MQOT_Q, NAME_LENGTH},
    [FAMILY_CHANNEL] = {"CHANNEL", "channel", MQOT_CHANNEL, CHANNEL_NAME_LENGTH},
    [FAMILY_LISTENER] = {"LISTENER", "listener", MQOT_LISTENER, NAME_LENGTH},
    [FAMILY_PROCESS] = {"PROCESS", "process", MQOT_PROCESS, NAME_LENGTH},
    [FAMILY_NAMELIST] = {"NAMELIST", "namelist", MQOT_NAMELIST, NAME_LENGTH},
};

const struct kind_def kind_defs[KIND_COUNT] = {
    [KIND_QMGR] = {"QMGR", FAMILY_QMGR, 0, NULL},
    [KIND_QLOCAL] = {"QLOCAL", FAMILY_QUEUE, MQQT_LOCAL, "SYSTEM.DEFAULT.LOCAL.QUEUE"},
    [KIND_QALIAS] = {"QALIAS", FAMILY_QUEUE, MQQT_ALIAS, "SYSTEM.DEFAULT.ALIAS.QUEUE"},
    [KIND_QREMOTE] = {"QREMOTE", FAMILY_QUEUE, MQQT_REMOTE, "SYSTEM.DEFAULT.REMOTE.QUEUE"},
    [KIND_QMODEL] = {"QMODEL", FAMILY_QUEUE, MQQT_MODEL, "SYSTEM.DEFAULT.MODEL.QUEUE"},
    [KIND_SENDER] = {"SDR", FAMILY_CHANNEL, MQCHT_SENDER, "SYSTEM.DEF.SENDER"},
    [KIND_RECEIVER] = {"RCVR", FAMILY_CHANNEL, MQCHT_RECEIVER, "SYSTEM.DEF.RECEIVER"},
    [KIND_SVRCONN] = {"SVRCONN", FAMILY_CHANNEL, MQCHT_SVRCONN, "SYSTEM.DEF.SVRCONN"},
    [KIND_LISTENER] = {"LISTENER", FAMILY_LISTENER, 0, "SYSTEM.DEFAULT.LISTENER.TCP"},
    [KIND_PROCESS] = {"PROCESS", FAMILY_PROCESS, 0, "SYSTEM.DEFAULT.PROCESS"},
    [KIND_NAMELIST] = {"NAMELIST", FAMILY_NAMELIST, 0, "SYSTEM.DEFAULT.NAMELIST"},
};

enum kind kind_named(const char *word)
{
    enum kind kind = 0;
    while (kind < KIND_COUNT && !text_equal(kind_defs[kind].word, word))
        kind++;
    return kind;
}

enum family family_of_type(MQLONG object_type)
{
    enum family family = 0;
    while (family < FAMILY_COUNT && family_defs[family].object_type != object_type)
        family++;
    return family;
}

unsigned family_kinds(enum family family)
{
    unsigned kinds = 0;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (kind_defs[kind].family == family)
            kinds |= KIND_BIT(kind);
    return kinds;
}
