/* The MQI's entry points for C, under the names and parameters that cmqc.h gives them. */
#include "api/client/verbs.h"

void MQCONN(PMQCHAR pQMgrName, PMQHCONN pHconn, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_connect(pQMgrName, &(MQCNO){MQCNO_DEFAULT}, pHconn), pCompCode,
                  pReason);
}

void MQCONNX(PMQCHAR pQMgrName, PMQCNO pConnectOpts, PMQHCONN pHconn, PMQLONG pCompCode,
             PMQLONG pReason)
{
    verb_conclude(__func__, verb_connect(pQMgrName, pConnectOpts, pHconn), pCompCode, pReason);
}

void MQDISC(PMQHCONN pHconn, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_disconnect(pHconn), pCompCode, pReason);
}

void MQBEGIN(MQHCONN Hconn, PMQVOID pBeginOptions, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_begin(Hconn, pBeginOptions), pCompCode, pReason);
}

void MQCMIT(MQHCONN Hconn, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_commit(Hconn), pCompCode, pReason);
}

void MQBACK(MQHCONN Hconn, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_back_out(Hconn), pCompCode, pReason);
}

void MQOPEN(MQHCONN Hconn, PMQVOID pObjDesc, MQLONG Options, PMQHOBJ pHobj, PMQLONG pCompCode,
            PMQLONG pReason)
{
    verb_conclude(__func__, verb_open(Hconn, pObjDesc, Options, pHobj), pCompCode, pReason);
}

void MQCLOSE(MQHCONN Hconn, PMQHOBJ pHobj, MQLONG Options, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_close(Hconn, pHobj, Options), pCompCode, pReason);
}

void MQINQ(MQHCONN Hconn, MQHOBJ Hobj, MQLONG SelectorCount, PMQLONG pSelectors,
           MQLONG IntAttrCount, PMQLONG pIntAttrs, MQLONG CharAttrLength, PMQCHAR pCharAttrs,
           PMQLONG pCompCode, PMQLONG pReason)
{
    struct attribute_arrays arrays = {SelectorCount, pSelectors,     IntAttrCount,
                                      pIntAttrs,     CharAttrLength, pCharAttrs};
    verb_conclude(__func__, verb_inquire(Hconn, Hobj, &arrays), pCompCode, pReason);
}

void MQSET(MQHCONN Hconn, MQHOBJ Hobj, MQLONG SelectorCount, PMQLONG pSelectors,
           MQLONG IntAttrCount, PMQLONG pIntAttrs, MQLONG CharAttrLength, PMQCHAR pCharAttrs,
           PMQLONG pCompCode, PMQLONG pReason)
{
    struct attribute_arrays arrays = {SelectorCount, pSelectors,     IntAttrCount,
                                      pIntAttrs,     CharAttrLength, pCharAttrs};
    verb_conclude(__func__, verb_set(Hconn, Hobj, &arrays), pCompCode, pReason);
}

void MQPUT(MQHCONN Hconn, MQHOBJ Hobj, PMQVOID pMsgDesc, PMQVOID pPutMsgOpts, MQLONG BufferLength,
           PMQVOID pBuffer, PMQLONG pCompCode, PMQLONG pReason)
{
    struct message_arguments message = {pMsgDesc, pPutMsgOpts, BufferLength, pBuffer};
    verb_conclude(__func__, verb_put(Hconn, Hobj, &message), pCompCode, pReason);
}

void MQPUT1(MQHCONN Hconn, PMQVOID pObjDesc, PMQVOID pMsgDesc, PMQVOID pPutMsgOpts,
            MQLONG BufferLength, PMQVOID pBuffer, PMQLONG pCompCode, PMQLONG pReason)
{
    struct message_arguments message = {pMsgDesc, pPutMsgOpts, BufferLength, pBuffer};
    verb_conclude(__func__, verb_put1(Hconn, pObjDesc, &message), pCompCode, pReason);
}

void MQSTAT(MQHCONN Hconn, MQLONG Type, PMQVOID pStatus, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_status(Hconn, Type, pStatus), pCompCode, pReason);
}

void MQGET(MQHCONN Hconn, MQHOBJ Hobj, PMQVOID pMsgDesc, PMQVOID pGetMsgOpts, MQLONG BufferLength,
           PMQVOID pBuffer, PMQLONG pDataLength, PMQLONG pCompCode, PMQLONG pReason)
{
    struct message_arguments message = {pMsgDesc, pGetMsgOpts, BufferLength, pBuffer};
    verb_conclude(__func__, verb_get(Hconn, Hobj, &message, pDataLength), pCompCode, pReason);
}

void MQCB(MQHCONN Hconn, MQLONG Operation, PMQVOID pCallbackDesc, MQHOBJ Hobj, PMQVOID pMsgDesc,
          PMQVOID pGetMsgOpts, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__,
                  verb_callback(Hconn, Operation, pCallbackDesc, Hobj, pMsgDesc, pGetMsgOpts),
                  pCompCode, pReason);
}

void MQCTL(MQHCONN Hconn, MQLONG Operation, PMQVOID pControlOpts, PMQLONG pCompCode,
           PMQLONG pReason)
{
    verb_conclude(__func__, verb_control(Hconn, Operation, pControlOpts), pCompCode, pReason);
}

void MQSUB(MQHCONN Hconn, PMQVOID pSubDesc, PMQHOBJ pHobj, PMQHOBJ pHsub, PMQLONG pCompCode,
           PMQLONG pReason)
{
    verb_conclude(__func__, verb_subscribe(Hconn, pSubDesc, pHobj, pHsub), pCompCode, pReason);
}

void MQSUBRQ(MQHCONN Hconn, MQHOBJ Hsub, MQLONG Action, PMQVOID pSubRqOpts, PMQLONG pCompCode,
             PMQLONG pReason)
{
    verb_conclude(__func__, verb_request_retained(Hconn, Hsub, Action, pSubRqOpts), pCompCode,
                  pReason);
}
