#include "qmgr/client/put/report.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "message/reason.h"
#include "qmgr/client/open/resolve.h"
#include "qmgr/client/put/put.h"
#include "qmgr/client/put/stamp.h"
#include "qmgr/object/catalog.h"

#include <string.h>

enum { WITH_DATA_BYTES = 100 };

struct report_kind {
    MQLONG feedback, bare, with_data, with_full_data;
};

static const struct report_kind *kind_of(MQLONG feedback)
{
    static const struct report_kind kinds[] = {
        {MQFB_COA, MQRO_COA, MQRO_COA_WITH_DATA, MQRO_COA_WITH_FULL_DATA},
        {MQFB_COD, MQRO_COD, MQRO_COD_WITH_DATA, MQRO_COD_WITH_FULL_DATA},
        {MQFB_EXPIRATION, MQRO_EXPIRATION, MQRO_EXPIRATION_WITH_DATA,
         MQRO_EXPIRATION_WITH_FULL_DATA},
        {MQFB_NONE, MQRO_EXCEPTION, MQRO_EXCEPTION_WITH_DATA, MQRO_EXCEPTION_WITH_FULL_DATA},
    };
    const struct report_kind *kind = kinds;
    while (kind->feedback != feedback && kind->feedback != MQFB_NONE)
        kind++;
    return kind;
}

static void describe(struct qmgr *qmgr, const struct message *original, MQLONG feedback,
                     MQMD *report)
{
    const MQMD *asked = &original->descriptor;
    bool passes_discard = asked->Report & MQRO_PASS_DISCARD_AND_EXPIRY;
    report->Report = passes_discard ? asked->Report & MQRO_DISCARD_MSG : MQRO_NONE;
    report->MsgType = MQMT_REPORT;
    report->Feedback = feedback;
    report->Expiry =
        passes_discard ? message_expiry_left(original, clock_wall_ms()) : MQEI_UNLIMITED;
    if (passes_discard && feedback == MQFB_EXPIRATION)
        report->Expiry = 600; /* Nothing is left of the original's, so it gets a minute. */
    if (!(asked->Report & MQRO_PASS_CORREL_ID))
        memcpy(report->CorrelId, asked->MsgId, sizeof report->CorrelId);
    if (!(asked->Report & MQRO_PASS_MSG_ID))
        stamp_new_id(qmgr, report->MsgId);
    TEXT_TO_FIELD(report->ReplyToQ, "");
    TEXT_TO_FIELD(report->ReplyToQMgr, qmgr->name);
    stamp_origin(report, MQAT_QMGR, qmgr->name);
    if (asked->OriginalLength == MQOL_UNDEFINED)
        report->OriginalLength = (MQLONG)original->body.span.length;
}

/* Lets go of a copy's share in its original's body. For want of memory, frees it and gives NULL. */
static struct message *shorten(struct message *copy, size_t body_bytes)
{
    struct span part = span_of(copy->body.span.bytes, QM_MIN(copy->body.span.length, body_bytes));
    blob_release(copy->body.blob);
    if (slice_keep(&copy->body, part, NULL))
        return copy;
    message_release(copy);
    return NULL;
}

static struct message *compose(struct qmgr *qmgr, const struct message *original, MQLONG feedback)
{
    const struct report_kind *kind = kind_of(feedback);
    MQLONG asked = original->descriptor.Report & kind->with_full_data;
    struct message *report = message_copy(original);
    if (report == NULL || !message_set_deliverer(report, NULL)) {
        message_release(report);
        return NULL;
    }
    describe(qmgr, original, feedback, &report->descriptor);
    report->heading.span.length = 0;
    if (asked == kind->with_full_data)
        return report;
    if (descriptor_has_format(&original->descriptor, FORMAT_PROTECTED)) {
        asked = kind->bare; /* A piece of an envelope is of no use. */
        TEXT_TO_FIELD(report->descriptor.Format, "");
    }
    if (asked != kind->with_data)
        report->properties.span.length = 0;
    return shorten(report, asked == kind->with_data ? WITH_DATA_BYTES : 0);
}

struct message *report_excerpt(const struct message *original)
{
    struct message *excerpt = message_copy(original);
    return excerpt == NULL ? NULL : shorten(excerpt, WITH_DATA_BYTES);
}

bool report_note_deliverer(struct message *message, const struct principal *principal)
{
    if (principal->is_administrator || !(message->descriptor.Report & REPORTS_ASKED))
        return message_set_deliverer(message, NULL);
    struct writer text = {0};
    principal_encode(principal, &text);
    bool is_noted = !text.failed && message_set_deliverer(message, writer_text(&text));
    writer_free(&text);
    return is_noted;
}

static struct principal deliverer_of(const struct qmgr *qmgr, const struct message *original,
                                     const struct route *reply_to)
{
    if (original->deliverer == NULL)
        return queue_manager_itself;
    struct principal deliverer = principal_decode(original->deliverer);
    bool goes_back = deliverer.partner[0] != '\0' &&
                     text_equal(deliverer.partner, reply_to->qmgr) &&
                     !resolve_leads_here(qmgr, reply_to->qmgr);
    return goes_back ? queue_manager_itself : deliverer;
}

void report_event(struct qmgr *qmgr, struct unit *unit, const struct message *original,
                  MQLONG feedback)
{
    if (!(original->descriptor.Report & kind_of(feedback)->bare))
        return;
    struct route reply_to;
    TEXT_FROM_FIELD(reply_to.queue, original->descriptor.ReplyToQ);
    TEXT_FROM_FIELD(reply_to.qmgr, original->descriptor.ReplyToQMgr);
    struct principal deliverer = deliverer_of(qmgr, original, &reply_to);
    struct message *report = compose(qmgr, original, feedback);
    if (report == NULL) {
        log_error(reply_to.queue, "dropped a report: out of memory");
        return;
    }
    struct fault why, why_not_dead;
    MQLONG reason = put_as(qmgr, &deliverer, unit, &reply_to, report, &why);
    if (reason != MQRC_NONE && !(report->descriptor.Report & MQRO_DISCARD_MSG) &&
        dead_letter(qmgr, unit, report, &reply_to, reason, &why_not_dead) != QM_OK)
        log_warning(reply_to.queue, "dropped a report: %s (%d %s), and %s", why.text, reason,
                    reason_name(reason), why_not_dead.text);
    message_release(report);
}

static MQDLH dead_letter_header(const struct qmgr *qmgr, const MQMD *descriptor,
                                const struct route *destination, MQLONG reason)
{
    MQMD now = *descriptor;
    stamp_origin(&now, MQAT_QMGR, qmgr->name);
    MQDLH header = {MQDLH_DEFAULT};
    header.Reason = reason;
    TEXT_TO_FIELD(header.DestQName, destination->queue);
    TEXT_TO_FIELD(header.DestQMgrName, destination->qmgr);
    header.Encoding = descriptor->Encoding;
    header.CodedCharSetId = descriptor->CodedCharSetId;
    memcpy(header.Format, descriptor->Format, sizeof header.Format);
    header.PutApplType = now.PutApplType;
    memcpy(header.PutApplName, now.PutApplName, sizeof header.PutApplName);
    memcpy(header.PutDate, now.PutDate, sizeof header.PutDate);
    memcpy(header.PutTime, now.PutTime, sizeof header.PutTime);
    return header;
}

struct message *dead_letter_wrap(const struct qmgr *qmgr, const struct message *message,
                                 const struct route *destination, MQLONG reason)
{
    MQDLH header = dead_letter_header(qmgr, &message->descriptor, destination, reason);
    struct span body = message->body.span;
    struct blob *joined = blob_new(sizeof header + body.length);
    struct message *letter = joined == NULL ? NULL : message_copy(message);
    if (letter == NULL) {
        blob_release(joined);
        return NULL;
    }
    memcpy(joined->bytes, &header, sizeof header);
    if (body.length > 0)
        memcpy(joined->bytes + sizeof header, body.bytes, body.length);
    blob_release(letter->body.blob);
    letter->body = (struct slice){joined, span_of(joined->bytes, joined->length)};
    letter->heading.span.length = 0;
    descriptor_announce(&letter->descriptor, MQFMT_DEAD_LETTER_HEADER);
    return letter;
}

qm_status dead_letter_to(struct qmgr *qmgr, struct unit *unit, const struct message *message,
                         const char *queue, const struct route *destination, MQLONG reason,
                         struct fault *fault)
{
    struct route refuge = {0};
    TEXT_COPY(refuge.queue, queue);
    struct message *letter = dead_letter_wrap(qmgr, message, destination, reason);
    if (letter == NULL)
        return fault_set(fault, QM_NO_MEMORY, "there is no memory for a dead letter");
    MQLONG outcome = put_as(qmgr, &queue_manager_itself, unit, &refuge, letter, fault);
    message_release(letter);
    return outcome == MQRC_NONE ? QM_OK : QM_INVALID;
}

qm_status dead_letter(struct qmgr *qmgr, struct unit *unit, const struct message *message,
                      const struct route *destination, MQLONG reason, struct fault *fault)
{
    const char *queue = object_text(catalog_qmgr(qmgr), ATTR_DEADQ);
    if (queue[0] == '\0')
        return fault_set(fault, QM_NOT_FOUND, "%s has no DEADQ", qmgr->name);
    qm_status status = dead_letter_to(qmgr, unit, message, queue, destination, reason, fault);
    if (status == QM_INVALID)
        fault_prefix(fault, "the dead-letter queue cannot take it");
    return status;
}
