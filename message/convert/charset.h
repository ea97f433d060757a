/* charset - the character sets that ferry knows by CCSID, and text from one to another.
 * Promise: no character is replaced by a substitute; one that the target lacks is a failure.
 * Threads: any, and a child after fork, as no lock is held. */
#ifndef MESSAGE_CONVERT_CHARSET_H
#define MESSAGE_CONVERT_CHARSET_H

#include "message/convert/convert.h"

enum charset_family { CHARSET_UNKNOWN, CHARSET_ASCII, CHARSET_EBCDIC, CHARSET_UTF16 };

enum charset_family charset_family_of(MQLONG ccsid);

/* Whether the encoding names a byte order for integers, and whether that is big-endian. */
bool encoding_is_known(MQLONG encoding);
bool encoding_is_big_endian(MQLONG encoding);

/* Appends the text, or nothing if it fails. Text that `is_truncated` loses a last half character.
 */
QM_MUST_USE MQLONG charset_convert(struct span text, struct representation from,
                                   struct representation to, bool is_truncated, struct writer *out);

#endif
