/* value - sets and inquires a property whose value, if an integer or a boolean, is in the byte
 * order that the options state. Floating-point values are left alone: COMP-1 and COMP-2 are native.
 * Each runs its verb and ends the call. In `property`, all but the value are copies already. */
#ifndef API_COBOL_VALUE_H
#define API_COBOL_VALUE_H

#include "api/client/verbs.h"
#include "api/cobol/call.h"

int value_set(struct call *call, MQHCONN connection, MQHMSG handle,
              struct property_arguments property);
int value_inquire(struct call *call, MQHCONN connection, MQHMSG handle,
                  struct property_arguments property, MQLONG *data_length);

#endif
