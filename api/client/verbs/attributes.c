/* The verbs that inquire and set. */
#include "api/client/cause.h"
#include "api/client/conversation.h"
#include "api/client/opened.h"
#include "api/client/verbs.h"
#include "message/reason.h"

#include <string.h>

static MQLONG check_arrays(const struct attribute_arrays *arrays)
{
    if (arrays->selector_count < 0)
        return refuse(MQRC_SELECTOR_COUNT_ERROR, "SelectorCount is negative");
    if (arrays->selector_count > MQI_MAX_SELECTORS)
        return refuse(MQRC_SELECTOR_LIMIT_EXCEEDED, "SelectorCount is above %d", MQI_MAX_SELECTORS);
    if (arrays->selector_count > 0 && arrays->selectors == NULL)
        return refuse(MQRC_SELECTOR_ERROR, "the pointer to the selectors is NULL");
    if (arrays->integer_count < 0)
        return refuse(MQRC_INT_ATTR_COUNT_ERROR, "IntAttrCount is negative");
    if (arrays->integer_count > 0 && arrays->integers == NULL)
        return refuse(MQRC_INT_ATTRS_ARRAY_ERROR, "the pointer to the integers is NULL");
    if (arrays->character_count < 0)
        return refuse(MQRC_CHAR_ATTR_LENGTH_ERROR, "CharAttrLength is negative");
    if (arrays->character_count > 0 && arrays->characters == NULL)
        return refuse(MQRC_CHAR_ATTRS_ERROR, "the pointer to the characters is NULL");
    return MQRC_NONE;
}

/* Gives what fits. The queue manager's own warning comes first. */
static MQLONG copy_answers(struct reader *reply, const struct attribute_arrays *arrays,
                           MQLONG reason)
{
    size_t count = read_number_up_to(reply, MQI_MAX_SELECTORS);
    for (size_t i = 0; i < count; i++) {
        MQLONG integer = read_signed(reply);
        if (i < (size_t)arrays->integer_count)
            arrays->integers[i] = integer;
    }
    struct span characters = read_rest(reply);
    size_t fitting = QM_MIN(characters.length, (size_t)arrays->character_count);
    if (fitting > 0)
        memcpy(arrays->characters, characters.bytes, fitting);
    if (reason == MQRC_NONE && count > (size_t)arrays->integer_count)
        return refuse(MQRC_INT_ATTR_COUNT_TOO_SMALL, "there are %zu integers to give", count);
    if (reason == MQRC_NONE && fitting < characters.length)
        return refuse(MQRC_CHAR_ATTRS_TOO_SHORT, "there are %zu characters to give",
                      characters.length);
    return reason;
}

static void write_numbers(struct writer *out, const MQLONG *numbers, size_t count)
{
    write_number(out, count);
    for (size_t i = 0; i < count; i++)
        write_signed(out, numbers[i]);
}

static MQLONG exchange(struct line *line, enum mqi_frame type, MQHOBJ handle,
                       const struct attribute_arrays *arrays)
{
    MQLONG reason = check_arrays(arrays);
    if (reason != MQRC_NONE)
        return reason;
    struct writer *out = &line_begin(line, type)->own;
    write_signed(out, handle);
    write_numbers(out, arrays->selectors, (size_t)arrays->selector_count);
    if (type == MQI_SET) {
        write_numbers(out, arrays->integers,
                      (size_t)QM_MIN(arrays->integer_count, arrays->selector_count));
        write_bytes(out, arrays->characters,
                    (size_t)QM_MIN(arrays->character_count,
                                   arrays->selector_count * MQ_TRIGGER_DATA_LENGTH));
    }
    struct reader reply;
    reason = line_call(line, &reply);
    if (type == MQI_SET || reason_completion(reason) == MQCC_FAILED)
        return reason;
    reason = copy_answers(&reply, arrays, reason);
    return line_check_reply(line, &reply, reason);
}

static MQLONG call(MQHCONN connection, enum mqi_frame type, MQHOBJ handle,
                   const struct attribute_arrays *arrays)
{
    struct conversation *conversation = NULL;
    MQLONG reason = conversation_enter(connection, &conversation);
    if (reason != MQRC_NONE)
        return reason;
    struct opened *opened = NULL;
    reason = opened_find(&conversation->opened, handle, &opened);
    if (reason == MQRC_NONE && opened->destinations != NULL)
        reason = refuse(type == MQI_SET ? MQRC_NOT_OPEN_FOR_SET : MQRC_NOT_OPEN_FOR_INQUIRE,
                        "a distribution list has no attributes");
    if (reason == MQRC_NONE)
        reason = exchange(&conversation->line, type, handle, arrays);
    conversation_leave(conversation);
    return reason;
}

MQLONG verb_inquire(MQHCONN connection, MQHOBJ handle, const struct attribute_arrays *arrays)
{
    return call(connection, MQI_INQUIRE, handle, arrays);
}

MQLONG verb_set(MQHCONN connection, MQHOBJ handle, const struct attribute_arrays *arrays)
{
    return call(connection, MQI_SET, handle, arrays);
}
