#include "api/cobol/call.h"

#include "api/client/cause.h"
#include "api/client/verbs.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "swap_integer() always swaps");

/* Records of one size, side by side. */
struct copy {
    struct copy *next;
    unsigned char *theirs;
    size_t bytes; /* Of all the records. */
    size_t record_bytes;
    const struct shape_integer *integers;
    size_t integer_count;
    struct shape_integer only_integer;
    unsigned char *before; /* What the verb was given. */
    alignas(max_align_t) unsigned char ours[];
};

void swap_integer(void *integer, size_t bytes)
{
    unsigned char *digits = integer;
    for (size_t i = 0; i < bytes / 2; i++) {
        unsigned char digit = digits[i];
        digits[i] = digits[bytes - 1 - i];
        digits[bytes - 1 - i] = digit;
    }
}

static void copy_swapped(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    swap_integer(to, bytes);
}

static void swap_record(const struct copy *copy, unsigned char *record)
{
    for (size_t i = 0; i < copy->integer_count; i++) {
        const struct shape_integer *field = &copy->integers[i];
        if (field->offset >= copy->record_bytes)
            break;
        for (size_t element = 0; element < field->count; element++)
            swap_integer(record + field->offset + element * field->bytes, field->bytes);
    }
}

static void swap_records(const struct copy *copy, unsigned char *records)
{
    for (size_t at = 0; at < copy->bytes; at += copy->record_bytes)
        swap_record(copy, records + at);
}

static void read_value(struct call *call, const void *theirs, void *ours, size_t bytes,
                       MQLONG reason_if_omitted)
{
    if (theirs != NULL)
        copy_swapped(ours, theirs, bytes);
    else if (call->refusal == MQRC_NONE)
        call->refusal = refuse(reason_if_omitted, "a required argument is OMITTED");
}

MQLONG call_long(struct call *call, const void *theirs, MQLONG reason_if_omitted)
{
    MQLONG value = 0;
    read_value(call, theirs, &value, sizeof value, reason_if_omitted);
    return value;
}

MQHCONN call_connection(struct call *call, const void *theirs)
{
    return call_long(call, theirs, MQRC_HCONN_ERROR);
}

MQHOBJ call_object_handle(struct call *call, const void *theirs)
{
    return call_long(call, theirs, MQRC_HOBJ_ERROR);
}

MQHMSG call_message_handle(struct call *call, const void *theirs)
{
    MQHMSG handle = MQHM_NONE;
    read_value(call, theirs, &handle, sizeof handle, MQRC_HMSG_ERROR);
    return handle;
}

/* The copy is still big-endian, and has spare_bytes of zeros after it. */
static struct copy *add_copy(struct call *call, void *theirs, MQLONG count, size_t record_bytes,
                             size_t spare_bytes)
{
    size_t bytes = (size_t)QM_MAX(count, 0) * record_bytes;
    struct copy *copy = calloc(1, sizeof *copy + 2 * bytes + spare_bytes);
    if (copy == NULL) {
        call->refusal = refuse(MQRC_STORAGE_NOT_AVAILABLE, "out of memory");
        return NULL;
    }
    copy->theirs = theirs;
    copy->bytes = bytes;
    copy->record_bytes = record_bytes;
    copy->before = copy->ours + bytes + spare_bytes;
    memcpy(copy->ours, theirs, bytes);
    copy->next = call->copies;
    call->copies = copy;
    return copy;
}

void *call_copy_records(struct call *call, void *theirs, MQLONG count, size_t record_bytes,
                        struct shape_integer integer)
{
    struct copy *copy = theirs == NULL ? NULL : add_copy(call, theirs, count, record_bytes, 0);
    if (copy == NULL)
        return NULL;
    copy->only_integer = integer;
    copy->integers = &copy->only_integer;
    copy->integer_count = 1;
    swap_records(copy, copy->ours);
    return copy->ours;
}

void *call_copy_integers(struct call *call, void *theirs, MQLONG count, size_t integer_bytes)
{
    struct shape_integer integer = {.bytes = integer_bytes, .count = 1};
    return call_copy_records(call, theirs, count, integer_bytes, integer);
}

MQLONG *call_copy_long(struct call *call, void *theirs)
{
    return call_copy_integers(call, theirs, 1, sizeof(MQLONG));
}

/* 0 if the id or the version is wrong. */
static size_t stated_bytes(const struct shape *shape, const unsigned char *theirs)
{
    if (shape->id != NULL && memcmp(theirs, shape->id, sizeof(MQCHAR4)) != 0)
        return 0;
    if (shape->version_count == 0)
        return shape->bytes;
    MQLONG version;
    copy_swapped(&version, theirs + shape->version_offset, sizeof version);
    bool is_known = version >= 1 && (size_t)version <= shape->version_count;
    return is_known ? shape->version_bytes[version - 1] : 0;
}

/* A distance would lead nowhere from the copy. A link that has both is left for the verb to refuse.
 */
static void resolve_links(const struct shape *shape, const struct copy *copy, unsigned char *record)
{
    for (size_t i = 0; i < shape->link_count; i++) {
        const struct shape_link *link = &shape->links[i];
        if (QM_MAX(link->pointer_offset, link->distance_offset) >= copy->record_bytes)
            continue;
        void **pointer = (void **)(record + link->pointer_offset);
        MQLONG *distance = (MQLONG *)(record + link->distance_offset);
        if (*pointer == NULL && *distance != 0) {
            *pointer = copy->theirs + (record - copy->ours) + *distance;
            *distance = 0;
        }
    }
}

void *call_copy_array(struct call *call, const struct shape *shape, void *theirs, MQLONG count)
{
    if (theirs == NULL)
        return NULL;
    size_t record_bytes = count > 0 ? stated_bytes(shape, theirs) : 0;
    if (count > 0 && record_bytes == 0) {
        /* The id alone, so that the verb can say which of the two is wrong. */
        count = 1;
        record_bytes = sizeof(MQCHAR4);
    }
    struct copy *copy = add_copy(call, theirs, count, record_bytes, shape->bytes - record_bytes);
    if (copy == NULL)
        return NULL;
    copy->integers = shape->integers;
    copy->integer_count = shape->integer_count;
    swap_records(copy, copy->ours);
    for (size_t at = 0; at < copy->bytes; at += record_bytes)
        resolve_links(shape, copy, copy->ours + at);
    return copy->ours;
}

void *call_copy(struct call *call, const struct shape *shape, void *theirs)
{
    return call_copy_array(call, shape, theirs, 1);
}

bool call_begin(struct call *call)
{
    for (struct copy *copy = call->copies; copy != NULL; copy = copy->next)
        memcpy(copy->before, copy->ours, copy->bytes);
    return call->refusal == MQRC_NONE;
}

static void write_back(struct copy *copy)
{
    if (memcmp(copy->before, copy->ours, copy->bytes) == 0)
        return;
    swap_records(copy, copy->before);
    swap_records(copy, copy->ours);
    for (size_t i = 0; i < copy->bytes; i++)
        if (copy->ours[i] != copy->before[i])
            copy->theirs[i] = copy->ours[i];
}

int call_end(struct call *call, MQLONG reason)
{
    while (call->copies != NULL) {
        struct copy *copy = call->copies;
        call->copies = copy->next;
        write_back(copy);
        free(copy);
    }
    MQLONG completion = MQCC_FAILED;
    verb_conclude(call->verb, reason, &completion, &reason);
    if (call->completion != NULL)
        copy_swapped(call->completion, &completion, sizeof completion);
    if (call->reason != NULL)
        copy_swapped(call->reason, &reason, sizeof reason);
    return 0;
}
