/* The MQI's entry points for C, under the names and parameters that cmqc.h gives them. */
#include "api/client/cause.h"
#include "api/client/verbs.h"
#include "message/reason.h"

static void conclude(MQLONG reason, MQLONG *completion_out, MQLONG *reason_out)
{
    if (completion_out != NULL)
        *completion_out = reason_completion(reason);
    if (reason_out != NULL)
        *reason_out = reason;
}

void MQCONN(PMQCHAR pQMgrName, PMQHCONN pHconn, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(verb_connect(pQMgrName, &(MQCNO){MQCNO_DEFAULT}, pHconn), pCompCode, pReason);
}

void MQCONNX(PMQCHAR pQMgrName, PMQCNO pConnectOpts, PMQHCONN pHconn, PMQLONG pCompCode,
             PMQLONG pReason)
{
    conclude(verb_connect(pQMgrName, pConnectOpts, pHconn), pCompCode, pReason);
}

void MQDISC(PMQHCONN pHconn, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(verb_disconnect(pHconn), pCompCode, pReason);
}

void MQCMIT(MQHCONN Hconn, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(verb_commit(Hconn), pCompCode, pReason);
}

void MQBACK(MQHCONN Hconn, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(verb_back_out(Hconn), pCompCode, pReason);
}

void MQOPEN(MQHCONN Hconn, PMQVOID pObjDesc, MQLONG Options, PMQHOBJ pHobj, PMQLONG pCompCode,
            PMQLONG pReason)
{
    conclude(verb_open(Hconn, pObjDesc, Options, pHobj), pCompCode, pReason);
}

void MQCLOSE(MQHCONN Hconn, PMQHOBJ pHobj, MQLONG Options, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(verb_close(Hconn, pHobj, Options), pCompCode, pReason);
}

void MQINQ(MQHCONN Hconn, MQHOBJ Hobj, MQLONG SelectorCount, PMQLONG pSelectors,
           MQLONG IntAttrCount, PMQLONG pIntAttrs, MQLONG CharAttrLength, PMQCHAR pCharAttrs,
           PMQLONG pCompCode, PMQLONG pReason)
{
    struct attribute_arrays arrays = {SelectorCount, pSelectors,     IntAttrCount,
                                      pIntAttrs,     CharAttrLength, pCharAttrs};
    conclude(verb_inquire(Hconn, Hobj, &arrays), pCompCode, pReason);
}

void MQPUT(MQHCONN Hconn, MQHOBJ Hobj, PMQVOID pMsgDesc, PMQVOID pPutMsgOpts, MQLONG BufferLength,
           PMQVOID pBuffer, PMQLONG pCompCode, PMQLONG pReason)
{
    struct message_arguments message = {pMsgDesc, pPutMsgOpts, BufferLength, pBuffer};
    conclude(verb_put(Hconn, Hobj, &message), pCompCode, pReason);
}

void MQPUT1(MQHCONN Hconn, PMQVOID pObjDesc, PMQVOID pMsgDesc, PMQVOID pPutMsgOpts,
            MQLONG BufferLength, PMQVOID pBuffer, PMQLONG pCompCode, PMQLONG pReason)
{
    struct message_arguments message = {pMsgDesc, pPutMsgOpts, BufferLength, pBuffer};
    conclude(verb_put1(Hconn, pObjDesc, &message), pCompCode, pReason);
}

void MQGET(MQHCONN Hconn, MQHOBJ Hobj, PMQVOID pMsgDesc, PMQVOID pGetMsgOpts, MQLONG BufferLength,
           PMQVOID pBuffer, PMQLONG pDataLength, PMQLONG pCompCode, PMQLONG pReason)
{
    struct message_arguments message = {pMsgDesc, pGetMsgOpts, BufferLength, pBuffer};
    conclude(verb_get(Hconn, Hobj, &message, pDataLength), pCompCode, pReason);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

static MQLONG unsupported(const char *verb)
{
    return refuse(MQRC_FUNCTION_NOT_SUPPORTED, "%s is not supported yet", verb);
}

void MQBEGIN(MQHCONN Hconn, PMQVOID pBeginOptions, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQBUFMH(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pBufMsgHOpts, PMQVOID pMsgDesc,
             MQLONG BufferLength, PMQVOID pBuffer, PMQLONG pDataLength, PMQLONG pCompCode,
             PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQCB(MQHCONN Hconn, MQLONG Operation, PMQVOID pCallbackDesc, MQHOBJ Hobj, PMQVOID pMsgDesc,
          PMQVOID pGetMsgOpts, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQCRTMH(MQHCONN Hconn, PMQVOID pCrtMsgHOpts, PMQHMSG pHmsg, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQCTL(MQHCONN Hconn, MQLONG Operation, PMQVOID pControlOpts, PMQLONG pCompCode,
           PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQDLTMH(MQHCONN Hconn, PMQHMSG pHmsg, PMQVOID pDltMsgHOpts, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQDLTMP(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pDltPropOpts, PMQVOID pName, PMQLONG pCompCode,
             PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQINQMP(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pInqPropOpts, PMQVOID pName, PMQVOID pPropDesc,
             PMQLONG pType, MQLONG ValueLength, PMQVOID pValue, PMQLONG pDataLength,
             PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQMHBUF(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pMsgHBufOpts, PMQVOID pName, PMQVOID pMsgDesc,
             MQLONG BufferLength, PMQVOID pBuffer, PMQLONG pDataLength, PMQLONG pCompCode,
             PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQSET(MQHCONN Hconn, MQHOBJ Hobj, MQLONG SelectorCount, PMQLONG pSelectors,
           MQLONG IntAttrCount, PMQLONG pIntAttrs, MQLONG CharAttrLength, PMQCHAR pCharAttrs,
           PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQSETMP(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pSetPropOpts, PMQVOID pName, PMQVOID pPropDesc,
             MQLONG Type, MQLONG ValueLength, PMQVOID pValue, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQSTAT(MQHCONN Hconn, MQLONG Type, PMQVOID pStatus, PMQLONG pCompCode, PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQSUB(MQHCONN Hconn, PMQVOID pSubDesc, PMQHOBJ pHobj, PMQHOBJ pHsub, PMQLONG pCompCode,
           PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}

void MQSUBRQ(MQHCONN Hconn, MQHOBJ Hsub, MQLONG Action, PMQVOID pSubRqOpts, PMQLONG pCompCode,
             PMQLONG pReason)
{
    conclude(unsupported(__func__), pCompCode, pReason);
}
