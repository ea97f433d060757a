/* markup - the vocabulary of an MQRFH2's folders, which its reader and its writer share. */
#ifndef MESSAGE_PROPERTY_RFH2_MARKUP_H
#define MESSAGE_PROPERTY_RFH2_MARKUP_H

#include "message/property/property.h"

/* Folders that hold properties without saying so, in the order in which they are written.
 * The first few are those that JMS programs expect. */
enum { DEFINED_FOLDER_COUNT = 15, EXPECTED_FOLDER_COUNT = 4 };

/* DEFINED_FOLDER_COUNT for any other folder. */
size_t markup_folder_index(struct span name);

bool markup_allows_in_name(uint8_t byte);

void markup_escape(struct span text, struct writer *out);

/* An ampersand that starts no known reference stands for itself. */
void markup_unescape(struct span text, struct writer *out);

/* The attributes that stand for a property's support, context and copy options. */
void markup_write_descriptor(const struct property *property, struct writer *out);
void markup_read_descriptor(struct span attribute, struct span value, struct property *property);

#endif
