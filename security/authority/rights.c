#include "security/authority/rights.h"

#include <strings.h>

#define CONTEXT (RIGHT_PASSALL | RIGHT_PASSID | RIGHT_SETALL | RIGHT_SETID)
#define DEFINING (RIGHT_CHG | RIGHT_CRT | RIGHT_DLT | RIGHT_DSP)
#define ADMINISTERING (RIGHT_CHG | RIGHT_CLR | RIGHT_CTRL | RIGHT_CTRLX | RIGHT_DLT | RIGHT_DSP)
#define CALLING                                                                                    \
    (RIGHT_ALTUSR | RIGHT_BROWSE | RIGHT_CONNECT | RIGHT_GET | RIGHT_INQ | RIGHT_PUB | RIGHT_PUT | \
     RIGHT_RESUME | RIGHT_SET | RIGHT_SUB | CONTEXT)

const struct object_type_def object_type_defs[OBJTYPE_COUNT] = {
    [OBJTYPE_AUTHINFO] = {"AUTHINFO", "authinfo", DEFINING | RIGHT_INQ},
    [OBJTYPE_CHANNEL] = {"CHANNEL", "chl", DEFINING | RIGHT_CTRL | RIGHT_CTRLX},
    [OBJTYPE_CLNTCONN] = {"CLNTCONN", "clcn", DEFINING},
    [OBJTYPE_COMMINFO] = {"COMMINFO", "comminfo", DEFINING | RIGHT_INQ},
    [OBJTYPE_EXCHANGE] = {"EXCHANGE", "exch",
                          RIGHT_CRT | RIGHT_DLT | RIGHT_DSP | RIGHT_PUB | RIGHT_SUB},
    [OBJTYPE_LISTENER] = {"LISTENER", "lstr", DEFINING | RIGHT_CTRL},
    [OBJTYPE_NAMELIST] = {"NAMELIST", "nl", DEFINING | RIGHT_INQ},
    [OBJTYPE_PROCESS] = {"PROCESS", "prcs", DEFINING | RIGHT_INQ | RIGHT_SET},
    [OBJTYPE_QMGR] = {"QMGR", "qmgr",
                      DEFINING | CONTEXT | RIGHT_ALTUSR | RIGHT_CONNECT | RIGHT_CTRL | RIGHT_INQ |
                          RIGHT_SET | RIGHT_SYSTEM},
    [OBJTYPE_QUEUE] = {"QUEUE", "q",
                       DEFINING | CONTEXT | RIGHT_BROWSE | RIGHT_CLR | RIGHT_GET | RIGHT_INQ |
                           RIGHT_PUT | RIGHT_SET},
    [OBJTYPE_RQMNAME] = {"RQMNAME", "rqmn", DEFINING | CONTEXT | RIGHT_INQ | RIGHT_PUT},
    [OBJTYPE_SERVICE] = {"SERVICE", "srvc", DEFINING | RIGHT_CTRL},
    [OBJTYPE_TOPIC] = {"TOPIC", "top",
                       DEFINING | CONTEXT | RIGHT_CLR | RIGHT_CTRL | RIGHT_PUB | RIGHT_RESUME |
                           RIGHT_SUB},
};

/* In the order of their bits. */
static const char *const right_words[] = {"ALTUSR",  "BROWSE", "CHG", "CLR",   "CONNECT", "CRT",
                                          "CTRL",    "CTRLX",  "DLT", "DSP",   "GET",     "INQ",
                                          "PASSALL", "PASSID", "PUB", "PUT",   "RESUME",  "SET",
                                          "SETALL",  "SETID",  "SUB", "SYSTEM"};

static const struct {
    const char *word;
    unsigned rights;
} bundles[] = {{"ALL", ADMINISTERING | CALLING | RIGHT_SYSTEM},
               {"ALLADM", ADMINISTERING},
               {"ALLMQI", CALLING},
               {"NONE", 0}};

enum object_type object_type_named(const char *word)
{
    enum object_type type = 0;
    while (type < OBJTYPE_COUNT && strcasecmp(object_type_defs[type].word, word) != 0 &&
           strcasecmp(object_type_defs[type].short_word, word) != 0)
        type++;
    return type;
}

qm_status rights_add_named(unsigned *rights, const char *word, enum object_type type,
                           struct fault *fault)
{
    unsigned possible = object_type_defs[type].rights;
    for (size_t i = 0; i < QM_COUNT(bundles); i++) {
        if (strcasecmp(bundles[i].word, word) == 0) {
            *rights |= bundles[i].rights & possible;
            return QM_OK;
        }
    }
    for (size_t i = 0; i < QM_COUNT(right_words); i++) {
        if ((possible & 1U << i) && strcasecmp(right_words[i], word) == 0) {
            *rights |= 1U << i;
            return QM_OK;
        }
    }
    struct writer choice = {0};
    rights_format(possible, &choice);
    fault_set(fault, QM_INVALID, "%.32s is no right over a %s; there are %s,ALL,ALLADM,ALLMQI,NONE",
              word, object_type_defs[type].word, writer_text(&choice));
    writer_free(&choice);
    return QM_INVALID;
}

void rights_format(unsigned rights, struct writer *out)
{
    const char *separator = "";
    for (size_t i = 0; i < QM_COUNT(right_words); i++) {
        if (rights & 1U << i) {
            write_format(out, "%s%s", separator, right_words[i]);
            separator = ",";
        }
    }
    if (separator[0] == '\0')
        write_format(out, "NONE");
}

unsigned rights_with_implied(unsigned rights)
{
    if (rights & RIGHT_SETALL)
        rights |= CONTEXT;
    return rights & CONTEXT ? rights | RIGHT_PASSID : rights;
}
