/* text - bounded copies between C strings and the MQI's blank-padded fields. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Copies what fits, and always ends with a NUL. */
void text_copy(char *target, size_t target_bytes, const char *source);

/* A field ends at its first NUL, and its trailing blanks do not count. */
size_t text_field_length(const char *field, size_t field_bytes);
void text_from_field(char *target, size_t target_bytes, const char *field, size_t field_bytes);
void text_to_field(char *field, size_t field_bytes, const char *source);

#define TEXT_COPY(array, source) text_copy(array, sizeof(array), source)
#define TEXT_FROM_FIELD(array, field) text_from_field(array, sizeof(array), field, sizeof(field))
#define TEXT_TO_FIELD(field, source) text_to_field(field, sizeof(field), source)

bool text_equal(const char *first, const char *second);
bool text_starts_with(const char *text, const char *prefix);

/* Replaces control characters and what is not UTF-8, so that a stranger's text cannot steer a
 * terminal or a log. The text may get shorter. */
void text_make_printable(char *text);

/* Hexadecimal, both ways. The text has exactly 2 * count digits. */
void text_from_bytes(char *target, const uint8_t *bytes, size_t count);
bool text_to_bytes(const char *text, uint8_t *bytes, size_t count);

/* Accepts a whole decimal number between the bounds, and nothing else. */
bool text_to_number(const char *text, int64_t minimum, int64_t maximum, int64_t *out);

/* Keeps the candidate that a mistyped word most likely meant; `best` stays NULL if none is near. */
struct suggestion {
    const char *best;
    size_t distance;
};
void text_suggest(struct suggestion *suggestion, const char *word, const char *candidate);

#endif
