/* Builds the table of attributes, and defines the words that its rows are written in. */
#include "message/name.h"
#include "qmgr/object/attribute.h"

#include <cmqcfc.h>
#include <cmqxc.h>

/* Kinds */
#define QMGR KIND_BIT(KIND_QMGR)
#define QLOCAL KIND_BIT(KIND_QLOCAL)
#define QALIAS KIND_BIT(KIND_QALIAS)
#define QREMOTE KIND_BIT(KIND_QREMOTE)
#define QMODEL KIND_BIT(KIND_QMODEL)
#define SENDER KIND_BIT(KIND_SENDER)
#define RECEIVER KIND_BIT(KIND_RECEIVER)
#define SVRCONN KIND_BIT(KIND_SVRCONN)
#define CLNTCONN KIND_BIT(KIND_CLNTCONN)
#define SERVER KIND_BIT(KIND_SERVER)
#define REQUESTER KIND_BIT(KIND_REQUESTER)
#define CLUSSDR KIND_BIT(KIND_CLUSSDR)
#define CLUSRCVR KIND_BIT(KIND_CLUSRCVR)
#define AMQP KIND_BIT(KIND_AMQP)
#define LISTENER KIND_BIT(KIND_LISTENER)
#define PROCESS KIND_BIT(KIND_PROCESS)
#define NAMELIST KIND_BIT(KIND_NAMELIST)
#define SERVICE KIND_BIT(KIND_SERVICE)
#define IDPWOS KIND_BIT(KIND_IDPWOS)
#define IDPWLDAP KIND_BIT(KIND_IDPWLDAP)
#define CRLLDAP KIND_BIT(KIND_CRLLDAP)
#define OCSP KIND_BIT(KIND_OCSP)
#define TOPIC KIND_BIT(KIND_TOPIC)
#define SUBSCRIPTION KIND_BIT(KIND_SUBSCRIPTION)
#define COMMINFO KIND_BIT(KIND_COMMINFO)
#define POLICY KIND_BIT(KIND_POLICY)

#define STORING (QLOCAL | QMODEL)
#define ADVERTISED (QLOCAL | QALIAS | QREMOTE) /* What a cluster can be told of. */
#define QUEUES (STORING | QALIAS | QREMOTE)
#define CLUSTERING (CLUSSDR | CLUSRCVR)
#define SENDING (SENDER | SERVER | CLUSTERING) /* A CLUSRCVR is the model of senders to it. */
#define RECEIVING (RECEIVER | REQUESTER | CLUSRCVR)
#define DIALLING (SENDER | SERVER | REQUESTER | CLUSSDR | CLNTCONN)
#define MOVING (SENDING | RECEIVING)
#define SERVING (MOVING | SVRCONN)
#define CHANNELS (SERVING | CLNTCONN | AMQP)
#define AUTHINFOS (IDPWOS | IDPWLDAP | CRLLDAP | OCSP)
#define ALL (KIND_BIT(KIND_COUNT) - 1)

/* clang-format off */

/* Types. `first` is the initial value. */
#define CHOICES(...) .choices = (const struct choice[]){__VA_ARGS__, {0}}
#define NUMBER(least, most, first) \
    .type = TYPE_NUMBER, .minimum = least, .maximum = most, .initial = first
#define NUMBER_OR(least, most, first, ...) NUMBER(least, most, first), CHOICES(__VA_ARGS__)
#define COUNT(least, first) NUMBER(least, 999999999, first)
#define COUNT_OR(word, number, least, first) COUNT(least, first), CHOICES({word, number})
#define CHOICE(first, ...) .type = TYPE_CHOICE, .initial = first, CHOICES(__VA_ARGS__)
#define FLAG(first) .type = TYPE_FLAG, .maximum = 1, .initial = first
#define FLAG_OR(opposite_, first) FLAG(first), .opposite = opposite_
#define TEXT(length) .type = TYPE_TEXT, .maximum = length
#define TEXT_OF(length, first) TEXT(length), .initial_text = first
#define REPEATED_TEXT(length) TEXT(length), .repeats = true
#define SECRET(length) TEXT(length), .is_secret = true
#define NAME .type = TYPE_NAME, .maximum = NAME_LENGTH
#define NAME_OF(first) NAME, .initial_text = first
#define NAMES .type = TYPE_NAMES, .maximum = MQNC_MAX_NAMELIST_NAME_COUNT * NAME_BYTES
#define TEXTS(length) .type = TYPE_NAMES, .maximum = length, .lists_any_text = true
#define WORDS(first, ...) \
    .type = TYPE_NAMES, .maximum = 128, .initial_text = first, CHOICES(__VA_ARGS__)

/* Choices that several rows share. Some take further choices. */
#define NO_OR_YES(first) CHOICE(first, {"NO", 0}, {"YES", 1})
#define ALLOWED CHOICE(0, {"ENABLED", 0}, {"DISABLED", 1})
#define SWITCH(first, ...) CHOICE(first, {"DISABLED", 0}, {"ENABLED", 1}, ##__VA_ARGS__)
#define OFF_OR_ON(...) CHOICE(MQMON_OFF, {"OFF", MQMON_OFF}, {"ON", MQMON_ON}, ##__VA_ARGS__)
#define AS_QMGR {"QMGR", MQMON_Q_MGR}
#define NEVER {"NONE", MQMON_NONE}
#define COLLECTING CHOICE(MQMON_Q_MGR, AS_QMGR, {"OFF", MQMON_OFF}, {"ON", MQMON_ON})
#define DETAIL(first, ...) \
    CHOICE(first, __VA_ARGS__, {"OFF", MQMON_OFF}, {"LOW", MQMON_LOW}, {"MEDIUM", MQMON_MEDIUM}, \
           {"HIGH", MQMON_HIGH})
#define RECORDING \
    CHOICE(MQRECORDING_MSG, {"MSG", MQRECORDING_MSG}, {"QUEUE", MQRECORDING_Q}, \
           {"DISABLED", MQRECORDING_DISABLED})
#define PROPAGATION {"MANUAL", MQOTEL_PCTL_MANUAL}, {"AUTO", MQOTEL_PCTL_AUTO}
#define TRACING {"OFF", MQOTEL_TRACE_OFF}, {"ON", MQOTEL_TRACE_ON}
#define UNDELIVERED {"DISCARD", MQUNDELIVERED_DISCARD}, {"KEEP", MQUNDELIVERED_KEEP}
#define STARTING \
    CHOICE(MQSVC_CONTROL_Q_MGR, {"QMGR", MQSVC_CONTROL_Q_MGR}, {"MANUAL", MQSVC_CONTROL_MANUAL})
#define DEFINITION_TYPE(first) \
    CHOICE(first, {"PREDEFINED", MQQDT_PREDEFINED}, {"PERMDYN", MQQDT_PERMANENT_DYNAMIC}, \
           {"TEMPDYN", MQQDT_TEMPORARY_DYNAMIC})
#define AGENT(first) CHOICE(first, {"PROCESS", MQMCAT_PROCESS}, {"THREAD", MQMCAT_THREAD})
#define CHECKING(first) \
    CHOICE(first, {"NONE", MQCHK_NONE}, {"OPTIONAL", MQCHK_OPTIONAL}, \
           {"REQUIRED", MQCHK_REQUIRED}, {"REQDADM", MQCHK_REQUIRED_ADMIN})
#define INHERITED(first, ...) CHOICE(first, {"ASPARENT", first}, __VA_ARGS__)
#define DELIVERY \
    INHERITED(MQDLV_AS_PARENT, {"ALL", MQDLV_ALL}, {"ALLDUR", MQDLV_ALL_DUR}, \
              {"ALLAVAIL", MQDLV_ALL_AVAIL})
#define REACH INHERITED(MQSCOPE_AS_PARENT, {"QMGR", MQSCOPE_QMGR}, {"ALL", MQSCOPE_ALL})

/* clang-format on */

/* Refusals */
#define NO_EXITS "ferry runs no exits, and ignoring one could skip a check that you rely on"
#define NO_MULTICAST "multicast is not supported"
#define NO_OLD_HEADERS "the topic comes as a property; PROPCTL(FORCE) on the queue gives an MQRFH2"
#define ONLY_TCP "ferry speaks only TCP"
#define LACKING(meaning) meaning "; not supported"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers" /* Most choices have no refusal. */
const struct attribute attributes[ATTRIBUTE_COUNT] = {
#define ATTRIBUTE(id, name_, kinds_, class_, type_, selector_, help_) \
    {.name = name_,                                                   \
     .kinds = kinds_,                                                 \
     .class = CLASS_##class_,                                         \
     type_,                                                           \
     .selector = selector_,                                           \
     .help = help_},
#include "qmgr/object/attributes.def"
#undef ATTRIBUTE
};
