#include "admin/mqsc/syntax/unmeasured.h"

#include "admin/mqsc/syntax/words.h"

static const struct {
    const char *target, *items;
} unmeasured[] = {
    {"CHSTATUS", "BUFSRCVD BUFSSENT BYTSRCVD BYTSSENT CHSTADA CHSTATI COMPHDR COMPMSG COMPRATE "
                 "COMPTIME CURLUWID CURMSGS CURSEQNO CURSHCNV EXITTIME JOBNAME KAINT LOCLADDR "
                 "LONGRTS LSTLUWID LSTSEQNO MAXSHCNV MCASTAT MCAUSER MONCHL NETTIME RAPPLTAG "
                 "RPRODUCT RVERSION SECPROT SHORTRTS SSLCERTI SSLCIPH SSLKEYDA SSLKEYTI SSLPEER "
                 "SSLRKEYS STATCHL STOPREQ XBATCHSZ XQTIME"},
    {"CONN",
     "APPLDESC ASTATE CLIENTID CONNOPTS CONNTAG DEST DESTQMGR EXTCONN EXTURID HSTATE QMURID "
     "READA SUBID SUBNAME TID TOPICSTR UOWLOG UOWLOGDA UOWLOGTI UOWSTDA UOWSTTI URTYPE"},
    {"LSSTATUS", "STARTDA STARTTI"},
    {"QMSTATUS", "ARCHLOG ARCHSZ CURRLOG HOSTNAME INSTDESC INSTPATH LDAPCONN LOGINUSE LOGPATH "
                 "LOGUTIL MEDIALOG MEDIASZ RECLOG RECSZ REUSESZ STANDBY"},
    {"QSTATUS",
     "APPLDESC ASTATE CURFSIZE CURMAXFS HSTATE MEDIALOG MONQ QMURID QTIME TID URID URTYPE"},
};

bool is_unmeasured(const struct command_def *def, const char *item)
{
    for (size_t i = 0; def->attribute_use == ATTRIBUTES_SHOW && i < QM_COUNT(unmeasured); i++)
        if (text_equal(unmeasured[i].target, def->target))
            return words_allow(unmeasured[i].items, item);
    return false;
}
