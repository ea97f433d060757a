/* slate - a page that a local program shares with its queue manager, on which it notes the handle
 * of each read-ahead message that it takes. A note costs no system call, and outlives the program,
 * so the queue manager still learns exactly what it had seen. Trust:   the queue manager makes the
 * page, and believes nothing on it that a frame could not say. Threads: one at a time at each end.
 */
#ifndef WIRE_SLATE_H
#define WIRE_SLATE_H

#include <stdbool.h>
#include <stdint.h>

enum { SLATE_NOTES = 512 }; /* The most that may be unread. */

/* Zeroed means that there is none: it then takes and gives no notes. */
struct slate {
    struct slate_page *page;
    uint32_t read_count; /* The queue manager's own copy. */
};

/* The two ends of the answer to MQI_SLATE, on a Unix socket with nothing else on its way. They
 * return false if the socket failed; without memory or a descriptor, there is simply no slate. */
bool slate_give(struct slate *slate, int socket);
bool slate_receive(struct slate *slate, int socket);

/* Returns false if it is full or closed. */
bool slate_note(struct slate *slate, int32_t handle);

/* The oldest note that has not been read. */
bool slate_read(struct slate *slate, int32_t *handle);

/* No note is added afterwards. */
void slate_close(struct slate *slate);
void slate_free(struct slate *slate);

#endif
