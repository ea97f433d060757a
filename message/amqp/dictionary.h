/* dictionary - AMQP's field tables, with the tags that RabbitMQ gives them. A dictionary is the
 * bytes of its entries, without their count; nothing is decoded until it is asked for. */
#ifndef MESSAGE_AMQP_DICTIONARY_H
#define MESSAGE_AMQP_DICTIONARY_H

#include "message/amqp/octets.h"
#include "message/property/value.h"

enum { DICTIONARY_MAX_DEPTH = 32 };

/* A value. The bytes are borrowed, and lack any count. Tag 0 means absent. */
struct datum {
    uint8_t tag;
    struct span bytes;
};

/* Each is false at the end, or with the reader failed. An array is a row of data. */
bool dictionary_next(struct reader *in, struct span *name, struct datum *out);
bool datum_read(struct reader *in, struct datum *out);

/* Looks into nested tables and arrays too. */
bool dictionary_is_valid(struct span dictionary);
struct datum dictionary_find(struct span dictionary, const char *name);

/* Tables, arrays and decimals count as bytes. */
enum value_family datum_family(struct datum datum);
int64_t datum_integer(struct datum datum); /* 0 unless it is one, or a boolean. */
double datum_real(struct datum datum);
struct span datum_of_tag(struct datum datum, uint8_t tag); /* Empty if it has another. */

void datum_write(struct writer *out, struct datum datum);
void dictionary_add(struct writer *out, struct span name, struct datum datum);
void dictionary_add_text(struct writer *out, const char *name, struct span text);
void dictionary_add_number(struct writer *out, struct span name, uint8_t tag, uint64_t bits);

/* Opens a nested table or array, which write_count_now() closes. */
size_t dictionary_begin(struct writer *out, const char *name, uint8_t tag);

#endif
