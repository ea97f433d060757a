/* specimen - writes messages in the built-in formats, in any of a few representations.
 * It shares nothing with the converter: headers are laid out from the published table of
 * structures, and characters come from Python's codecs. Text is given in Latin-1, and is limited to
 * capitals, digits, blanks and an e with an acute accent. */
#ifndef TESTS_SUPPORT_DATA_SPECIMEN_H
#define TESTS_SUPPORT_DATA_SPECIMEN_H

#include "message/convert/convert.h"

struct specimen {
    struct writer data;
    struct representation form; /* CCSID 500, 819, 1200 or 1208. */
};

void specimen_integer(struct specimen *specimen, uint64_t value, size_t width);
void specimen_longs(struct specimen *specimen, const MQLONG *values, size_t count);

#define SPECIMEN_LONGS(specimen, ...) \
    specimen_longs(specimen, (MQLONG[]){__VA_ARGS__}, QM_COUNT(((MQLONG[]){__VA_ARGS__})))

/* Pads with blanks to at least `width` bytes. */
void specimen_text(struct specimen *specimen, const char *text, size_t width);
size_t specimen_text_bytes(const struct specimen *specimen, const char *text);

/* Writes a structure such as "MQDLH" that says `next_format` follows, with a distinct value in
 * every other field. Returns its offset. */
size_t specimen_header(struct specimen *specimen, const char *structure, const char *next_format);

/* Replaces the MQLONG at an offset. */
void specimen_set(struct specimen *specimen, size_t offset, size_t value);

#endif
