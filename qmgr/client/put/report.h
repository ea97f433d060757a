/* report - the messages that the queue manager sends about other messages, and dead letters.
 * A report is put with the rights of whoever delivered the original, never those of the user that
 * it names; one addressed back to that partner always goes. What cannot be put is dead-lettered. */
#ifndef QMGR_CLIENT_PUT_REPORT_H
#define QMGR_CLIENT_PUT_REPORT_H

#include "qmgr/state/unit.h"
#include "security/authority/principal.h"

#define REPORTS_ASKED                                                                     \
    (MQRO_COA_WITH_FULL_DATA | MQRO_COD_WITH_FULL_DATA | MQRO_EXPIRATION_WITH_FULL_DATA | \
     MQRO_EXCEPTION_WITH_FULL_DATA)

/* Makes the message remember who put it, if it asks for reports. False for want of memory. */
QM_MUST_USE bool report_note_deliverer(struct message *message, const struct principal *principal);

/* Adds to the unit the report for that feedback, if the message asks for one. Any feedback but
 * MQFB_COA, MQFB_COD and MQFB_EXPIRATION is the reason for an exception report. */
void report_event(struct qmgr *qmgr, struct unit *unit, const struct message *original,
                  MQLONG feedback);

/* Adds to the unit a copy of the message, behind an MQDLH, on the queue manager's DEADQ. */
QM_MUST_USE qm_status dead_letter(struct qmgr *qmgr, struct unit *unit,
                                  const struct message *message, const struct route *destination,
                                  MQLONG reason, struct fault *fault);

/* The same, on another queue. */
QM_MUST_USE qm_status dead_letter_to(struct qmgr *qmgr, struct unit *unit,
                                     const struct message *message, const char *queue,
                                     const struct route *destination, MQLONG reason,
                                     struct fault *fault);

/* The dead letter alone; NULL for want of memory. */
struct message *dead_letter_wrap(const struct qmgr *qmgr, const struct message *message,
                                 const struct route *destination, MQLONG reason);

/* A copy with only as much of the body as MQRO_*_WITH_DATA reports; NULL for want of memory. */
struct message *report_excerpt(const struct message *original);

#endif
