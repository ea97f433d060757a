/* header - the frame of an MQRFH2: its fixed part, and the length before each folder.
 * Its integers are in the byte order of whatever precedes it, and its text is ASCII or EBCDIC. */
#ifndef MESSAGE_PROPERTY_RFH2_HEADER_H
#define MESSAGE_PROPERTY_RFH2_HEADER_H

#include "base/bytes.h"

#include <cmqc.h>

/* What a descriptor or a header says about the bytes that follow it. */
struct sequel {
    MQLONG encoding, ccsid;
    MQCHAR8 format;
};

struct rfh2_header {
    bool is_big_endian, is_ebcdic;
    size_t length;
    struct sequel sequel;
    MQLONG flags, folder_ccsid;
    struct span folders;
};

struct sequel sequel_of(const MQMD *descriptor);
void sequel_apply(const struct sequel *sequel, MQMD *descriptor);
bool sequel_is_rfh2(const struct sequel *sequel);

/* Returns NULL, or what is wrong with the header that the bytes start with. */
const char *rfh2_header_read(struct span bytes, MQLONG encoding, struct rfh2_header *out);

/* Fills in a fixed part whose place in the writer is already reserved. */
void rfh2_header_store(const struct rfh2_header *header, struct writer *out, size_t offset);

/* False at the end, or with the reader failed. */
bool rfh2_folder_next(const struct rfh2_header *header, struct reader *in, struct span *folder);
void rfh2_folder_write(const struct rfh2_header *header, struct span folder, struct writer *out);

#endif
