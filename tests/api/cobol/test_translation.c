/* What a verb sees of a COBOL program's data, and what the program sees afterwards. */
#include "api/client/cause.h"
#include "api/cobol/linked.h"
#include "api/cobol/value.h"
#include "message/reason.h"
#include "tests/support/test.h"

#include <byteswap.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BIG(value) ((MQLONG)bswap_32((uint32_t)(value)))

/* The one property that the verbs below keep. */
static MQLONG kept_type, kept_length;
static unsigned char kept_value[8];

void keep_cause(const char *format, ...)
{
    (void)format;
}

void verb_conclude(const char *verb, MQLONG reason, MQLONG *completion_out, MQLONG *reason_out)
{
    (void)verb;
    *completion_out = reason_completion(reason);
    *reason_out = reason;
}

MQLONG verb_set_property(MQHCONN connection, MQHMSG handle,
                         const struct property_arguments *property)
{
    (void)connection, (void)handle;
    ck_assert_int_eq(((MQSMPO *)property->options)->ValueEncoding, MQENC_NATIVE);
    kept_type = *property->type;
    kept_length = property->length;
    memcpy(kept_value, property->value, (size_t)kept_length);
    return MQRC_NONE;
}

MQLONG verb_inquire_property(MQHCONN connection, MQHMSG handle,
                             const struct property_arguments *property, MQLONG *data_length)
{
    (void)connection, (void)handle;
    ck_assert_int_eq(((MQIMPO *)property->options)->RequestedEncoding, MQENC_NATIVE);
    *property->type = kept_type;
    *data_length = kept_length;
    memcpy(property->value, kept_value, (size_t)kept_length);
    return MQRC_NONE;
}

/* A copy of the data that ends where memory ends. */
static void *against_guard_page(const void *data, size_t bytes, int protection)
{
    size_t page_bytes = (size_t)getpagesize();
    char *page = mmap(NULL, 2 * page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(page, page_bytes, PROT_READ | PROT_WRITE), 0);
    void *copy = memcpy(page + page_bytes - bytes, data, bytes);
    ck_assert_int_eq(mprotect(page, page_bytes, protection), 0);
    return copy;
}

TEST(only_the_stated_version_is_touched)
{
    MQMD1 initial = {.StrucId = "MD  ", .Version = BIG(1), .Priority = BIG(4)};
    MQMD1 *theirs = against_guard_page(&initial, sizeof initial, PROT_READ | PROT_WRITE);
    struct call call = {0};
    MQMD *ours = call_copy(&call, &mqmd_shape, theirs);
    ck_assert(call_begin(&call));
    ck_assert_int_eq(ours->Priority, 4);
    ck_assert_int_eq(theirs->Priority, BIG(4));
    ours->Expiry = 600;
    ours->MsgSeqNumber = 2;
    call_end(&call, MQRC_NONE);
    initial.Expiry = BIG(600);
    ck_assert_mem_eq(theirs, &initial, sizeof initial);
}

static const struct {
    MQCHAR4 id;
    unsigned char version[4];
} bad_openings[] = {{"XX  ", {0, 0, 0, 1}}, {"MD  ", {1, 0, 0, 0}}, {"MD  ", {0, 0, 0, 3}}};

TEST_EACH(nothing_is_read_after_a_bad_id_or_version, bad_openings)
{
    struct call call = {0};
    void *theirs = against_guard_page(&bad_openings[_i], sizeof bad_openings[0], PROT_READ);
    MQMD *ours = call_copy(&call, &mqmd_shape, theirs);
    ck_assert_int_eq(ours->Version, 0);
    CALL_VERB(&call, MQRC_MD_ERROR);
}

TEST(connect_options_lead_to_native_structures_and_may_be_read_only)
{
    struct bundle {
        MQCNO options;
        MQCD channel;
        MQSCO tls;
        MQAIR authority;
        MQCSP security;
        char user[8];
    } initial = {
        .options = {"CNO ", BIG(5), .ClientConnOffset = BIG(offsetof(struct bundle, channel)),
                    .SSLConfigOffset = BIG(offsetof(struct bundle, tls))},
        .channel = {.Version = BIG(8), .MsgCompList[15] = BIG(2)},
        .tls = {"SCO ", BIG(1), .AuthInfoRecCount = BIG(1),
                .AuthInfoRecOffset = BIG(sizeof(MQSCO))},
        .authority = {"AIR ", BIG(2), .AuthInfoType = BIG(MQAIT_OCSP)},
        .security = {"CSP ", BIG(1), .CSPUserIdOffset = BIG(sizeof(MQCSP))},
        .user = "someone",
    };
    initial.options.SecurityParmsPtr = &initial.security;
    struct call call = {0};
    MQCNO *ours =
        linked_copy_connect_options(&call, against_guard_page(&initial, sizeof initial, PROT_READ));
    ck_assert_int_eq(ours->ClientConnOffset, 0);
    ck_assert_int_eq(((MQCD *)ours->ClientConnPtr)->MsgCompList[15], 2);
    ck_assert_int_eq(ours->SSLConfigPtr->AuthInfoRecPtr->AuthInfoType, MQAIT_OCSP);
    ck_assert_str_eq(ours->SecurityParmsPtr->CSPUserIdPtr, "someone");
    CALL_VERB(&call, MQRC_NONE);
}

TEST(distribution_list_records_and_strings_are_found_by_offset)
{
    struct bundle {
        MQOD object;
        MQOR names[2];
        MQRR responses[2];
        char selector[8];
    } theirs = {.object = {"OD  ", BIG(4), .RecsPresent = BIG(2),
                           .ObjectRecOffset = BIG(offsetof(struct bundle, names)),
                           .ResponseRecOffset = BIG(offsetof(struct bundle, responses)),
                           .SelectionString.VSOffset = BIG(offsetof(struct bundle, selector))}};
    struct bundle expected = theirs;
    struct call call = {0};
    MQOD *ours = linked_copy_object(&call, &theirs);
    ck_assert(call_begin(&call));
    ck_assert_ptr_eq(ours->ObjectRecPtr, theirs.names);
    ck_assert_ptr_eq(ours->SelectionString.VSPtr, theirs.selector);
    ((MQRR *)ours->ResponseRecPtr)[1].Reason = MQRC_Q_FULL;
    call_end(&call, MQRC_NONE);
    ck_assert_int_eq(theirs.responses[1].Reason, BIG(MQRC_Q_FULL));
    ck_assert_int_eq(theirs.object.ResponseRecOffset, expected.object.ResponseRecOffset);
    ck_assert_ptr_null(theirs.object.ResponseRecPtr);
}

TEST(put_records_and_message_handles_are_converted)
{
    struct record {
        MQBYTE24 id;
        MQLONG feedback;
    } records[2] = {[1].feedback = BIG(MQFB_QUIT)};
    MQPMO theirs = {"PMO ",
                    BIG(3),
                    .RecsPresent = BIG(2),
                    .PutMsgRecFields = BIG(MQPMRF_MSG_ID | MQPMRF_FEEDBACK),
                    .PutMsgRecPtr = records,
                    .NewMsgHandle = (MQHMSG)bswap_64(0x100000002)};
    struct call call = {0};
    MQPMO *ours = linked_copy_put_options(&call, &theirs);
    ck_assert(call_begin(&call));
    struct record *our_records = ours->PutMsgRecPtr;
    ck_assert_int_eq(ours->NewMsgHandle, 0x100000002);
    ck_assert_int_eq(our_records[1].feedback, MQFB_QUIT);
    memcpy(our_records[1].id, "new", 4);
    call_end(&call, MQRC_NONE);
    ck_assert_mem_eq(records[1].id, "new", 4);
    ck_assert_int_eq(records[1].feedback, BIG(MQFB_QUIT));
}

TEST(omitted_value_fails_the_call_without_running_the_verb)
{
    MQLONG completion = 0, reason = 0;
    struct call call = {.completion = &completion, .reason = &reason};
    call_connection(&call, NULL);
    ck_assert_int_eq(CALL_VERB(&call, MQRC_NONE), 0);
    ck_assert_int_eq(completion, BIG(MQCC_FAILED));
    ck_assert_int_eq(reason, BIG(MQRC_HCONN_ERROR));
}

static const struct {
    MQLONG type;
    MQLONG encoding;
    const char *theirs;
    const char *native;
} values[] = {
    {MQTYPE_INT16, 273, "12", "21"},       {MQTYPE_INT32, 273, "1234", "4321"},
    {MQTYPE_BOOLEAN, 273, "1234", "4321"}, {MQTYPE_INT64, 273, "12345678", "87654321"},
    {MQTYPE_INT32, 546, "1234", "1234"},   {MQTYPE_FLOAT32, 273, "1234", "1234"},
    {MQTYPE_STRING, 273, "1234", "1234"},
};

TEST_EACH(property_value_follows_the_stated_encoding, values)
{
    MQLONG type = values[_i].type, length = (MQLONG)strlen(values[_i].theirs);
    MQSMPO setting = {.ValueEncoding = values[_i].encoding};
    struct property_arguments property = {
        .options = &setting, .type = &type, .length = length, .value = (void *)values[_i].theirs};
    value_set(&(struct call){0}, 1, 1, property);
    ck_assert_mem_eq(kept_value, values[_i].native, (size_t)length);

    char value[9] = "";
    MQIMPO inquiry = {.RequestedEncoding = values[_i].encoding};
    type = MQTYPE_AS_SET;
    property.options = &inquiry;
    property.value = value;
    value_inquire(&(struct call){0}, 1, 1, property, &length);
    ck_assert_str_eq(value, values[_i].theirs);
    ck_assert_int_eq(inquiry.RequestedEncoding, values[_i].encoding);
}
