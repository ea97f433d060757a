#include "qmgr/object/kind.h"

#include "base/text.h"
#include "message/name.h"

#include <cmqcfc.h>
#include <cmqxc.h>

const struct family_def family_defs[FAMILY_COUNT] = {
    [FAMILY_QMGR] = {"QMGR", "queue manager", MQOT_Q_MGR, NAME_LENGTH},
    [FAMILY_QUEUE] = {"QUEUE", "queue", MQOT_Q, NAME_LENGTH},
    [FAMILY_CHANNEL] = {"CHANNEL", "channel", MQOT_CHANNEL, CHANNEL_NAME_LENGTH},
    [FAMILY_LISTENER] = {"LISTENER", "listener", MQOT_LISTENER, NAME_LENGTH},
    [FAMILY_PROCESS] = {"PROCESS", "process", MQOT_PROCESS, NAME_LENGTH},
    [FAMILY_NAMELIST] = {"NAMELIST", "namelist", MQOT_NAMELIST, NAME_LENGTH},
    [FAMILY_CLIENT_CHANNEL] = {"CLNTCONN", "channel", MQOT_CLNTCONN_CHANNEL, CHANNEL_NAME_LENGTH},
    [FAMILY_SERVICE] = {"SERVICE", "service", MQOT_SERVICE, NAME_LENGTH},
    [FAMILY_AUTHINFO] = {"AUTHINFO", "authentication information", MQOT_AUTH_INFO, NAME_LENGTH},
    [FAMILY_TOPIC] = {"TOPIC", "topic", MQOT_TOPIC, NAME_LENGTH},
    [FAMILY_SUBSCRIPTION] = {"SUB", "subscription", MQOT_NONE, NAME_LENGTH},
    [FAMILY_COMMINFO] = {"COMMINFO", "communication information", MQOT_COMM_INFO, NAME_LENGTH},
    [FAMILY_POLICY] = {"POLICY", "policy", MQOT_PROT_POLICY, NAME_LENGTH},
};

const struct kind_def kind_defs[KIND_COUNT] = {
    [KIND_QMGR] = {"QMGR", FAMILY_QMGR, 0, NULL, NULL},
    [KIND_QLOCAL] = {"QLOCAL", FAMILY_QUEUE, MQQT_LOCAL, "SYSTEM.DEFAULT.LOCAL.QUEUE", NULL},
    [KIND_QALIAS] = {"QALIAS", FAMILY_QUEUE, MQQT_ALIAS, "SYSTEM.DEFAULT.ALIAS.QUEUE", NULL},
    [KIND_QREMOTE] = {"QREMOTE", FAMILY_QUEUE, MQQT_REMOTE, "SYSTEM.DEFAULT.REMOTE.QUEUE", NULL},
    [KIND_QMODEL] = {"QMODEL", FAMILY_QUEUE, MQQT_MODEL, "SYSTEM.DEFAULT.MODEL.QUEUE", NULL},
    [KIND_SENDER] = {"SDR", FAMILY_CHANNEL, MQCHT_SENDER, "SYSTEM.DEF.SENDER", NULL},
    [KIND_RECEIVER] = {"RCVR", FAMILY_CHANNEL, MQCHT_RECEIVER, "SYSTEM.DEF.RECEIVER", NULL},
    [KIND_SVRCONN] = {"SVRCONN", FAMILY_CHANNEL, MQCHT_SVRCONN, "SYSTEM.DEF.SVRCONN", NULL},
    [KIND_LISTENER] = {"LISTENER", FAMILY_LISTENER, 0, "SYSTEM.DEFAULT.LISTENER.TCP", NULL},
    [KIND_PROCESS] = {"PROCESS", FAMILY_PROCESS, 0, "SYSTEM.DEFAULT.PROCESS", NULL},
    [KIND_NAMELIST] = {"NAMELIST", FAMILY_NAMELIST, 0, "SYSTEM.DEFAULT.NAMELIST", NULL},
    [KIND_CLNTCONN] = {"CLNTCONN", FAMILY_CLIENT_CHANNEL, MQCHT_CLNTCONN, "SYSTEM.DEF.CLNTCONN",
                       NULL},
    [KIND_SERVER] = {"SVR", FAMILY_CHANNEL, MQCHT_SERVER, "SYSTEM.DEF.SERVER", NULL},
    [KIND_REQUESTER] = {"RQSTR", FAMILY_CHANNEL, MQCHT_REQUESTER, "SYSTEM.DEF.REQUESTER", NULL},
    [KIND_CLUSSDR] = {"CLUSSDR", FAMILY_CHANNEL, MQCHT_CLUSSDR, "SYSTEM.DEF.CLUSSDR", NULL},
    [KIND_CLUSRCVR] = {"CLUSRCVR", FAMILY_CHANNEL, MQCHT_CLUSRCVR, "SYSTEM.DEF.CLUSRCVR", NULL},
    [KIND_AMQP] = {"AMQP", FAMILY_CHANNEL, MQCHT_AMQP, NULL, "AMQP 1.0 channels are not supported"},
    [KIND_SERVICE] = {"SERVICE", FAMILY_SERVICE, 0, "SYSTEM.DEFAULT.SERVICE", NULL},
    [KIND_IDPWOS] = {"IDPWOS", FAMILY_AUTHINFO, MQAIT_IDPW_OS, "SYSTEM.DEFAULT.AUTHINFO.IDPWOS",
                     NULL},
    [KIND_IDPWLDAP] = {"IDPWLDAP", FAMILY_AUTHINFO, MQAIT_IDPW_LDAP,
                       "SYSTEM.DEFAULT.AUTHINFO.IDPWLDAP", NULL},
    [KIND_CRLLDAP] = {"CRLLDAP", FAMILY_AUTHINFO, MQAIT_CRL_LDAP, "SYSTEM.DEFAULT.AUTHINFO.CRLLDAP",
                      NULL},
    [KIND_OCSP] = {"OCSP", FAMILY_AUTHINFO, MQAIT_OCSP, "SYSTEM.DEFAULT.AUTHINFO.OCSP", NULL},
    [KIND_TOPIC] = {"TOPIC", FAMILY_TOPIC, 0, "SYSTEM.DEFAULT.TOPIC", NULL},
    [KIND_SUBSCRIPTION] = {"SUB", FAMILY_SUBSCRIPTION, 0, "SYSTEM.DEFAULT.SUB", NULL},
    [KIND_COMMINFO] = {"COMMINFO", FAMILY_COMMINFO, 0, NULL, "multicast is not supported"},
    [KIND_POLICY] = {"POLICY", FAMILY_POLICY, 0, NULL, NULL},
};

const char *kind_refusal(enum kind kind, const char *name)
{
    return text_starts_with(name, "SYSTEM.DEF") ? NULL : kind_defs[kind].refusal;
}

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
