/* descriptor - the MQMD as ferry holds it: always version 2, with its text blank-padded. */
#ifndef MESSAGE_DESCRIPTOR_H
#define MESSAGE_DESCRIPTOR_H

#include "base/bytes.h"

#include <cmqc.h>

enum { PRIORITY_MAX = 9, CCSID_UTF8 = 1208 };

#define FORMAT_PROTECTED "FERRYCMS" /* The data is signed or encrypted under a policy. */

/* MQMD_DEFAULT, as version 2. */
MQMD descriptor_initial(void);

bool descriptor_has_format(const MQMD *descriptor, const char *format);

/* Makes it describe a header that ferry has put in front of the data. */
void descriptor_announce(MQMD *descriptor, const char *format);

void descriptor_encode(const MQMD *descriptor, struct writer *out);
void descriptor_decode(struct reader *in, MQMD *descriptor);

#endif
