/* The entry points for C of the verbs that work on message handles. */
#include "api/client/verbs.h"

void MQCRTMH(MQHCONN Hconn, PMQVOID pCrtMsgHOpts, PMQHMSG pHmsg, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_create_handle(Hconn, pCrtMsgHOpts, pHmsg), pCompCode, pReason);
}

void MQDLTMH(MQHCONN Hconn, PMQHMSG pHmsg, PMQVOID pDltMsgHOpts, PMQLONG pCompCode, PMQLONG pReason)
{
    verb_conclude(__func__, verb_delete_handle(Hconn, pHmsg, pDltMsgHOpts), pCompCode, pReason);
}

void MQSETMP(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pSetPropOpts, PMQVOID pName, PMQVOID pPropDesc,
             MQLONG Type, MQLONG ValueLength, PMQVOID pValue, PMQLONG pCompCode, PMQLONG pReason)
{
    struct property_arguments property = {pSetPropOpts, pName,       pPropDesc,
                                          &Type,        ValueLength, pValue};
    verb_conclude(__func__, verb_set_property(Hconn, Hmsg, &property), pCompCode, pReason);
}

void MQINQMP(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pInqPropOpts, PMQVOID pName, PMQVOID pPropDesc,
             PMQLONG pType, MQLONG ValueLength, PMQVOID pValue, PMQLONG pDataLength,
             PMQLONG pCompCode, PMQLONG pReason)
{
    struct property_arguments property = {pInqPropOpts, pName,       pPropDesc,
                                          pType,        ValueLength, pValue};
    MQLONG reason = verb_inquire_property(Hconn, Hmsg, &property, pDataLength);
    verb_conclude(__func__, reason, pCompCode, pReason);
}

void MQDLTMP(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pDltPropOpts, PMQVOID pName, PMQLONG pCompCode,
             PMQLONG pReason)
{
    MQLONG reason = verb_delete_property(Hconn, Hmsg, pDltPropOpts, pName);
    verb_conclude(__func__, reason, pCompCode, pReason);
}

void MQMHBUF(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pMsgHBufOpts, PMQVOID pName, PMQVOID pMsgDesc,
             MQLONG BufferLength, PMQVOID pBuffer, PMQLONG pDataLength, PMQLONG pCompCode,
             PMQLONG pReason)
{
    struct message_arguments message = {pMsgDesc, pMsgHBufOpts, BufferLength, pBuffer};
    MQLONG reason = verb_handle_to_buffer(Hconn, Hmsg, pName, &message, pDataLength);
    verb_conclude(__func__, reason, pCompCode, pReason);
}

void MQBUFMH(MQHCONN Hconn, MQHMSG Hmsg, PMQVOID pBufMsgHOpts, PMQVOID pMsgDesc,
             MQLONG BufferLength, PMQVOID pBuffer, PMQLONG pDataLength, PMQLONG pCompCode,
             PMQLONG pReason)
{
    struct message_arguments message = {pMsgDesc, pBufMsgHOpts, BufferLength, pBuffer};
    MQLONG reason = verb_buffer_to_handle(Hconn, Hmsg, &message, pDataLength);
    verb_conclude(__func__, reason, pCompCode, pReason);
}
