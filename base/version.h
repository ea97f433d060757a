/* version - ferry's own, and those of the formats whose modules keep them private otherwise.
 * `ferry --version` prints them all. */
#ifndef BASE_VERSION_H
#define BASE_VERSION_H

#define FERRY_VERSION "0.1.0"

enum { DATA_VERSION = 1, SEGMENT_VERSION = 1, IMAGE_VERSION = 1, PAPERS_VERSION = 1 };
enum { REPLICA_PROTOCOL_VERSION = 1 };

#endif
