/* marks - the messages that a handle, or a queue's co-operating handles, have browsed and marked.
 * A mark ends when its message is got and backed out; a shared one also after MARKINT. */
#ifndef QMGR_CLIENT_GET_MARKS_H
#define QMGR_CLIENT_GET_MARKS_H

#include "qmgr/client/handle.h"

/* A handle opened with MQOO_CO_OP comes or goes. The shared marks go with the last. */
void marks_join(struct queue *queue);
void marks_leave(struct queue *queue);

/* MARKINT has changed, and governs the marks that there are too. */
void marks_reschedule(struct qmgr *qmgr);

/* Marks or unmarks as the get options say. */
void marks_apply(struct handle *handle, MQLONG options, struct place place);
bool marks_hide(const struct handle *handle, struct place place);
void marks_free(struct marks *marks);

#endif
