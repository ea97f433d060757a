/* MQCRTMH and MQDLTMH. */
#include "api/client/cause.h"
#include "api/client/property/arguments.h"
#include "api/client/property/handles.h"
#include "api/client/verbs.h"

static const struct structure mqcmho_structure =
    STRUCTURE(MQCMHO, MQRC_CMHO_ERROR, MQCMHO_LENGTH_1);
static const struct structure mqdmho_structure =
    STRUCTURE(MQDMHO, MQRC_DMHO_ERROR, MQDMHO_LENGTH_1);

static MQLONG check_pointers(MQHCONN connection, const MQHMSG *handle)
{
    MQLONG reason = handles_check_connection(connection);
    if (reason == MQRC_NONE && handle == NULL)
        return refuse(MQRC_HMSG_ERROR, "the pointer to the message handle is NULL");
    return reason;
}

MQLONG verb_create_handle(MQHCONN connection, void *options, MQHMSG *handle)
{
    const MQLONG both = MQCMHO_VALIDATE | MQCMHO_NO_VALIDATION;
    MQLONG reason = check_pointers(connection, handle);
    if (handle == NULL)
        return reason;
    *handle = MQHM_UNUSABLE_HMSG;
    MQCMHO ours;
    if (reason == MQRC_NONE)
        reason = arguments_read_options(&mqcmho_structure, options, &ours, both);
    if (reason != MQRC_NONE)
        return reason;
    if (ours.Options == both)
        return refuse(MQRC_OPTIONS_ERROR, "MQCMHO_VALIDATE and MQCMHO_NO_VALIDATION conflict");
    return handles_create(connection, ours.Options != MQCMHO_NO_VALIDATION, handle);
}

MQLONG verb_delete_handle(MQHCONN connection, MQHMSG *handle, void *options)
{
    MQLONG reason = check_pointers(connection, handle);
    if (reason == MQRC_NONE)
        reason = arguments_read_options(&mqdmho_structure, options, &(MQDMHO){MQDMHO_DEFAULT},
                                        MQDMHO_NONE);
    if (reason != MQRC_NONE || handle == NULL)
        return reason;
    struct holder *holder = handles_enter(connection, *handle, &reason);
    if (holder == NULL)
        return reason;
    handles_delete(holder);
    *handle = MQHM_UNUSABLE_HMSG;
    return MQRC_NONE;
}
