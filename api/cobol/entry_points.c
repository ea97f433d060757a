/* The MQI's entry points for COBOL. Parameters with the MQI's own names are the program's data. */
#include "api/client/cause.h"
#include "api/client/verbs.h"
#include "api/cobol/call.h"
#include "api/cobol/linked.h"
#include "api/cobol/value.h"
#include "wire/mqi.h"

/* cmqc.h has given each name another type, so only the linker may see it here. Every verb ends
 * with the same two parameters, which this adds. */
#define ENTRY_POINT(name, ...)                                                  \
    int cobol_##name(__VA_ARGS__, void *CompCode, void *Reason) __asm__(#name); \
    int cobol_##name(__VA_ARGS__, void *CompCode, void *Reason)

#define THIS_CALL                                                                        \
    {                                                                                    \
        .verb = &__func__[sizeof "cobol_" - 1], .completion = CompCode, .reason = Reason \
    }

/* Connections and units of work */

ENTRY_POINT(MQCONN, void *QMgrName, void *Hconn)
{
    struct call call = THIS_CALL;
    MQCNO options = {MQCNO_DEFAULT};
    MQHCONN *connection = call_copy_long(&call, Hconn);
    return CALL_VERB(&call, verb_connect(QMgrName, &options, connection));
}

ENTRY_POINT(MQCONNX, void *QMgrName, void *ConnectOpts, void *Hconn)
{
    struct call call = THIS_CALL;
    MQCNO *options = linked_copy_connect_options(&call, ConnectOpts);
    MQHCONN *connection = call_copy_long(&call, Hconn);
    return CALL_VERB(&call, verb_connect(QMgrName, options, connection));
}

ENTRY_POINT(MQDISC, void *Hconn)
{
    struct call call = THIS_CALL;
    MQHCONN *connection = call_copy_long(&call, Hconn);
    return CALL_VERB(&call, verb_disconnect(connection));
}

ENTRY_POINT(MQBEGIN, void *Hconn, void *BeginOptions)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQBO *options = call_copy(&call, &mqbo_shape, BeginOptions);
    return CALL_VERB(&call, verb_begin(connection, options));
}

ENTRY_POINT(MQCMIT, void *Hconn)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    return CALL_VERB(&call, verb_commit(connection));
}

ENTRY_POINT(MQBACK, void *Hconn)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    return CALL_VERB(&call, verb_back_out(connection));
}

ENTRY_POINT(MQSTAT, void *Hconn, void *Type, void *Status)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQLONG type = call_long(&call, Type, MQRC_STAT_TYPE_ERROR);
    MQSTS *status = call_copy(&call, &mqsts_shape, Status);
    return CALL_VERB(&call, verb_status(connection, type, status));
}

/* Objects */

ENTRY_POINT(MQOPEN, void *Hconn, void *ObjDesc, void *Options, void *Hobj)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQOD *object = linked_copy_object(&call, ObjDesc);
    MQLONG options = call_long(&call, Options, MQRC_OPTIONS_ERROR);
    MQHOBJ *handle = call_copy_long(&call, Hobj);
    return CALL_VERB(&call, verb_open(connection, object, options, handle));
}

ENTRY_POINT(MQCLOSE, void *Hconn, void *Hobj, void *Options)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHOBJ *handle = call_copy_long(&call, Hobj);
    MQLONG options = call_long(&call, Options, MQRC_OPTIONS_ERROR);
    return CALL_VERB(&call, verb_close(connection, handle, options));
}

/* Reads no more than the verb would: nothing if there are too many selectors, and at most one
 * integer for each. */
static struct attribute_arrays copy_arrays(struct call *call, void *SelectorCount, void *Selectors,
                                           void *IntAttrCount, void *IntAttrs, void *CharAttrLength,
                                           void *CharAttrs)
{
    struct attribute_arrays arrays = {.characters = CharAttrs};
    arrays.selector_count = call_long(call, SelectorCount, MQRC_SELECTOR_COUNT_ERROR);
    arrays.integer_count = call_long(call, IntAttrCount, MQRC_INT_ATTR_COUNT_ERROR);
    arrays.character_count = call_long(call, CharAttrLength, MQRC_CHAR_ATTR_LENGTH_ERROR);
    MQLONG usable = arrays.selector_count > MQI_MAX_SELECTORS ? 0 : arrays.selector_count;
    arrays.integer_count = QM_MIN(arrays.integer_count, usable);
    arrays.selectors = call_copy_integers(call, Selectors, usable, sizeof(MQLONG));
    arrays.integers = call_copy_integers(call, IntAttrs, arrays.integer_count, sizeof(MQLONG));
    return arrays;
}

ENTRY_POINT(MQINQ, void *Hconn, void *Hobj, void *SelectorCount, void *Selectors,
            void *IntAttrCount, void *IntAttrs, void *CharAttrLength, void *CharAttrs)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHOBJ handle = call_object_handle(&call, Hobj);
    struct attribute_arrays arrays = copy_arrays(&call, SelectorCount, Selectors, IntAttrCount,
                                                 IntAttrs, CharAttrLength, CharAttrs);
    return CALL_VERB(&call, verb_inquire(connection, handle, &arrays));
}

ENTRY_POINT(MQSET, void *Hconn, void *Hobj, void *SelectorCount, void *Selectors,
            void *IntAttrCount, void *IntAttrs, void *CharAttrLength, void *CharAttrs)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHOBJ handle = call_object_handle(&call, Hobj);
    struct attribute_arrays arrays = copy_arrays(&call, SelectorCount, Selectors, IntAttrCount,
                                                 IntAttrs, CharAttrLength, CharAttrs);
    return CALL_VERB(&call, verb_set(connection, handle, &arrays));
}

/* Messages */

static struct message_arguments copy_message(struct call *call, void *MsgDesc, void *options,
                                             void *BufferLength, void *Buffer)
{
    MQMD *descriptor = call_copy(call, &mqmd_shape, MsgDesc);
    MQLONG length = call_long(call, BufferLength, MQRC_BUFFER_LENGTH_ERROR);
    return (struct message_arguments){descriptor, options, length, Buffer};
}

ENTRY_POINT(MQPUT, void *Hconn, void *Hobj, void *MsgDesc, void *PutMsgOpts, void *BufferLength,
            void *Buffer)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHOBJ handle = call_object_handle(&call, Hobj);
    MQPMO *options = linked_copy_put_options(&call, PutMsgOpts);
    struct message_arguments message = copy_message(&call, MsgDesc, options, BufferLength, Buffer);
    return CALL_VERB(&call, verb_put(connection, handle, &message));
}

ENTRY_POINT(MQPUT1, void *Hconn, void *ObjDesc, void *MsgDesc, void *PutMsgOpts, void *BufferLength,
            void *Buffer)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQOD *object = linked_copy_object(&call, ObjDesc);
    MQPMO *options = linked_copy_put_options(&call, PutMsgOpts);
    struct message_arguments message = copy_message(&call, MsgDesc, options, BufferLength, Buffer);
    return CALL_VERB(&call, verb_put1(connection, object, &message));
}

ENTRY_POINT(MQGET, void *Hconn, void *Hobj, void *MsgDesc, void *GetMsgOpts, void *BufferLength,
            void *Buffer, void *DataLength)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHOBJ handle = call_object_handle(&call, Hobj);
    MQGMO *options = call_copy(&call, &mqgmo_shape, GetMsgOpts);
    struct message_arguments message = copy_message(&call, MsgDesc, options, BufferLength, Buffer);
    MQLONG *data_length = call_copy_long(&call, DataLength);
    return CALL_VERB(&call, verb_get(connection, handle, &message, data_length));
}

/* Message handles and properties */

ENTRY_POINT(MQCRTMH, void *Hconn, void *CrtMsgHOpts, void *Hmsg)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQCMHO *options = call_copy(&call, &mqcmho_shape, CrtMsgHOpts);
    MQHMSG *handle = call_copy_integers(&call, Hmsg, 1, sizeof *handle);
    return CALL_VERB(&call, verb_create_handle(connection, options, handle));
}

ENTRY_POINT(MQDLTMH, void *Hconn, void *Hmsg, void *DltMsgHOpts)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHMSG *handle = call_copy_integers(&call, Hmsg, 1, sizeof *handle);
    MQDMHO *options = call_copy(&call, &mqdmho_shape, DltMsgHOpts);
    return CALL_VERB(&call, verb_delete_handle(connection, handle, options));
}

ENTRY_POINT(MQSETMP, void *Hconn, void *Hmsg, void *SetPropOpts, void *Name, void *PropDesc,
            void *Type, void *ValueLength, void *Value)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHMSG handle = call_message_handle(&call, Hmsg);
    MQLONG type = call_long(&call, Type, MQRC_PROPERTY_TYPE_ERROR);
    struct property_arguments property = {.type = &type, .value = Value};
    property.options = call_copy(&call, &mqsmpo_shape, SetPropOpts);
    property.name = call_copy(&call, &mqcharv_shape, Name);
    property.descriptor = call_copy(&call, &mqpd_shape, PropDesc);
    property.length = call_long(&call, ValueLength, MQRC_BUFFER_LENGTH_ERROR);
    return value_set(&call, connection, handle, property);
}

ENTRY_POINT(MQINQMP, void *Hconn, void *Hmsg, void *InqPropOpts, void *Name, void *PropDesc,
            void *Type, void *ValueLength, void *Value, void *DataLength)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHMSG handle = call_message_handle(&call, Hmsg);
    struct property_arguments property = {.value = Value};
    property.options = call_copy(&call, &mqimpo_shape, InqPropOpts);
    property.name = call_copy(&call, &mqcharv_shape, Name);
    property.descriptor = call_copy(&call, &mqpd_shape, PropDesc);
    property.type = call_copy_long(&call, Type);
    property.length = call_long(&call, ValueLength, MQRC_BUFFER_LENGTH_ERROR);
    return value_inquire(&call, connection, handle, property, call_copy_long(&call, DataLength));
}

ENTRY_POINT(MQDLTMP, void *Hconn, void *Hmsg, void *DltPropOpts, void *Name)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHMSG handle = call_message_handle(&call, Hmsg);
    MQDMPO *options = call_copy(&call, &mqdmpo_shape, DltPropOpts);
    MQCHARV *name = call_copy(&call, &mqcharv_shape, Name);
    return CALL_VERB(&call, verb_delete_property(connection, handle, options, name));
}

ENTRY_POINT(MQMHBUF, void *Hconn, void *Hmsg, void *MsgHBufOpts, void *Name, void *MsgDesc,
            void *BufferLength, void *Buffer, void *DataLength)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHMSG handle = call_message_handle(&call, Hmsg);
    MQMHBO *options = call_copy(&call, &mqmhbo_shape, MsgHBufOpts);
    MQCHARV *name = call_copy(&call, &mqcharv_shape, Name);
    struct message_arguments message = copy_message(&call, MsgDesc, options, BufferLength, Buffer);
    MQLONG *data_length = call_copy_long(&call, DataLength);
    return CALL_VERB(&call, verb_handle_to_buffer(connection, handle, name, &message, data_length));
}

ENTRY_POINT(MQBUFMH, void *Hconn, void *Hmsg, void *BufMsgHOpts, void *MsgDesc, void *BufferLength,
            void *Buffer, void *DataLength)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHMSG handle = call_message_handle(&call, Hmsg);
    MQBMHO *options = call_copy(&call, &mqbmho_shape, BufMsgHOpts);
    struct message_arguments message = copy_message(&call, MsgDesc, options, BufferLength, Buffer);
    MQLONG *data_length = call_copy_long(&call, DataLength);
    return CALL_VERB(&call, verb_buffer_to_handle(connection, handle, &message, data_length));
}

/* Callbacks and subscriptions */

ENTRY_POINT(MQCTL, void *Hconn, void *Operation, void *ControlOpts)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQLONG operation = call_long(&call, Operation, MQRC_OPERATION_ERROR);
    MQCTLO *options = call_copy(&call, &mqctlo_shape, ControlOpts);
    return CALL_VERB(&call, verb_control(connection, operation, options));
}

ENTRY_POINT(MQSUB, void *Hconn, void *SubDesc, void *Hobj, void *Hsub)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQSD *descriptor = call_copy(&call, &mqsd_shape, SubDesc);
    MQHOBJ *queue = call_copy_long(&call, Hobj), *subscription = call_copy_long(&call, Hsub);
    return CALL_VERB(&call, verb_subscribe(connection, descriptor, queue, subscription));
}

ENTRY_POINT(MQSUBRQ, void *Hconn, void *Hsub, void *Action, void *SubRqOpts)
{
    struct call call = THIS_CALL;
    MQHCONN connection = call_connection(&call, Hconn);
    MQHOBJ subscription = call_object_handle(&call, Hsub);
    MQLONG action = call_long(&call, Action, MQRC_OPTIONS_ERROR);
    MQSRO *options = call_copy(&call, &mqsro_shape, SubRqOpts);
    return CALL_VERB(&call, verb_request_retained(connection, subscription, action, options));
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* GnuCOBOL keeps its call stack and its count of arguments in globals, so a program entered from
 * the library's thread would corrupt the one that is running. */
ENTRY_POINT(MQCB, void *Hconn, void *Operation, void *CallbackDesc, void *Hobj, void *MsgDesc,
            void *GetMsgOpts)
{
    struct call call = THIS_CALL;
    return call_end(&call, refuse(MQRC_FUNCTION_NOT_SUPPORTED,
                                  "a COBOL program cannot be a callback; use MQGET with a wait"));
}
