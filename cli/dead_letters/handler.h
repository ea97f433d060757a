/* handler - applies a rules table to a dead-letter queue, and logs what becomes of each message.
 * A message gets the first rule that matches it. When that rule's attempts have all failed, it gets
 * the next that matches; when there is none, it stays. */
#ifndef CLI_DEAD_LETTERS_HANDLER_H
#define CLI_DEAD_LETTERS_HANDLER_H

#include "cli/dead_letters/rules.h"

/* Runs until WAIT is over and no retry is left, or the queue manager ends. False after an error. */
QM_MUST_USE bool handler_run(struct dead_queue *queue, const struct rules *rules);

#endif
