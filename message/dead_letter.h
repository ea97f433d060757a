/* dead_letter - the MQDLH in front of a message that could not be delivered. */
#ifndef MESSAGE_DEAD_LETTER_H
#define MESSAGE_DEAD_LETTER_H

#include "message/message.h"

/* Gives the header in this machine's encoding, whatever the message's; false if it has none. */
QM_MUST_USE bool dead_letter_read_header(const MQMD *descriptor, struct span data, MQDLH *out);

/* Makes descriptor and data what they were before the header was added. */
void dead_letter_remove_header(const MQDLH *header, MQMD *descriptor, struct span *data);

struct route dead_letter_destination(const MQDLH *header);

/* A retry has its user's rights, so one in bulk would let in what authority had kept out. */
bool dead_letter_is_barred_in_bulk(const MQDLH *header);

#endif
