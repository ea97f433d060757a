/* gate - keeps the store still, and the journal untrimmed, while another process copies them.
 * It is a lock on the data folder, so it opens by itself if its holder dies. Entering waits: the
 * core may do so only before it serves anyone. */
#ifndef QMGR_STATE_GATE_H
#define QMGR_STATE_GATE_H

/* `folder` is the queue manager's. Gives -1, with errno set, if the lock cannot be had; the daemon
 * then works on regardless. */
int gate_enter(const char *folder);
void gate_leave(int gate);

#endif
