#include "api/cobol/linked.h"

#include "base/status.h"

/* A put record has the fields that PutMsgRecFields chooses, in this order. */
static const struct {
    MQLONG flag;
    size_t bytes;
} put_record_fields[] = {
    {MQPMRF_MSG_ID, MQ_MSG_ID_LENGTH},
    {MQPMRF_CORREL_ID, MQ_CORREL_ID_LENGTH},
    {MQPMRF_GROUP_ID, MQ_GROUP_ID_LENGTH},
    {MQPMRF_FEEDBACK, sizeof(MQLONG)},
    {MQPMRF_ACCOUNTING_TOKEN, MQ_ACCOUNTING_TOKEN_LENGTH},
};

static MQSCO *copy_tls_options(struct call *call, void *theirs)
{
    MQSCO *options = call_copy(call, &mqsco_shape, theirs);
    if (options != NULL)
        options->AuthInfoRecPtr =
            call_copy_array(call, &mqair_shape, options->AuthInfoRecPtr, options->AuthInfoRecCount);
    return options;
}

MQCNO *linked_copy_connect_options(struct call *call, void *theirs)
{
    MQCNO *options = call_copy(call, &mqcno_shape, theirs);
    if (options == NULL)
        return NULL;
    options->ClientConnPtr = call_copy(call, &mqcd_shape, options->ClientConnPtr);
    options->SSLConfigPtr = copy_tls_options(call, options->SSLConfigPtr);
    options->SecurityParmsPtr = call_copy(call, &mqcsp_shape, options->SecurityParmsPtr);
    options->BalanceParmsPtr = call_copy(call, &mqbno_shape, options->BalanceParmsPtr);
    return options;
}

MQOD *linked_copy_object(struct call *call, void *theirs)
{
    MQOD *object = call_copy(call, &mqod_shape, theirs);
    if (object != NULL)
        object->ResponseRecPtr =
            call_copy_array(call, &mqrr_shape, object->ResponseRecPtr, object->RecsPresent);
    return object;
}

static void *copy_put_records(struct call *call, const MQPMO *options)
{
    struct shape_integer feedback = {.bytes = sizeof(MQLONG)};
    size_t record_bytes = 0;
    for (size_t i = 0; i < QM_COUNT(put_record_fields); i++) {
        if (!(options->PutMsgRecFields & put_record_fields[i].flag))
            continue;
        if (put_record_fields[i].flag == MQPMRF_FEEDBACK) {
            feedback.offset = record_bytes;
            feedback.count = 1;
        }
        record_bytes += put_record_fields[i].bytes;
    }
    return call_copy_records(call, options->PutMsgRecPtr, options->RecsPresent, record_bytes,
                             feedback);
}

MQPMO *linked_copy_put_options(struct call *call, void *theirs)
{
    MQPMO *options = call_copy(call, &mqpmo_shape, theirs);
    if (options == NULL)
        return NULL;
    options->PutMsgRecPtr = copy_put_records(call, options);
    options->ResponseRecPtr =
        call_copy_array(call, &mqrr_shape, options->ResponseRecPtr, options->RecsPresent);
    return options;
}
