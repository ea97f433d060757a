/* assembly - joins the segments that a census has found, for MQGMO_COMPLETE_MSG.
 * Promise: it reads and keeps only the segments that reach into the getter's buffer, however long
 *          the whole message is. Like a search, it can stop and go on. */
#ifndef QMGR_CLIENT_GET_ASSEMBLY_H
#define QMGR_CLIENT_GET_ASSEMBLY_H

#include "qmgr/client/get/census.h"
#include "qmgr/client/get/delivery.h"

struct assembly;

/* It borrows the census, whose set must be whole. */
struct assembly *assembly_new(const struct census *census, const struct get_request *request);
void assembly_free(struct assembly *assembly);

/* SEARCH_FOUND once it can deliver; SEARCH_EXHAUSTED if a segment has gone. */
enum search_result assembly_advance(struct assembly *assembly, struct queue *queue);

/* Straight after SEARCH_FOUND; otherwise as for deliver(). */
QM_MUST_USE MQLONG assembly_deliver(struct assembly *assembly, struct handle *handle,
                                    struct delivery *out);

#endif
