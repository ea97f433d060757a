/* pcf - converts programmable command format: an MQCFH and the parameters that it counts.
 * Strings may grow or shrink, and the lengths around them follow. */
#ifndef MESSAGE_CONVERT_PCF_H
#define MESSAGE_CONVERT_PCF_H

#include "message/convert/conversion.h"

void pcf_convert(struct conversion *pass);

#endif
