/* reading - makes sense of a message from an initiation queue, which anyone may have put there. */
#ifndef TRIGGER_READING_H
#define TRIGGER_READING_H

#include "base/bytes.h"

#include <cmqc.h>

/* Returns MQFB_NONE, or MQFB_TM_ERROR. */
QM_MUST_USE MQLONG trigger_read(struct span body, MQTM *trigger, struct fault *fault);

/* Whether dead-lettering it could go on for ever: it is a dead letter already, or the trigger of
 * the dead-letter queue itself. */
bool trigger_would_circle(const MQMD *descriptor, struct span body, const char *dead_queue);

#endif
