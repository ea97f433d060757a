/* header - converts the built-in structures that a message may start with, from one table. */
#ifndef MESSAGE_CONVERT_HEADER_H
#define MESSAGE_CONVERT_HEADER_H

#include "message/convert/conversion.h"

struct header_def;

/* NULL unless the format, without its trailing blanks, names a header. */
const struct header_def *header_find(const char *format);

/* Converts one header, and leaves the pass's `format` and `from` describing what follows. Returns
 * the offset in the output of the Encoding and CodedCharSetId that say so too, or 0 for none. */
size_t header_convert(struct conversion *pass, const struct header_def *def);

#endif
