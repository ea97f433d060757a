/* extension - the MQMDE, which carries the version-2 fields for a program with a version-1 MQMD. */
#ifndef MESSAGE_EXTENSION_H
#define MESSAGE_EXTENSION_H

#include "message/descriptor.h"

/* Moves the fields from the descriptor to the extension; false if they are all as by default. */
bool extension_extract(MQMD *descriptor, MQMDE *extension);

/* If the body starts with an MQMDE, moves it into the descriptor. False if it is malformed. */
QM_MUST_USE bool extension_absorb(MQMD *descriptor, struct span *body);

/* Whether any field of version 2 differs from its default. */
bool extension_is_needed(const MQMD *descriptor);

#endif
