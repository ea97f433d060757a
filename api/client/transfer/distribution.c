#include "api/client/transfer/distribution.h"

#include "api/client/cause.h"
#include "api/client/structure.h"
#include "api/client/verbs/object.h"
#include "message/reason.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_LIST_HANDLE = 0x40000000 }; /* Above any that the queue manager gives. */

/* In the order that a put record holds them. */
static const struct {
    MQLONG flag;
    size_t offset, bytes;
} record_fields[] = {
    {MQPMRF_MSG_ID, offsetof(MQMD, MsgId), MQ_MSG_ID_LENGTH},
    {MQPMRF_CORREL_ID, offsetof(MQMD, CorrelId), MQ_CORREL_ID_LENGTH},
    {MQPMRF_GROUP_ID, offsetof(MQMD, GroupId), MQ_GROUP_ID_LENGTH},
    {MQPMRF_FEEDBACK, offsetof(MQMD, Feedback), sizeof(MQLONG)},
    {MQPMRF_ACCOUNTING_TOKEN, offsetof(MQMD, AccountingToken), MQ_ACCOUNTING_TOKEN_LENGTH},
};

struct outcomes {
    MQRR *responses; /* The program's; may be NULL. */
    size_t response_count;
    size_t count;
    MQLONG first_reason;
    bool differ;
    MQLONG known, unknown, invalid;
};

static void note(struct outcomes *outcomes, MQLONG reason, bool is_local)
{
    if (outcomes->responses != NULL && outcomes->count < outcomes->response_count)
        memcpy(outcomes->responses + outcomes->count,
               &(MQRR){reason_completion(reason), reason_code(reason)}, sizeof(MQRR));
    if (outcomes->count++ == 0)
        outcomes->first_reason = reason;
    outcomes->differ |= reason != outcomes->first_reason;
    if (reason_completion(reason) == MQCC_FAILED)
        outcomes->invalid++;
    else
        ++*(is_local ? &outcomes->known : &outcomes->unknown);
}

static MQLONG overall(const struct outcomes *outcomes)
{
    if (!outcomes->differ)
        return outcomes->first_reason;
    bool all_failed = (size_t)outcomes->invalid == outcomes->count;
    return refuse(all_failed ? MQRC_MULTIPLE_REASONS : AS_WARNING(MQRC_MULTIPLE_REASONS),
                  "%d of the %zu destinations failed", outcomes->invalid, outcomes->count);
}

static bool is_local(const struct conversation *conversation, const struct mqi_names *resolved)
{
    return memcmp(resolved->qmgr, conversation->terms.qmgr, sizeof resolved->qmgr) == 0;
}

static MQLONG read_list(const MQOD *object, void *theirs, const MQOR **names,
                        struct outcomes *outcomes)
{
    *names = structure_follow(theirs, object->ObjectRecPtr, object->ObjectRecOffset);
    *outcomes = (struct outcomes){
        .responses = structure_follow(theirs, object->ResponseRecPtr, object->ResponseRecOffset),
        .response_count = (size_t)object->RecsPresent};
    if (object->RecsPresent < 0 || object->ObjectType != MQOT_Q)
        return refuse(MQRC_RECS_PRESENT_ERROR, "RecsPresent must be above zero, and for queues");
    if (*names == NULL || (object->ObjectRecPtr != NULL && object->ObjectRecOffset != 0))
        return refuse(MQRC_OBJECT_RECORDS_ERROR, "give the MQORs by either pointer or offset");
    if (object->ResponseRecPtr != NULL && object->ResponseRecOffset != 0)
        return refuse(MQRC_RESPONSE_RECORDS_ERROR, "give the MQRRs by either pointer or offset");
    return MQRC_NONE;
}

static struct mqi_open request_for(const MQOD *object, const MQOR *names, MQLONG options)
{
    struct mqi_open request = object_request(object, options);
    memcpy(request.names.queue, names->ObjectName, sizeof names->ObjectName);
    memcpy(request.names.qmgr, names->ObjectQMgrName, sizeof names->ObjectQMgrName);
    memset(request.dynamic_name, ' ', sizeof request.dynamic_name);
    return request;
}

static void write_counts(MQOD *object, const struct outcomes *outcomes, void *theirs)
{
    object->KnownDestCount = outcomes->known;
    object->UnknownDestCount = outcomes->unknown;
    object->InvalidDestCount = outcomes->invalid;
    structure_write(&mqod_structure, object, theirs);
}

static struct opened *add_list(struct conversation *conversation, size_t count)
{
    conversation->last_list = (conversation->last_list + 1) % FIRST_LIST_HANDLE;
    struct opened *list = opened_add(
        &conversation->opened,
        &(struct mqi_opened){.handle = FIRST_LIST_HANDLE + conversation->last_list}, MQOO_OUTPUT);
    if (list == NULL)
        return NULL;
    list->destinations = calloc(count, sizeof *list->destinations);
    list->destination_count = count;
    if (list->destinations != NULL)
        return list;
    opened_remove(list);
    return NULL;
}

MQLONG distribution_open(struct conversation *conversation, MQOD *object, void *theirs,
                         MQLONG options, MQHOBJ *handle)
{
    const MQOR *names = NULL;
    struct outcomes outcomes;
    MQLONG reason = read_list(object, theirs, &names, &outcomes);
    if (reason != MQRC_NONE)
        return reason;
    if (!(options & MQOO_OUTPUT) ||
        (options & (MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE | MQOO_BROWSE |
                    MQOO_INQUIRE | MQOO_SET)))
        return refuse(MQRC_OPTIONS_ERROR, "a distribution list can be opened only for output");
    struct opened *list = add_list(conversation, (size_t)object->RecsPresent);
    if (list == NULL)
        return refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
    for (size_t i = 0; i < list->destination_count; i++) {
        struct mqi_open request = request_for(object, &names[i], options);
        struct mqi_opened facts = {0};
        reason = object_open(conversation, &request, span_of(NULL, 0), &facts);
        list->destinations[i] = (struct destination){facts.handle, reason == MQRC_NONE};
        note(&outcomes, reason == MQRC_DYNAMIC_Q_NAME_ERROR ? MQRC_Q_TYPE_ERROR : reason,
             is_local(conversation, &facts.resolved));
    }
    write_counts(object, &outcomes, theirs);
    if ((size_t)outcomes.invalid == outcomes.count)
        opened_remove(list);
    else
        *handle = list->facts.handle;
    return overall(&outcomes);
}

/* Copies the fields of the nth put record into the descriptor, or back. */
static void exchange_record(const struct outgoing *outgoing, size_t position, MQMD *descriptor,
                            bool to_record)
{
    const MQPMO *options = &outgoing->options;
    uint8_t *record = structure_follow(outgoing->theirs->options, options->PutMsgRecPtr,
                                       options->PutMsgRecOffset);
    if (record == NULL || position >= (size_t)options->RecsPresent)
        return;
    for (size_t i = 0; i < QM_COUNT(record_fields); i++)
        record += options->PutMsgRecFields & record_fields[i].flag
                      ? position * record_fields[i].bytes
                      : 0;
    for (size_t i = 0; i < QM_COUNT(record_fields); i++) {
        uint8_t *field = (uint8_t *)descriptor + record_fields[i].offset;
        if (!(options->PutMsgRecFields & record_fields[i].flag))
            continue;
        if (!to_record)
            memcpy(field, record, record_fields[i].bytes);
        else if (record_fields[i].flag != MQPMRF_FEEDBACK)
            memcpy(record, field, record_fields[i].bytes);
        record += record_fields[i].bytes;
    }
}

static MQLONG check_records(const MQPMO *options)
{
    bool has_records = options->PutMsgRecPtr != NULL || options->PutMsgRecOffset != 0;
    if (options->RecsPresent < 0)
        return refuse(MQRC_RECS_PRESENT_ERROR, "the MQPMO's RecsPresent is negative");
    if (options->PutMsgRecFields & ~(MQPMRF_MSG_ID | MQPMRF_CORREL_ID | MQPMRF_GROUP_ID |
                                     MQPMRF_FEEDBACK | MQPMRF_ACCOUNTING_TOKEN))
        return refuse(MQRC_PMO_RECORD_FLAGS_ERROR, "PutMsgRecFields has an unknown flag");
    if ((options->PutMsgRecPtr != NULL && options->PutMsgRecOffset != 0) ||
        (options->RecsPresent > 0 && options->PutMsgRecFields != MQPMRF_NONE && !has_records))
        return refuse(MQRC_PUT_MSG_RECORDS_ERROR,
                      "give the put records by either pointer or offset");
    if (options->ResponseRecPtr != NULL && options->ResponseRecOffset != 0)
        return refuse(MQRC_RESPONSE_RECORDS_ERROR, "give the MQRRs by either pointer or offset");
    return MQRC_NONE;
}

/* The identity and the origin, which are alike for every destination. */
static void copy_context(MQMD *descriptor, const MQMD *original)
{
    size_t start = offsetof(MQMD, UserIdentifier);
    memcpy((char *)descriptor + start, (const char *)original + start, MQMD_LENGTH_1 - start);
}

/* Each destination gets its own ids, so only its record, and not the MQMD, can give them back. */
static void put_to_one(struct conversation *conversation, struct outgoing *common, MQHOBJ handle,
                       const struct mqi_open *open, struct outcomes *outcomes)
{
    struct outgoing one = *common;
    struct mqi_names resolved = {0};
    one.options.Options &= ~MQPMO_ASYNC_RESPONSE;
    exchange_record(common, outcomes->count, &one.descriptor, false);
    MQLONG reason = outgoing_send(conversation, &one, handle, open, &resolved);
    if (reason_completion(reason) != MQCC_FAILED) {
        exchange_record(common, outcomes->count, &one.given, true);
        if (!(common->options.Options & (MQPMO_SET_IDENTITY_CONTEXT | MQPMO_SET_ALL_CONTEXT)))
            copy_context(&common->given, &one.given);
    }
    note(outcomes, reason, is_local(conversation, &resolved));
}

static MQLONG conclude_put(struct conversation *conversation, struct outgoing *outgoing,
                           const struct outcomes *outcomes)
{
    outgoing->options.KnownDestCount = outcomes->known;
    outgoing->options.UnknownDestCount = outcomes->unknown;
    outgoing->options.InvalidDestCount = outcomes->invalid;
    outgoing_write_back(conversation, outgoing);
    return overall(outcomes);
}

MQLONG distribution_put(struct conversation *conversation, const struct opened *list,
                        struct outgoing *outgoing)
{
    const MQPMO *options = &outgoing->options;
    struct outcomes outcomes = {.responses = structure_follow(outgoing->theirs->options,
                                                              options->ResponseRecPtr,
                                                              options->ResponseRecOffset),
                                .response_count = (size_t)options->RecsPresent};
    MQLONG reason = check_records(options);
    if (reason != MQRC_NONE)
        return reason;
    for (size_t i = 0; i < list->destination_count; i++) {
        if (list->destinations[i].is_open)
            put_to_one(conversation, outgoing, list->destinations[i].handle, NULL, &outcomes);
        else
            note(&outcomes, MQRC_OPEN_FAILED, false);
    }
    return conclude_put(conversation, outgoing, &outcomes);
}

MQLONG distribution_put1(struct conversation *conversation, MQOD *object, void *theirs,
                         struct outgoing *outgoing)
{
    const MQOR *names = NULL;
    struct outcomes outcomes;
    MQLONG reason = read_list(object, theirs, &names, &outcomes);
    if (reason == MQRC_NONE)
        reason = check_records(&outgoing->options);
    if (reason != MQRC_NONE)
        return reason;
    for (MQLONG i = 0; i < object->RecsPresent; i++) {
        struct mqi_open request = request_for(object, &names[i], 0);
        put_to_one(conversation, outgoing, MQHO_NONE, &request, &outcomes);
    }
    write_counts(object, &outcomes, theirs);
    return conclude_put(conversation, outgoing, &outcomes);
}

MQLONG distribution_close(struct conversation *conversation, struct opened *list, MQLONG options)
{
    if (options != MQCO_NONE)
        return refuse(MQRC_OPTION_NOT_VALID_FOR_TYPE, "a distribution list closes with no options");
    MQLONG reason = MQRC_NONE;
    for (size_t i = 0; i < list->destination_count; i++) {
        MQLONG one = list->destinations[i].is_open
                         ? object_close(conversation, list->destinations[i].handle, MQCO_NONE)
                         : MQRC_NONE;
        reason = reason == MQRC_NONE ? one : reason;
    }
    opened_remove(list);
    return reason;
}
